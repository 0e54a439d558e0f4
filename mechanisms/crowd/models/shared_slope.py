"""The one-parameter logistic model: tasks differ in difficulty, and share one discrimination."""

import numpy as np

from mechanisms.crowd.models.curves import NODES, Curves, difficulty_for, distinct_shares, marginalise, tally
from mechanisms.crowd.models.item_response import ItemResponseFit
from mechanisms.crowd.responses import Responses

DISCRIMINATION_BOUNDS = (0.25, 10.0)


def fit_1pl(responses: Responses) -> ItemResponseFit:
    from scipy.optimize import minimize_scalar

    shares, curve_of = distinct_shares(responses)
    counts = tally(responses, curve_of, len(shares))

    def curves_at(slope: float) -> Curves:
        return Curves(np.full(len(shares), slope), difficulty_for(shares, slope), np.zeros(len(shares)))

    best = minimize_scalar(
        lambda slope: -marginalise(counts @ curves_at(slope).log_chances(NODES))[0],
        bounds=DISCRIMINATION_BOUNDS,
        method="bounded",
        options={"xatol": 2e-3},
    )
    return ItemResponseFit.of(responses, curves_at(best.x), curve_of, counts, int((curve_of >= 0).sum()) + 1)
