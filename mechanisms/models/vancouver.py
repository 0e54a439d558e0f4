"""Vancouver (de Alfaro and Shavlovsky): inverse-variance means, with variances found by message passing.

Each message leaves out its recipient's own data, so that nobody is judged against a consensus that they made.
"""

import numpy as np
import scipy

from mechanisms.classroom import Classroom
from mechanisms.models.averages import review_variance, scale_widths, variance_of_peer_means
from mechanisms.models.base import Estimate, Model, Posterior, Priors
from mechanisms.models.published.edges import Edges
from mechanisms.progress import Progress

_ROUNDS = 20
# Exact agreement is common on a coarse scale, and would give one reviewer all the weight.
_LEAST_VARIANCE_SHARE = 0.05


def infer(classroom: Classroom, priors: Priors | None, seed: int, progress: Progress) -> Posterior:
    edges, rows = Edges.of_peers(classroom), len(classroom.authors)
    pooled = review_variance(classroom)
    compared = classroom.review_counts()[edges.submission] > 1

    def variance(weighted_squares: np.ndarray, weights: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        measured = np.divide(weighted_squares, weights, out=np.full(len(gaps), pooled), where=gaps > 0)
        return np.maximum(measured, _LEAST_VARIANCE_SHARE * pooled)

    weight = np.full(len(edges.score), 1 / pooled)
    other_gaps = _of_others(edges.grader, compared)
    for _ in range(_ROUNDS):
        precision = compared * _of_others(edges.submission, weight)
        consensus = _of_others(edges.submission, weight * edges.score) / np.where(compared, precision, 1)
        squares = precision * (edges.score - consensus) ** 2
        weight = 1 / variance(
            _of_others(edges.grader, squares), _of_others(edges.grader, precision), other_gaps
        )

    totals = np.bincount(edges.submission, weight, rows)
    shares = weight / totals[edges.submission]
    width = scale_widths(classroom)
    mean = classroom.low[classroom.assignment_of] + width * np.bincount(
        edges.submission, shares * edges.score, rows
    )
    # Each weight rests on a few gaps, so the variance assumes that all reviewers are in truth alike.
    unevenness = np.bincount(edges.submission, shares**2, rows) * classroom.review_counts()

    by_grader = [np.bincount(edges.grader, values) for values in (squares, precision, compared)]
    reliability = 1 / variance(*by_grader)
    if not np.ptp(width):
        reliability /= width[0] ** 2
    return Posterior(
        mean=mean,
        own=variance_of_peer_means(classroom) * unevenness,
        reviewers={"reliability": _with_interval(reliability, gaps=by_grader[2])},
    )


def _of_others(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each review, the sum over the other reviews of its group."""
    return np.bincount(group, values)[group] - values


def _with_interval(reliability: np.ndarray, gaps: np.ndarray) -> Estimate:
    """The chi-squared interval of a precision measured on so many gaps. With none, there is no estimate."""
    shape = np.where(gaps > 0, gaps / 2, np.nan)
    low, high = (reliability * scipy.special.gammaincinv(shape, share) / shape for share in (0.05, 0.95))
    return Estimate(np.where(gaps > 0, reliability, np.nan), low, high)


VANCOUVER = Model(
    "vancouver",
    "Vancouver",
    "A mean that gives more weight to reviewers who agree with the others.",
    infer,
    caution="It learns nothing from staff grades and corrects no bias, and reviewers who all give full marks "
    "look reliable to it.",
)
