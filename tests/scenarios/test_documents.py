"""Office files, as the libraries that most programs use write them."""

import re
import zipfile
from datetime import date
from io import BytesIO

import docx
import pptx
import xlsxwriter
from docx.oxml import OxmlElement
from pypdf import PdfWriter
from pypdf.generic import NameObject, StreamObject

from tests.scenarios.test_conversation import pdf_of
from tests.world.people import text


def saved(document):
    document.save(file := BytesIO())
    return file.getvalue()


def word_file():
    document = docx.Document()
    paragraph = document.add_paragraph("发布")
    paragraph.add_run("计划").bold = True
    days = paragraph.add_run("10")
    days.element.append(OxmlElement("w:noBreakHyphen"))
    days.add_text("20")
    paragraph.paragraph_format.tab_stops.add_tab_stop(100_000)
    for cell, words in zip(document.add_table(1, 2).rows[0].cells, ("who", "阿明"), strict=True):
        cell.text = words
    price = document.add_paragraph()
    for words, struck in (("1", True), ("00", True), ("80", False), (" 10", None)):
        price.add_run(words).font.strike = struck
    price.add_run("2").font.superscript = True
    price.add_run(" a")
    price.add_run("12 ").font.subscript = True
    price.add_run("_x000D_")
    return saved(document)


def slides_file():
    deck = pptx.Presentation()
    for title in ("second", "first"):
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = title
    line = deck.slides[0].shapes.title.text_frame.add_paragraph()
    plain = {"strike": "noStrike", "baseline": "0"}
    for words, look in (("9", {"strike": "sngStrike"}), ("8", plain), ("2", {"baseline": "30000"})):
        (run := line.add_run()).text = words
        run.font._element.attrib.update(look)
    order = deck.element.sldIdLst
    order.append(order[0])
    return saved(deck)


def sheets_file():
    with xlsxwriter.Workbook(file := BytesIO()) as book:
        sheet = book.add_worksheet("预算")
        sheet.write_row(0, 0, ["服务器", None, 42.5, True])
        sheet.write_datetime("A2", date(2026, 3, 8), book.add_format({"num_format": "m月d日"}))
        sheet.write_formula("B2", "=C1*2", book.add_format({"num_format": '[Red]0 "days"'}), 85)
        sheet.write_row(2, 0, ["one\r\ntwo", "_x000D_"])
    return file.getvalue()


def zipped(xml):
    with zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", xml)
    return file.getvalue()


async def test_office_files_are_read(world, platform):
    await world.start()
    mei = platform.person(301)

    async def shown(name, content):
        await mei.asks("", document=(name, content))
        return world.models.calls[-1].prompt.replace("\\n", "\n").replace("\\t", "\t")

    body = '"发布计划10-20\nwho\t阿明\t\n~~100~~80 10^2 a_(12) _x000D_"'
    assert body in await shown("plan.DOCX", word_file())
    assert "# 1\nfirst\n\n# 2\nsecond\n~~9~~8^2" in await shown("talk.pptx", slides_file())
    cells = "# 预算\nA1: 服务器\tC1: 42.5\tD1: TRUE\nA2: 2026-03-08\tB2: 85"
    assert f"{cells}\nA3: one\ntwo\tB3: _x000D_" in await shown("costs.xlsx", sheets_file())


async def test_a_damaged_or_swelling_office_file_gets_a_short_answer(world):
    await world.start()
    mei = world.qq.person(301)

    async def answer(content):
        return (await mei.asks("", document=("a.docx", content))).text

    bomb = zipped(f"<t>{'a' * (31 << 20)}</t>")
    assert await answer(bomb) == text("chat.unpacks_too_large", name="a.docx", megabytes=30)
    laughs = "".join(f"<!ENTITY e{n + 1} {f'&e{n};' * 10!r}>" for n in range(10))
    swelling = zipped(f'<!DOCTYPE t [<!ENTITY e0 "ha">{laughs}]><t>&e10;</t>')
    for content in (swelling, word_file()[:900], zipped("<t>")):
        assert await answer(content) == text("chat.no_text_in_file", name="a.docx")
    assert not world.models.calls


async def test_a_number_in_a_sheet_means_what_its_format_says(world):
    cases = [
        (1.5, "[h]:mm", "36:00:00"),
        (168.5 / 24, 46, "168:30:00"),
        (1, '[h]"小时"mm"分"', "24:00:00"),
        (-0.0625, "[mm]", "-01:30:00"),
        (1.25, 'd"天"h"小时"', "30:00:00"),
        (0.375, 32, "09:00:00"),
        (62.5 / 86400, "mm:ss.00", "00:01:02.500"),
        (46089.75, "h:mm", "2026-03-08 18:00:00"),
        (46089, 31, "2026-03-08"),
        (46089, "aaaa", "2026-03-08"),
        (12, "yyyy-mm-dd", "12"),
        (0.07, 9, "7%"),
        (-0.125, "0.0%;[Red]-0.0%", "-12.5%"),
        (7, '0"%"', "7"),
        (42, "000000", "000042"),
        (1.1 * 1.1 + 1e-15, "General", "1.21"),
        (13800138000, "0", "13800138000"),
    ]
    with xlsxwriter.Workbook(file := BytesIO()) as book:
        sheet = book.add_worksheet()
        for row, (number, code, _) in enumerate(cases):
            sheet.write_number(row, 0, number, book.add_format({"num_format": code}))
    await world.start()
    await world.qq.person(301).asks("", document=("工时.xlsx", file.getvalue()))
    cells = re.findall(r'A\d+: ([^\\"\n]+)', world.models.calls[-1].prompt)
    assert cells == [meant for *_, meant in cases]


async def test_a_pdf_that_names_radicals_is_read_as_characters(world):
    writer, codes = PdfWriter(clone_from=BytesIO(pdf_of("abcd"))), StreamObject()
    codes.set_data(b"4 beginbfchar\n<61> <2F08>\n<62> <2F12>\n<63> <FF0C>\n<64> <2ED3>\nendbfchar")
    writer.pages[0]["/Resources"]["/Font"]["/F1"][NameObject("/ToUnicode")] = codes
    writer.write(file := BytesIO())
    await world.start()
    await world.qq.person(301).asks("", document=("a.pdf", file.getvalue()))
    assert "人力，长" in world.models.calls[-1].prompt
    await world.qq.person(302).asks("", document=("b.pdf", b"\xef\xbb\xbf\r\n" + file.getvalue()))
    assert len(world.models.calls) == 2 and "人力，长" in world.models.calls[-1].prompt
