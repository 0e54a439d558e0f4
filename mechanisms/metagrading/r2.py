"""The coefficient of determination of a grader's reports, as predictions of the estimated grades (C.4)."""

import numpy as np

from mechanisms.metagrading.base import Mechanism, Options
from mechanisms.metagrading.covariation import NEEDS_TWO_REVIEWS, covariation
from mechanisms.metagrading.reports import Reports

_LEAST_VARIANCE = 0.05  # as a share of the prior's: being dealt equally good work must not divide by zero


def _pay(reports: Reports, options: Options) -> np.ndarray:
    sums = covariation(reports, options)
    return sums.pools.spread(1 - sums.misses / np.maximum(sums.grades, _LEAST_VARIANCE * sums.grade_variance))


R2 = Mechanism(
    "r2",
    "Coefficient of determination (R²)",
    "Measures how much of the differences in quality a reviewer explains, but depends on the work they were dealt.",
    _pay,
    corrects_bias=True,
    needs=NEEDS_TWO_REVIEWS,
)
