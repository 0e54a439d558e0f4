"""A course's reviews and staff grades as the edge lists that the models work on."""

import math
from dataclasses import dataclass, replace

import numpy as np

from mechanisms.errors import InputError

Scale = tuple[float, float]
"""The lowest and the highest possible total."""


def check_scale(scale: Scale) -> Scale:
    try:
        low, high = (float(end) for end in scale)
    except (TypeError, ValueError):
        raise InputError(f"A scale is two numbers, such as (0, 10), not {scale!r}.") from None
    if not (low < high and math.isfinite(high - low)):
        raise InputError(f"A scale runs from a lower number to a higher one, not from {low:g} to {high:g}.")
    return low, high


@dataclass(frozen=True, eq=False)
class Classroom:
    """Validated input in a canonical order. Names are object arrays of text; codes index them."""

    # One entry per assignment, in natural order (a2 before a10).
    assignments: np.ndarray
    low: np.ndarray
    high: np.ndarray

    # Everybody with at least one usable review, sorted.
    graders: np.ndarray

    # One entry per submission, sorted by assignment and author.
    authors: np.ndarray
    assignment_of: np.ndarray

    # One entry per review, sorted by submission and grader. Scores are totals, in points.
    review_submission: np.ndarray
    review_grader: np.ndarray
    review_score: np.ndarray

    # One entry per staff grade, sorted by submission and staff member.
    staff_submission: np.ndarray
    staff_member: np.ndarray
    staff_score: np.ndarray

    # (rows, criteria of that row's assignment), padded with NaN; all NaN where only a total was given.
    review_criteria: np.ndarray | None = None
    staff_criteria: np.ndarray | None = None

    notices: tuple[str, ...] = ()

    # Per assignment, the names of the columns of the two arrays of criteria.
    criteria: tuple[tuple[str, ...], ...] = ()

    # What `staff_member` indexes.
    staff_names: tuple[str, ...] = ()

    def review_counts(self) -> np.ndarray:
        """How many usable reviews each submission has."""
        return np.bincount(self.review_submission, minlength=len(self.authors))

    def staff_means(self) -> np.ndarray:
        """Each submission's mean staff grade, NaN where it has none."""
        counts = np.bincount(self.staff_submission, minlength=len(self.authors))
        totals = np.bincount(self.staff_submission, self.staff_score, minlength=len(self.authors))
        return totals / np.where(counts > 0, counts, np.nan)

    def revealing(self, submissions: np.ndarray) -> "Classroom":
        """The same course with the staff grades of these submissions only."""
        keep = np.isin(self.staff_submission, submissions)
        return replace(
            self,
            staff_submission=self.staff_submission[keep],
            staff_member=self.staff_member[keep],
            staff_score=self.staff_score[keep],
            staff_criteria=None if self.staff_criteria is None else self.staff_criteria[keep],
        )

    def restricted_to(self, submissions: np.ndarray) -> "Classroom":
        """The course with these submissions only, and the assignments and graders that they involve."""
        rows = np.unique(submissions)
        keep = np.isin(self.review_submission, rows)
        checks = self.revealing(rows)
        assignments, assignment_of = np.unique(self.assignment_of[rows], return_inverse=True)
        graders, review_grader = np.unique(self.review_grader[keep], return_inverse=True)
        return replace(
            checks,
            assignments=self.assignments[assignments],
            low=self.low[assignments],
            high=self.high[assignments],
            criteria=tuple(self.criteria[place] for place in assignments) if self.criteria else (),
            graders=self.graders[graders],
            authors=self.authors[rows],
            assignment_of=assignment_of,
            review_submission=np.searchsorted(rows, self.review_submission[keep]),
            review_grader=review_grader,
            review_score=self.review_score[keep],
            review_criteria=None if self.review_criteria is None else self.review_criteria[keep],
            staff_submission=np.searchsorted(rows, checks.staff_submission),
        )
