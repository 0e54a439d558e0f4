"""GpD: the student furthest from the staff in the graph of who graded whom."""

import numpy as np

from mechanisms.selection.rule import Rule, Situation


def priority(situation: Situation) -> np.ndarray:
    """The number of reviews between each row and the nearest checked one; infinite if no chain joins them."""
    # SciPy takes longer to import than any rule takes to run, and no other rule needs it.
    from scipy.sparse import csgraph

    graph, checked = situation.graph, np.flatnonzero(situation.settled)
    if not len(checked):
        return np.zeros(len(situation.open))
    distance = csgraph.dijkstra(graph.links, indices=checked, min_only=True, unweighted=True)
    return distance[situation.open]


GPD = Rule(
    "gpd",
    "Furthest from a check",
    "The submission with the longest chain of reviews between it and any checked one.",
    priority,
    "No submission lies further, in who reviewed whom, from those that staff have checked.",
)
