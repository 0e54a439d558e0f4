"""The distribution of workers' logit-probability of correctness, and its modes (Section 2.5.2.2)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from mechanisms.crowd.bandwidth import bandwidth_test
from mechanisms.crowd.density import kernel_density, silverman_bandwidth
from mechanisms.crowd.dip import dip_test
from mechanisms.crowd.models import DAWID_SKENE, ErrorModel, Fitted
from mechanisms.crowd.randomization import LEVEL
from mechanisms.crowd.responses import Responses

FEWEST_DISTINCT = 5
# Section 2.6 discounts workers where the density is a third of its peak.
APPARENT_HEIGHT = 1 / 3


@dataclass(frozen=True, eq=False)
class Shape:
    grid: np.ndarray
    density: np.ndarray
    modes: list[float]
    """The apparent ones, from left to right. As to the eye, a high shoulder is one too."""
    largest_mode: float
    dip: float
    dip_p: float
    critical_bandwidth: float
    bandwidth_p: float
    tied_share: float
    """Of the values that equal another. Both tests assume that none does."""

    @property
    def rejections(self) -> int:
        """How many of the two tests reject unimodality."""
        return (self.dip_p < LEVEL) + (self.bandwidth_p < LEVEL)


def logits_of(fitted: Fitted, responses: Responses) -> np.ndarray:
    """NaN for a worker with no response. Rounded, so that equal records are exact ties."""
    chance = fitted.proficiency().clip(1e-9, 1 - 1e-9)
    return np.where(responses.by_worker()[1] > 0, logit(chance).round(9), np.nan)


def outliers_of(model: ErrorModel, responses: Responses) -> np.ndarray:
    """Under Dawid-Skene, those always right or always wrong in both categories: only the hedge places them."""
    right, seen = responses.by_worker()
    return responses.met_both_categories() & ((right == 0) | (right == seen)) & (model is DAWID_SKENE)


def shape_of(logits: np.ndarray, draws: int, rng: np.random.Generator) -> Shape | None:
    """None if there are too few distinct values to have one."""
    _, ties = np.unique(logits, return_counts=True)
    if len(ties) < FEWEST_DISTINCT:
        return None
    grid, density = kernel_density(logits, silverman_bandwidth(logits))
    apparent = _apparent_modes(density)
    visible = np.flatnonzero(density > 1e-3 * density.max())
    return Shape(
        grid[visible[0] : visible[-1]],
        density[visible[0] : visible[-1]],
        grid[apparent].tolist(),
        float(grid[density.argmax()]),
        *dip_test(logits, draws, rng),
        *bandwidth_test(logits, draws, rng),
        tied_share=float(ties[ties > 1].sum() / len(logits)),
    )


def _apparent_modes(density: np.ndarray) -> list[int]:
    """The highest place in each concave stretch that is high enough."""
    concave = np.flatnonzero(np.diff(density, 2) < 0) + 1
    stretches = np.split(concave, np.flatnonzero(np.diff(concave) > 1) + 1)
    tops = [int(stretch[density[stretch].argmax()]) for stretch in stretches]
    return [top for top in tops if density[top] >= APPARENT_HEIGHT * density.max()]
