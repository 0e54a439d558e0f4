"""The estimation procedure of appendix C.2.1.2, which all parametric mechanisms share.

Each assignment is fitted on its own, so a grader has one bias and one reliability per assignment; the
assignments are iterated side by side. Reports are weighted by the square root of reliability on purpose.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mechanisms.metagrading.base import Options
from mechanisms.metagrading.priors import Prior, prior_for
from mechanisms.metagrading.reports import Reports

_TOLERANCE = 1e-4
_MOST_ROUNDS = 300


@dataclass(frozen=True)
class Estimates:
    """One entry per review."""

    prior: Prior
    centre: np.ndarray  # the prior mean of the grade
    grade: np.ndarray  # staff's where they gave one
    bias: np.ndarray
    reliability: np.ndarray

    corrected: np.ndarray
    """The report, less its grader's bias if the options ask for that."""

    weight: np.ndarray
    total_weight: np.ndarray  # of all the submission's reports and the prior

    def without_own(self, reports: Reports) -> np.ndarray:
        """The grade by the same formula from the submission's other reviews."""
        pull = self.weight * (reports.score - self.bias - self.grade) / (self.total_weight - self.weight)
        return reports.with_staff(self.grade - pull)


def estimate(reports: Reports, options: Options) -> Estimates:
    fit = reports.memo.of(_fit, reports, dict(options.priors), options.estimate_bias)
    return fit if options.bias_correction else replace(fit, corrected=reports.score)


def _fit(reports: Reports, priors: Mapping[str, float], estimate_bias: bool) -> Estimates:
    prior = prior_for(reports, priors)
    submissions, batches, score = reports.by_submission, reports.by_batch, reports.score
    centre = prior.mean[reports.assignment_of]
    prior_weight = prior.grade_variance**-0.5
    checked = reports.submission[reports.checked]
    shape, rate = prior.shape + batches.counts / 2, prior.shape * prior.noise_variance

    grade, bias = centre, np.zeros(batches.size)
    reliability = np.full(batches.size, 1 / prior.noise_variance)
    for _ in range(_MOST_ROUNDS):
        bias_before = bias
        weight = batches.spread(np.sqrt(reliability))
        total_weight = prior_weight + submissions.sum(weight)
        before = grade
        grade = (
            prior_weight * centre + submissions.sum(weight * (score - batches.spread(bias)))
        ) / total_weight
        grade[checked] = reports.staff_score
        miss = score - submissions.spread(grade)
        total_miss = batches.sum(miss)
        if estimate_bias:
            bias = reliability * total_miss / (1 / prior.bias_variance + batches.counts * reliability)
        squares = batches.sum(miss * miss) - bias * (2 * total_miss - batches.counts * bias)
        reliability = shape / (rate + squares / 2)
        if max(np.abs(grade - before).max(), np.abs(bias - bias_before).max()) <= _TOLERANCE:
            break
    return Estimates(
        prior=prior,
        centre=submissions.spread(centre),
        grade=submissions.spread(grade),
        bias=batches.spread(bias),
        reliability=batches.spread(reliability),
        corrected=score - batches.spread(bias),
        weight=weight,
        total_weight=submissions.spread(total_weight),
    )


def where_comparable(reports: Reports, payment: np.ndarray) -> np.ndarray:
    """NaN for a review that nobody's score can confirm: its estimate would only echo it."""
    return np.where(reports.with_staff(reports.by_submission.sizes, 2) > 1, payment, np.nan)
