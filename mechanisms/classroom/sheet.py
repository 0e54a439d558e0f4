"""One table of scores as integer codes, able to say which of its rows is at fault."""

from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from mechanisms.errors import InputError


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: object) -> str:
    """A user's text, short and on one line, for a message."""
    text = str(text)
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def as_text(value: Any) -> str:
    """An id as text. Spreadsheets, and pandas in a column with gaps, hold the id 7 as 7.0."""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return str(value).strip()


@dataclass(frozen=True)
class Names:
    """A column of text, as each row's index into the sorted distinct texts."""

    codes: np.ndarray
    texts: np.ndarray

    @classmethod
    def of(cls, frame: pd.DataFrame, column: str | None, default: str = "") -> "Names":
        if column not in frame.columns:
            return cls(np.zeros(len(frame), np.int64), np.array([default], object))
        codes, values = pd.factorize(np.asarray(frame[column]))
        # A missing value has the code -1, which picks the blank at the end.
        texts = [value.strip() if type(value) is str else as_text(value) for value in values.tolist()] + [""]
        distinct = np.array(sorted(dict.fromkeys(texts)), object)
        return cls(positions(distinct, np.array(texts, object))[codes], distinct)

    @property
    def blank(self) -> np.ndarray:
        return (self.texts == "")[self.codes]

    def used(self) -> list[str]:
        return self.texts[np.bincount(self.codes, minlength=len(self.texts)) > 0].tolist()

    def codes_in(self, texts: np.ndarray) -> np.ndarray:
        """Each row's index into other texts, -1 where it is not among them."""
        return positions(texts, self.texts)[self.codes]

    def take(self, rows: np.ndarray) -> "Names":
        return Names(self.codes[rows], self.texts)

    def __getitem__(self, row: int) -> str:
        return self.texts[self.codes[row]]


def positions(distinct: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return pd.Index(distinct, dtype=object).get_indexer(pd.Index(wanted, dtype=object))


class Sheet:
    """The reviews or the staff grades, less their empty rows. `marker` is whoever gave the score."""

    def __init__(self, frame: pd.DataFrame | None, *, staff: bool) -> None:
        required = ["author", "score"] if staff else ["grader", "author", "score"]
        self.is_staff = staff
        self.noun = "staff grade" if staff else "review"
        if frame is None or frame.shape == (0, 0):
            frame = pd.DataFrame(columns=required)
        self._check_columns(frame, required)

        self.labels = frame.index
        self.assignment = Names.of(frame, "assignment", "a1")
        self.author = Names.of(frame, "author")
        self.marker = Names.of(frame, "staff" if staff else "grader")
        self.criterion = Names.of(frame, "criterion")
        self.score = self._numbers(frame)

        empty = self.author.blank & self.marker.blank & np.isnan(self.score)
        if empty.any():
            self._keep(~empty)
        self._require(self.assignment.blank, "the assignment is blank")
        self._require(self.author.blank, "the author is blank")
        if not staff:
            self._require(self.marker.blank & ~np.isnan(self.score), "there is a score but no grader")

    def __len__(self) -> int:
        return len(self.score)

    def place(self, row: int) -> str:
        return f"{'line' if self.labels.name == 'line' else 'row'} {self.labels[row]}"

    def refuse(self, row: int, cause: str, among: int = 1) -> NoReturn:
        more = f" There {'is' if among == 2 else 'are'} {among - 1:,} more like it." if among > 1 else ""
        raise InputError(f"{self.noun.capitalize()}s, {self.place(row)}: {cause}.{more}")

    def _check_columns(self, frame: pd.DataFrame, required: list[str]) -> None:
        headers = list(frame.columns)
        for column in (*required, "assignment", "criterion", "staff"):
            if column in required and column not in headers:
                raise InputError(
                    f"The {self.noun}s have no {column!r} column. They need: {', '.join(required)}."
                )
            if headers.count(column) > 1:
                raise InputError(f"The {self.noun}s have more than one {column!r} column.")

    def _numbers(self, frame: pd.DataFrame) -> np.ndarray:
        if frame["score"].dtype.kind in "fiu":
            numbers = frame["score"].to_numpy(float, na_value=np.nan)
            wrong = np.isinf(numbers)
        else:
            written = Names.of(frame, "score")
            numbers = pd.to_numeric(written.texts, errors="coerce").astype(float)[written.codes]
            wrong = ~np.isfinite(numbers) & ~written.blank
        if wrong.any():
            row = int(wrong.argmax())
            self.refuse(row, f"the score {quoted(frame['score'].iloc[row])} is not a number", wrong.sum())
        return numbers

    def _require(self, wrong: np.ndarray, cause: str) -> None:
        if wrong.any():
            self.refuse(int(wrong.argmax()), cause, wrong.sum())

    def _keep(self, rows: np.ndarray) -> None:
        self.labels, self.score = self.labels[rows], self.score[rows]
        self.assignment, self.author = self.assignment.take(rows), self.author.take(rows)
        self.marker, self.criterion = self.marker.take(rows), self.criterion.take(rows)
