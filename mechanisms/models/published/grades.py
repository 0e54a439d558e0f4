"""True grades: s_u ~ N(mu_s, 1 / tau_s), where a learnt mu_s is one for each assignment."""

import numpy as np

from mechanisms.models.published.hyperparameters import MEAN_GRADE, MEAN_GRADE_SD, Chains, Hyperparameter
from mechanisms.models.sampling.groups import Groups
from mechanisms.models.sampling.steps import LogDensity, normal_step, tilted_normal_step, total

_TINY = 1e-300


class Grades:
    def __init__(
        self, assignment_of: np.ndarray, known: np.ndarray, chains: Chains, mu_sd: float = MEAN_GRADE_SD
    ) -> None:
        """`known` holds the grades that are observed exactly, and NaN for the others."""
        self.rng = chains.rng
        self.assignments = Groups(assignment_of, int(assignment_of.max()) + 1, chains.count)
        self.free = np.isnan(known)
        self.pinned = np.flatnonzero(~self.free)
        self.known = known[self.pinned]
        self.tau = Hyperparameter("tau_s", chains)
        self.mu_precision = mu_sd**-2
        self.mu_learnt = "mu_s" not in chains.fixed
        self.mu = np.full((chains.count, self.assignments.size), chains.fixed.get("mu_s", MEAN_GRADE))
        # The rows whose distance from mu_s changes in a shift.
        self._strained = self.pinned if self.mu_learnt else np.flatnonzero(self.free)
        self.value = self.prior_mean() + 0.2 * self.rng.standard_normal((chains.count, len(known)))
        self.value[:, self.pinned] = self.known

    def prior_mean(self) -> np.ndarray:
        return self.assignments.spread(self.mu)

    def log_prior_of_means(self, mu: np.ndarray) -> np.ndarray:
        return -0.5 * self.mu_precision * (mu - MEAN_GRADE) ** 2

    def draw(self, precision: np.ndarray, weighted_sum: np.ndarray, afresh: bool) -> None:
        """Draw every grade, given the total precision and the precision-weighted sum of its reviews."""
        precision = precision + self.tau.value
        mean = (weighted_sum + self.assignments.spread(self.tau.value * self.mu)) / precision
        self.value = normal_step(self.rng, mean, precision, None if afresh else self.value - mean)
        self.value[:, self.pinned] = self.known

    def learn(self, precision: np.ndarray, weighted_sum: np.ndarray, tilt: LogDensity | None = None) -> bool:
        """Update mu_s and tau_s with the grades integrated out, and say whether either is learnt.

        `tilt` is any further log likelihood of each assignment's mu_s.
        """
        if not (self.mu_learnt or self.tau.learnt):
            return False
        variance = 1 / np.maximum(precision, _TINY)
        estimate = weighted_sum * variance
        variance[:, self.pinned], estimate[:, self.pinned] = 0, self.known
        self.learn_from(estimate, variance, tilt)
        return True

    def learn_from(
        self, estimate: np.ndarray, variance: np.ndarray | float, tilt: LogDensity | None = None
    ) -> None:
        """Update mu_s and tau_s from an unbiased estimate of each grade."""
        squares = (estimate - self.prior_mean()) ** 2

        def log_likelihood(tau: np.ndarray) -> np.ndarray:
            spread = variance + 1 / tau
            return -0.5 * total(np.log(spread) + squares / spread)

        self.tau.learn(log_likelihood)
        if self.mu_learnt:
            weight = np.broadcast_to(1 / (variance + 1 / self.tau.value), estimate.shape)
            precision = self.assignments.sum(weight) + self.mu_precision
            mean = (self.assignments.sum(weight * estimate) + self.mu_precision * MEAN_GRADE) / precision
            self.mu = tilted_normal_step(self.rng, self.mu, mean, precision, tilt)

    def resistance(self) -> tuple[np.ndarray, np.ndarray]:
        """(p, h) such that `shift(c)` adds h c - p c^2 / 2 to the log prior."""
        gaps = total((self.prior_mean() - self.value).take(self._strained, axis=1))
        precision = self.tau.value * len(self._strained)
        if not self.mu_learnt:
            return precision, self.tau.value * gaps
        return (
            precision + self.mu_precision * self.assignments.size,
            self.mu_precision * total(MEAN_GRADE - self.mu) - self.tau.value * gaps,
        )

    def shifted(self, amount: np.ndarray) -> np.ndarray:
        value = self.value + amount
        value[:, self.pinned] = self.known
        return value

    def shift(self, amount: np.ndarray) -> None:
        """Raise every grade that is not observed, and a learnt mu_s with them."""
        self.value = self.shifted(amount)
        if self.mu_learnt:
            self.mu = self.mu + amount
