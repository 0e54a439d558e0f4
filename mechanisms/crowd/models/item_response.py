"""A fitted item response model: the tasks' curves, and the abilities that are likeliest given them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from mechanisms.crowd.density import silverman_bandwidth
from mechanisms.crowd.models.curves import GRID, NODES, STEP, Curves, marginalise
from mechanisms.crowd.responses import Responses

KERNEL_REACH = 4


@dataclass(frozen=True, eq=False)
class ItemResponseFit:
    curves: Curves
    curve_of: np.ndarray
    """For each task, and -1 for one without responses."""
    ability: np.ndarray
    average_ability: float
    parameters: int
    log_likelihood: float
    """Marginal."""

    @classmethod
    def of(
        cls, responses: Responses, curves: Curves, curve_of: np.ndarray, counts: csr_array, parameters: int
    ) -> "ItemResponseFit":
        """A worker who is always right, or always wrong, has no likeliest ability and is given the average."""
        right, seen = responses.by_worker()
        measurable = (right > 0) & (right < seen)
        likeliest = _peaks(counts @ curves.log_chances(GRID))
        average = float(likeliest[measurable].mean()) if measurable.any() else 0.0
        ability = np.where(measurable, likeliest, average)
        likelihood, _ = marginalise(counts @ curves.log_chances(NODES))
        return cls(curves, curve_of, ability, average, parameters, likelihood)

    def predict(self, responses: Responses) -> np.ndarray:
        a, b, c = self.curves.take(self.curve_of[responses.task])
        return c + (1 - c) * expit(a * (self.ability[responses.worker] - b))

    def proficiency(self) -> np.ndarray:
        """Over a kernel estimate of the difficulties. Blurring those is blurring the mean curve, so no sampling."""
        curve_of = self.curve_of[self.curve_of >= 0]
        width = max(silverman_bandwidth(self.curves.difficulty[curve_of]) / STEP, 1e-3)
        reach = int(KERNEL_REACH * width)
        abilities = GRID[0] + STEP * np.arange(-reach, len(GRID) + reach)
        uses = np.bincount(curve_of, minlength=len(self.curves.difficulty))
        mean_curve = uses @ self.curves.chances(abilities) / len(curve_of)
        kernel = np.exp(-((np.arange(-reach, reach + 1) / width) ** 2) / 2)
        return np.interp(self.ability, GRID, np.convolve(mean_curve, kernel / kernel.sum(), "valid"))

    def homogeneous(self) -> "ItemResponseFit":
        return replace(self, ability=np.full_like(self.ability, self.average_ability))


def _peaks(heights: np.ndarray) -> np.ndarray:
    """Where on GRID each row is highest, refined by a parabola through the neighbours."""
    top = heights.argmax(axis=1)
    inner = top.clip(1, len(GRID) - 2)
    rows = np.arange(len(heights))
    left, middle, right = (heights[rows, inner + offset] for offset in (-1, 0, 1))
    bend = 2 * middle - left - right
    shift = np.divide(right - left, 2 * bend, out=np.zeros(len(rows)), where=(bend > 0) & (top == inner))
    return GRID[top] + STEP * shift
