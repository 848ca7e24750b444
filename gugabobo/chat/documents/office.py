"""The words of a Word, PowerPoint or Excel file, each of which is a zip of XML parts."""

import posixpath
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from typing import IO
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from gugabobo.chat.documents import cells

MOST_UNPACKED_MEGABYTES = 30
_ENDINGS = {"p": "\n", "br": "\n", "tab": "\t", "tr": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"pPr", "rPh", "Fallback", "moveFrom", "del"}
"""Tab stops, phonetic guides, second copies for older programs, and tracked removals."""
_OFF = ("0", "false", "off", "noStrike")
_ESCAPES = re.compile("(?:_x[0-9A-Fa-f]{4}_)+")


class TooLarge(Exception):
    pass


def read(suffix: str, file: IO[bytes]) -> Iterator[str]:
    """A piece at a time, so that the caller can stop early."""
    archive = ZipFile(file)
    parts = (part for part in archive.infolist() if part.filename.endswith((".xml", ".rels")))
    # `zipfile` gives no more of a part than the size that the file states for it.
    if sum(part.file_size for part in parts) > MOST_UNPACKED_MEGABYTES << 20:
        raise TooLarge
    return READERS[suffix](archive)


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _look(element: Element) -> tuple[bool, str]:
    """Whether a run is struck through, and the sign for one that is raised or lowered."""
    if _name(element) != "r":
        return False, ""
    look: dict[str, str] = {}
    for properties in element.iterfind("{*}rPr"):
        look |= properties.attrib  # PowerPoint's are attributes; the others' are elements.
        look |= {_name(each): next(iter(each.attrib.values()), "on") for each in properties}
    struck = any(look.get(name, "off") not in _OFF for name in ("strike", "dstrike"))
    if (baseline := look.get("baseline", "0")).strip("0%"):
        return struck, "_" if baseline.startswith("-") else "^"
    return struck, {"superscript": "^", "subscript": "_"}.get(look.get("vertAlign", ""), "")


def _marked(text: str, struck: bool, sign: str) -> str:
    if not (struck or sign) or not (words := text.strip()):
        return text
    marked = f"{sign}({words})" if sign and len(words) > 1 else sign + words
    return text.replace(words, f"~~{marked}~~" if struck else marked, 1)


def _within(element: Element) -> str:
    """An editor splits runs anywhere, so neighbours that look alike share one mark."""
    pieces = [(_look(child), text) for child in element if (text := _text(child))]
    alike = groupby(pieces, key=lambda piece: piece[0])
    return "".join(_marked("".join(text for _, text in runs), *look) for look, runs in alike)


def _text(element: Element) -> str:
    """The three kinds name their text, paragraphs and tables alike."""
    if (name := _name(element)) in _UNSEEN:
        return ""
    inside = (element.text or "") if name == "t" else _within(element)
    return " ".join(inside.split()) + "\t" if name == "tc" else inside + _ENDINGS.get(name, "")


def _all(archive: ZipFile, part: str, path: str) -> list[Element]:
    """Nothing, for a part that the file does without."""
    return fromstring(archive.read(part)).findall(path) if part in archive.namelist() else []


def _listed(archive: ZipFile, index: str, path: str) -> Iterator[tuple[Element, Element]]:
    """Each slide or sheet with its entry in the index, which alone knows their order."""
    folder, name = posixpath.split(index)
    links = _all(archive, f"{folder}/_rels/{name}.rels", "*")
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    for entry in _all(archive, index, path):
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        if (part := posixpath.join(folder, targets[link]).lstrip("/")).endswith(".xml"):
            yield entry, fromstring(archive.read(part))


def _document(archive: ZipFile) -> Iterator[str]:
    yield _text(fromstring(archive.read("word/document.xml")))


def _slides(archive: ZipFile) -> Iterator[str]:
    slides = _listed(archive, "ppt/presentation.xml", "{*}sldIdLst/*")
    for number, (_, slide) in enumerate(slides, 1):
        if words := _text(slide).strip():
            yield f"# {number}\n{words}\n"


def _formats(archive: ZipFile) -> dict[str, str]:
    """The number format of each style."""
    codes = {str(number): code for number, code in cells.BUILT_IN.items()}
    for own in _all(archive, "xl/styles.xml", "{*}numFmts/*"):
        codes[own.attrib["numFmtId"]] = own.attrib["formatCode"]
    styles = _all(archive, "xl/styles.xml", "{*}cellXfs/*")
    return {str(at): codes.get(style.get("numFmtId", ""), "") for at, style in enumerate(styles)}


def _unescaped(text: str) -> str:
    """Excel writes what XML cannot hold as UTF-16 units, like `_x000D_`."""

    def characters(units: re.Match[str]) -> str:
        return bytes.fromhex(re.sub("[_x]", "", units[0])).decode("utf-16-be", "replace")

    return _ESCAPES.sub(characters, text).replace("\r\n", "\n").replace("\0", "")


def _sheets(archive: ZipFile) -> Iterator[str]:
    strings, formats = _all(archive, "xl/sharedStrings.xml", "{*}si"), _formats(archive)
    options = _all(archive, "xl/workbook.xml", "{*}workbookPr")
    from_1904 = any(each.get("date1904") in ("1", "true") for each in options)
    day_zero = datetime.fromisoformat("1904-01-01" if from_1904 else "1899-12-30")

    def shown(cell: Element) -> str:
        if not (value := cell.findtext("{*}v")):
            return _text(cell)
        match cell.get("t", "n"):
            case "s":
                return _text(strings[int(value)])
            case "b":
                return "TRUE" if value == "1" else "FALSE"
            case "n":
                return cells.shown(value, formats.get(cell.get("s", "0"), ""), day_zero)
        return value

    for entry, sheet in _listed(archive, "xl/workbook.xml", "{*}sheets/*"):
        yield f"# {entry.get('name')}"
        for row in sheet.iterfind("{*}sheetData/*"):
            if said := [f"{cell.get('r', '')}: {value}" for cell in row if (value := shown(cell))]:
                yield _unescaped("\t".join(said))


READERS = {".docx": _document, ".pptx": _slides, ".xlsx": _sheets}
