"""Sums of squares and products of a grader's reports and the estimated grades, for R² and correlation."""

from dataclasses import dataclass

import numpy as np

from mechanisms.metagrading.base import Options
from mechanisms.metagrading.estimation import estimate, where_comparable
from mechanisms.metagrading.grouping import Grouping, ratio
from mechanisms.metagrading.reports import Reports

NEEDS_TWO_REVIEWS = "reviewers with at least two reviews of work that somebody else also scored"


@dataclass(frozen=True)
class Covariation:
    """Means over each pool of reviews, NaN for a pool of fewer than two. The first three are about the means."""

    pools: Grouping
    reports: np.ndarray
    grades: np.ndarray
    products: np.ndarray
    misses: np.ndarray
    grade_variance: float  # of the prior


def covariation(reports: Reports, options: Options) -> Covariation:
    """The dissertation pools an assignment's few reviews; real grades pool the term, which is far steadier."""
    fit = estimate(reports, options)
    pools = reports.by_batch if options.as_published else reports.by_grader
    counted = ~np.isnan(where_comparable(reports, reports.score))
    count = pools.sum(counted)

    def mean(values: np.ndarray) -> np.ndarray:
        return ratio(pools.sum(values * counted), count * (count > 1))

    x, y = fit.corrected - fit.centre, fit.grade - fit.centre
    misses = mean((x - y) ** 2)
    x, y = x - pools.spread(mean(x)), y - pools.spread(mean(y))
    return Covariation(pools, mean(x * x), mean(y * y), mean(x * y), misses, fit.prior.grade_variance)
