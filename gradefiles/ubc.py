"""`peer_review_assessments.csv`, as written by UBC Sauder's script for Canvas peer reviews.

Each row has a total and a column for each criterion. Newer versions add the Canvas ids to the names.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from gradefiles.cells import read_numbers
from gradefiles.columns import ColumnChoice, plain
from mechanisms.classroom import Scale
from mechanisms.classroom.sheet import counted

_WITH_POINTS = re.compile(r"(.+)[(（](\d+(?:[.,]\d+)?)[)）]", re.DOTALL)
_NOBODY = ["User Not Found", "Not Found"]


def id_columns(headers: Sequence[str]) -> dict[str, str]:
    """Beside `assessor_id`, `user_id` is the author. In another table it could be anybody."""
    by_key = {plain(header): header for header in headers}
    return {"author": by_key["userid"]} if {"userid", "assessorid"} <= by_key.keys() else {}


def is_export(columns: ColumnChoice) -> bool:
    return (
        plain(columns.get("grader", "")).startswith("assessor")
        and plain(columns["score"]) == "totalscore"
        and "criterion" not in columns
        and _WITH_POINTS.fullmatch(columns["score"]) is not None
    )


def refine(
    rows: pd.DataFrame, table: pd.DataFrame, columns: ColumnChoice, scales: Mapping[str, Scale]
) -> tuple[pd.DataFrame, list[str]]:
    """From the rows of totals to one row for each criterion, with notices."""
    notices = []
    points = {
        place: (match[1].strip(" _"), float(match[2].replace(",", ".")))
        for place, header in enumerate(table.columns)
        if (match := _WITH_POINTS.fullmatch(header))
    }
    _, possible = points.pop(table.columns.get_loc(columns["score"]))
    for low, high in {*scales.values()}:
        if high != possible:
            notices.append(f"The file's rubric is out of {possible:g}, but the scale is {low:g} to {high:g}.")

    # Everybody who has left the course goes by the same name.
    unknown = rows["grader"].isin(_NOBODY) | rows["author"].isin(_NOBODY)
    if lost := int((unknown & rows["score"].notna()).sum()):
        notices.append(f"Set aside: {counted(lost, 'review')} by or of a user whom Canvas did not find.")
    rows = rows.assign(grader=rows["grader"].mask(unknown, ""), score=rows["score"].mask(unknown))
    rows = rows[~rows["author"].isin(_NOBODY)]
    if zeros := int((rows["score"] == 0).sum()):
        notices.append(
            f"{counted(zeros, 'review')} gave 0 (the first on line {(rows['score'] == 0).idxmax()}). "
            "Canvas can record a rubric that was left empty as 0: clear any such score in the file."
        )

    criteria = {place: name for place, (name, worth) in points.items() if worth > 0}
    if not criteria:
        return rows, notices
    cells = table.loc[rows.index]
    parts = np.column_stack([read_numbers(cells.iloc[:, place], "score", possible) for place in criteria])
    parts[rows["grader"] == ""] = np.nan
    summed = parts.sum(axis=1)
    totals = np.where(rows["score"].isna(), summed, rows["score"])
    # Canvas totals a half-filled rubric as if its blanks were zeros.
    partial = np.isnan(summed) & ~np.isnan(parts).all(axis=1)
    if partial.any():
        notices.append(
            f"Set aside: {counted(partial.sum(), 'review')} without a score for every criterion "
            f"(the first on line {rows.index[partial][0]})."
        )
    rows = rows.assign(score=np.where(partial, np.nan, totals), grader=rows["grader"].mask(partial, ""))
    names = list(criteria.values())
    adds_up = np.allclose(summed, rows["score"], rtol=0, atol=1e-6, equal_nan=True)
    if not adds_up or len(set(names)) < len(names):
        return rows, notices
    parts[partial] = np.nan
    long = rows.iloc[np.repeat(np.arange(len(rows)), len(names))]
    return long.assign(score=parts.ravel(), criterion=names * len(rows)), notices
