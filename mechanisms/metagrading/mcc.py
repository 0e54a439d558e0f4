"""The maximum correlation coefficient of two graders' reports under PG1, from their reliabilities (C.1)."""

from dataclasses import replace

import numpy as np

from mechanisms.metagrading.base import Mechanism, Options
from mechanisms.metagrading.estimation import estimate
from mechanisms.metagrading.grouping import ratio
from mechanisms.metagrading.reports import Reports


def _pay(reports: Reports, options: Options) -> np.ndarray:
    # Reports enter only through the reliabilities, so bias is corrected by modelling it.
    fit = estimate(reports, replace(options, estimate_bias=options.estimate_bias and options.bias_correction))
    with_truth = np.sqrt(fit.prior.grade_variance / (fit.prior.grade_variance + 1 / fit.reliability))
    partners = ratio(reports.by_submission.others(with_truth), reports.by_submission.sizes - 1)
    # Staff count as an ordinary partner, so that having one's work checked is no windfall.
    return with_truth * reports.with_staff(partners, float(with_truth.mean()))


MCC = Mechanism(
    "mcc",
    "Maximum correlation coefficient",
    "Pays by estimated reliability, which tracks effort, but partners' reliability counts too and hedging gains.",
    _pay,
    corrects_bias=True,
)
