"""How an agent turns what it saw into what it reports (section 4.6.1 of Burrell's dissertation)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mechanisms.metagrading.reports import TOP, level
from mechanisms.registry import Registry


@dataclass(frozen=True)
class Sight:
    """What an agent knows, with one entry per review. Its luck is drawn beforehand, so that two runs that
    differ in one agent's strategy differ in nothing else."""

    signal: np.ndarray
    prior_mean: float
    correction: np.ndarray  # the agent's guess at what cancels its bias: right in sign, half-normal in size
    noise: np.ndarray  # standard normal


@dataclass(frozen=True)
class Strategy:
    name: str
    label: str
    summary: str
    intend: Callable[[Sight], np.ndarray]

    def report(self, sight: Sight) -> np.ndarray:
        """The nearest whole score on the scale, halves going to the even one."""
        return np.clip(np.rint(self.intend(sight)), 0, TOP)


def scaled(factor: float) -> Callable[[Sight], np.ndarray]:
    """Multiply the signal's distance from the prior mean."""
    return lambda sight: sight.prior_mean + factor * (sight.signal - sight.prior_mean)


def _merge(sight: Sight) -> np.ndarray:
    usual = sight.prior_mean
    return np.array([0, 3, 3, 3, 6, 6, 6, usual, usual, usual, 10])[level(sight.signal)]


STRATEGIES: Registry[Strategy] = Registry(
    "strategy",
    Strategy("truthful", "Truthful", "Reports the signal.", lambda sight: sight.signal),
    Strategy(
        "all-tens", "All tens", "Always gives full marks.", lambda sight: np.full(len(sight.signal), TOP)
    ),
    Strategy("revert-to-prior", "Revert to the prior", "Always reports the prior mean.", scaled(0)),
    Strategy("hedge", "Hedge", "Reports halfway between the signal and the prior mean.", scaled(0.5)),
    Strategy(
        "fix-bias",
        "Fix bias",
        "Knows the direction of its bias, and corrects by a guess at its size.",
        lambda sight: sight.signal + sight.correction,
    ),
    Strategy(
        "add-noise", "Add noise", "Adds standard normal noise.", lambda sight: sight.signal + sight.noise
    ),
    Strategy("merge-signals", "Merge signals", "Uses only 0, 3, 6, the prior mean and 10.", _merge),
    Strategy("mild-hedge", "Mild hedge", "Moves a quarter of the way to the prior mean.", scaled(0.75)),
    Strategy("stretch", "Stretch", "Reports half as far again from the prior mean.", scaled(1.5)),
)
