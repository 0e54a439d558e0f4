"""The peer truth serum of Faltings et al.: agreement, divided by how common the score has been so far."""

import numpy as np

from mechanisms.metagrading.base import Mechanism, Options
from mechanisms.metagrading.oa import agreement
from mechanisms.metagrading.reports import LEVELS, Reports, level


def _pay(reports: Reports, options: Options) -> np.ndarray:
    assignments = reports.by_assignment
    cell = assignments.index * LEVELS + level(reports.score)
    # A report enters the histogram once for each pair that it is in, after its assignment is scored.
    added = np.bincount(cell, reports.by_submission.sizes - 1, assignments.size * LEVELS).reshape(-1, LEVELS)
    histogram = 1 + np.cumsum(added, axis=0) - added
    rarity = histogram.sum(axis=1, keepdims=True) / histogram
    return agreement(reports, options) * rarity.ravel()[cell]


PTS = Mechanism(
    "pts",
    "Peer truth serum",
    "Pays more for agreeing on a rare score, so hedging loses, but luck outweighs accuracy.",
    _pay,
)
