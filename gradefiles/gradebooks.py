"""Grades as the files that the Canvas and Moodle gradebooks import."""

import math
import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

import pandas as pd

from gradefiles.columns import listed
from gradefiles.rosters import TEXT_COLUMNS
from gradefiles.writing import to_csv
from mechanisms.errors import InputError

_CANVAS_IDENTITY = {
    "name": "Student",
    "canvas_id": "ID",
    "sis_id": "SIS User ID",
    "login": "SIS Login ID",
    "section": "Section",
}
_CANVAS_TOTALS = re.compile(r"(Current|Final|Override) (Score|Points|Grade)")
_MOODLE_IDENTITY = {"email": "Email address", "sis_id": "ID number", "login": "Username"}


@dataclass(frozen=True)
class GradeColumn:
    title: str
    points_possible: float
    grades: Mapping[str, float | None]
    """By the roster's `student`. A student who is absent from it, or has None or NaN, has no grade."""
    excused: Set[str] = frozenset()
    canvas_id: str = ""
    """The Canvas assignment to fill. Without it, Canvas goes by the title, or offers to create one."""

    def cells(self, students: pd.Series, *, ungraded: str, excused: str) -> list[str]:
        def cell(student: str) -> str:
            grade = self.grades.get(student)
            return ungraded if grade is None or math.isnan(grade) else f"{grade:z.2f}"

        return [excused if student in self.excused else cell(student) for student in students]


def canvas_gradebook(students: pd.DataFrame, columns: Sequence[GradeColumn]) -> str:
    """A file for Grades > Import. `students` has `student` and any other columns of `Roster.rows`.

    Canvas matches a row by its ID, SIS User ID, SIS Login ID or name, in that order, and asks about the rest.
    """
    students = _with_a_grade(students, columns, count_excused=True)
    known = (students[["canvas_id", "sis_id", "login"]] != "").any(axis="columns")
    # An identifier is never offered as the ID: by chance it could be another student's.
    students["login"] = students["login"].where(
        known, students["email"].mask(students["email"] == "", students["student"])
    )
    students["name"] = students["name"].mask(students["name"] == "", students["student"])

    cells = [students[name].tolist() for name in _CANVAS_IDENTITY]
    cells += [column.cells(students["student"], ungraded="", excused="EX") for column in columns]
    points = ["    Points Possible", "", "", "", "", *(f"{column.points_possible:.2f}" for column in columns)]
    headers = list(_CANVAS_IDENTITY.values())
    for column in columns:
        headers.append(_canvas_header(column, headers))
    return to_csv(pd.DataFrame([points, *zip(*cells, strict=True)], columns=headers))


def moodle_gradebook(students: pd.DataFrame, columns: Sequence[GradeColumn]) -> str:
    """A file for Grades > Import > CSV file. Its first column is the one to identify users by.

    Moodle gives the grades of a row with a blank identity to the student above. So the file has a single
    identity, and one that every student has.
    """
    students = _with_a_grade(students, columns, count_excused=False)
    as_email = (students["email"] == "") & students["student"].str.contains("@")
    students["email"] = students["email"].mask(as_email, students["student"])
    gaps = {name: students["student"][students[name] == ""].tolist() for name in _MOODLE_IDENTITY}
    identity = min(gaps, key=lambda name: len(gaps[name]))
    if gaps[identity]:
        raise InputError(
            "Moodle needs an email address, an ID number or a username for every student. "
            f"{_MOODLE_IDENTITY[identity]} is missing for {listed(gaps[identity])}. Add it to the roster."
        )
    cells = [students[identity], students["name"]]
    cells += [column.cells(students["student"], ungraded="-", excused="-") for column in columns]
    headers = [_MOODLE_IDENTITY[identity], "Full name", *(column.title for column in columns)]
    return to_csv(pd.DataFrame(list(zip(*cells, strict=True)), columns=headers))


def _with_a_grade(
    students: pd.DataFrame, columns: Sequence[GradeColumn], count_excused: bool
) -> pd.DataFrame:
    """Both importers take an empty cell to mean "remove the grade", so a student with none is left out."""
    students = students.reindex(columns=TEXT_COLUMNS).astype(object).fillna("").astype(str)
    cells = [
        column.cells(students["student"], ungraded="", excused="EX" * count_excused) for column in columns
    ]
    return students.iloc[[place for place, row in enumerate(zip(*cells, strict=True)) if any(row)]]


def _canvas_header(column: GradeColumn, earlier: list[str]) -> str:
    # Canvas skips a column that is named like one of its totals, and reads only the first of two namesakes.
    title = _CANVAS_TOTALS.sub(lambda total: f"{total[1]} {total[2].lower()}", " ".join(column.title.split()))
    if column.canvas_id:
        return f"{title} ({column.canvas_id})"
    # It would take the number in "Essay (2)" for an assignment's id.
    header = title = re.sub(r"\((\d+)\)$", r"[\1]", title)
    copies = 1
    while header in earlier:
        copies += 1
        header = f"{title} [{copies}]"
    return header
