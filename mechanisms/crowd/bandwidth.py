"""Silverman's test of unimodality: how much smoothing does it take to leave one mode?"""

import numpy as np

from mechanisms.crowd.density import kernel_density

# Makes the test exact at 5% on a density with a shoulder. From Kerstin Johnsson's `modality` package.
CALIBRATION = 1.0315


def bandwidth_test(values: np.ndarray, draws: int, rng: np.random.Generator) -> tuple[float, float]:
    """The critical bandwidth and its p-value, by a smoothed bootstrap that keeps the variance."""
    critical = critical_bandwidth(values)
    shrinking = np.sqrt(1 + critical**2 / values.var())
    as_extreme = sum(
        not _is_unimodal(
            rng.normal(rng.choice(values, len(values)), critical) / shrinking, CALIBRATION * critical
        )
        for _ in range(draws)
    )
    return critical, (as_extreme + 1) / (draws + 1)


def critical_bandwidth(values: np.ndarray) -> float:
    low, high = 0.0, float(np.ptp(values))
    while high - low > 1e-4 * high:
        middle = (low + high) / 2
        low, high = (low, middle) if _is_unimodal(values, middle) else (middle, high)
    return high


def _is_unimodal(values: np.ndarray, bandwidth: float) -> bool:
    rising = np.diff(kernel_density(values, bandwidth)[1]) > 0
    return np.count_nonzero(rising[:-1] & ~rising[1:]) == 1
