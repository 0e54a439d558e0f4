"""From raw scores to grades out of 100."""

import numpy as np
from numpy.typing import ArrayLike

from mechanisms.errors import InputError
from mechanisms.metagrading.grouping import Grouping

HALVING_LOSS = 6.0
"""The grade halves with each so many squared points (of 10) of a reviewer's loss under `balanced`."""

MOST_BELOW_ACCURACY = 15.0
COMPLETION_SHARE = 0.5


def accuracy_grades(loss: np.ndarray) -> np.ndarray:
    """An absolute standard: nobody's grade has to fall for another's to rise."""
    return 100 * 0.5 ** (loss / HALVING_LOSS)


def in_order_of(scores: np.ndarray, accuracy: np.ndarray) -> np.ndarray:
    """The class's accuracy grades, handed out again in the order of another mechanism's scores.

    Raw scores have no common unit, so the mechanism sets the order and the class's accuracy sets the level.
    Ties share their grades, and a reviewer whose score is NaN keeps their own. The floor is there because
    one review can send a raw score from the top of the class to the bottom.
    """
    judged = np.flatnonzero(~np.isnan(scores))
    ranked = judged[np.argsort(scores[judged])]
    apart = ~np.isclose(scores[ranked][1:], scores[ranked][:-1], rtol=1e-9, atol=1e-9)
    ties = Grouping.by(np.concatenate([[0], np.cumsum(apart)]))
    grades = accuracy.copy()
    grades[ranked] = ties.spread(ties.mean(np.sort(accuracy[judged])))
    return np.clip(grades, accuracy - MOST_BELOW_ACCURACY, 100)


def reviewing_grade(quality: ArrayLike, completed: ArrayLike, assigned: ArrayLike) -> np.ndarray:
    """Out of 100: each assigned review is worth an equal part, half for doing it and half for quality.

    A skipped review earns nothing and a completed one at least half, so stopping early loses unless each
    further review would cost more than a whole review's worth of quality. `quality` is the meta-grade, and
    may be NaN where nothing was completed. The result is NaN where nothing was assigned: a blank, not a zero.
    """
    marks, done, due = np.broadcast_arrays(*(np.asarray(x, float) for x in (quality, completed, assigned)))
    if not (np.all(done >= 0) and np.all(due >= 0)):
        raise InputError("The numbers of completed and assigned reviews must be 0 or more.")
    marks = np.where(done > 0, marks, 0)
    if not np.all((marks >= 0) & (marks <= 100)):
        raise InputError("The quality of completed reviews must be a number from 0 to 100.")
    share = np.minimum(done, due) / np.where(due > 0, due, np.nan)
    return share * (100 * COMPLETION_SHARE + (1 - COMPLETION_SHARE) * marks)
