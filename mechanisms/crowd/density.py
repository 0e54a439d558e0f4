"""Gaussian kernel estimates of a density, binned so that a thousand of them are quick."""

import numpy as np

BINS_PER_BANDWIDTH = 16
REACH = 6 * BINS_PER_BANDWIDTH
_KERNEL = np.exp(-((np.arange(-REACH, REACH + 1) / BINS_PER_BANDWIDTH) ** 2) / 2) / np.sqrt(2 * np.pi)


def silverman_bandwidth(values: np.ndarray) -> float:
    return float(values.std(ddof=1) * (0.75 * len(values)) ** -0.2) if len(values) > 1 else 0.0


def kernel_density(values: np.ndarray, bandwidth: float) -> tuple[np.ndarray, np.ndarray]:
    """A grid that reaches well past the values on both sides, and the density on it."""
    step = bandwidth / BINS_PER_BANDWIDTH
    position = (values - values.min()) / step
    below = position.astype(int)
    past, size = position - below, below.max() + 2
    mass = np.bincount(below, 1 - past, size) + np.bincount(below + 1, past, size)
    density = np.convolve(mass, _KERNEL) / (len(values) * bandwidth)
    return values.min() + step * (np.arange(len(density)) - REACH), density
