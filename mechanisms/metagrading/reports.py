"""A term's reviews as bare arrays on a scale of 0 to 10: what every mechanism scores."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mechanisms.classroom import Classroom
from mechanisms.metagrading.grouping import Grouping, ratio
from mechanisms.metagrading.memo import Memo

TOP = 10.0
"""Every scale is mapped onto 0 to TOP, the dissertation's scale."""

LEVELS = 11
"""Mechanisms that compare reports for equality see them rounded to whole numbers."""


@dataclass(frozen=True, eq=False)
class Reports:
    """One entry per review unless said otherwise. Assignments are numbered in the order of time."""

    score: np.ndarray
    grader: np.ndarray
    submission: np.ndarray
    assignment_of: np.ndarray  # per submission
    graders: int
    staff: np.ndarray | None = None  # per submission, NaN where staff gave no grade
    criteria: np.ndarray | None = None  # (reviews, criteria), each from 0 to TOP, padded with NaN
    truth: np.ndarray | None = None  # per submission; only simulations know it, and only loo asks

    @classmethod
    def of(cls, classroom: Classroom) -> "Reports":
        low = classroom.low[classroom.assignment_of]
        unit = TOP / (classroom.high - classroom.low)[classroom.assignment_of]
        submission = classroom.review_submission
        return cls(
            # Rounded, so that a change of scale cannot tip a score across a boundary between levels.
            score=np.round((classroom.review_score - low[submission]) * unit[submission], 9),
            grader=classroom.review_grader,
            submission=submission,
            assignment_of=classroom.assignment_of,
            graders=len(classroom.graders),
            staff=np.round((classroom.staff_means() - low) * unit, 9),
            criteria=_scaled_criteria(classroom),
        )

    def rescored(self, score: np.ndarray) -> "Reports":
        """The same reviews with other scores. What is known of who reviewed what carries over."""
        other = replace(self, score=score)
        for name in ("by_grader", "by_submission", "by_assignment", "by_batch", "layout_memo"):
            vars(other)[name] = getattr(self, name)
        return other

    @cached_property
    def memo(self) -> Memo:
        return Memo()

    @cached_property
    def layout_memo(self) -> Memo:
        """For work that depends on who reviewed what, and not on the scores."""
        return Memo()

    @cached_property
    def by_grader(self) -> Grouping:
        return Grouping(self.grader, self.graders)

    @cached_property
    def by_submission(self) -> Grouping:
        return Grouping(self.submission, len(self.assignment_of))

    @cached_property
    def by_assignment(self) -> Grouping:
        return Grouping(self.assignment_of[self.submission], int(self.assignment_of.max()) + 1)

    @cached_property
    def by_batch(self) -> Grouping:
        """A batch is one grader's reviews for one assignment."""
        return Grouping.by(self.by_assignment.index * self.graders + self.grader)

    @cached_property
    def checked(self) -> np.ndarray:
        """The positions of the reviews of work that staff graded."""
        if self.staff is None:
            return np.zeros(0, int)
        return np.flatnonzero(~np.isnan(self.staff)[self.submission])

    @cached_property
    def staff_score(self) -> np.ndarray:
        """The staff's grade beside each of the `checked` reviews."""
        return np.zeros(0) if self.staff is None else self.staff[self.submission[self.checked]]

    def with_staff(self, values: np.ndarray, where_checked: np.ndarray | float | None = None) -> np.ndarray:
        """Values per review, giving way to the staff's grade (or to `where_checked`) where there is one."""
        replaced = values.astype(float)
        replaced[self.checked] = self.staff_score if where_checked is None else where_checked
        return replaced


def level(score: np.ndarray) -> np.ndarray:
    return np.rint(score).astype(int)


def _scaled_criteria(classroom: Classroom) -> np.ndarray | None:
    """A file does not say what each criterion is out of, so the width is shared as the top scores are."""
    criteria = classroom.review_criteria
    if criteria is None or not len(criteria):
        return None
    by_assignment = Grouping(classroom.assignment_of[classroom.review_submission], len(classroom.low))
    tops = np.column_stack([by_assignment.max(np.nan_to_num(np.abs(column))) for column in criteria.T]).clip(
        0
    )
    widths = tops * ratio(classroom.high - classroom.low, tops.sum(axis=1), 0)[:, None]
    return criteria * ratio(np.full(widths.shape, TOP), widths, 0)[by_assignment.index]
