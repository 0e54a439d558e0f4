"""When one system's forecasts are at least as good as another's (the dissertation's section 3.4).

The comparisons take two equally long samples of scores along the last axis, and broadcast over the others.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mechanisms.planning.classes import Classes
from mechanisms.planning.instructor import one_instructor
from mechanisms.planning.scores import Forecasts, Score
from mechanisms.registry import Registry


def first_order(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """One empirical CDF is nowhere above the other when each of its order statistics is at least as high."""
    return _never_behind(np.sort(scores) - np.sort(others))


def second_order(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The same holds of the CDFs' integrals when it holds of the sums of the k lowest scores, for every k."""
    return _never_behind(np.cumsum(np.sort(scores) - np.sort(others), axis=-1))


def greater_mean(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    return scores.mean(axis=-1) > others.mean(axis=-1)


def _never_behind(leads: np.ndarray) -> np.ndarray:
    return (leads.min(axis=-1) >= 0) & (leads.max(axis=-1) > 0)


@dataclass(frozen=True)
class Criterion:
    name: str
    label: str
    summary: str
    holds: Callable[[np.ndarray, np.ndarray], np.ndarray]


CRITERIA = Registry(
    "criterion",
    Criterion(
        "first-order", "First-order dominance", "Better for anyone who likes higher scores.", first_order
    ),
    Criterion("second-order", "Second-order dominance", "Better for anyone averse to risk.", second_order),
    Criterion("greater-mean", "Greater mean", "Better on average.", greater_mean),
)


def chances_against_instructor(
    classes: Classes, forecasts: Forecasts, score: Score, repeats: int = 1000
) -> dict[str, np.ndarray]:
    """For each criterion, each class's chance that these forecasts beat one instructor's (section 3.4.2).

    It is the share of `repeats` fresh sets of instructor marks against which the criterion holds.
    """
    instructor, rng = one_instructor(classes.world), classes.random("counterfactual")
    at_most = instructor.chances(classes.truth).cumsum(axis=-1)[..., :-1]
    by_mark = instructor.scores_by_mark(score, classes.truth)
    chances = {name: np.empty(len(classes.truth)) for name in CRITERIA.names()}
    for place, own in enumerate(score.of(forecasts, classes.truth)):
        luck = rng.random((repeats, len(own)))
        marks = np.sum([luck > limit for limit in at_most[place].T], axis=0)
        theirs = by_mark[place, np.arange(len(own)), marks]
        for criterion in CRITERIA:
            chances[criterion.name][place] = criterion.holds(own, theirs).mean()
    return chances
