"""Reports that were rounded to the nearest mark on the scale."""

import numpy as np
import scipy

from mechanisms.classroom import Classroom
from mechanisms.models.published.edges import Edges

_MARKS_PER_POINT = (1, 2, 3, 4, 5, 10, 20, 100)
_FINEST_STEP = 1e-3  # Of the scale, for scores that fit no grid.
_OPEN_END = 1e3  # Stands in for infinity, which would spoil the midpoints.
TINY = 1e-300


def rounding_intervals(classroom: Classroom, edges: Edges) -> tuple[np.ndarray, np.ndarray]:
    """The values that round to each score. The two end marks take everything beyond them.

    Marks are whole points, or the coarsest fraction of one that fits an assignment's scale and scores.
    """
    width = classroom.high - classroom.low
    points = edges.score * width[edges.assignment]
    step = np.full(len(width), _FINEST_STEP)
    for marks in reversed(_MARKS_PER_POINT):
        misfits = np.bincount(edges.assignment, ~_is_whole(points * marks), minlength=len(width))
        fits = (misfits == 0) & _is_whole(width * marks) & (width * marks > 0.5)
        step[fits] = 1 / (marks * width[fits])
    half = step[edges.assignment] / 2
    lower, upper = edges.score - half, edges.score + half
    return np.where(lower < 0, -_OPEN_END, lower), np.where(upper > 1, _OPEN_END, upper)


def _is_whole(values: np.ndarray) -> np.ndarray:
    return np.abs(values - np.round(values)) < 1e-6


class NormalOnInterval:
    """The part of a normal that lies within `half_width` of `middle`."""

    def __init__(
        self, mean: np.ndarray, precision: np.ndarray, middle: np.ndarray, half_width: np.ndarray
    ) -> None:
        self._mean, self._root = mean, np.sqrt(precision)
        # Mirrored into the lower tail, where the distribution function keeps its digits.
        self._side = mean - middle
        centre, half = np.abs(self._side), half_width * self._root
        centre *= -self._root
        self._lower, self._upper = centre - half, centre + half
        self._below = scipy.special.ndtr(self._lower)
        self.mass = scipy.special.ndtr(self._upper) - self._below

    def quantile(self, mass: np.ndarray) -> np.ndarray:
        """The point with this much of `self.mass` on its far side from the mean."""
        point = scipy.special.ndtri(np.minimum(self._below + mass + TINY, 1 - 1e-16))
        np.minimum(np.maximum(point, self._lower, out=point), self._upper, out=point)
        point /= np.copysign(self._root, self._side)
        return point + self._mean
