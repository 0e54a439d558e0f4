"""Hyperparameters, each either fixed by the user or learnt under a wide prior of its own."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator

from mechanisms.models.sampling.steps import LogDensity, slice_step

# Identical scores would drive a precision to infinity, so each hyperprior ends this many sds out.
_REACH = 6

TUNING_SWEEPS = 20
"""At the start of warm-up, each sweep updates the hyperparameters and fits their brackets to their jumps."""

_JUMPS_PER_WIDTH = 6


@dataclass(frozen=True)
class Hyperprior:
    """A truncated normal on the free value: the logarithm, the log odds or the value itself."""

    centre: float
    spread: float
    link: Literal["log", "logit", "identity"] = "log"
    floor: float = -math.inf
    ceiling: float = math.inf

    @property
    def bounds(self) -> tuple[float, float]:
        reach = _REACH * self.spread
        return max(self.floor, self.centre - reach), min(self.ceiling, self.centre + reach)

    def value(self, free: np.ndarray) -> np.ndarray:
        if self.link == "identity":
            return free
        return np.exp(free) if self.link == "log" else 1 / (1 + np.exp(-free))

    def log_density(self, free: np.ndarray) -> np.ndarray:
        """Within the bounds."""
        return (free - self.centre) ** 2 * (-0.5 / self.spread**2)


def _precision(typical_sd: float, spread: float = 1.5, least_sd: float = 1e-3) -> Hyperprior:
    return Hyperprior(-2 * math.log(typical_sd), spread, ceiling=-2 * math.log(least_sd))


MEAN_GRADE, MEAN_GRADE_SD = 0.7, 3.0
"""The normal prior of each assignment's mu_s: nearly flat, or a shared bias would let it pull every grade."""

ROUNDED_MEAN_GRADE_SD = 0.25
"""PG_Z's is narrower, because a class of full marks sets its mean no upper limit."""

HYPERPRIORS = {
    # Where most reviews tie at full marks, an unbounded tau_s gives the whole class one grade.
    "tau_s": _precision(0.15, least_sd=0.05),
    "tau_b": _precision(0.06),
    "tau_w": _precision(0.03),
    # alpha_tau / beta_tau, or PG3's precision at the mean grade.
    "typical_precision": _precision(0.12),
    # Under a smaller shape, reviewers who happen to agree exactly would count as infallible.
    "alpha_tau": Hyperprior(math.log(6), 0.8, floor=math.log(3)),
    # PG3's theta_1, as a multiple of the typical precision. Its premise is that better students are no worse
    # as reviewers, and a line that reaches zero among ordinary grades splits the posterior into many modes.
    "precision_slope": Hyperprior(1, 1, "identity", floor=0, ceiling=3),
    # One class says little about low effort, so these stay near the dissertation's values.
    "alpha_e": Hyperprior(math.log(8), 0.2),
    "beta_e": Hyperprior(math.log(2), 0.2),
    "tau_l": _precision(0.1, spread=0.4, least_sd=0.07),
    "epsilon": Hyperprior(math.log(0.05 / 0.95), 0.3, "logit"),
}

SHARED_BIAS_PRECISION = 0.08**-2
"""The default tau_b of a bias that everyone shares, since a spread cannot be learnt from one value."""

STAFF_PRIORS = {"alpha_tau": 6.0, "beta_tau": 2 / 5**2, "tau_b": 100.0 * 5**2}
"""PG_Z's instructors: the dissertation's values, carried over from its scale of 0 to 5."""


def staff_priors(fixed: Mapping[str, float]) -> dict[str, float]:
    return {name: fixed.get(f"{name}_staff", default) for name, default in STAFF_PRIORS.items()}


@dataclass(frozen=True)
class Chains:
    """What every part of a sampler needs: randomness, the number of chains and the fixed priors."""

    rng: Generator
    count: int
    fixed: Mapping[str, float]


class Hyperparameter:
    """One value for each chain, shaped (chains, 1)."""

    def __init__(self, name: str, chains: Chains) -> None:
        self.rng, self.prior = chains.rng, HYPERPRIORS[name]
        self.learnt = name not in chains.fixed
        self._width, self._tunings_left = 2 * self.prior.spread, TUNING_SWEEPS
        if self.learnt:
            start = self.prior.centre + self.prior.spread * self.rng.uniform(-0.5, 0.5, (chains.count, 1))
            self.move_to(start)
        else:
            self.value = np.full((chains.count, 1), chains.fixed[name])

    def move_to(self, free: np.ndarray) -> None:
        self.free, self.value = free, self.prior.value(free)

    def learn(self, log_likelihood: LogDensity) -> None:
        def log_density(free: np.ndarray) -> np.ndarray:
            return self.prior.log_density(free) + log_likelihood(self.prior.value(free))

        if not self.learnt:
            return
        free = slice_step(self.rng, self.free, log_density, self._width, self.prior.bounds)
        if self._tunings_left:
            self._tunings_left -= 1
            wanted = _JUMPS_PER_WIDTH * float(np.abs(free - self.free).mean())
            self._width = min(0.75 * self._width + 0.25 * wanted, 3 * self.prior.spread)
        self.move_to(free)
