"""Columns of text as ids and as numbers."""

import re
import unicodedata
from typing import NoReturn

import numpy as np
import pandas as pd

from gradefiles.limits import MAX_ID_LENGTH
from mechanisms.classroom.sheet import counted, quoted
from mechanisms.errors import InputError

_DECIMAL = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?", re.ASCII)
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?P<group>[., '’])\d{3}((?P=group)\d{3})*((?!(?P=group))[.,]\d+)?", re.ASCII
)
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_WHOLE_WITH_POINT = re.compile(r"\d+\.0")
_SHORTENED_ID = re.compile(r"\d([.,]\d+)?[eE]\+\d\d")


def refuse_cell(column: pd.Series, text: str, cause: str, among: int = 1) -> NoReturn:
    """Name the first line that holds `text`."""
    more = f" The same goes for {counted(among - 1, 'more cell')}." if among > 1 else ""
    raise InputError(f"On line {(column == text).idxmax()}, {cause}.{more}")


def read_numbers(column: pd.Series, noun: str, largest: float = 0) -> np.ndarray:
    """Numbers with a decimal point or a decimal comma, and NaN for blanks.

    1,250 is a little over one, unless numbers as large as `largest` allow it to be over a thousand. Then the
    rest of the column must show which is meant.
    """
    codes, uniques = pd.factorize(column.to_numpy())
    written = uniques.tolist()
    texts = [unicodedata.normalize("NFKC", text).replace("−", "-") for text in written]
    values = np.array([_number(text) for text in texts], float)

    wrong = np.isnan(values) & (uniques != "")
    if wrong.any():
        text = written[wrong.argmax()]
        cause = f"the {noun} {quoted(text)} is not a number. Where there is no {noun}, leave the cell blank"
        refuse_cell(column, text, cause, wrong[codes].sum())
    if largest >= 1000:
        _settle_thousands(column, noun, written, texts, values, largest)
    return values[codes]


def _number(text: str) -> float:
    if len(text) > 40:
        return np.nan
    if _DECIMAL.fullmatch(text):
        return float(text.replace(",", "."))
    if grouped := _GROUPED.fullmatch(text):
        return float(text.replace(grouped["group"], "").replace(",", "."))
    return np.nan


def _settle_thousands(
    column: pd.Series, noun: str, written: list[str], texts: list[str], values: np.ndarray, largest: float
) -> None:
    doubtful = [_EITHER.fullmatch(text) for text in texts]
    decimal_marks = {
        marks[-1]
        for text, doubt in zip(texts, doubtful, strict=True)
        if not doubt and (marks := re.findall("[.,]", text)) and marks.count(marks[-1]) == 1
    }
    for place, doubt in enumerate(doubtful):
        if doubt and abs(thousands := round(values[place] * 1000)) <= largest:
            if len(decimal_marks) != 1:
                cause = (
                    f"the {noun} {quoted(written[place])} could mean {values[place]:g} or {thousands}. "
                    "Write it without a thousands separator, or with another number of decimals"
                )
                refuse_cell(column, written[place], cause)
            if doubt[1] not in decimal_marks:
                values[place] = thousands


def read_ids(column: pd.Series, noun: str) -> pd.Series:
    """The ids, once it is clear that none is overlong or has been rounded by a spreadsheet."""
    ids = distinct(column)
    if len(longest := max(ids, key=len, default="")) > MAX_ID_LENGTH:
        refuse_cell(column, longest, f"the {noun} is longer than {MAX_ID_LENGTH} characters")
    for text in ids:
        if "+" in text and _SHORTENED_ID.fullmatch(text):
            cause = (
                f"the {noun} {quoted(text)} is a long id that a spreadsheet has rounded, so it may now equal "
                "another. Format the column as text and enter the ids again"
            )
            refuse_cell(column, text, cause)
    # pandas writes a column of whole numbers this way as soon as it has a gap.
    if all(map(_WHOLE_WITH_POINT.fullmatch, ids)):
        return column.str.removesuffix(".0")
    return column


def distinct(column: pd.Series) -> list[str]:
    return [text for text in pd.unique(column.to_numpy()).tolist() if text]


def lookalikes(ids: list[str]) -> list[str]:
    """A notice if two ids differ only in case, width or idle zeros. They may be one person, or two."""
    seen: dict[str, str] = {}
    pairs = [
        (first, text)
        for text in dict.fromkeys(ids)
        if (first := seen.setdefault(_likeness(text), text)) != text
    ]
    if not pairs:
        return []
    more = f", as are {counted(len(pairs) - 1, 'more such pair')}" if len(pairs) > 1 else ""
    first, second = map(quoted, pairs[0])
    return [f"{first} and {second} are taken to be different{more}. If they are the same, spell them alike."]


def _likeness(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".0").lstrip("0")
