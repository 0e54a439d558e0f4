"""Tables as CSV that a spreadsheet can open safely."""

import re
from typing import Any

import pandas as pd

_FORMULA = re.compile(r"(?![+-]?\d+(\.\d+)?\Z)(\s*[=+\-@].|[\t\r]|=)", re.DOTALL)


def as_inert(cell: Any) -> Any:
    """Text that a spreadsheet would run gets a leading apostrophe, which the readers take off again."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def to_csv(frame: pd.DataFrame) -> str:
    """The table without its index. Missing values are blank, and no cell or header can become a formula."""
    safe = frame.set_axis(range(frame.shape[1]), axis="columns")
    for place, column in safe.items():
        if column.dtype.kind not in "fiubM":
            safe[place] = pd.Series([as_inert(cell) for cell in column.tolist()], column.index, dtype=object)
    # With this line ending, the writer quotes a cell that holds either of its characters.
    return safe.to_csv(index=False, header=list(map(as_inert, frame.columns)), lineterminator="\r\n")
