"""Scoring forecasts of true grades (the dissertation's section 3.3). Higher is better under every score."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mechanisms.registry import Registry


class Forecasts(Protocol):
    @property
    def mean(self) -> np.ndarray: ...

    def log_density(self, truth: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class GaussianForecasts:
    """Usually shaped (classes, submissions)."""

    mean: np.ndarray
    variance: np.ndarray

    def log_density(self, truth: np.ndarray) -> np.ndarray:
        return -0.5 * (np.log(2 * np.pi * self.variance) + (truth - self.mean) ** 2 / self.variance)


def log_score(forecasts: Forecasts, truth: np.ndarray) -> np.ndarray:
    return forecasts.log_density(truth)


def squared_error(forecasts: Forecasts, truth: np.ndarray) -> np.ndarray:
    return (forecasts.mean - truth) ** 2


@dataclass(frozen=True)
class Score:
    name: str
    label: str
    summary: str
    of: Callable[[Forecasts, np.ndarray], np.ndarray]
    """Called as `of(forecasts, truth)`."""


SCORES = Registry(
    "score",
    Score("log", "Log score", "The log of the density that the forecast gave the true grade.", log_score),
    Score(
        "squared-error",
        "Negative squared error",
        "The squared gap between the forecast's mean and the true grade, negated.",
        lambda forecasts, truth: -squared_error(forecasts, truth),
    ),
)
