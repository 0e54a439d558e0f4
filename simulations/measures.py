"""The dissertation's two measures of a mechanism: measurement integrity and the gain from deviating."""

from collections.abc import Iterable

import numpy as np
from scipy.stats import kendalltau

from mechanisms.metagrading import Mechanism, Options
from simulations.agents import Semester
from simulations.strategies import Strategy


def tau(scores: np.ndarray, quality: np.ndarray) -> float:
    """Kendall's tau-b."""
    return float(kendalltau(scores, quality).statistic)


def rank(scores: np.ndarray, student: int) -> int:
    """How many students score at least as much, so 1 is the best and ties count against."""
    return int(np.sum(scores >= scores[student]))


def rank_gains(
    semester: Semester, mechanism: Mechanism, options: Options, strategy: Strategy, deviators: Iterable[int]
) -> np.ndarray:
    """The places that each student would rise by alone taking up the strategy, all else being equal."""
    before = mechanism.scores(semester.reports, options)
    return np.array(
        [
            rank(before, student)
            - rank(
                mechanism.scores(semester.playing(strategy, np.array([student])).reports, options), student
            )
            for student in deviators
        ]
    )
