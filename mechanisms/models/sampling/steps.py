"""Steps that leave a distribution unchanged. Each element of an array moves by itself."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

LogDensity = Callable[[np.ndarray], np.ndarray]

OVERRELAXATION = -0.6
"""Nearer -1 gains a little more on means, and loses on variances and tails."""

_MAX_SHRINKS = 60  # By then the bracket is narrower than a float can tell.


def normal_step(
    rng: Generator, mean: np.ndarray, precision: np.ndarray, gap: np.ndarray | None = None
) -> np.ndarray:
    """A draw from a normal conditional.

    Given `gap`, the current value less its conditional mean, the draw leans to the other side (Adler's
    over-relaxation), which undoes the slow zigzag of correlated variables. Leave it out after a step that
    integrated the variable out, since the current value then no longer follows the conditional.
    """
    noise = rng.standard_normal(mean.shape)
    noise /= np.sqrt(precision)
    if gap is None:
        return mean + noise
    return mean + OVERRELAXATION * gap + (1 - OVERRELAXATION**2) ** 0.5 * noise


def slice_step(
    rng: Generator, current: np.ndarray, log_density: LogDensity, width: float | np.ndarray
) -> np.ndarray:
    """Neal's slice sampler, shrinking a bracket of `width`. It needs no tuning and finds a far mode fast."""
    level = log_density(current) - rng.standard_exponential(current.shape)
    left = current - width * rng.random(current.shape)
    right = left + width
    chosen, searching = current.copy(), np.ones(current.shape, dtype=bool)
    for _ in range(_MAX_SHRINKS):
        candidate = left + (right - left) * rng.random(current.shape)
        found = searching & (log_density(candidate) >= level)
        np.copyto(chosen, candidate, where=found)
        searching ^= found
        if not searching.any():
            break
        below = candidate < current
        left, right = np.where(below, candidate, left), np.where(below, right, candidate)
    return chosen


def tilted_normal_step(
    rng: Generator, current: np.ndarray, mean: np.ndarray, precision: np.ndarray, tilt: LogDensity | None
) -> np.ndarray:
    """A step on a normal density times exp(`tilt`)."""
    if tilt is None:
        return normal_step(rng, mean, precision)
    return slice_step(
        rng, current, lambda x: tilt(x) - 0.5 * precision * (x - mean) ** 2, 6 / np.sqrt(precision)
    )


def total(terms: np.ndarray) -> np.ndarray:
    """Each chain's sum, shaped (chains, 1)."""
    return terms.sum(axis=1, keepdims=True)
