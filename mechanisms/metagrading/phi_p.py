"""The parametric Φ-divergence pairing mechanisms, with the ratio that PG1 implies (C.2.1.2 and C.3)."""

from functools import partial

import numpy as np

from mechanisms.metagrading.base import NEEDS_OTHER_WORK, Mechanism, Options
from mechanisms.metagrading.divergences import DIVERGENCES, Divergence, normal_log_ratio
from mechanisms.metagrading.estimation import estimate
from mechanisms.metagrading.pairing import pay_pairs
from mechanisms.metagrading.priors import prior_for
from mechanisms.metagrading.reports import Reports


def _pay(divergence: Divergence, reports: Reports, options: Options) -> np.ndarray:
    if options.bias_correction:
        fit = estimate(reports, options)
        prior, score = fit.prior, fit.corrected
    else:
        prior, score = prior_for(reports, options.priors), reports.score
    centre = reports.by_assignment.spread(prior.mean)
    own, met = score - centre, reports.with_staff(score) - centre
    return pay_pairs(
        reports,
        options,
        lambda a, b: divergence.bonus(normal_log_ratio(own[a], met[b], prior, options)),
        lambda a, p, q: divergence.penalty(normal_log_ratio(own[p], own[q], prior, options)),
    )


_SUMMARIES = {
    "tvd": "Hard to game and never extreme, but a weak measure of accuracy.",
    "kl": "Hard to game with bias correction, at the price of measuring accuracy only roughly.",
    "chi2": "Fairly hard to game with bias correction, but a few rare scores decide the result.",
    "h2": "Measures accuracy fairly well, but one large disagreement can outweigh a term's work.",
}

PHI_P = tuple(
    Mechanism(
        f"phi-p-{divergence.name}",
        f"Parametric Φ-divergence pairing, {divergence.label}",
        _SUMMARIES[divergence.name],
        partial(_pay, divergence),
        corrects_bias=True,
        needs=NEEDS_OTHER_WORK,
    )
    for divergence in DIVERGENCES
)
