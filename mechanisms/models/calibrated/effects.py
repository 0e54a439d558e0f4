"""Gibbs steps for a set of normal effects with an unknown sd. Arrays are shaped (chains, effects or 1)."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mechanisms.models.calibrated.priors import SpreadPrior


class Effects(NamedTuple):
    draw: np.ndarray
    sd: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    """`mean` and `variance` are of the conditional, and average with far less noise than draws do."""


def draw_effects(
    rng: Generator, evidence: np.ndarray, precision: np.ndarray, sd: np.ndarray, prior: SpreadPrior
) -> Effects:
    """Draw effects `~ N(0, sd²)`, each measured as `evidence / precision` with that precision, then their sd.

    The sd is drawn twice: given the effects, and given the effects in units of the sd. Each way is quick
    where the other crawls (Yu and Meng's interweaving).
    """
    variance = 1 / (precision + sd**-2)
    mean = evidence * variance
    draw = rng.standard_normal(mean.shape)
    draw *= np.sqrt(variance)
    draw += mean
    sd = draw_sd(rng, dot(draw, draw), draw.shape[1], prior)
    # The data propose a stretch of all effects and their sd, and the prior accepts or refuses it.
    sharpness = dot(draw * precision, draw)
    stretch = (dot(draw, evidence) + np.sqrt(sharpness) * rng.standard_normal(sd.shape)) / sharpness
    stretch[~prior_accepts(rng, sd, sd * np.abs(stretch), prior)] = 1
    draw *= stretch
    sd *= np.abs(stretch)
    return Effects(draw, sd, mean, variance)


def draw_sd(rng: Generator, squares: np.ndarray, count: int, prior: SpreadPrior) -> np.ndarray:
    """An sd, given `count` effects whose squares sum to `squares`."""
    chi_squared = rng.chisquare(count + prior.weight, squares.shape)
    return np.sqrt((squares + prior.weight * prior.sd**2) / chi_squared)


def dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ci,ci->c", first, second)[:, None]


def prior_accepts(rng: Generator, sd: np.ndarray, proposed: np.ndarray, prior: SpreadPrior) -> np.ndarray:
    """The Metropolis test for an sd that was proposed in proportion to its likelihood."""
    return rng.standard_exponential(sd.shape) > prior.log_density(sd) - prior.log_density(proposed)
