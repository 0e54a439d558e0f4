"""GdV: the submission whose peer scores vary most."""

import numpy as np

from mechanisms.selection.rule import Rule, Situation


def priority(situation: Situation) -> np.ndarray:
    """The sample variance of each row's peer scores; 0 for a single review."""
    graph = situation.graph
    rows, size = graph.review_submission, len(graph.authors)
    counts = np.bincount(rows, minlength=size)
    means = np.bincount(rows, graph.review_score, size) / np.maximum(counts, 1)
    squares = np.bincount(rows, (graph.review_score - means[rows]) ** 2, size)
    return (squares / np.maximum(counts - 1, 1))[situation.open]


GDV = Rule(
    "gdv",
    "Most disputed",
    "The submission whose reviewers disagree most.",
    priority,
    "Of the submissions left, none divides its reviewers more.",
)
