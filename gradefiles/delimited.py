"""The rows of a CSV or TSV file."""

import csv
import io
from collections.abc import Iterator

from bs4.dammit import UnicodeDammit

from gradefiles.limits import MAX_CELL_LENGTH, MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from mechanisms.errors import InputError

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

SEPARATORS = ",;\t|:"
ENCODINGS = ["utf-8", "windows-1252"]


def decode(data: bytes) -> str:
    decoded = UnicodeDammit(data, user_encodings=ENCODINGS)
    text = decoded.unicode_markup or ""
    if "\0" in text:
        raise InputError("This is not a CSV, TSV or XLSX file: it holds NUL bytes. Save it as CSV in UTF-8.")
    if decoded.contains_replacement_characters:
        raise InputError("Some of the file's characters cannot be read. Save it as CSV in UTF-8.")
    if max(text.count("\n"), text.count("\r")) > MAX_ROWS:
        raise InputError(f"The file has more than {MAX_ROWS:,} lines, which is the limit.")
    return text


def first_rows(text: str, separator: str) -> Iterator[Row]:
    """The top of the file as this separator would cut it. It may well be the wrong one, so nothing fails."""
    try:
        yield from _rows(text[: MAX_COLUMNS * 100], separator, strict=False)
    except InputError:
        return


def all_rows(text: str, separator: str) -> Iterator[Row]:
    if text.count(separator) > MAX_CELLS:
        raise InputError(f"The table has more than {MAX_CELLS:,} cells, which is the limit.")
    return _rows(text, separator, strict=True)


def _rows(text: str, separator: str, strict: bool) -> Iterator[Row]:
    # Over bytes, because StringIO would hold four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        cause = (
            f"a cell is longer than {MAX_CELL_LENGTH:,} characters, or a quotation mark is never closed"
            if "field limit" in str(error)
            else "a quotation mark is never closed, or text follows the closing one"
        )
        raise InputError(f"On line {line}, {cause}.") from None
