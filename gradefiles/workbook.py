"""The rows of an XLSX file."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError
from python_calamine import SheetTypeEnum as SheetType
from python_calamine import SheetVisibleEnum as Visibility

from gradefiles.delimited import Row
from gradefiles.limits import MAX_CELLS, MAX_UNPACKED_BYTES
from mechanisms.errors import InputError

ZIP = b"PK\x03\x04"
OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"

_FILLED_COLUMN = re.compile(rb"""r\s*=\s*["']([A-Za-z]+)\d+["'][^<>/]*>""")
_FILLED_ROW = re.compile(rb"""r\s*=\s*["'][A-Za-z]*(\d{1,18})["'][^<>/]*>""")


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, OLD_OR_ENCRYPTED))


def visible_sheets(data: bytes) -> list[CalamineSheet]:
    if data.startswith(OLD_OR_ENCRYPTED):
        raise InputError("This is an old XLS file, or it has a password. Save it as XLSX or CSV without one.")
    try:
        _check_size(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [
            book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if sheet.visible == Visibility.Visible and sheet.typ == SheetType.WorkSheet
        ]
    except InputError:
        raise
    except (ValueError, zipfile.BadZipFile, zlib.error, CalamineError, EOFError, RuntimeError):
        raise InputError("This XLSX file is damaged or incomplete. Save it again, as XLSX or CSV.") from None


def sheet_rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is not None:
        # An error such as #REF! must be seen, not taken for a blank.
        rows: Iterator[Any] = sheet.iter_rows(preserve_errors=True)
        for line, cells in enumerate(rows, start=1):
            yield line, [cell if type(cell) is str else _text(cell) for cell in cells]


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        # Spreadsheets show 15 digits: the id 7 is not 7.0, and 0.1 + 0.2 is 0.3.
        return f"{cell:.15g}"
    return cell.value if isinstance(cell, CellError) else str(cell)


def _check_size(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("This archive is not an XLSX workbook. Save the table as XLSX or CSV.")
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"This XLSX file unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB."
            )
        # Reading each part also proves that it is no larger than the archive says.
        cells = sum(_area(archive.open(part).read(part.file_size + 1)) for part in archive.infolist())
    if cells > MAX_CELLS:
        raise InputError(
            f"This XLSX file spans more than the limit of {MAX_CELLS:,} cells. "
            "Look for a stray value far from the table, or save the table as CSV."
        )


def _area(xml: bytes) -> int:
    """The cells from A1 to the furthest value. All are given memory, so one stray value could take it all."""
    if b"sheetData" not in xml:
        return 0
    letters = max(set(_FILLED_COLUMN.findall(xml)), key=lambda name: (len(name), name.upper()), default=b"")
    width = sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1][:8]))
    height = max(map(int, set(_FILLED_ROW.findall(xml))), default=0)
    if b"<c r=" not in xml:
        # Cells need not name their places. They then follow each other.
        width = max(width, *(row.count(b"<c") + row.count(b":c") for row in xml.split(b"row>")))
    return width * max(height, xml.count(b"row>"))
