"""The dissertation's two measures of a mechanism: measurement integrity and the gain from deviating."""

from collections.abc import Iterable

import numpy as np

from mechanisms.metagrading import Mechanism, Options
from simulations.agents import Semester
from simulations.strategies import Strategy


def tau(scores: np.ndarray, quality: np.ndarray) -> float:
    """Kendall's tau-b."""
    from scipy.stats import kendalltau

    return float(kendalltau(scores, quality).statistic)


def rho(scores: np.ndarray, quality: np.ndarray) -> float:
    """Pearson's correlation; NaN if either does not vary."""
    return float(np.corrcoef(scores, quality)[0, 1]) if np.ptp(scores) and np.ptp(quality) else np.nan


def auc(scores: np.ndarray, is_better: np.ndarray) -> float:
    """The chance that one of the better students outscores one of the rest, a tie counting half."""
    better, rest = scores[is_better], np.sort(scores[~is_better])
    if not (len(better) and len(rest)):
        return np.nan
    beaten = np.searchsorted(rest, better, "left") + np.searchsorted(rest, better, "right")
    return float(beaten.mean() / (2 * len(rest)))


def aucc(scores: np.ndarray, quality: np.ndarray) -> float:
    """The AUC for telling the students above the median quality from the rest, stretched to -1..1."""
    return 2 * auc(scores, quality > np.median(quality)) - 1


CORRELATIONS = {"tau": tau, "rho": rho, "aucc": aucc}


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
