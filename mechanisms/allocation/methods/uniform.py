from itertools import chain

from mechanisms.allocation.graph import Graph
from mechanisms.allocation.methods.base import Allocator, open_places, open_reviews
from mechanisms.allocation.pool import Pair


class Uniform(Allocator):
    """Every round is a fresh shuffle, so knowing some pairs tells a student nothing about the others."""

    name = "random"
    label = "Random"
    summary = "Every reviewer gets submissions drawn at random."

    def deal(self, graph: Graph) -> list[Pair]:
        reviewers = open_reviews(graph)
        return list(zip(reviewers, chain.from_iterable(open_places(graph, len(reviewers))), strict=True))
