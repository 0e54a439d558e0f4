"""Item response curves, P(correct) = c + (1 - c) expit(a (ability - b)), and the likelihoods over them.

As in `girth`, abilities are standard normal, and a task's difficulty b is the one at which the population
would get it right as often as its workers did. The marginal likelihood is maximised over a and c. So tasks
with the same share of correct responses have the same candidate curves, which are tabulated once.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.special import expit, logit

from mechanisms.crowd.responses import Responses

BOUND = 6.0
GRID = np.linspace(-BOUND, BOUND, 121)
"""Of difficulties and abilities."""
STEP = GRID[1] - GRID[0]

_points, _weights = np.polynomial.legendre.leggauss(41)
NODES = 4.5 * _points
WEIGHTS = _weights * np.exp(-(NODES**2) / 2)
WEIGHTS /= WEIGHTS.sum()
LOG_WEIGHTS = np.log(WEIGHTS)
_ABOVE_DIFFICULTY = NODES - GRID[::-1, None]


class Curves(NamedTuple):
    discrimination: np.ndarray
    difficulty: np.ndarray
    guessing: np.ndarray

    def take(self, rows: np.ndarray) -> "Curves":
        return Curves(*(values[rows] for values in self))

    def chances(self, ability: np.ndarray) -> np.ndarray:
        """By curve and ability."""
        a, b, c = (values[:, None] for values in self)
        return c + (1 - c) * expit(a * (ability - b))

    def log_chances(self, ability: np.ndarray) -> np.ndarray:
        """Rows 2i and 2i + 1 are for a wrong and a right response on curve i."""
        a, b, c = (values[:, None] for values in self)
        odds = np.exp(a * (ability - b))
        table = np.empty((len(odds), 2, len(ability)))
        table[:, 0], table[:, 1] = 1 - c, odds + c
        table /= 1 + odds[:, None]
        return np.log(table, out=table).reshape(-1, len(ability))


def distinct_shares(responses: Responses) -> tuple[np.ndarray, np.ndarray]:
    """The shares of correct responses that occur among tasks, and each task's place in them, or -1."""
    right, seen = responses.by_task()
    place = np.full(responses.tasks, -1)
    shares, place[seen > 0] = np.unique(right[seen > 0] / seen[seen > 0], return_inverse=True)
    return shares, place


def difficulty_for(shares: np.ndarray, discrimination: float) -> np.ndarray:
    """At which the population gets these shares right without guessing. Interpolated on the logit scale."""
    reached = (1 / (1 + np.exp(-discrimination * _ABOVE_DIFFICULTY))) @ WEIGHTS
    return np.interp(logit(shares.clip(reached[0], reached[-1])), logit(reached), GRID[::-1])


def tally(responses: Responses, curve_of: np.ndarray, curves: int) -> csr_array:
    """Workers' counts. Times `log_chances`, it gives their log-likelihoods at each ability."""
    cells = (responses.worker, 2 * curve_of[responses.task] + responses.correct)
    return coo_array((np.ones(len(responses)), cells), shape=(responses.workers, 2 * curves)).tocsr()


def marginalise(log_likelihoods: np.ndarray) -> tuple[float, np.ndarray]:
    """From workers' log-likelihoods at NODES: the marginal log-likelihood, and their posteriors."""
    joint = log_likelihoods + LOG_WEIGHTS
    top = joint.max(axis=1, keepdims=True)
    joint -= top
    # Without the floor, numbers too small to matter become subnormal, which is slow.
    posterior = np.exp(np.maximum(joint, -200, out=joint), out=joint)
    total = posterior.sum(axis=1, keepdims=True)
    posterior /= total
    return float(np.log(total).sum() + top.sum()), posterior
