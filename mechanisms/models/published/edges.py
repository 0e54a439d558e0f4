"""A classroom's reviews and staff grades on a scale of 0 to 1."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mechanisms.classroom import Classroom


@dataclass(frozen=True, eq=False)
class Edges:
    """One entry for each review."""

    submission: np.ndarray
    assignment: np.ndarray
    grader: np.ndarray
    score: np.ndarray

    @property
    def graders(self) -> int:
        return int(self.grader.max()) + 1

    @classmethod
    def of_peers(cls, classroom: Classroom) -> Self:
        return cls._of(
            classroom, classroom.review_submission, classroom.review_grader, classroom.review_score
        )

    @classmethod
    def of_staff(cls, classroom: Classroom) -> Self:
        return cls._of(classroom, classroom.staff_submission, classroom.staff_member, classroom.staff_score)

    @classmethod
    def _of(
        cls, classroom: Classroom, submission: np.ndarray, grader: np.ndarray, points: np.ndarray
    ) -> Self:
        assignment = classroom.assignment_of[submission]
        grader = np.unique(grader, return_inverse=True)[1]
        return cls(submission, assignment, grader, to_unit(classroom, assignment, points))

    def turns(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A turn is one grader's work on one assignment: each turn's grader and assignment, in that order,
        and each review's turn."""
        span = int(self.assignment.max()) + 1
        turns, turn_of = np.unique(self.grader.astype(np.int64) * span + self.assignment, return_inverse=True)
        return turns // span, turns % span, turn_of


def to_unit(classroom: Classroom, assignment: np.ndarray, points: np.ndarray) -> np.ndarray:
    return (points - classroom.low[assignment]) / (classroom.high - classroom.low)[assignment]


def staff_grades(classroom: Classroom) -> np.ndarray:
    """Each submission's mean staff grade, or NaN."""
    return to_unit(classroom, classroom.assignment_of, classroom.staff_means())
