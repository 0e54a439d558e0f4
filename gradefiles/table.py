"""Any file that people keep a table in, as text cells under a header."""

import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise, zip_longest

import numpy as np
import pandas as pd

from gradefiles import delimited, workbook
from gradefiles.columns import Layout, listed
from gradefiles.delimited import Row
from gradefiles.limits import MAX_BYTES, MAX_CELL_LENGTH, MAX_CELLS, MAX_COLUMNS
from mechanisms.classroom.sheet import quoted
from mechanisms.errors import InputError

ROWS_TO_SEARCH = 40
# Few enough to be freed before the garbage collector looks at them, which halves the time.
ROWS_AT_ONCE = 100
ANY_TABLE = Layout({})

_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'([=+\-@].*)""", re.DOTALL)


def read_table(data: bytes, layout: Layout = ANY_TABLE, sheet: str | None = None) -> pd.DataFrame:
    """The table in a CSV, TSV or XLSX file: text cells, indexed by line, without titles and empty rows.

    The headers that `layout` knows help to tell the header from a title, and the right sheet from the others.
    """
    if len(data) > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB.")
    if not data.strip():
        raise InputError("The file is empty.")
    reading = (
        _best_sheet(data, layout, sheet) if workbook.is_workbook(data) else _best_separator(data, layout)
    )
    if not reading.headers:
        raise InputError("The file is empty.")
    return _collect(reading)


def tidy(cell: str) -> str:
    """A cell without what is invisible in a spreadsheet, or is there only to keep it from being a formula."""
    cell = cell.strip()
    if not cell.isascii():
        cell = (
            unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip("\ufeff\u200b\u200e\u200f").strip()
        )
    if cell.startswith(("=", "'")) and (kept := _KEPT_AS_TEXT.fullmatch(cell)):
        return kept[2] or kept[1]
    return cell


@dataclass(frozen=True)
class _Reading:
    """One way to read the file: one of its sheets, or its text cut by one separator."""

    name: str
    rows: Callable[[], Iterator[Row]]
    header_line: int
    headers: list[str]
    merit: tuple[int, ...]

    @classmethod
    def of(
        cls, name: str, top: Iterable[Row], rows: Callable[[], Iterator[Row]], layout: Layout
    ) -> "_Reading":
        trimmed = ((line, _trimmed(cells)) for line, cells in top if any(cells))
        sample = list(islice((row for row in trimmed if row[1]), ROWS_TO_SEARCH))
        if not sample:
            return cls(name, rows, 0, [], ())
        widths = Counter(len(cells) for _, cells in sample)
        usual = max(widths, key=lambda width: (widths[width] * (width > 1), width))

        def likeness_to_a_header(row: Row) -> tuple[int, bool]:
            recognised = layout.recognised(row[1])
            # One known word may be part of a title, unless it is all that the table needs.
            convincing = recognised > 1 or (len(layout.required) == 1 and layout.fits(row[1]))
            return recognised * convincing, len(row[1]) >= usual and 2 * sum(map(bool, row[1])) > usual

        line, headers = header = max(sample, key=likeness_to_a_header)
        regular = widths[usual] if usual > 1 and len(headers) > 1 else 0
        return cls(name, rows, line, headers, (likeness_to_a_header(header)[0], regular, len(headers)))


def _trimmed(cells: list[str]) -> list[str]:
    cells = [tidy(cell) for cell in cells[: MAX_COLUMNS + 1]]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _best_separator(data: bytes, layout: Layout) -> _Reading:
    text = delimited.decode(data)
    readings = [
        _Reading.of(mark, delimited.first_rows(text, mark), partial(delimited.all_rows, text, mark), layout)
        for mark in delimited.SEPARATORS
    ]
    best = max(readings, key=lambda reading: reading.merit)
    if not text.strip(f"{delimited.SEPARATORS} \r\n"):
        raise InputError("The file is empty.")
    if not best.headers:
        # Nothing could be read at the top, and the strict reader will say why.
        next((row for row in best.rows() if any(row[1])), None)
    return best


def _best_sheet(data: bytes, layout: Layout, wanted: str | None) -> _Reading:
    readings = [
        _Reading.of(sheet.name, workbook.sheet_rows(sheet), partial(workbook.sheet_rows, sheet), layout)
        for sheet in workbook.visible_sheets(data)
    ]
    filled = [reading for reading in readings if reading.headers]
    if not filled:
        raise InputError("The file is empty.")
    if wanted is not None:
        for reading in filled:
            if reading.name.casefold() == wanted.casefold():
                return reading
        names = listed([reading.name for reading in filled])
        raise InputError(f"There is no sheet {quoted(wanted)} with a table. The sheets are {names}.")
    fitting = [reading for reading in filled if layout.fits(reading.headers)]
    if len(fitting) > 1:
        raise InputError(
            f"More than one sheet holds such a table: {listed([reading.name for reading in fitting])}. "
            "Save the one that you mean as a file of its own."
        )
    return max(fitting or filled, key=lambda reading: reading.merit)


class _Column:
    """A column's cells as codes, so that a text which recurs is stored and tidied once."""

    def __init__(self) -> None:
        self.first_row_of: dict[str, int] = {}
        self.codes = array("i")

    def extend(self, cells: tuple[str, ...]) -> None:
        start = len(self.codes)
        self.codes.extend(map(self.first_row_of.setdefault, cells, range(start, start + len(cells))))

    def texts(self, lines: np.ndarray) -> np.ndarray:
        longest = max(self.first_row_of, key=len, default="")
        if len(longest) > MAX_CELL_LENGTH:
            line = lines[self.first_row_of[longest]]
            raise InputError(f"On line {line}, a cell is longer than {MAX_CELL_LENGTH:,} characters.")
        texts = np.empty(len(self.codes), object)
        texts[list(self.first_row_of.values())] = np.array(list(map(tidy, self.first_row_of)), object)
        return texts[np.asarray(self.codes)]


def _collect(reading: _Reading) -> pd.DataFrame:
    width = len(reading.headers)
    if width > MAX_COLUMNS:
        raise InputError(f"The table has more than {MAX_COLUMNS:,} columns, which is the limit.")
    rows = reading.rows()
    next(line for line, _ in rows if line >= reading.header_line)

    numbers = array("i")
    columns = [_Column() for _ in range(width)]
    while batch := list(islice(rows, ROWS_AT_ONCE)):
        batch_lines, cells = zip(*batch, strict=True)
        numbers.extend(batch_lines)
        if len(numbers) * width > MAX_CELLS:
            raise InputError(f"The table has more than {MAX_CELLS:,} cells, which is the limit.")
        if max(map(len, cells)) > width:
            _refuse_overflow(batch, width)
        by_column = zip_longest(*cells, fillvalue="")
        for column in columns:
            column.extend(next(by_column, ("",) * len(batch)))

    lines = np.array(numbers, np.int64)
    texts = [column.texts(lines) for column in columns]
    # Files that were pasted together repeat their header.
    keep = ~_rows_equal_to([""] * width, texts) & ~_rows_equal_to(reading.headers, texts)
    table = pd.DataFrame(
        {place: column[keep] for place, column in enumerate(texts)},
        index=pd.Index(lines[keep], name="line"),
        dtype=object,
    )
    table.columns = pd.Index([header or f"column {place}" for place, header in enumerate(reading.headers, 1)])
    return table


def _refuse_overflow(batch: list[Row], width: int) -> None:
    shortest = min((len(cells) for _, cells in batch if len(cells) >= width and any(cells)), default=width)
    for line, cells in batch:
        if beyond := "".join(cells[width:]).strip():
            fault = f"{quoted(beyond)} lies beyond the last header. Give its column a header or, if"
        elif len(cells) > shortest and cells[width - 1] and _split_number(cells):
            # A decimal comma has pushed only an empty cell off the end.
            fault = "there are more cells than on other lines. If"
        else:
            continue
        raise InputError(
            f"On line {line}, {fault} a cell contains the separator, as a decimal comma does, "
            "put that cell in quotation marks."
        )


def _split_number(cells: list[str]) -> bool:
    return any(whole.isdigit() and fraction.isdigit() for whole, fraction in pairwise(cells))


def _rows_equal_to(cells: list[str], columns: list[np.ndarray]) -> np.ndarray:
    equal = np.ones(len(columns[0]), bool)
    for cell, column in zip(cells, columns, strict=True):
        equal[equal] = column[equal] == cell
    return equal
