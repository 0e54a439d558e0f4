"""The two- and three-parameter logistic models, in which each task has a curve of its own.

Bock and Aitkin's EM, whose M step picks each task's best curve from a table of candidates. That step is
global and cannot diverge, however few responses a task has.
"""

import numpy as np

from mechanisms.crowd.models.curves import NODES, Curves, difficulty_for, distinct_shares, marginalise, tally
from mechanisms.crowd.models.item_response import ItemResponseFit
from mechanisms.crowd.responses import Responses

DISCRIMINATIONS = np.geomspace(0.2, 5, 33)
GUESSINGS = np.linspace(0, 0.5, 6)
MOST_ROUNDS = 100
# In log-likelihood for each response.
ENOUGH_GAIN = 1e-5


def fit_2pl(responses: Responses) -> ItemResponseFit:
    return _fit(responses, GUESSINGS[:1], parameters_per_task=2)


def fit_3pl(responses: Responses) -> ItemResponseFit:
    return _fit(responses, GUESSINGS, parameters_per_task=3)


def _fit(responses: Responses, guessings: np.ndarray, parameters_per_task: int) -> ItemResponseFit:
    shares, share_of = distinct_shares(responses)
    candidates = _candidates(shares, guessings)
    each = len(guessings) * len(DISCRIMINATIONS)
    table = candidates.log_chances(NODES).reshape(-1, 2 * len(NODES))

    # The tasks are numbered by their share, so that those with the same candidates lie together.
    tasks = np.argsort(share_of, kind="stable")[(share_of < 0).sum() :]
    place = np.full(responses.tasks, -1)
    place[tasks] = np.arange(len(tasks))
    edges = np.searchsorted(share_of[tasks], np.arange(len(shares) + 1))
    counts = tally(responses, place, len(tasks))
    by_task = counts.T.tocsr()

    chosen = share_of[tasks] * each + np.abs(DISCRIMINATIONS - 1).argmin()
    reached = -np.inf
    for _ in range(MOST_ROUNDS):
        likelihood, posterior = marginalise(counts @ table[chosen].reshape(-1, len(NODES)))
        if likelihood - reached < ENOUGH_GAIN * len(responses):
            break
        reached = likelihood
        expected = (by_task @ posterior).reshape(len(tasks), -1)
        for group in range(len(shares)):
            alike, first = slice(edges[group], edges[group + 1]), group * each
            chosen[alike] = first + (expected[alike] @ table[first : first + each].T).argmax(axis=1)

    used, curve = np.unique(chosen, return_inverse=True)
    curve_of = np.where(place >= 0, curve[place], -1)
    counts = tally(responses, curve_of, len(used))
    return ItemResponseFit.of(
        responses, candidates.take(used), curve_of, counts, parameters_per_task * len(tasks)
    )


def _candidates(shares: np.ndarray, guessings: np.ndarray) -> Curves:
    """By share, then guessing, then discrimination."""
    unguessed = (shares[:, None] - guessings) / (1 - guessings)
    difficulty = np.stack([difficulty_for(unguessed, slope) for slope in DISCRIMINATIONS], axis=-1)
    return Curves(
        *(part.ravel() for part in np.broadcast_arrays(DISCRIMINATIONS, difficulty, guessings[:, None]))
    )
