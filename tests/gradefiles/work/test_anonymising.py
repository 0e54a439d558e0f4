import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gradefiles.work import ACCEPTED, MAX_FILE_BYTES, anonymise
from gradefiles.work.limits import MAX_TEXT_SHOWN
from mechanisms.errors import InputError
from tests.planted_files import VISIBLE, everything_in, planted_files, planted_notebook

FILES = planted_files("Zoë Quillfeather")
each_file = pytest.mark.parametrize("name", FILES)


@each_file
def test_a_planted_name_is_found_before_and_not_after(name):
    clean = anonymise(FILES[name], name)
    assert "Zoë Quillfeather" in everything_in(FILES[name])
    assert "Quillfeather" not in everything_in(clean.data)
    assert name.endswith(clean.extension) and clean.extension in ACCEPTED


@each_file
def test_the_copy_does_not_depend_on_the_author(name):
    other = planted_files("Al Bo")[name.replace("Zoë Quillfeather", "Al Bo")]
    assert anonymise(FILES[name], name) == anonymise(other, name)


@each_file
def test_the_content_decides_the_type(name):
    assert anonymise(FILES[name], "work.txt") == anonymise(FILES[name], name)


@each_file
def test_half_a_file_is_refused_as_damaged(name):
    with pytest.raises(InputError, match="damaged"):
        anonymise(FILES[name][: len(FILES[name]) // 2], name)


@each_file
@settings(max_examples=40)
@given(changes=st.lists(st.tuples(st.integers(0, 20_000), st.integers(0, 255)), min_size=1, max_size=6))
def test_changed_bytes_give_a_copy_or_a_message(name, changes):
    data = bytearray(FILES[name])
    for place, byte in changes:
        data[place % len(data)] = byte
    with suppress(InputError):
        assert anonymise(bytes(data), name).data


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (b"", "a.pdf", "empty"),
        (b" \n", "a.txt", "blank space"),
        (b"words", "a.pdf", "named .pdf"),
        (b"words", "a.exe", "this type"),
        (rb"{\rtf1{\info{\author Zoe}}}", "a.txt", "this type"),
        (b"\x7fELF\0\0", "a.py", "not plain text"),
        (b"\xd0\xcf\x11\xe0", "a.docx", "password"),
        (b"\0\0\0\x18ftypheic", "a.jpg", "HEIC"),
        (b"[" * 5_000, "a.ipynb", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(data, name, message):
    with pytest.raises(InputError, match=message):
        anonymise(data, name)


def test_files_and_notebooks_past_their_limits_are_refused():
    with pytest.raises(InputError, match="25 MB"):
        anonymise(b"a" * (MAX_FILE_BYTES + 1), "a.txt")
    with pytest.raises(InputError, match="2,000,000 values"):
        anonymise(b"[]," * 1_000_001, "a.ipynb")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_text_in_any_usual_encoding_becomes_utf_8(encoding):
    clean = anonymise("café – 5 €\r\n".encode(encoding), "Main.R")
    assert (clean.data.decode(), clean.text, clean.extension) == ("café – 5 €\r\n", "café – 5 €\n", ".r")


@pytest.mark.parametrize("name", ["a.html", "a.svg"])
def test_markup_is_never_a_page(name):
    clean = anonymise(b"<script>go()</script>", name)
    assert (clean.content_type, clean.extension) == ("text/plain; charset=utf-8", ".txt")


def test_long_text_is_whole_in_the_file_and_bounded_on_the_page():
    clean = anonymise(b"word " * MAX_TEXT_SHOWN, "a.md")
    assert (len(clean.data), len(clean.text)) == (5 * MAX_TEXT_SHOWN, MAX_TEXT_SHOWN)
    assert clean.text.endswith("read the rest.]")


def test_a_notebook_keeps_its_cells_figures_and_language():
    clean = anonymise(planted_notebook("Zoë"), "a.ipynb")
    notebook = json.loads(clean.data)
    assert clean.text == f"{VISIBLE}\n\nIn [1]:\nplot()\n\nOut:\n<Figure>\n~/tides.py:3: Warning"
    assert notebook["metadata"] == {"language_info": {"name": "python"}}
    assert "image/png" in notebook["cells"][1]["outputs"][0]["data"]
