"""Steps that leave a distribution unchanged. Each element of an array moves by itself."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

LogDensity = Callable[[np.ndarray], np.ndarray]

OVERRELAXATION = -0.8
"""Nearer -1 gains a little more on means, and loses on variances and tails."""

_FRESH_SHARE = math.sqrt(1 - OVERRELAXATION**2)
_FEW_VALUES = 1500
_MAX_SHRINKS = 60  # By then the bracket is narrower than a float can tell.


def standard_normal(rng: Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Box and Muller's transform in single precision, which vector units run three times as fast as NumPy's
    own method once there are a few thousand values."""
    size = math.prod(shape)
    if size < _FEW_VALUES:
        return rng.standard_normal(shape)
    radius, angle = pairs = rng.random((2, (size + 1) // 2), dtype=np.float32)
    length = np.sqrt(-2 * np.log(1 - radius))
    angle *= 2 * np.pi
    np.cos(angle, out=radius)
    np.sin(angle, out=angle)
    pairs *= length
    return pairs.ravel()[:size].reshape(shape)


def normal_step(
    rng: Generator, mean: np.ndarray, precision: np.ndarray, gap: np.ndarray | None = None
) -> np.ndarray:
    """A draw from a normal conditional.

    Given `gap`, the current value less its conditional mean, the draw leans to the other side (Adler's
    over-relaxation), which undoes the slow zigzag of correlated variables. Leave it out after a step that
    integrated the variable out, since the current value then no longer follows the conditional.
    """
    noise = standard_normal(rng, mean.shape) / np.sqrt(precision)
    if gap is None:
        return mean + noise
    return mean + OVERRELAXATION * gap + _FRESH_SHARE * noise


def gamma_step(rng: Generator, shape: np.ndarray, current: np.ndarray | None = None) -> np.ndarray:
    """A draw from a gamma of rate 1, over-relaxed if `current` is given.

    Its cube root is nearly normal (Marsaglia and Tsang 2000), so an over-relaxed normal step is nearly always
    accepted. From far out in a tail it is not, so leave `current` out now and then.
    """
    if current is None or shape.min() < 1:
        return rng.standard_gamma(shape)
    # Single precision is twice as fast, and the rounding error of `gain` grows with the shape.
    floats = np.float32 if shape.max() < 1000 else np.float64
    centre, start = (shape - 1 / 3).astype(floats), current.astype(floats)
    # Both are a cube root less 1, whose variance is about 1 / (9 centre).
    old = np.cbrt(start / centre) - 1
    new = OVERRELAXATION * old + _FRESH_SHARE / 3 / np.sqrt(centre) * standard_normal(rng, old.shape)
    root = np.maximum(1 + new, 1e-6)
    proposed = centre * root * root * root
    gain = centre * (4.5 * (new * new - old * old) + np.log(proposed / start)) + start - proposed
    accepted = (gain >= np.log(1 - rng.random(old.shape, dtype=np.float32))) & (new > -1)
    return np.where(accepted, proposed, current)


def slice_step(
    rng: Generator,
    current: np.ndarray,
    log_density: LogDensity,
    width: float | np.ndarray,
    bounds: tuple[float | np.ndarray, float | np.ndarray] = (-np.inf, np.inf),
) -> np.ndarray:
    """Neal's slice sampler, shrinking a bracket of `width`. It needs no tuning and finds a far mode fast."""
    level = log_density(current) - rng.standard_exponential(current.shape)
    left = current - width * rng.random(current.shape)
    left, right = np.maximum(left, bounds[0]), np.minimum(left + width, bounds[1])
    chosen, searching = current.copy(), np.ones(current.shape, dtype=bool)
    for _ in range(_MAX_SHRINKS):
        candidate = left + (right - left) * rng.random(current.shape)
        found = searching & (log_density(candidate) >= level)
        np.copyto(chosen, candidate, where=found)
        searching ^= found
        if not np.count_nonzero(searching):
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
