"""The paper's Algorithm 1: fit, check the test that a rule picks, and refit, until all are checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from mechanisms.belief import Belief
from mechanisms.estimate import fit_classroom
from mechanisms.selection import RULES, ReviewGraph
from mechanisms.selection.rule import Situation
from simulations.supervising.cohorts import Cohort

DATA_BASED = ("rnd", "gpd", "gdv")
"""The rules that never look at the model, so that one order serves every model."""


class Fits(Protocol):
    def refit(self, checked: np.ndarray) -> np.ndarray:
        """Each class's grades once these are known."""

    def beliefs(self, places: np.ndarray) -> list[Belief]:
        """What the last refit believes of these classes."""


class SampledFits:
    """Any model, fitted anew exactly as a course's grades are."""

    def __init__(self, cohort: Cohort, model: str, seed: int) -> None:
        self.model, self.seed = model, seed
        self.classrooms = [cohort.classroom(place) for place in range(len(cohort.truth))]

    def refit(self, checked: np.ndarray) -> np.ndarray:
        self.latest = [
            fit_classroom(classroom.revealing(np.flatnonzero(known)), self.model, seed=self.seed).belief
            for classroom, known in zip(self.classrooms, checked, strict=True)
        ]
        return np.array([belief.mean for belief in self.latest])

    def beliefs(self, places: np.ndarray) -> list[Belief]:
        return [self.latest[place] for place in places]


@dataclass(frozen=True, eq=False)
class Supervised:
    order: np.ndarray
    """(classes, tests): the tests in the order of their checks."""
    grades: np.ndarray
    """(classes, tests + 1, tests): every grade after 0, 1, ... checks, cut to the scale unless it was checked."""


def supervise(
    cohort: Cohort, fits: Fits, rules: Sequence[str], lots: np.ndarray, given: Mapping[int, np.ndarray]
) -> Supervised:
    """Each class follows its own rule, with ties going to the lowest lot, unless its order is `given`."""
    count, size = cohort.truth.shape
    order, checked = np.zeros((count, size), int), np.zeros((count, size), bool)
    for place, known_order in given.items():
        order[place] = known_order
    choosing = np.array([place for place in range(count) if place not in given], int)
    shared = ReviewGraph.of(cohort.graph)
    graphs = [replace(shared, review_score=scores) for scores in cohort.scores[choosing]]
    grades = np.repeat(cohort.truth[:, None], size + 1, axis=1)
    for checks in range(size):
        estimates = fits.refit(checked).clip(cohort.graph.low, cohort.graph.high)
        grades[:, checks] = np.where(checked, cohort.truth, estimates)
        for place, belief, graph in zip(choosing, fits.beliefs(choosing), graphs, strict=True):
            situation = Situation(belief, graph, belief.checked)
            order[place, checks] = situation.best(RULES[rules[place]], lots[place], 1)[0]
        checked[np.arange(count), order[:, checks]] = True
    return Supervised(order, grades)
