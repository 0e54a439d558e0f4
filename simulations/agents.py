"""The agent-based model of Burrell's dissertation (sections 4.2.1 and 4.5), a whole semester at a time."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mechanisms.errors import InputError
from mechanisms.metagrading.reports import TOP, Reports
from simulations.strategies import Sight, Strategy

PRIOR_MEAN = 7.0
ACTIVE_DRAWS = 3


@dataclass(frozen=True, eq=False)
class Semester:
    """Student i's submission for assignment a is number a * students + i."""

    reports: Reports  # with the true grades; truthful until `playing`
    true_grade: np.ndarray  # per review
    sight: Sight
    bias: np.ndarray  # per student
    effort: np.ndarray  # per student: the mean number of draws beyond the first

    def playing(self, strategy: Strategy, students: np.ndarray) -> "Semester":
        """The same semester, but for these students' reports. Students are numbered in random order."""
        plays = np.zeros(self.reports.graders, bool)
        plays[students] = True
        score = np.where(plays[self.reports.grader], strategy.report(self.sight), self.reports.score)
        return replace(self, reports=self.reports.rescored(score))

    def squared_error(self) -> np.ndarray:
        """Each student's mean squared distance from the true grades."""
        return self.reports.by_grader.mean((self.reports.score - self.true_grade) ** 2)

    def table(self) -> pd.DataFrame:
        """The reviews as `metagrade` takes them. Names sort in the order of the students' numbers."""
        reports = self.reports
        names = np.array(
            [f"s{number:0{len(str(reports.graders))}}" for number in range(reports.graders)], object
        )
        assignments = np.array([f"a{number + 1}" for number in range(reports.by_assignment.size)], object)
        return pd.DataFrame(
            {
                "assignment": assignments[reports.by_assignment.index],
                "grader": names[reports.grader],
                "author": names[reports.submission % reports.graders],
                "score": reports.score,
            }
        )


def simulate_semester(
    rng: np.random.Generator,
    students: int = 100,
    assignments: int = 10,
    reviews: int = 4,
    *,
    biased: bool = True,
    active: int | None = None,
    clustered: bool = False,
) -> Semester:
    """True grades are Binomial(10, 0.7); a signal is the rounded mean of draws from Binomial(10, (grade + bias) / 10).

    Effort is continuous (1 + Poisson draws, at a rate uniform on (0, 2]) unless `active` says how many
    students take three draws while the rest take one. Reviewing is mutual, on a random regular graph, unless
    `clustered` has each cluster of `reviews` students review the next cluster's work, as DMI needs.
    """
    if assignments < 1 or not 0 < reviews < students:
        raise InputError("A semester needs an assignment, and more students than reviews per student.")
    if active is not None and not 0 <= active <= students:
        raise InputError(f"The number of active graders must be from 0 to {students}, not {active}.")
    grader = (_clusters if clustered else _regular_graphs)(rng, students, assignments, reviews)
    submission = np.repeat(np.arange(students * assignments), reviews)
    truth = rng.binomial(int(TOP), PRIOR_MEAN / TOP, students * assignments).astype(float)
    bias = rng.standard_normal(students) * biased
    if active is None:
        effort = 2 * (1 - rng.random(students))
        draws = 1 + rng.poisson(effort[grader])
    else:
        effort = np.where(rng.permutation(students) < active, ACTIVE_DRAWS - 1.0, 0.0)
        draws = 1 + effort[grader].astype(int)
    true_grade = truth[submission]
    chance = np.clip((true_grade + bias[grader]) / TOP, 0, 1)
    # A sum of binomial draws with one chance is a single binomial draw.
    signal = np.rint(rng.binomial(int(TOP) * draws, chance) / draws)
    correction = np.where(bias < 0, 1, -1) * np.abs(rng.standard_normal(students))
    assignment_of = np.repeat(np.arange(assignments), students)
    return Semester(
        reports=Reports(signal, grader, submission, assignment_of, students, truth=truth),
        true_grade=true_grade,
        sight=Sight(signal, PRIOR_MEAN, correction[grader], rng.standard_normal(len(signal))),
        bias=bias,
        effort=effort,
    )


def _regular_graphs(rng: np.random.Generator, students: int, assignments: int, degree: int) -> np.ndarray:
    """Each submission's graders in turn: its author's neighbours in that assignment's random regular graph."""
    if students * degree % 2:
        raise InputError("Mutual reviewing needs an even number of students or of reviews per student.")
    if 2 * degree >= students:
        # Chance seldom hits on a dense graph, but its complement is sparse.
        strangers = _regular_graphs(rng, students, assignments, students - 1 - degree)
        meets = np.tile(~np.eye(students, dtype=bool), (assignments, 1))
        meets[np.repeat(np.arange(len(meets)), students - 1 - degree), strangers] = False
        return np.nonzero(meets)[1]
    # Each author has `degree` stubs in a row, and `mate` joins the stubs of an assignment in random pairs.
    stubs = np.arange(assignments * students * degree)
    ends = rng.permuted(stubs.reshape(assignments, students * degree), axis=1).ravel()
    mate = np.empty_like(stubs)
    mate[ends[::2]], mate[ends[1::2]] = ends[1::2], ends[::2]
    suspects = np.arange(assignments * students)
    while len(faulty := _faulty_stubs(mate, suspects, degree)):
        # Swap the ends of each loop or repeated edge with those of a random edge of the same assignment.
        moved = []
        for stub, luck in zip(
            faulty.tolist(), rng.integers(students * degree, size=len(faulty)), strict=True
        ):
            other = stub - stub % (students * degree) + luck
            left, right = mate[stub], mate[other]
            if other not in (stub, left):
                mate[stub], mate[other], mate[left], mate[right] = other, stub, right, left
            moved += [stub, other, left, right]
        suspects = np.unique(np.array(moved) // degree)
    return np.sort(
        (mate // max(degree, 1) % students).reshape(assignments * students, degree), axis=1
    ).ravel()


def _faulty_stubs(mate: np.ndarray, authors: np.ndarray, degree: int) -> np.ndarray:
    """One end of each loop and of each repeat of an edge, among these authors' edges."""
    stubs = authors * degree + np.arange(degree)[:, None]
    neighbours = mate[stubs] // max(degree, 1)
    repeats = np.zeros(stubs.shape, bool)
    for gap in range(1, degree):
        repeats[gap:] |= neighbours[gap:] == neighbours[:-gap]
    # A loop lists its author twice, so it is a repeat too.
    return stubs[repeats & (neighbours >= authors)]


def _clusters(rng: np.random.Generator, students: int, assignments: int, size: int) -> np.ndarray:
    """The clusters last the semester, as in the dissertation's program."""
    if students % size:
        raise InputError(f"Clusters of {size} need a number of students that {size} divides, not {students}.")
    clusters = rng.permutation(students).reshape(-1, size)
    graders = np.empty((students, size), int)
    graders[clusters] = np.roll(clusters, 1, axis=0)[:, None, :]
    return np.tile(graders.ravel(), assignments)
