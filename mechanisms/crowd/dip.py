"""Hartigan's dip test of unimodality, bootstrapped from the unimodal distribution nearest to the values."""

import numpy as np

# Makes the test exact at 5% on a density with a shoulder. From Kerstin Johnsson's `modality` package.
CALIBRATION = 1.0789


def dip_test(values: np.ndarray, draws: int, rng: np.random.Generator) -> tuple[float, float]:
    """The dip and its p-value."""
    from diptest import dipstat

    dip, found = dipstat(values, full_output=True)
    points, shares = _nearest_unimodal(np.sort(values), dip, found["lo"], found["hi"])
    as_extreme = sum(
        dipstat(np.interp(rng.random(len(values)), shares, points)) > CALIBRATION * dip for _ in range(draws)
    )
    return dip, (as_extreme + 1) / (draws + 1)


def _nearest_unimodal(ordered: np.ndarray, dip: float, low: int, high: int) -> tuple[np.ndarray, np.ndarray]:
    """The corners of its distribution function: convex up to the modal interval, and concave beyond it."""
    size = len(ordered)
    left, below = _convex_minorant(ordered[: low + 1])
    right, above = _convex_minorant(-ordered[high:][::-1])
    points = np.concatenate([left, -right[::-1]])
    shares = np.maximum.accumulate(np.concatenate([below / size + dip, 1 - above[::-1] / size - dip]))
    # The mass that is left at each end goes beyond it, as thinly as the values next to it lie.
    tails = [
        dip * np.ptp(points[end]) / max(np.ptp(shares[end]), 1 / size) for end in (np.s_[:2], np.s_[-2:])
    ]
    return np.r_[points[0] - tails[0], points, points[-1] + tails[1]], np.r_[0, shares, 1]


def _convex_minorant(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Its corners, for the number of values that lie below each value."""
    from scipy.optimize import isotonic_regression

    points, below = np.unique(ordered, return_index=True)
    if len(points) > 2:
        corners = isotonic_regression(np.diff(below) / np.diff(points), weights=np.diff(points)).blocks
        return points[corners], below[corners]
    return points, below
