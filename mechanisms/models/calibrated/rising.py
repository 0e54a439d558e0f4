"""Keep a higher review from lowering a grade.

The posterior mean does not promise it. The link may learn a negative weight, and a review far from the others
is doubted more the further it goes. So grades are the nearest mix of terms that all rise with every review.
"""

from typing import NamedTuple

import numpy as np

from mechanisms.models.calibrated.design import Design, blocks
from mechanisms.models.calibrated.features import (
    DISAGREEMENT,
    FIRST_CRITERION,
    LENIENCY,
    MEAN,
    OFFSET,
    SHORTFALL,
)

_MARGIN = 0.05  # Of the plain mean. It outweighs what a review does to a grade by way of other submissions.
_ROUNDS = 20


class PeerEstimates(NamedTuple):
    """Posterior means of the peer model."""

    quality: np.ndarray
    quality_variance: np.ndarray
    quality_spread: float
    bias_spread: float
    noise_spread: float
    """The spreads are variances."""


def nearest_rising_grades(design: Design, peers: PeerEstimates, linked: np.ndarray) -> np.ndarray:
    """The consensus plus the link's part, `linked`, refitted by least squares with no weight below zero.

    Each assignment is fitted by itself, over the submissions that are left to peers.
    """
    from scipy.optimize import nnls  # Slow to import, and the web process never needs it.

    consensus = _consensus(design, peers)
    rising = consensus + linked
    estimated = np.setdiff1d(design.review_submission, design.checked)
    for _, block in blocks(design.assignment_of[estimated]):
        rows = estimated[block]
        features = design.features[rows]
        mean, shortfall, disagreement = features[:, [MEAN, SHORTFALL, DISAGREEMENT]].T
        terms = [
            consensus[rows] + _MARGIN * mean,
            shortfall,
            mean - shortfall,
            mean + disagreement,
            mean - disagreement,
        ]
        columns = np.column_stack([rising[rows], *terms, features[:, FIRST_CRITERION:]])
        # The offset and the reviewers' leniency elsewhere do not move with the review, so either sign will do.
        free = features[:, [OFFSET, LENIENCY]]
        columns -= free @ np.linalg.lstsq(free, columns)[0]
        weights, _ = nnls(columns[:, 1:], columns[:, 0])
        rising[rows] += columns[:, 1:] @ weights - columns[:, 0]
    return rising


def _consensus(design: Design, peers: PeerEstimates) -> np.ndarray:
    """A stand-in for the quality that rises with every review.

    Each reviewer is judged on their other reviews alone. A stray review's pull then levels off and never
    fades: the loss is pseudo-Huber, which is convex.
    """
    rows, size = design.review_submission, len(peers.quality)
    bias, precision, freedom = _judged_elsewhere(design, peers)
    scores, consensus = design.review_score - bias, peers.quality
    # Shaped to follow Student's t, which the model implies, up to where the pull of that begins to fade.
    peak, bend = precision * (1 + 2 / freedom), 5 * precision / freedom
    for _ in range(_ROUNDS):
        weights = peak / np.sqrt(1 + bend * (scores - consensus[rows]) ** 2)
        total = np.bincount(rows, weights, size) + 1 / peers.quality_spread
        consensus = np.bincount(rows, weights * scores, size) / total
    return consensus


def _judged_elsewhere(design: Design, peers: PeerEstimates) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each review, from its grader's other reviews: the bias, and the error's precision and degrees of
    freedom."""
    rows, graders = design.review_submission, design.review_grader

    def elsewhere(values: np.ndarray) -> np.ndarray:
        return np.bincount(graders, values)[graders] - values

    gaps, prior_count = design.review_score - peers.quality[rows], 2 * design.prior.reliability_shape
    count, total = elsewhere(np.ones(len(gaps))), elsewhere(gaps)
    squares = elsewhere(gaps**2 + peers.quality_variance[rows])
    noise = np.full(len(gaps), peers.noise_spread)
    for _ in range(3):
        bias_variance = 1 / (count / noise + 1 / peers.bias_spread)
        bias = total / noise * bias_variance
        errors = squares - 2 * bias * total + count * (bias**2 + bias_variance)
        noise = (prior_count * peers.noise_spread + errors) / (prior_count + count)
    return bias, 1 / (noise + bias_variance), prior_count + count
