"""Splitting a term's staff hours among assignments, so that the grades' squared error falls most."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mechanisms.errors import InputError
from mechanisms.planning.allocations import OVERLAP, with_rest_regraded
from mechanisms.planning.assumptions import CourseParameters
from mechanisms.planning.question import grades_in, reserve_for
from mechanisms.planning.trials import Size, run_trials
from mechanisms.progress import Progress, ignore_progress

MOST_ASSIGNMENTS = 1_000

_REVIEWS_SIMULATED = 6_000
_CURVE_POINTS = 25

Curve = list[tuple[int, float]]
"""(staff checks, expected squared error as a share of the scale), from no checks to one for every submission."""


@dataclass(frozen=True)
class Demand:
    """One assignment's call on the budget."""

    curve: Curve
    minutes: float
    committed: float = 0
    """Hours that are planned or spent already."""
    fixed: float | None = None
    """Its hours, if they are not for the split to decide."""

    @property
    def submissions(self) -> int:
        return self.curve[-1][0]

    @property
    def least_hours(self) -> float:
        if self.fixed is not None:
            return max(self.fixed, self.committed)
        return max(self.hours_for(min(OVERLAP, self.submissions)), self.committed)

    def hours_for(self, checks: int) -> float:
        return (checks + reserve_for(self.submissions)) * self.minutes / 60

    def checks_in(self, hours: float) -> int:
        return max(grades_in(hours, self.minutes) - reserve_for(self.submissions), 0)

    def error_with(self, hours: float) -> float:
        """The typical error, as a share of the scale."""
        checks, squares = np.transpose(self.curve)
        return math.sqrt(np.interp(self.checks_in(hours), checks, squares))


def error_curves(
    classes: Sequence[tuple[Size, CourseParameters | None]], progress: Progress = ignore_progress
) -> list[Curve]:
    """Under trust-but-verify. Assignments that are alike, as a course's mostly are, share one simulation."""
    distinct = list(dict.fromkeys(classes))
    curves = {}
    for place, (size, course) in enumerate(distinct):
        progress(place / len(distinct))
        curves[size, course] = _curve(size, course)
    return [curves[each] for each in classes]


def split_hours(hours: float, demands: Sequence[Demand], taken: float = 0) -> list[float]:
    """Each gets its reserve and a few checks, and the rest goes wherever a minute lowers error most.

    Hours are left over only if every submission is checked, or they do not pay for a whole check.
    `taken` are hours that something else has used.
    """
    shares = [demand.least_hours for demand in demands]
    least = taken + sum(shares)
    if (left := hours - least) < -1e-9:
        raise InputError(
            f"These assignments need at least {math.ceil(100 * least) / 100:,g} hours, not {hours:,g}. That "
            f"covers hours already fixed, planned or spent, a reserve for appeals and unreviewed work, and "
            f"{OVERLAP} checks of each."
        )
    steps = [_steps(place, demand) for place, demand in enumerate(demands) if demand.fixed is None]
    for _, place, checks in heapq.merge(*steps):
        demand = demands[place]
        affordable = min(checks, demand.checks_in(shares[place] + max(left, 0)))
        if (more := demand.hours_for(affordable) - shares[place]) > 0:
            shares[place] += more
            left -= more
    return shares


def _steps(place: int, demand: Demand) -> list[tuple[float, int, int]]:
    """(change in the summed squared error for each minute, place, checks at the step's end), steepest first."""
    return [
        (demand.submissions * (after - before) / (end - start) / demand.minutes, place, end)
        for (start, before), (end, after) in pairwise(demand.curve)
        if after < before
    ]


def _curve(size: Size, course: CourseParameters | None) -> Curve:
    """From the forecasts' own variances, which have the errors' mean without their noise."""
    work = size.submissions
    count = math.ceil(_REVIEWS_SIMULATED / size.simulated(size.peer_reviews))
    trials = run_trials(course, size, [work], count, seed=0)
    hull: Curve = []
    # The first checks measure the class's offset, so that is where the curve bends.
    for checks in np.unique(np.round(work * np.linspace(0, 1, _CURVE_POINTS) ** 2).astype(int)).tolist():
        allocation = with_rest_regraded(work, work, size.peer_reviews, checks)
        point = checks, float(trials.outcome(allocation).variances.mean())
        # Only a convex curve lets the split take its steps in order of steepness.
        while len(hull) > 1 and _slope(hull[-2], hull[-1]) >= _slope(hull[-1], point):
            hull.pop()
        hull.append(point)
    return hull


def _slope(start: tuple[int, float], end: tuple[int, float]) -> float:
    return (end[1] - start[1]) / (end[0] - start[0])
