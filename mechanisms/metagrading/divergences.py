"""The four Φ-divergences, as functions of the logarithm of the joint-to-marginal-product ratio."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mechanisms.metagrading.base import Options
from mechanisms.metagrading.priors import Prior

_ATTENTIVE_NOISE = (
    0.7 / 1.05
)  # everybody is given an active grader's variance, here as a share of the prior's
_LOG_RATIO_BOUNDS = (-16.0, 6.0)
_FLOAT_BOUNDS = (-300.0, 300.0)


@dataclass(frozen=True)
class Divergence:
    name: str
    label: str
    bonus: Callable[[np.ndarray], np.ndarray]  # the subgradient of Φ
    penalty: Callable[[np.ndarray], np.ndarray]  # the convex conjugate of Φ at that subgradient
    neutral: float  # the log ratio at which the subgradient is 0


def _half_sign(log_ratio: np.ndarray) -> np.ndarray:
    return np.sign(log_ratio) / 2


DIVERGENCES = (
    Divergence("tvd", "total variation", _half_sign, _half_sign, 0),
    Divergence("kl", "Kullback-Leibler", lambda x: 1 + x, np.exp, -1),
    Divergence("chi2", "chi-squared", lambda x: 2 * np.exp(x), lambda x: np.exp(2 * x) + 1, -np.inf),
    Divergence("h2", "squared Hellinger", lambda x: 1 - np.exp(-x / 2), lambda x: np.exp(x / 2) - 1, 0),
)


def normal_log_ratio(x: np.ndarray, y: np.ndarray, prior: Prior, options: Options) -> np.ndarray:
    """Appendix C.3 for equal reliabilities. `x` and `y` are reports less their expectations."""
    total = prior.grade_variance + _ATTENTIVE_NOISE * prior.noise_variance
    rho = prior.grade_variance / total
    log_ratio = (x * y - rho / 2 * (x * x + y * y)) * (rho / (total * (1 - rho**2))) - np.log1p(-(rho**2)) / 2
    # Far in the tails the normal model is not to be believed, and its exponential swamps a whole term.
    return np.clip(log_ratio, *(_FLOAT_BOUNDS if options.as_published else _LOG_RATIO_BOUNDS))
