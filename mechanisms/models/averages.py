"""Plain statistics of a classroom, for the baselines and for models that do not estimate them."""

import numpy as np

from mechanisms.classroom import Classroom
from mechanisms.models.base import Estimate

_PRIOR_REVIEW_SD = 0.15
"""How far reviews of one submission differ, as a share of the scale, until the class shows otherwise."""


def group_means(groups: np.ndarray, values: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each group's mean (NaN if it is empty) and count."""
    counts = np.bincount(groups, minlength=size)
    sums = np.bincount(groups, values, minlength=size)
    return np.divide(sums, counts, out=np.full(size, np.nan), where=counts > 0), counts


def peer_means(classroom: Classroom) -> tuple[np.ndarray, np.ndarray]:
    return group_means(classroom.review_submission, classroom.review_score, len(classroom.authors))


def scale_widths(classroom: Classroom) -> np.ndarray:
    """The width of each submission's scale."""
    return (classroom.high - classroom.low)[classroom.assignment_of]


def review_variance(classroom: Classroom) -> float:
    """The pooled variance among reviews of the same submission, on a scale of width 1."""
    means, counts = peer_means(classroom)
    rows = classroom.review_submission
    gaps = (classroom.review_score - means[rows]) / scale_widths(classroom)[rows]
    return float((gaps @ gaps + _PRIOR_REVIEW_SD**2) / (len(gaps) - np.count_nonzero(counts) + 1))


def variance_of_peer_means(classroom: Classroom) -> np.ndarray:
    return (
        review_variance(classroom) * scale_widths(classroom) ** 2 / np.maximum(classroom.review_counts(), 1)
    )


def observed_biases(classroom: Classroom) -> Estimate:
    """How far each grader sits above the other reviewers of the same work, as a share of the scale."""
    means, counts = peer_means(classroom)
    shared = counts[classroom.review_submission] > 1
    rows = classroom.review_submission[shared]
    leave_out = counts[rows] / (counts[rows] - 1)
    gaps = leave_out * (classroom.review_score[shared] - means[rows]) / scale_widths(classroom)[rows]
    graders = classroom.review_grader[shared]
    bias, compared = group_means(graders, gaps, len(classroom.graders))
    inflation, _ = group_means(graders, leave_out, len(classroom.graders))
    return Estimate.of_normal(bias, np.sqrt(review_variance(classroom) * inflation / np.maximum(compared, 1)))


def observed_offsets(classroom: Classroom) -> Estimate:
    """Per assignment, the peer mean less the staff grade where there are both, in points; else NaN."""
    gaps = peer_means(classroom)[0] - classroom.staff_means()
    both = ~np.isnan(gaps)
    gaps, assignments = (gaps / scale_widths(classroom))[both], classroom.assignment_of[both]
    offset, counts = group_means(assignments, gaps, len(classroom.assignments))
    spread = gaps - offset[assignments]
    variance = (spread @ spread + _PRIOR_REVIEW_SD**2) / (len(gaps) - np.count_nonzero(counts) + 1)
    width = classroom.high - classroom.low
    return Estimate.of_normal(offset * width, np.sqrt(variance / np.maximum(counts, 1)) * width)
