"""Pearson's correlation of a grader's reports with the estimated grades (C.4); 0 if either does not vary."""

import numpy as np

from mechanisms.metagrading.base import Mechanism, Options
from mechanisms.metagrading.covariation import NEEDS_TWO_REVIEWS, covariation
from mechanisms.metagrading.reports import Reports


def _pay(reports: Reports, options: Options) -> np.ndarray:
    sums = covariation(reports, options)
    return sums.pools.spread(sums.products / np.sqrt(np.maximum(sums.reports * sums.grades, 1e-12)))


CORR = Mechanism(
    "corr",
    "Correlation",
    "Rewards putting work in the right order, so hedging loses, but ignores how far off the scores are.",
    _pay,
    corrects_bias=True,
    needs=NEEDS_TWO_REVIEWS,
)
