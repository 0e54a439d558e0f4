"""The classes that are supervised: drawn from the paper's Table I, or one assignment of a real course."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mechanisms.allocation import Pool, allocate
from mechanisms.classroom import Classroom
from mechanisms.registry import Registry

MEAN_GRADE, GRADE_SD, TOP = 7.5, 1.0, 10.0


@dataclass(frozen=True)
class Generator:
    """PG3 with a bias that the class has in common.

    A review's precision is `theta_0 + theta_1 * s_v`, and each grader's bias is N(`rho`, 1 / `eta`).
    """

    name: str
    label: str
    theta_0: float
    theta_1: float
    eta: float
    rho: float

    @property
    def summary(self) -> str:
        return f"{self.label}: theta = ({self.theta_0:g}, {self.theta_1:g}), eta = {self.eta:g}."


GENERATORS = Registry(
    "generator",
    Generator("bias", "Bias", 12, 0, 0.9, 0),
    Generator("noise", "Noise", 0.8, 0, 100, 0),
    Generator("knowledge", "Lack of knowledge", 0.01, 0.11, 100, 0),
    Generator("mixed", "All three", 0.04, 0.14, 1.2, 0),
    Generator("generous-bias", "Generous, bias", 15, 0, 1.1, 1.2),
    Generator("generous-noise", "Generous, noise", 1.1, 0, 100, 1.2),
    Generator("generous-knowledge", "Generous, lack of knowledge", 0, 0.15, 100, 1.2),
    Generator("generous-mixed", "Generous, all three", 0.1, 0.2, 1.45, 1.2),
)
"""Models 0 to 7 of Table I, in that order."""


@dataclass(frozen=True, eq=False)
class Cohort:
    """Classes that share one assignment's review graph. The first axis of both arrays is the class."""

    graph: Classroom
    scores: np.ndarray
    truth: np.ndarray

    def classroom(self, place: int) -> Classroom:
        """One of the classes, with every true grade as a staff grade."""
        rows = np.arange(self.truth.shape[1])
        return replace(
            self.graph,
            review_score=self.scores[place],
            staff_submission=rows,
            staff_member=np.zeros_like(rows),
            staff_score=self.truth[place],
            staff_criteria=None,
        )

    def chosen(self, places: Sequence[int]) -> "Cohort":
        return Cohort(self.graph, self.scores[list(places)], self.truth[list(places)])


def simulated_cohort(
    generators: Sequence[Generator], students: int, reviews: int, rng: np.random.Generator
) -> Cohort:
    """A class from each generator. As in the paper's models, no score is cut to the scale."""
    pool = Pool({student: (student,) for student in range(students)}, range(students), reviews)
    pairs = np.array(allocate(pool, "random", seed=int(rng.integers(2**32))).add)
    grader, submission = pairs[np.lexsort(pairs.T)].T
    truth = rng.normal(MEAN_GRADE, GRADE_SD, (len(generators), students))
    scores = [
        rng.normal(
            grades[submission] + rng.normal(each.rho, each.eta**-0.5, students)[grader],
            (each.theta_0 + each.theta_1 * grades[grader]) ** -0.5,
        )
        for each, grades in zip(generators, truth, strict=True)
    ]
    names, nothing = np.array([f"s{student:04}" for student in range(students)], object), np.zeros(0, int)
    graph = Classroom(
        assignments=np.array(["simulated"], object),
        low=np.zeros(1),
        high=np.full(1, TOP),
        graders=names,
        authors=names,
        assignment_of=np.zeros(students, int),
        review_submission=submission,
        review_grader=grader,
        review_score=scores[0],
        staff_submission=nothing,
        staff_member=nothing,
        staff_score=np.zeros(0),
    )
    return Cohort(graph, np.array(scores), truth)


def real_cohorts(course: Classroom) -> list[Cohort]:
    """Each assignment alone, cut down to the submissions that have both reviews and a staff grade."""
    known = np.intersect1d(course.review_submission, course.staff_submission)
    assignments = (
        course.restricted_to(known[course.assignment_of[known] == place])
        for place in np.unique(course.assignment_of[known])
    )
    return [Cohort(part, part.review_score[None], part.staff_means()[None]) for part in assignments]
