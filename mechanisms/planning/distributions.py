"""The "average" distribution of scores (the dissertation's Figure 3.3), and mixtures of them (section 3.6)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class ScoreDistribution:
    values: np.ndarray
    """In rising order."""
    weights: np.ndarray

    @classmethod
    def averaged(cls, scores: np.ndarray) -> Self:
        """From (classes, submissions): the classes' average lowest score, their average second lowest, ..."""
        values = np.sort(scores, axis=1).mean(axis=0)
        return cls(values, np.ones_like(values) / len(values))

    @classmethod
    def mixture(cls, parts: Iterable[tuple[float, Self]]) -> Self:
        """From (weight, distribution) pairs. The weights need not add up to 1."""
        present = [(weight, part) for weight, part in parts if weight]
        values = np.concatenate([part.values for _, part in present])
        weights = np.concatenate([weight * part.weights for weight, part in present])
        order = np.argsort(values)
        return cls(values[order], weights[order] / weights.sum())

    @property
    def mean(self) -> float:
        return float(self.values @ self.weights)

    def quantile(self, share: float) -> float:
        """Interpolated between the middles of the CDF's steps, so that no one step decides it."""
        return float(np.interp(share, np.cumsum(self.weights) - self.weights / 2, self.values))


def resampled_summary(
    parts: Iterable[tuple[float, np.ndarray]], shares: Sequence[float], resamples: np.ndarray
) -> np.ndarray:
    """The mean and these quantiles of a mixture of average distributions, from (weight, scores) pairs.

    The first row is of all the classes, and each other row is of the classes in one row of `resamples`.
    """
    present = [(weight, scores) for weight, scores in parts if weight]
    if not present:
        return np.full((1 + len(resamples), 1 + len(shares)), np.nan)
    mixtures = (
        ScoreDistribution.mixture(
            (weight, ScoreDistribution.averaged(scores[chosen])) for weight, scores in present
        )
        for chosen in (slice(None), *resamples)
    )
    return np.array([[mixture.mean, *map(mixture.quantile, shares)] for mixture in mixtures])
