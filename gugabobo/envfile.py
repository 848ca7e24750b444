"""The `.env` file: reading it as people type it, and changing values while all else stays."""

import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from unicodedata import normalize

from dotenv.parser import Binding, parse_stream

from gugabobo.errors import Refusal
from gugabobo.plumbing import replace_file

PREFIX = "GUGABOBO_"
BOM = "\ufeff"
_ASSIGNMENT = re.compile(r"(?m)^[^\S\r\n]*(?:(?i:export|set) +)?([\w＿]+)[^\S\r\n]*[=＝]")
_CURLY_QUOTES = re.compile(r"(?m)^(\w+=)[^\S\r\n]*[“‘](.*)[”’]")
# In double quotes, a backslash is an escape only for someone who doubles it.
_WINDOWS_PATH = re.compile(
    r'(?m)^(\w+=)[^\S\r\n]*"((?:\\\\)?(?:(?!\\\\)[^"\r\n])*)"(?=[ \t]+#|[ \t]*\r?$)'
)


def text_of(path: Path) -> str:
    try:
        text = path.read_bytes().decode()
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise Refusal("config.not_utf8", path=path) from None
    except OSError as error:
        raise Refusal("config.unreadable", path=path, cause=error.strerror) from None
    if "\0" in text:
        raise Refusal("config.not_utf8", path=path)
    return text


def _quoted(value: str) -> str:
    if re.fullmatch(r"[\w@%+=:,./-]*", value):
        return value
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _bindings(text: str) -> Iterator[Binding]:
    """Mends what a Chinese keyboard or a Windows habit does to a line, line for line."""
    text = _ASSIGNMENT.sub(lambda line: normalize("NFKC", line[1]) + "=", text.removeprefix(BOM))
    for pattern in (_CURLY_QUOTES, _WINDOWS_PATH):
        text = pattern.sub(lambda line: line[1] + _quoted(line[2]), text)
    return parse_stream(io.StringIO(re.sub(r"(?m)^(\w+=)[ \t]+#", r"\1'' #", text)))


def _line_number(binding: Binding) -> int:
    """A binding starts with the blank lines above it."""
    string = binding.original.string
    return binding.original.line + string[: len(string) - len(string.lstrip())].count("\n")


def values(text: str, path: Path) -> dict[str, str]:
    found = {}
    for binding in _bindings(text):
        if binding.key and binding.value is not None:
            found[binding.key.upper()] = binding.value
        elif (binding.error or binding.key) and PREFIX in binding.original.string.upper():
            raise Refusal("config.bad_line", path=path, line=_line_number(binding))
    return found


def overruled(text: str) -> list[str]:
    """Our names whose value a later line replaces, as pasting a block of settings does."""
    given = [(b.key.upper(), b.value) for b in _bindings(text) if b.key and b.value is not None]
    last = dict(given)
    lost = {name for name, value in given if value and value != last[name]}
    return sorted(name for name in lost if name.startswith(PREFIX))


def _comment(binding: Binding) -> str:
    """The first `#` that the value does not need."""
    line = binding.original.string.strip()
    for mark in re.finditer(r"[ \t]+#", line):
        if next(_bindings(line[: mark.start()])).value == binding.value:
            return line[mark.start() :]
    return ""


def edited(text: str, changes: Mapping[str, str]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = io.StringIO(text.removeprefix(BOM), newline="").readlines()
    missing = dict(changes)
    for binding in _bindings(text):
        if (name := (binding.key or "").upper()) in changes:
            first, span = _line_number(binding) - 1, binding.original.string.strip().count("\n")
            line = f"{name}={_quoted(changes[name])}{_comment(binding)}{newline}"
            lines[first : first + span + 1] = [line, *[""] * span]
            missing.pop(name, None)
    if missing and lines and lines[-1] and not lines[-1].endswith("\n"):
        lines.append(newline)
    lines += [f"{name}={_quoted(value)}{newline}" for name, value in missing.items()]
    return BOM * text.startswith(BOM) + "".join(lines)


def write(path: Path, text: str) -> None:
    """A new file is private."""
    try:
        replace_file(path, text, mode=0o600)
    except OSError as error:
        raise Refusal("config.unwritable", path=path.resolve(), cause=error.strerror) from None
