"""Graders' reliabilities: tau ~ Gamma(alpha_tau, beta_tau), the precision of their reviews."""

from dataclasses import replace
from typing import Self

import numpy as np
import scipy

from mechanisms.models.published.edges import Edges
from mechanisms.models.published.hyperparameters import Chains, Hyperparameter
from mechanisms.models.sampling.groups import Groups
from mechanisms.models.sampling.steps import gamma_step, total

_SMALLEST = 1e-100  # A vague gamma prior with no evidence gives exact zeros.


class Reliabilities:
    def __init__(self, edges: Edges, chains: Chains) -> None:
        self.rng = chains.rng
        self.graders = Groups(edges.grader, edges.graders, chains.count)
        self.alpha = Hyperparameter("alpha_tau", chains)
        self.fixed_beta = chains.fixed.get("beta_tau")
        # The class pins down alpha / beta far better than either, so that is what is learnt.
        self.typical = Hyperparameter("typical_precision", chains)
        self.value = self.typical.value * self.rng.uniform(0.5, 2, (chains.count, edges.graders))

    @classmethod
    def shared(cls, edges: Edges, chains: Chains) -> Self:
        return cls(replace(edges, grader=np.zeros_like(edges.grader)), chains)

    def of_reviews(self) -> np.ndarray:
        return self.graders.spread(self.value)

    def of_graders(self) -> np.ndarray:
        """One column if all share it."""
        return self.value

    def update(self, squares: np.ndarray, counted: np.ndarray | None, learning: bool) -> None:
        """Given the squared error of each review, or of those that `counted` marks."""
        if counted is None:
            shape, rate = self.graders.counts[None] / 2, self.graders.sum(squares) / 2
        else:
            shape, rate = self.graders.sum(counted) / 2, self.graders.sum(squares * counted) / 2
        if learning:
            self._learn(shape, rate)
        rate += self._beta(self.alpha.value, self.typical.value)
        drawn = gamma_step(self.rng, self.alpha.value + shape, None if learning else self.value * rate)
        self.value = np.maximum(drawn / rate, _SMALLEST)

    def _beta(self, alpha: np.ndarray, typical: np.ndarray) -> np.ndarray | float:
        return alpha / typical if self.fixed_beta is None else self.fixed_beta

    def _learn(self, shape: np.ndarray, rate: np.ndarray) -> None:
        """With the reliabilities integrated out."""

        def of_errors(alpha: np.ndarray, typical: np.ndarray) -> np.ndarray:
            beta = self._beta(alpha, typical)
            return self.graders.size * alpha * np.log(beta) - total((alpha + shape) * np.log(beta + rate))

        if self.fixed_beta is None:
            self.typical.learn(lambda typical: of_errors(self.alpha.value, typical))
        if self.alpha.learnt:
            distinct, which = np.unique(shape, return_inverse=True)
            graders_with = np.array([np.bincount(chain, minlength=len(distinct)) for chain in which])
            log_gamma = scipy.special.gammaln
            self.alpha.learn(
                lambda alpha: (
                    of_errors(alpha, self.typical.value)
                    + total(graders_with * (log_gamma(alpha + distinct) - log_gamma(alpha)))
                )
            )
