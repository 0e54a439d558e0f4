"""Pairs of students who must never review each other."""

import pandas as pd

from gradefiles.cells import read_ids, refuse_cell
from gradefiles.columns import Layout, MissingColumnsError
from gradefiles.rosters import Roster
from gradefiles.table import read_table
from mechanisms.classroom.sheet import quoted
from mechanisms.errors import InputError

_LAYOUT = Layout(
    {
        "student": ("student, student 1, student a, grader, reviewer",),
        "other": ("other, other student, student 2, student b, conflict, conflicts with, author",),
    },
    required=("student", "other"),
)


def read_conflicts(data: bytes, roster: Roster) -> list[tuple[str, str]]:
    """The header is required: a first pair taken for one would be a conflict silently lost."""
    table = read_table(data, _LAYOUT)
    try:
        found = _LAYOUT.find(list(table.columns))
    except MissingColumnsError as error:
        raise InputError(f"{error} Head the two columns 'student' and 'other'.") from None
    columns: list[pd.Series] = []
    for header in found.values():
        ids = pd.Series(read_ids(table[header], "student"), table.index)
        if len(unknown := ids[~ids.isin(roster.rows["student"])]):
            name = unknown.iloc[0]
            cause = f"{quoted(name)} is not on the roster" if name else "a conflict needs two students"
            refuse_cell(ids, name, cause)
        columns.append(ids)
    return list(zip(*columns, strict=True))
