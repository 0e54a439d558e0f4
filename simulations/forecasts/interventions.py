"""The dissertation's ways to improve peer grading with no more work from the peers (its section 3.5)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from mechanisms.planning import (
    Classes,
    GaussianForecasts,
    Reviews,
    fit_classes,
    instructor_grades,
    peer_review,
    regrade_least_certain,
)
from mechanisms.registry import Registry


@dataclass(frozen=True, eq=False)
class Trial:
    """A batch of classes, and how far an intervention may go in each."""

    classes: Classes
    peer_reviews: int
    dropped: int
    regraded: int
    rounds: int
    reliability_weight: float
    draws: int

    @cached_property
    def reviews(self) -> Reviews:
        return peer_review(self.classes, self.peer_reviews)

    @cached_property
    def untouched(self) -> GaussianForecasts:
        return self.fit(self.reviews)

    def fit(self, reviews: Reviews, staff: np.ndarray | None = None) -> GaussianForecasts:
        return fit_classes(self.classes, reviews, staff, self.draws)

    def quality(self, reliability_weight: float | None = None) -> np.ndarray:
        """A mix of the graders' true reliability and effort, each standardised within its class."""
        weight = self.reliability_weight if reliability_weight is None else reliability_weight
        reliability, effort = (
            (trait - trait.mean(axis=1, keepdims=True)) / (trait.std(axis=1, keepdims=True) + 1e-300)
            for trait in (self.classes.reliability, self.classes.effort)
        )
        return weight * reliability + (1 - weight) * effort


@dataclass(frozen=True, eq=False)
class Outcome:
    forecasts: GaussianForecasts
    regraded: np.ndarray | None = None
    """True for each submission that the instructor graded too."""


def drop_worst(trial: Trial, reliability_weight: float | None = None) -> Outcome:
    rank = trial.quality(reliability_weight).argsort(axis=1).argsort(axis=1)
    return Outcome(trial.fit(trial.reviews.without(rank < trial.dropped)))


def snake_draft(trial: Trial) -> Outcome:
    reviews = peer_review(trial.classes, trial.peer_reviews, method="snake-draft", quality=trial.quality())
    return Outcome(trial.fit(reviews))


def regrade(trial: Trial, rounds: int | None = None) -> Outcome:
    marks = instructor_grades(trial.classes, average=True)
    forecasts, staff = trial.untouched, np.full(marks.shape, np.nan)
    for part in np.array_split(np.arange(trial.regraded), rounds or trial.rounds):
        staff = regrade_least_certain(forecasts, marks, len(part), staff)
        forecasts = trial.fit(trial.reviews, staff)
    return Outcome(forecasts, ~np.isnan(staff))


@dataclass(frozen=True)
class Intervention:
    name: str
    label: str
    summary: str
    apply: Callable[[Trial], Outcome]


INTERVENTIONS = Registry(
    "intervention",
    Intervention(
        "drop-reliability",
        "Drop the least reliable",
        "Ignore the graders of lowest reliability.",
        partial(drop_worst, reliability_weight=1),
    ),
    Intervention(
        "drop-effort",
        "Drop the least diligent",
        "Ignore the graders who are least likely to make an effort.",
        partial(drop_worst, reliability_weight=0),
    ),
    Intervention(
        "drop-mixture", "Drop by both", "Ignore the graders lowest in a mix of the two.", drop_worst
    ),
    Intervention("snake-draft", "Snake draft", "Give every submission a like mix of graders.", snake_draft),
    Intervention(
        "regrade", "Regrade", "An instructor grades the least certain too.", partial(regrade, rounds=1)
    ),
    Intervention("adaptive-regrade", "Regrade adaptively", "The same, with a refit between rounds.", regrade),
)
