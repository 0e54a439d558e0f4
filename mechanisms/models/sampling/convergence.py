"""Whether chains agree: split R-hat and effective sample size, as in Gelman et al., BDA3, 11.4-11.5.

Draws are shaped (chains, draws, ...), and each trailing element is judged by itself.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

MAX_R_HAT = 1.05
MIN_ESS = 100.0
_BLOCK_VALUES = 1 << 18  # Blocks of columns stay in cache, and bound the memory on a huge class.


@dataclass(frozen=True)
class Convergence:
    """The worst of all the quantities that were watched."""

    r_hat: float
    ess: float

    @property
    def reached(self) -> bool:
        return self.r_hat <= MAX_R_HAT and self.ess >= MIN_ESS


def assess(quantities: Iterable[np.ndarray]) -> Convergence:
    """The worst R-hat and effective sample size. A draw that is not finite never counts as converged."""
    figures = np.concatenate([_diagnose(draws).reshape(2, -1) for draws in quantities], axis=1)
    if not figures.size:
        return Convergence(r_hat=1.0, ess=np.inf)
    return Convergence(r_hat=float(figures[0].max()), ess=float(figures[1].min()))


def effective_sample_size(draws: np.ndarray) -> np.ndarray:
    """How many independent draws would estimate the mean as well. A constant counts every draw."""
    return _diagnose(draws)[1]


def _diagnose(draws: np.ndarray) -> np.ndarray:
    chains, length = draws.shape[:2]
    columns = draws.reshape(chains, length, draws.size // (chains * length))[:, length % 2 :]
    width = max(1, _BLOCK_VALUES // (chains * length))
    figures = np.empty((2, columns.shape[2]))
    for start in range(0, columns.shape[2], width):
        block = columns[:, :, start : start + width]
        with np.errstate(all="ignore"):
            figures[:, start : start + width] = _diagnose_halves(block.reshape(2 * chains, length // 2, -1))
    return figures.reshape(2, *draws.shape[2:])


def _diagnose_halves(halves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    count, length, _ = halves.shape
    total = count * length
    centred = halves - halves[0, 0]  # Makes a constant exactly zero, whatever the rounding of its mean.
    means = centred.mean(axis=1, keepdims=True)
    centred -= means

    def autocovariance(lag: int) -> np.ndarray:
        return np.einsum("cti,cti->i", centred[:, lag:], centred[:, : length - lag]) / total

    variance = autocovariance(0)
    within = variance * length / (length - 1)
    pooled = variance + means[:, 0].var(axis=0, ddof=1)
    constant, broken = pooled == 0, ~np.isfinite(pooled)
    r_hat = np.sqrt(pooled / within)

    # Geyer's initial monotone sequence. Most columns end within a few lags, so this beats a transform.
    open_columns = np.arange(len(pooled))
    pair = 2 - (within - autocovariance(1)) / pooled
    time = np.full(len(pooled), -1.0)
    for lag in range(2, length - 1, 2):
        pair = np.where(pair > 0, pair, 0)
        time[open_columns] += 2 * pair
        going = pair > 0
        if not going.any():
            break
        if going.mean() < 0.5:
            open_columns, pair, centred = open_columns[going], pair[going], centred[:, :, going]
        gap = 2 * within[open_columns] - autocovariance(lag) - autocovariance(lag + 1)
        pair = np.minimum(pair, 2 - gap / pooled[open_columns])
    ess = total / np.maximum(time, 1 / np.log10(total))
    return (
        np.select([broken, constant], [np.inf, 1.0], r_hat),
        np.select([broken, constant], [0.0, total], ess),
    )
