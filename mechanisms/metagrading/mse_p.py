"""Parametric MSE: minus the squared distance from the estimated true grade (section 4.3.3)."""

import numpy as np

from mechanisms.metagrading.base import Mechanism, Options
from mechanisms.metagrading.estimation import estimate, where_comparable
from mechanisms.metagrading.reports import Reports


def _pay(reports: Reports, options: Options) -> np.ndarray:
    fit = estimate(reports, options)
    return where_comparable(reports, -((fit.corrected - fit.grade) ** 2))


MSE_P = Mechanism(
    "mse-p",
    "Parametric MSE",
    "The dissertation's best measure of accuracy, but hedging towards the average gains a great deal.",
    _pay,
    corrects_bias=True,
)
