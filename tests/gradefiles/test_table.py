import csv
import io
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gradefiles import delimited, read_reviews, read_table, table, to_csv, workbook
from mechanisms.errors import InputError

HEADER = ["assignment", "grader", "author", "score"]
CLEAN = "assignment,grader,author,score\nEssay,José Núñez,007,7.5\nEssay,NA,12,8\nEssay,12,NA,\n"
ROWS = [["Essay", "José Núñez", "007", 7.5], ["Essay", "NA", 12, 8], ["Essay", 12.0, "NA", None]]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def xlsx(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def rows_of(data, **options):
    return read_reviews(data, (0, 10), **options).rows.fillna(-1).to_numpy().tolist()


SAVED_AS = {
    "plain": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows, semicolons, decimal commas": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "colons": CLEAN.replace(",", ":").encode(),
    "decomposed accents": CLEAN.replace("é", "e\u0301").encode(),
    "separator hint": f"sep=;\n{SEMICOLONS}".encode(),
    "titles": f"Peer reviews, spring, all groups, final, v2\nAssignment,Essay\n\n{CLEAN}".encode(),
    "empty rows and columns": CLEAN.replace("\n", ",,\n,,,\n\n").encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "synonyms": CLEAN.replace(",".join(HEADER), "TASK,Reviewer_ID,Student ID,Points (0-10)").encode(),
    "repeated header and a footnote": f"{CLEAN}{','.join(HEADER)}\nExported today\n".encode(),
    "kept as text": CLEAN.replace("007", '="007"').encode(),
    "workbook": xlsx(reviews=[HEADER, *ROWS]),
    "workbook with notes": xlsx(
        notes=[["Read me"]], data=[[], [None, "Title"], *([None, *r] for r in [HEADER, *ROWS])]
    ),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(form):
    expected = [["Essay", "José Núñez", "007", 7.5], ["Essay", "NA", "12", 8], ["Essay", "12", "NA", -1]]
    assert rows_of(SAVED_AS[form]) == expected


def test_valid_utf8_is_never_taken_for_another_encoding():
    data = "grader,author,score,comment\nJosé N,b,5,既玻剂凹\n".encode()
    assert read_table(data).loc[2].tolist() == ["José N", "b", "5", "既玻剂凹"]


def test_lines_count_titles_empty_rows_and_breaks_inside_cells():
    assert list(read_table(b'Title\n\nwho,note\na,"one\ntwo"\n\nb,three\n').index) == [4, 7]
    assert list(read_table(xlsx(s=[[], [], ["who", "note"], ["a", 1], [], ["b", 2]])).index) == [4, 6]


def test_a_sheet_is_never_guessed_among_several_that_fit():
    data = xlsx(first=[HEADER, ROWS[0]], second=[HEADER, ROWS[1]])
    with pytest.raises(InputError, match=r"More than one sheet.*'first', 'second'"):
        rows_of(data)
    assert rows_of(data, sheet="Second") == [["Essay", "NA", "12", 8]]


def zipped(name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, "text")
    return buffer.getvalue()


FAULTY = {
    "empty": b" \n",
    "file is empty": b",,\n,,\n",
    "not a CSV": b"%PDF-1.7\0\0",
    "line 2, '5' lies beyond the last header": CLEAN.replace("7.5", "7,5").encode(),
    "line 2, there are more cells": b"grader,author,score,comment\nx,a,7,5,\ny,a,8,\n",
    "line 3, a quotation mark is never closed": CLEAN.replace("NA,12", '"NA,12').encode(),
    "line 2, a cell is longer": CLEAN.replace("007", "7" * 110_000).encode(),
    "line 3, a cell is longer": CLEAN.replace("NA", "7" * 200_000).encode(),
    "more than 2,000 columns": ("x," * 2_500).encode(),
    "damaged": SAVED_AS["workbook"][:-300],
    "damaged or incomplete": SAVED_AS["workbook"][:50] + SAVED_AS["workbook"][53:],
    "not an XLSX": zipped("content.xml"),
    "old XLS": b"\xd0\xcf\x11\xe0" + bytes(99),
    "line 2, the score '#REF!' is not a number": xlsx(s=[HEADER, ["a", "b", "c", "#REF!"]]),
    "stray value": xlsx(s=[HEADER, *[[]] * 50_000, {"XFD": 1}]),
}


@pytest.mark.parametrize("message", FAULTY)
def test_a_faulty_file_is_refused_with_the_cause(message):
    with pytest.raises(InputError, match=message):
        rows_of(FAULTY[message])


@pytest.mark.parametrize(
    ("module", "limit", "form"),
    [
        (table, "MAX_BYTES", "plain"),
        (table, "MAX_CELLS", "workbook"),
        (delimited, "MAX_CELLS", "plain"),
        (delimited, "MAX_ROWS", "plain"),
        (workbook, "MAX_UNPACKED_BYTES", "workbook"),
    ],
)
def test_each_limit_refuses(monkeypatch, module, limit, form):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(InputError, match="limit"):
        read_table(SAVED_AS[form])


@given(st.sampled_from(sorted(SAVED_AS)), st.integers(0, 10_000), st.binary(max_size=8))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(form, place, noise):
    data = SAVED_AS[form]
    place %= len(data)
    try:
        parsed = read_reviews(data[:place] + noise + data[place + 3 :], (0, 10))
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert parsed.rows["score"].dropna().between(0, 10).all()


@given(st.lists(st.text('=+-@ \t\r\n,;"a1', min_size=1, max_size=6), min_size=1, max_size=5))
def test_written_text_is_never_a_formula_and_is_otherwise_unchanged(texts):
    written = to_csv(pd.DataFrame({"=who": texts, "grade": -1.5}))
    header, *rows = csv.reader(io.StringIO(written, newline=""))
    assert header == ["'=who", "grade"]
    assert [[cell.removeprefix("'"), grade] for cell, grade in rows] == [[text, "-1.5"] for text in texts]
    for cell, _ in rows:
        assert not cell.lstrip().startswith(tuple("=+-@")) or set(cell.strip()[1:]) <= {"1"}


def test_what_was_written_reads_back_as_it_was():
    names = ["=SUM(A1)", "@ann", "-bo", "-5", "O'Neil"]
    assert read_table(to_csv(pd.DataFrame({"who": names, "n": 1})).encode())["who"].tolist() == names
