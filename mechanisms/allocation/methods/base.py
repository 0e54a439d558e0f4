"""What every method shares: who still has reviews to take, and which submissions should get them."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from itertools import count

from mechanisms.allocation.graph import Graph
from mechanisms.allocation.pool import Pair


class Allocator(ABC):
    name: str
    label: str
    summary: str
    uses_quality = False
    clustered = False
    """Whether reviewers are meant to share all their submissions, which trading single pairs would undo."""

    @abstractmethod
    def deal(self, graph: Graph) -> list[Pair]:
        """A submission for each review that is still to be taken. Pairs that break a rule are mended later."""

    def notices(self, graph: Graph) -> list[str]:
        return []


def open_reviews(graph: Graph) -> list[int]:
    """Each reviewer once for every review that they lack, in shuffled layers that hold nobody twice."""
    waiting, layers = graph.reviewers, []
    for held in range(graph.pool.reviews):
        lacking = (
            [r for r in waiting if len(graph.work[r]) + held < graph.pool.reviews] if graph.given else waiting
        )
        if not lacking or held == len(graph.submissions):
            break
        layers += graph.shuffled(lacking)
        waiting = lacking
    return layers


def open_places(graph: Graph, reviews: int) -> list[list[int]]:
    """Shuffled rounds of submissions that take so many reviews between them, the least reviewed first."""
    ranked = sorted(graph.submissions, key=lambda submission: len(graph.readers[submission]))
    loads = [len(graph.readers[submission]) for submission in ranked]
    rounds = []
    levels = count(min(loads, default=0))
    while reviews:
        rounds.append(graph.shuffled(ranked[: bisect_right(loads, next(levels))])[:reviews])
        reviews -= len(rounds[-1])
    return rounds
