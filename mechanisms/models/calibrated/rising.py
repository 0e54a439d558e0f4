"""Keep a higher review from lowering a grade.

The posterior mean does not promise it: the link may learn a negative weight, and a reviewer who strays is
trusted less. So grades are the nearest mix of terms that all rise with every review.
"""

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

# Doubt of a straying reviewer can cost the quality about this much of a review's worth in the plain mean.
_DOUBT = 0.1


def nearest_rising_grades(design: Design, quality: np.ndarray, grades: np.ndarray) -> np.ndarray:
    """The least-squares fit to `grades` in each assignment, over the submissions that are left to peers."""
    from scipy.optimize import nnls  # Slow to import, and the web process never needs it.

    rising = grades.copy()
    estimated = np.setdiff1d(design.review_submission, design.checked)
    for _, block in blocks(design.assignment_of[estimated]):
        rows = estimated[block]
        features = design.features[rows]
        mean, shortfall, disagreement = features[:, [MEAN, SHORTFALL, DISAGREEMENT]].T
        terms = [
            quality[rows] + _DOUBT * mean,
            shortfall,
            mean - shortfall,
            mean + disagreement,
            mean - disagreement,
        ]
        columns = np.column_stack([grades[rows], *terms, features[:, FIRST_CRITERION:]])
        # The offset and the reviewers' leniency elsewhere do not move with the review, so either sign will do.
        free = features[:, [OFFSET, LENIENCY]]
        columns -= free @ np.linalg.lstsq(free, columns)[0]
        weights, _ = nnls(columns[:, 1:], columns[:, 0])
        rising[rows] += columns[:, 1:] @ weights - columns[:, 0]
    return rising
