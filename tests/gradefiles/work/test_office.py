import io
import zipfile

import openpyxl
import pytest

from gradefiles.work import anonymise
from mechanisms.errors import InputError
from tests.planted_files import VISIBLE, everything_in, office_file, planted_docx, planted_xlsx


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return saved.getvalue()


def field(instruction, result):
    begin, separate, end = (f'<w:fldChar w:fldCharType="{mark}"/>' for mark in ("begin", "separate", "end"))
    runs = (begin, f"<w:instrText>{instruction}</w:instrText>", separate, f"<w:t>{result}</w:t>", end)
    return "<w:p>" + "".join(f"<w:r>{run}</w:r>" for run in runs) + "</w:p>"


def test_a_document_keeps_its_text_picture_comments_changes_and_web_links():
    clean = anonymise(planted_docx("Zoë"), "a.docx")
    assert clean.text == f"{VISIBLE}\n\nTwice a day.\n\nNotes, tables, charts"
    text = everything_in(clean.data)
    assert all(kept in text for kept in ("Source?", "Once.", 'r:embed="photo"', "JFIF", "example.org/tides"))
    assert not any(gone in text for gone in ('"remote"', '"local"', "INCLUDE", "rsid", "2026-03", "docProps"))


def test_the_archive_has_no_dates():
    archive = zipfile.ZipFile(io.BytesIO(anonymise(planted_docx("Zoë"), "a.docx").data))
    assert {entry.date_time for entry in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}


def test_a_picture_on_the_web_is_not_loaded():
    members = parts(planted_docx("Zoë"))
    name = "word/_rels/document.xml.rels"
    members[name] = members[name].replace("file:///Users/Zoë/photo".encode(), b"https://pictures.example/a")
    assert b"pictures.example" in members[name]
    assert "pictures.example" not in everything_in(anonymise(zipped(members), "a.docx").data)


@pytest.mark.parametrize(
    ("instruction", "stays"),
    [
        ("PAGEREF top", True),
        (' HYPERLINK "https://example.org/a"', True),
        (' HYPERLINK  \\l "top"', True),
        (' HYPERLINK "C:/Users/zoe/a.txt"', False),
        (' INCLUDEPICTURE "https://example.org/a.png"', False),
        (" ADDIN ZOTERO_ITEM users/123", False),
    ],
)
def test_a_field_that_fetches_or_identifies_becomes_its_result(instruction, stays):
    clean = anonymise(planted_docx("Zoë", field(instruction, "Result")), "a.docx")
    assert clean.text.endswith("Result")
    assert (instruction in everything_in(clean.data)) == stays


def test_a_table_is_shown_a_row_to_a_line():
    row = (
        "<w:tr>"
        + "".join(f"<w:tc><w:p><w:r><w:t>{cell}</w:t></w:r></w:p></w:tc>" for cell in "ab")
        + "</w:tr>"
    )
    assert anonymise(planted_docx("Zoë", f"<w:tbl>{row * 2}</w:tbl>"), "a.docx").text.endswith(
        "\na | b\na | b"
    )


@pytest.mark.filterwarnings("ignore:Workbook contains no")
def test_a_workbook_opens_with_its_formulas_and_notes():
    sheet = openpyxl.load_workbook(io.BytesIO(anonymise(planted_xlsx("Zoë"), "a.xlsx").data)).active
    assert [cell.value for cell in sheet[1]] == [VISIBLE, "=6*7", 7]
    assert (sheet["A1"].comment.author, sheet["A1"].comment.text) == ("Author", "Author:Source?")


def test_a_chart_forgets_the_workbook_that_it_came_from():
    chart = r"<w:p><f>'C:\Users\zoe\[zoe.xlsx]Sheet 1'!$A$1</f></w:p>"
    text = everything_in(anonymise(planted_docx("Al", chart), "a.docx").data)
    assert "<f>'Sheet 1'!$A$1</f>" in text


def test_a_video_is_refused_rather_than_lost():
    show = {"a.xml": ("presentationml.presentation.main", "<p:presentation/>")}
    with pytest.raises(InputError, match="audio or video"):
        anonymise(office_file("Zoë", "a.xml", show, {"a.xml": {"clip": ("video", "clip.mp4")}}), "a.pptx")


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (lambda: {f"{number}": b"" for number in range(5_000)}, "5,000 parts"),
        (lambda: {"big": bytes(10**8)}, "100 MB"),
        (lambda: {"word/document.xml": b"<a>" + b"<b/>" * 2_000_000 + b"</a>"}, "2,000,000 tags"),
        (lambda: {"word/document.xml": b"<a>" * 999 + b"</a>" * 999}, "damaged"),
        (lambda: {"word/document.xml": b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}, "damaged"),
    ],
)
def test_a_document_past_a_limit_is_refused(members, message):
    with pytest.raises(InputError, match=message):
        anonymise(zipped(parts(planted_docx("Zoë")) | members()), "a.docx")


def test_another_archive_is_refused():
    with pytest.raises(InputError, match="one by one"):
        anonymise(zipped({"main.py": b"pass"}), "a.docx")
