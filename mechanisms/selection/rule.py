"""What a selection rule is, and what it may look at."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mechanisms.belief import Belief
from mechanisms.errors import InputError
from mechanisms.selection.graph import ReviewGraph

RANDOM_SHARE = 0.25
"""The share of checks drawn at random, so that work on which all peers agree is checked too."""


def drawn_at_random(first: int, count: int, random_share: float) -> np.ndarray:
    """Which of `count` checks, after `first` earlier ones, are random. At a quarter, every fourth is."""
    if not 0 <= random_share <= 1:
        raise InputError(f"The share of random checks must be from 0 to 1, not {random_share:g}.")
    return np.diff(np.floor(np.arange(first, first + count + 1) * random_share + 1e-9)) > 0


def evidence_of_checks(belief: Belief, rows: np.ndarray) -> np.ndarray:
    """E such that checking these rows adds E'E to the precision of the belief's factors."""
    loadings = belief.factors[rows]
    noise = belief.own[rows] + belief.staff_variance[rows] + 1e-12 * np.sum(loadings**2, axis=1)
    return loadings / np.sqrt(np.maximum(noise, np.finfo(float).tiny))[:, None]


@dataclass(frozen=True, eq=False)
class Situation:
    """One assignment as it will be once the checks under way are in.

    A check's effect on the variances does not depend on its grade, so it can be counted in advance. That is
    what makes the choices of several staff complement each other.
    """

    belief: Belief
    graph: ReviewGraph
    settled: np.ndarray
    """The rows that are checked, or that somebody is checking."""

    @cached_property
    def open(self) -> np.ndarray:
        """The rows to choose from."""
        return np.flatnonzero(~self.settled & ~self.belief.unreviewed)

    @cached_property
    def factors(self) -> np.ndarray:
        """The loadings of the open rows on what they have in common."""
        loadings = self.belief.factors[self.open]
        under_way = np.flatnonzero(self.settled & ~self.belief.checked)
        if not (len(under_way) and loadings.shape[1]):
            return loadings
        evidence = evidence_of_checks(self.belief, under_way)
        precision = np.eye(evidence.shape[1]) + evidence.T @ evidence
        return loadings @ np.linalg.inv(np.linalg.cholesky(precision)).T

    @cached_property
    def variance(self) -> np.ndarray:
        """The variance of each open row's grade, kept above zero so that it can be divided by."""
        return self.belief.own[self.open] + np.einsum("ij,ij->i", self.factors, self.factors) + 1e-100

    @cached_property
    def check_variance(self) -> np.ndarray:
        """The variance of the grade that staff would give to each open row."""
        return self.variance + self.belief.staff_variance[self.open]

    def best(self, rule: "Rule", lots: np.ndarray, count: int) -> np.ndarray:
        """The open rows that the rule puts first. Ties go to the lowest of `lots`, one for every row."""
        # In single precision, priorities that differ only by rounding error tie.
        priority = rule.priority(self).astype(np.float32)
        places = np.flatnonzero(priority >= np.partition(priority, -count)[-count])
        contenders = self.open[places]
        return contenders[np.lexsort((lots[contenders], -priority[places]))[:count]]


@dataclass(frozen=True)
class Rule:
    name: str
    label: str
    summary: str
    priority: Callable[[Situation], np.ndarray]
    """A number for each open row. The highest is checked next, and ties are drawn by lot."""
    reason: str
    """Shown to staff before they grade, so it must give away neither the peers' scores nor the estimate."""
