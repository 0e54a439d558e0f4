from itertools import chain
from math import isfinite

import numpy as np

from mechanisms.allocation.graph import Graph
from mechanisms.allocation.methods.base import Allocator, open_places, open_reviews
from mechanisms.allocation.pool import Pair, Pool

REDRAFTS = 3


class SnakeDraft(Allocator):
    """Submissions pick the best reviewer left, in a random order and then in its reverse (Burrell 2023, 3.5.1).

    The order is drawn again after each there-and-back: with a single order, the same few reviewers meet on
    the same few submissions and the class falls apart into islands. Reversing balances only an even number of
    rounds of symmetric qualities, so each round is then drafted again, and the submission whose other
    reviewers are weakest picks first.
    """

    name = "snake-draft"
    label = "Snake draft"
    summary = "Every submission gets a similar mix of stronger and weaker reviewers."
    uses_quality = True

    def deal(self, graph: Graph) -> list[Pair]:
        graph.quality = quality = centred_quality(graph.pool)
        reviewers = open_reviews(graph)
        rounds = open_places(graph, len(reviewers))
        if quality and rounds:
            worth = np.array([quality.get(reviewer, 0.0) for reviewer in reviewers])
            totals = np.array(
                [sum([quality.get(r, 0.0) for r in readers]) for readers in graph.readers.values()]
            )
            place = {submission: index for index, submission in enumerate(graph.submissions)}
            pickers = [np.array([place[submission] for submission in round_]) for round_ in rounds]
            reviewers = [reviewers[index] for index in _draft(worth, pickers, totals).tolist()]
        return list(zip(reviewers, chain.from_iterable(rounds), strict=True))

    def notices(self, graph: Graph) -> list[str]:
        if not graph.quality:
            return [
                "There is no estimate of reviewer quality yet that tells reviewers apart, so the draw is random."
            ]
        if unknown := sum(reviewer not in graph.quality for reviewer in graph.reviewers):
            return [
                f"Reviewers with no quality estimate yet count as average: {unknown:,} of {len(graph.reviewers):,}."
            ]
        return []


def centred_quality(pool: Pool) -> dict[int, float]:
    """The known qualities less their mean, or nothing if they do not differ."""
    known = {
        r: pool.quality[r] for r in sorted(pool.reviewers) if r in pool.quality and isfinite(pool.quality[r])
    }
    if len(set(known.values())) < 2:
        return {}
    values = np.array(list(known.values()), float)
    values /= np.abs(values).max()
    return dict(zip(known, (values - values.mean()).tolist(), strict=True))


def _draft(worth: np.ndarray, rounds: list[np.ndarray], totals: np.ndarray) -> np.ndarray:
    """Which open review goes to each place of each round. `totals` is what the submissions already have."""
    totals = totals.astype(float)
    picks = np.split(np.arange(len(worth)), np.cumsum([len(pickers) for pickers in rounds[:-1]], dtype=int))
    best_first = [pick[np.argsort(-worth[pick], kind="stable")] for pick in picks]
    last_pick = np.zeros(len(totals))
    for number, (pickers, pick, ranked) in enumerate(zip(rounds, picks, best_first, strict=True)):
        if number % 2:
            pick[np.argsort(last_pick[pickers], kind="stable")] = ranked
        last_pick[pickers] = worth[pick]
        totals[pickers] += worth[pick]
    for pickers, pick, ranked in list(zip(rounds, picks, best_first, strict=True)) * REDRAFTS:
        others = totals[pickers] - worth[pick]
        pick[np.argsort(others, kind="stable")] = ranked
        totals[pickers] = others + worth[pick]
    return np.concatenate(picks)
