"""Adjusted parametric MSE: parametric MSE plus a tenth of the squared distance from the prior mean (C.4)."""

import numpy as np

from mechanisms.metagrading.base import Mechanism, Options
from mechanisms.metagrading.estimation import estimate, where_comparable
from mechanisms.metagrading.reports import Reports

_BOLDNESS = 0.1


def _pay(reports: Reports, options: Options) -> np.ndarray:
    fit = estimate(reports, options)
    payment = _BOLDNESS * (fit.corrected - fit.centre) ** 2 - (fit.corrected - fit.grade) ** 2
    return where_comparable(reports, payment)


AMSE_P = Mechanism(
    "amse-p",
    "Adjusted parametric MSE",
    "Measures accuracy well and rewards bold scores a little, though not enough to stop hedging.",
    _pay,
    corrects_bias=True,
)
