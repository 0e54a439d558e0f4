"""The median of the peer scores."""

import numpy as np

from mechanisms.classroom import Classroom
from mechanisms.models.averages import variance_of_peer_means
from mechanisms.models.base import Model, Posterior, Priors
from mechanisms.progress import Progress


def infer(classroom: Classroom, priors: Priors | None, seed: int, progress: Progress) -> Posterior:
    counts = classroom.review_counts()
    ordered = classroom.review_score[np.lexsort((classroom.review_score, classroom.review_submission))]
    reviewed = counts > 0
    first, size = (np.cumsum(counts) - counts)[reviewed], counts[reviewed]
    median = np.full(len(counts), np.nan)
    median[reviewed] = (ordered[first + (size - 1) // 2] + ordered[first + size // 2]) / 2
    # The median of up to two normal scores is their mean; of more, it has up to pi/2 times the variance.
    inefficiency = np.where(counts > 2, np.pi / 2, 1)
    return Posterior(mean=median, own=inefficiency * variance_of_peer_means(classroom))


MEDIAN = Model(
    "median",
    "Median",
    "The median of the peer scores.",
    infer,
    caution="It learns nothing from staff grades, and it ignores a lone low score, which is often right.",
)
