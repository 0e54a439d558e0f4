"""What a plan can aim at. Each goal turns errors into one figure for each class, and their mean is the plan's."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mechanisms.registry import Registry


def typical_error(errors: np.ndarray) -> np.ndarray:
    """The root mean square over all classes, linearised so that each class has its part in it."""
    squares = np.mean(errors**2, axis=1)
    return (squares + squares.mean()) / (2 * np.sqrt(squares.mean()))


def worst_error(errors: np.ndarray) -> np.ndarray:
    """Weibull's rule makes the share beyond it one in twenty in a class of any size from 19."""
    return np.quantile(np.abs(errors), 0.95, axis=1, method="weibull")


@dataclass(frozen=True)
class Goal:
    name: str
    label: str
    summary: str
    measure: str
    of_classes: Callable[[np.ndarray], np.ndarray]


GOALS = Registry(
    "goal",
    Goal(
        "average",
        "The best average",
        "Make the typical grade's error (the root mean square) as small as it can be.",
        "typical error",
        typical_error,
    ),
    Goal(
        "worst",
        "Protect the worst-graded",
        "Lower the error that the unluckiest one in twenty submissions exceed.",
        "error of the worst-graded",
        worst_error,
    ),
)
DEFAULT_GOAL = "average"
