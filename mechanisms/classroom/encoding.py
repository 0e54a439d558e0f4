"""Tables of reviews and staff grades in, a Classroom out."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from mechanisms.classroom.arrays import Classroom, Scale, check_scale
from mechanisms.classroom.sheet import Sheet, counted, positions, quoted
from mechanisms.classroom.totals import ROUNDING, Totals, add_up, rubrics_named
from mechanisms.errors import InputError


def prepare(
    reviews: pd.DataFrame | None, staff: pd.DataFrame | None, scale: Scale | Mapping[str, Scale]
) -> Classroom:
    """Validate and encode a course. The result does not depend on the order of the rows.

    `scale` is that of totals; a mapping gives each assignment its own. A row with a blank score names a
    submission without reviewing it. A row with a blank criterion gives a total. Faults are reported by the
    frame's index, as a line if the index is named "line" and otherwise as a row.
    """
    peers, checks = sheets = Sheet(reviews, staff=False), Sheet(staff, staff=True)
    if not len(peers) and not len(checks):
        raise InputError("There are no reviews.")
    names = _natural_order({*peers.assignment.used(), *checks.assignment.used()})
    low, high = np.array([scale_of(name, scale) for name in names]).T
    assignment = [sheet.assignment.codes_in(names) for sheet in sheets]

    people = np.array(sorted(dict.fromkeys([*peers.author.texts, *checks.author.texts])), object)
    keys = [a * len(people) + s.author.codes_in(people) for s, a in zip(sheets, assignment, strict=True)]
    distinct, codes = np.unique(np.concatenate(keys), return_inverse=True)
    submission = np.split(codes, [len(peers)])

    named = [rubrics_named(s, a, len(names)) for s, a in zip(sheets, assignment, strict=True)]
    rubrics = [of_peers or of_staff for of_peers, of_staff in zip(*named, strict=True)]
    reviewed, checked = (
        add_up(*parts, rubrics) for parts in zip(sheets, assignment, submission, strict=True)
    )
    review_score = _on_scale(peers, reviewed, assignment[0], low, high)
    staff_score = _on_scale(checks, checked, assignment[1], low, high)

    own = (positions(peers.author.texts, peers.marker.texts)[peers.marker.codes] == peers.author.codes)[
        reviewed.row
    ]
    usable, staff_usable = ~own & ~np.isnan(review_score), ~np.isnan(staff_score)
    rows, staff_rows = reviewed.row[usable], checked.row[staff_usable]
    graders, review_grader = np.unique(peers.marker.codes[rows], return_inverse=True)
    markers, staff_member = np.unique(checks.marker.codes[staff_rows], return_inverse=True)

    notices = [
        _blanks(reviewed, "missing review"),
        _set_aside(peers, reviewed.row[own], "self-review"),
        _set_aside(peers, reviewed.row[~own & ~usable], "review", " without a score for every criterion"),
        _blanks(checked, "missing staff grade"),
        _set_aside(checks, checked.row[~staff_usable], "staff grade", " without a score for every criterion"),
        *_strangers(checks, staff_rows, assignment, submission),
    ]
    return Classroom(
        assignments=names,
        low=low,
        high=high,
        graders=peers.marker.texts[graders],
        authors=people[distinct % len(people)],
        assignment_of=distinct // len(people),
        review_submission=submission[0][rows],
        review_grader=review_grader,
        review_score=review_score[usable],
        staff_submission=submission[1][staff_rows],
        staff_member=staff_member,
        staff_score=staff_score[staff_usable],
        review_criteria=_criteria(reviewed, usable),
        staff_criteria=_criteria(checked, staff_usable),
        notices=tuple(filter(None, notices)),
        criteria=tuple(rubrics),
        staff_names=tuple(checks.marker.texts[markers]),
    )


def _natural_order(names: Iterable[str]) -> np.ndarray:
    def key(name: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name

    return np.array(sorted(names, key=key), object)


def scale_of(assignment: str, scale: Scale | Mapping[str, Scale]) -> Scale:
    if not isinstance(scale, Mapping):
        return check_scale(scale)
    if assignment not in scale:
        raise InputError(f"No scale was given for the assignment {quoted(assignment)}.")
    return check_scale(scale[assignment])


def _on_scale(
    sheet: Sheet, totals: Totals, assignment: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    low, high = low[assignment[totals.row]], high[assignment[totals.row]]
    wrong = np.flatnonzero((totals.score < low - ROUNDING) | (totals.score > high + ROUNDING))
    if len(wrong):
        at = wrong[totals.row[wrong].argmin()]
        row, score = totals.row[at], f"{totals.score[at]:.12g}"
        subject = (
            f"the criteria of this {sheet.noun} of {quoted(sheet.author[row])} add up to {score}, which"
            if sheet.criterion[row]
            else f"the score {score}"
        )
        sheet.refuse(row, f"{subject} is off the scale of {low[at]:g} to {high[at]:g}", len(wrong))
    return np.clip(totals.score, low, high)


def _criteria(totals: Totals, usable: np.ndarray) -> np.ndarray | None:
    return None if totals.criteria is None else totals.criteria[usable]


def _blanks(totals: Totals, meaning: str) -> str:
    if not totals.blanks:
        return ""
    if totals.blanks == 1:
        return f"1 blank score is treated as a {meaning}, not as a zero."
    return f"{totals.blanks:,} blank scores are treated as {meaning}s, not as zeros."


def _set_aside(sheet: Sheet, rows: np.ndarray, noun: str, fault: str = "") -> str:
    if not len(rows):
        return ""
    verb, first = ("was", "") if len(rows) == 1 else ("were", "the first on ")
    return f"{counted(len(rows), noun)}{fault} {verb} set aside ({first}{sheet.place(rows.min())})."


def _strangers(
    checks: Sheet, rows: np.ndarray, assignment: list[np.ndarray], submission: list[np.ndarray]
) -> list[str]:
    """Staff grades of work that no review names: often a misspelling, and then of no use to the model."""
    if not len(rows) or not len(submission[0]):
        return []
    new_assignment = ~np.isin(assignment[1][rows], assignment[0])
    new_author = ~np.isin(submission[1][rows], submission[0]) & ~new_assignment
    return [
        f"The staff grades name {counted(len(np.unique(codes[1][found])), noun)} that no review names "
        f"({quoted(names[found.min()])} on {checks.place(found.min())}). Check the spelling."
        for found, noun, names, codes in (
            (rows[new_assignment], "assignment", checks.assignment, assignment),
            (rows[new_author], "author", checks.author, submission),
        )
        if len(found)
    ]
