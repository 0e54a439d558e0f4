"""How the class's uncertainty should fall with more checks, and when it will be tolerable."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from mechanisms.belief import Belief
from mechanisms.errors import InputError
from mechanisms.selection.rule import RANDOM_SHARE, drawn_at_random, evidence_of_checks

CURVE_POINTS = 40


@dataclass(frozen=True)
class Forecast:
    curve: list[tuple[int, float]]
    """(more checks, uncertainty in points), from none to every submission that is left."""
    checks_needed: int


def forecast(belief: Belief, tolerance: float, random_share: float = RANDOM_SHARE) -> Forecast:
    """What further checks should do to `belief.uncertainty()`, if the model's variances stay as they are.

    It supposes that unreviewed work is checked first and then the least certain, with a share at random.
    """
    if not tolerance >= 0:
        raise InputError(f"The tolerance must be 0 points or more, not {tolerance:g}.")
    outlook = _Outlook(belief, _expected_order(belief, random_share))
    left = int((~belief.checked).sum())
    needed = bisect_left(range(left), True, key=lambda checks: outlook.after(checks) <= tolerance)
    # The first few checks measure the class's offset, so that is where the curve bends.
    spacing = np.linspace(0, 1, CURVE_POINTS) ** 2
    steps = (
        range(left + 1) if left <= CURVE_POINTS else {*np.ceil(left * spacing).astype(int).tolist(), needed}
    )
    return Forecast([(checks, outlook.after(checks)) for checks in sorted(steps)], needed)


def _expected_order(belief: Belief, random_share: float) -> np.ndarray:
    rows = np.flatnonzero(~belief.checked & ~belief.unreviewed)
    rows = rows[np.argsort(-belief.variance[rows], kind="stable")]
    random = drawn_at_random(int(belief.checked.sum()), len(rows), random_share)
    queues = iter(range(len(rows))), iter(np.random.default_rng(0).permutation(len(rows)).tolist())
    order: dict[int, None] = {}
    for is_random in random.tolist():
        for place in queues[is_random]:
            if place not in order:
                order[place] = None
                break
    return rows[list(order)]


class _Outlook:
    """The uncertainty after any number of checks in a given order, from running sums over blocks of rows."""

    def __init__(self, belief: Belief, order: np.ndarray) -> None:
        self.unreviewed = int(belief.unreviewed.sum())
        self.graded = len(belief) - self.unreviewed
        own = (belief.own + belief.staff_variance)[order]
        self.own_left = np.append(np.cumsum(own[::-1])[::-1], 0)
        self.learnt = _RunningGram(evidence_of_checks(belief, order))
        self.shared_left = _RunningGram(belief.factors[order[::-1]])
        self.size = len(order)

    def after(self, checks: int) -> float:
        graded = self.graded + min(checks, self.unreviewed)
        checks = max(checks - self.unreviewed, 0)
        learnt = self.learnt.of_first(checks)
        shared = np.linalg.solve(np.eye(len(learnt)) + learnt, self.shared_left.of_first(self.size - checks))
        return float(np.sqrt((self.own_left[checks] + np.trace(shared)) / max(graded, 1)))


class _RunningGram:
    BLOCK = 1024

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows
        self.sums = [np.zeros((rows.shape[1],) * 2)]
        for start in range(0, len(rows), self.BLOCK):
            block = rows[start : start + self.BLOCK]
            self.sums.append(self.sums[-1] + block.T @ block)

    def of_first(self, count: int) -> np.ndarray:
        rest = self.rows[count - count % self.BLOCK : count]
        return self.sums[count // self.BLOCK] + rest.T @ rest
