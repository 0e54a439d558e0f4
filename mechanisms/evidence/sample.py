"""The part of a course that evidence is gathered on, and the units that it is given in."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from mechanisms.belief import GradeTable
from mechanisms.classroom import Classroom
from mechanisms.errors import InputError

MOST_REVIEWS = 8_000
"""Evidence takes many fits, so a larger course is cut down to about this size."""


@dataclass(frozen=True, eq=False)
class Sample:
    classroom: Classroom
    known: np.ndarray
    """The submissions that have both reviews and a staff grade."""
    truth: np.ndarray
    """Their mean staff grades."""
    to_unit: np.ndarray
    """For each submission, what turns its points into `unit`."""
    unit: str
    """Points, or a share of the scale's width when the assignments' scales differ."""
    notices: tuple[str, ...]

    @classmethod
    def of(cls, classroom: Classroom, seed: int) -> Self:
        if seed < 0:
            raise InputError(f"The seed must be 0 or more, not {seed}.")
        in_points = len(np.unique(classroom.high - classroom.low)) == 1
        notices = []
        if len(classroom.review_score) > MOST_REVIEWS and len(_known(classroom)):
            whole = len(classroom.authors)
            classroom = classroom.restricted_to(_around_the_checks(classroom, np.random.default_rng(seed)))
            notices.append(
                f"To be quick, this uses {len(classroom.authors):,} of the {whole:,} submissions: checked "
                "ones, and others that share their reviewers. The whole course gives a model more to go on."
            )
        if not in_points:
            notices.append("The assignments' scales differ, so errors are shares of a scale's width.")
        widths = (classroom.high - classroom.low)[classroom.assignment_of]
        known = _known(classroom)
        return cls(
            classroom,
            known,
            classroom.staff_means()[known],
            np.ones(len(widths)) if in_points else 1 / widths,
            "points" if in_points else "share",
            tuple(notices),
        )

    def errors(self, table: GradeTable) -> np.ndarray:
        return (table.grade[self.known] - self.truth) * self.to_unit[self.known]

    def covered(self, table: GradeTable) -> np.ndarray:
        return (table.low[self.known] - 1e-9 <= self.truth) & (self.truth <= table.high[self.known] + 1e-9)

    def described(self, frame: pd.DataFrame, *notices: str) -> pd.DataFrame:
        frame.attrs = {"unit": self.unit, "notices": (*self.notices, *notices)}
        return frame


def root_mean_square(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(values**2))) if len(values) else np.nan


def _known(classroom: Classroom) -> np.ndarray:
    return np.intersect1d(classroom.staff_submission, classroom.review_submission)


def _around_the_checks(classroom: Classroom, rng: np.random.Generator) -> np.ndarray:
    """Checked submissions, each with the other work of its reviewers, from which their biases are learnt."""
    submission, grader = classroom.review_submission, classroom.review_grader
    counts = classroom.review_counts()

    def within(rows: np.ndarray, reviews: int) -> np.ndarray:
        return rows[np.cumsum(counts[rows]) - counts[rows] < reviews]

    checked = within(rng.permutation(_known(classroom)), MOST_REVIEWS // 4)
    nearby = np.unique(submission[np.isin(grader, grader[np.isin(submission, checked)])])
    queue = np.concatenate([checked, rng.permutation(nearby), rng.permutation(np.flatnonzero(counts))])
    return within(pd.unique(queue), MOST_REVIEWS)
