"""Simulated classes on which any number of staff checks can be tried without another fit.

Peers are fitted once for each number of peer-graded submissions. Staff grades are then absorbed by Gaussian
conditioning, so a whole curve of error against staff grades costs little more than one point on it.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import scipy

from mechanisms.planning.allocations import BudgetAllocation
from mechanisms.planning.assumptions import MARKS_PER_SCALE, CourseParameters
from mechanisms.planning.classes import instructor_grades, peer_review, simulate_classes
from mechanisms.planning.fitting import fit_classes
from mechanisms.planning.instructor import one_instructor
from mechanisms.planning.scores import GaussianForecasts
from mechanisms.planning.world import DISSERTATION, World

LARGEST_CLASS = 500
"""A class with more students is simulated at this size, with its budget in proportion."""

_DRAWS = 100
_PLENTY_OF_CHECKS = (
    25  # Scaling a class down keeps this many checks, which is what its offset is learnt from.
)


class Size(NamedTuple):
    students: int
    submissions: int
    peer_reviews: int

    @property
    def shrinkage(self) -> float:
        """A class of few submissions is not shrunk past the point where each student has enough to review."""
        load = self.peer_reviews / self.students
        return min(1, max(LARGEST_CLASS / self.students, 4 * (load + 1) / self.submissions))

    def simulated(self, count: int) -> int:
        return round(count * self.shrinkage)


class Outcome(NamedTuple):
    """As shares of the scale. Arrays are (classes, submissions)."""

    errors: np.ndarray
    variances: np.ndarray
    """What the forecasts expect of their own squared errors."""
    surprises: np.ndarray
    """Each check's staff grade less what was forecast without it, (classes, checks)."""


class Trials(ABC):
    truth: np.ndarray
    staff: np.ndarray
    marks_per_scale: float

    def __init__(self, world: World, size: Size, layouts: Iterable[int], count: int, seed: int) -> None:
        """`layouts` are the numbers of peer-graded submissions that will be tried."""
        self.size = size
        self.classes = simulate_classes(
            count, size.simulated(size.students), world, seed, size.simulated(size.submissions)
        )
        self._peers = {layout: self._fit_peers(layout) for layout in layouts}

    def outcome(self, allocation: BudgetAllocation) -> Outcome:
        peers, rank = self._peers[allocation.peer_graded]
        work = self._peer_graded(allocation.peer_graded)
        # A fraction of a check is left out, so that a plan never looks better than its budget.
        checks = int(allocation.regraded * work / allocation.peer_graded)
        graded = (rank < checks) | (np.arange(rank.shape[1]) >= work)
        informing = rank < min(max(checks, min(allocation.regraded, _PLENTY_OF_CHECKS)), work)
        forecasts, unaided = self._absorb(peers, graded, informing)
        surprises = (self.staff - unaided)[informing].reshape(len(rank), -1)
        unit = self.marks_per_scale
        return Outcome((forecasts.mean - self.truth) / unit, forecasts.variance / unit**2, surprises / unit)

    @property
    def instructor_errors(self) -> np.ndarray:
        """If staff graded everything, and there were no peers."""
        return (self._staff_alone() - self.truth) / self.marks_per_scale

    def _peer_graded(self, layout: int) -> int:
        return max(self.size.simulated(layout), 2)

    def _fit_peers(self, layout: int) -> tuple[GaussianForecasts, np.ndarray]:
        """With each submission's place in the queue for checks: least certain first, and staff's own last."""
        work = self._peer_graded(layout)
        reviews = peer_review(self.classes, max(self.size.simulated(self.size.peer_reviews), work), work)
        peers = fit_classes(self.classes, reviews, draws=_DRAWS)
        doubt = np.where(np.arange(peers.mean.shape[1]) < work, peers.variance, -np.inf)
        return peers, np.argsort(np.argsort(-doubt, axis=1), axis=1)

    @abstractmethod
    def _absorb(
        self, peers: GaussianForecasts, graded: np.ndarray, informing: np.ndarray
    ) -> tuple[GaussianForecasts, np.ndarray]:
        """The final forecasts, and each submission's mean had its own staff grade been withheld."""

    @abstractmethod
    def _staff_alone(self) -> np.ndarray: ...


class DissertationTrials(Trials):
    """Peers are right on average, and a staff grade is weighed together with theirs."""

    marks_per_scale = DISSERTATION.top

    def __init__(self, size: Size, layouts: Iterable[int], count: int, seed: int) -> None:
        super().__init__(DISSERTATION, size, layouts, count, seed)
        self.truth, self.staff = self.classes.truth, instructor_grades(self.classes)

    def _absorb(
        self, peers: GaussianForecasts, graded: np.ndarray, informing: np.ndarray
    ) -> tuple[GaussianForecasts, np.ndarray]:
        both = one_instructor().update(peers, self.staff)
        mean, variance = np.where(graded, (both.mean, both.variance), (peers.mean, peers.variance))
        return GaussianForecasts(mean, variance), peers.mean.clip(0, DISSERTATION.top)

    def _staff_alone(self) -> np.ndarray:
        return one_instructor().forecasts(self.staff).mean


class CourseTrials(Trials):
    """As in the service: a staff grade stands as given, and checks show how far peers sit from staff."""

    marks_per_scale = MARKS_PER_SCALE

    def __init__(
        self, course: CourseParameters, size: Size, layouts: Iterable[int], count: int, seed: int
    ) -> None:
        super().__init__(course.world, size, layouts, count, seed)
        rng, quality = self.classes.random("staff"), self.classes.truth
        misfit = course.shared_sd**2 + course.staff_sd**2
        # Whether peers can match staff turns on this share. Unless it was measured, each class draws its own.
        marker = course.staff_sd**2 / misfit if course.knows_staff_error else _spread_evenly(rng, count)
        self._noise, self._shared = (
            MARKS_PER_SCALE * np.sqrt(misfit * part) for part in (marker, 1 - marker)
        )
        self._offset = MARKS_PER_SCALE * course.offset_sd
        self.truth = rng.normal(quality + rng.normal(0, self._offset, (count, 1)), self._shared)
        self.staff = rng.normal(self.truth, self._noise)

    def _absorb(
        self, peers: GaussianForecasts, graded: np.ndarray, informing: np.ndarray
    ) -> tuple[GaussianForecasts, np.ndarray]:
        own = peers.variance + self._shared**2
        weights = informing / (own + self._noise**2)
        pulls = weights * (self.staff - peers.mean)
        precision = weights.sum(axis=1, keepdims=True) + self._offset**-2
        pull = pulls.sum(axis=1, keepdims=True)
        forecasts = GaussianForecasts(
            np.where(graded, self.staff, peers.mean + pull / precision),
            np.where(graded, self._noise**2, own + 1 / precision),
        )
        return forecasts, peers.mean + (pull - pulls) / (precision - weights)

    def _staff_alone(self) -> np.ndarray:
        return self.staff


def _spread_evenly(rng: np.random.Generator, count: int) -> np.ndarray:
    """Draws from Beta(2, 2), one from each of `count` equally likely slices, so that they average a half."""
    return scipy.special.betaincinv(2, 2, (np.arange(count)[:, None] + rng.random((count, 1))) / count)


def run_trials(
    course: CourseParameters | None, size: Size, layouts: Iterable[int], count: int, seed: int
) -> Trials:
    if course is None:
        return DissertationTrials(size, layouts, count, seed)
    return CourseTrials(course, size, layouts, count, seed)
