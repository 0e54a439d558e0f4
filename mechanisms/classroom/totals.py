"""From rows of scores, one per criterion, to one total per review or staff grade."""

from dataclasses import dataclass

import numpy as np

from mechanisms.classroom.sheet import Sheet, counted, quoted
from mechanisms.errors import InputError

MAX_CRITERIA = 200
MAX_CRITERION_SCORES = 30_000_000
ROUNDING = 1e-9


@dataclass(frozen=True)
class Totals:
    """One entry per submission and marker that gave any score, sorted."""

    row: np.ndarray  # the sheet's first row of each
    score: np.ndarray  # NaN where some criterion is lacking
    criteria: np.ndarray | None
    blanks: int  # pairs of submission and marker that gave no score at all


def run_starts(ordered: np.ndarray) -> np.ndarray:
    starts = np.ones(len(ordered), bool)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts


def rubrics_named(sheet: Sheet, assignment: np.ndarray, count: int) -> list[tuple[str, ...]]:
    """Each assignment's criteria. One that is named but left blank is still part of the rubric."""
    names = sheet.criterion
    rubrics: list[list[str]] = [[] for _ in range(count)]
    for pair in np.unique((assignment * len(names.texts) + names.codes)[~names.blank]).tolist():
        rubrics[pair // len(names.texts)].append(names.texts[pair % len(names.texts)])
    if (most := max(map(len, rubrics), default=0)) > MAX_CRITERIA:
        raise InputError(
            f"The {sheet.noun}s name {most:,} criteria for one assignment; the limit is {MAX_CRITERIA}."
        )
    return [tuple(rubric) for rubric in rubrics]


def add_up(
    sheet: Sheet, assignment: np.ndarray, submission: np.ndarray, rubrics: list[tuple[str, ...]]
) -> Totals:
    width = max(map(len, rubrics))
    column = _columns(sheet, assignment, rubrics)
    pair = submission * len(sheet.marker.texts) + sheet.marker.codes
    blank = np.isnan(sheet.score)

    cell = pair * (width + 1) + column
    rows = np.flatnonzero(~blank)
    rows = rows[np.argsort(cell[rows], kind="stable")]
    rows = _without_repeats(sheet, rows, run_starts(cell[rows]))
    starts = run_starts(pair[rows])
    blanks = len(np.setdiff1d(pair[blank & (sheet.is_staff | ~sheet.marker.blank)], pair[rows[starts]]))
    if width == 0 or len(rows) == 0:
        return Totals(rows, sheet.score[rows], np.empty((0, width)) if width else None, blanks)

    first = np.minimum.reduceat(rows, np.flatnonzero(starts))
    if len(first) * width > MAX_CRITERION_SCORES:
        raise InputError(
            f"{counted(len(first), sheet.noun)} of up to {width} criteria pass the limit of "
            f"{MAX_CRITERION_SCORES:,} scores."
        )
    table = np.full((len(first), width + 1), np.nan)
    table[np.cumsum(starts) - 1, column[rows]] = sheet.score[rows]
    stated, parts = table[:, 0], table[:, 1:]
    needed = np.array([len(rubric) for rubric in rubrics])[assignment[first]]
    complete = (np.isfinite(parts).sum(axis=1) == needed) & (needed > 0)
    summed = np.where(complete, np.nansum(parts, axis=1).round(12), np.nan)

    if (wrong := np.abs(stated - summed) > ROUNDING).any():
        at = wrong.argmax()
        cause = f"this {sheet.noun}'s criteria add up to {summed[at]:g}, but its total is {stated[at]:g}"
        sheet.refuse(first[at], cause, wrong.sum())
    _refuse_rare_criteria(sheet, assignment, column, rubrics, first, table)
    parts[~complete] = np.nan
    return Totals(first, np.where(complete, summed, stated), parts, blanks)


def _columns(sheet: Sheet, assignment: np.ndarray, rubrics: list[tuple[str, ...]]) -> np.ndarray:
    """Each row's place in its assignment's rubric, from 1; 0 for a total."""
    texts = sheet.criterion.texts
    if not any(texts):
        return np.zeros(len(sheet), np.int64)
    pairs, pair_of = np.unique(assignment * len(texts) + sheet.criterion.codes, return_inverse=True)
    named = [(("", *rubrics[pair // len(texts)]), texts[pair % len(texts)]) for pair in pairs.tolist()]
    column = np.array([known.index(name) if name in known else -1 for known, name in named], int)[pair_of]
    if (wrong := (column < 0) & ~np.isnan(sheet.score)).any():
        row = int(wrong.argmax())
        known = ", ".join(map(quoted, rubrics[assignment[row]][:10]))
        cause = f"the reviews have no criterion {quoted(sheet.criterion[row])}; theirs are {known}"
        sheet.refuse(row, cause, wrong.sum())
    return column


def _without_repeats(sheet: Sheet, rows: np.ndarray, starts: np.ndarray) -> np.ndarray:
    scores = sheet.score[rows]
    clashes = np.flatnonzero(~starts[1:] & (scores[1:] != scores[:-1]))
    if len(clashes):
        at = clashes[rows[clashes + 1].argmin()]
        earlier, row = rows[at], rows[at + 1]
        criterion = f" on {quoted(sheet.criterion[row])}" if sheet.criterion[row] else ""
        cause = (
            f"two different scores for one {sheet.noun}. "
            f"{quoted(sheet.marker[row]) if sheet.marker[row] else 'Staff'} gave {quoted(sheet.author[row])} "
            f"{sheet.score[row]:g}{criterion} here and {sheet.score[earlier]:g} on {sheet.place(earlier)}"
        )
        if not sheet.marker[row]:
            cause += ". If two people graded it, name them in a 'staff' column"
        sheet.refuse(row, cause, len(clashes))
    return rows[starts]


def _refuse_rare_criteria(
    sheet: Sheet,
    assignment: np.ndarray,
    column: np.ndarray,
    rubrics: list[tuple[str, ...]],
    first: np.ndarray,
    table: np.ndarray,
) -> None:
    """One misspelt criterion would make every other review incomplete, and so set the class aside."""
    by_criteria = np.isnan(table[:, 0])
    owner = assignment[first][by_criteria]
    reviews = np.bincount(owner, minlength=len(rubrics))
    sizes = np.array([len(rubric) for rubric in rubrics])
    for place in range(1, table.shape[1]):
        having = np.bincount(owner[np.isfinite(table[by_criteria, place])], minlength=len(rubrics))
        # Staff may not have reached a criterion yet.
        suspect = (place <= sizes) & (2 * having < reviews) & ((having > 0) | (not sheet.is_staff))
        for rare in np.flatnonzero(suspect):
            row = int(((assignment == rare) & (column == place)).argmax())
            sheet.refuse(
                row,
                f"the criterion {quoted(sheet.criterion[row])} has a score in only {having[rare]:,} of the "
                f"{counted(reviews[rare], sheet.noun)} of {quoted(sheet.assignment[row])}, so the others "
                "have no total. Correct its name or remove it",
            )
