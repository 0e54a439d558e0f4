"""What the reviews of a submission show on their face: the inputs of the link to staff grades."""

import numpy as np

from mechanisms.classroom import Classroom
from mechanisms.models.averages import group_means

OFFSET, MEAN, SHORTFALL, DISAGREEMENT, LENIENCY, FIRST_CRITERION = range(6)
"""The columns of the features, and of the link's coefficients."""

_MOST_CRITERIA = 24  # A longer rubric is read by its total: its weights would take too many staff grades.
_NEUTRAL_REVIEWS = 4  # A grader's leniency is shrunk as if they had also given this many average scores.


def review_features(classroom: Classroom, scores: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(submissions, features), from the standardised `scores`, whose unit is `points` for each submission.

    All but the first are centred in each assignment, and are 0 where they are unknown.
    """
    rows, graders, size = classroom.review_submission, classroom.review_grader, len(classroom.authors)
    mean, counts = group_means(rows, scores, size)
    elsewhere = np.bincount(graders, scores)[graders] - scores
    leniency, _ = group_means(rows, elsewhere / (np.bincount(graders)[graders] - 1 + _NEUTRAL_REVIEWS), size)
    columns = [mean, np.minimum(mean, 0), _disagreement(rows, scores, counts), leniency]
    criteria = classroom.review_criteria
    if criteria is not None and 1 < criteria.shape[1] <= _MOST_CRITERIA:
        columns += [group_means(rows, criterion, size)[0] / points for criterion in criteria.T]
    return np.column_stack([np.ones(size), *(_centred(classroom, column) for column in columns)])


def _disagreement(rows: np.ndarray, scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Half the mean gap between two reviews. No review can move it further than it moves the mean."""
    ordered = scores[np.lexsort((scores, rows))]
    rank = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
    half_gap, _ = group_means(rows, ordered * (2 * rank / np.maximum(counts - 1, 1)[rows] - 1), len(counts))
    return np.where(counts > 1, half_gap, np.nan)


def _centred(classroom: Classroom, values: np.ndarray) -> np.ndarray:
    known = ~np.isnan(values)
    centre, _ = group_means(classroom.assignment_of[known], values[known], len(classroom.assignments))
    return np.where(known, values - centre[classroom.assignment_of], 0)
