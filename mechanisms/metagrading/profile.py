"""How each reviewer's scores stand to the reference, over the whole term."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mechanisms.metagrading.grouping import Grouping, ratio
from mechanisms.metagrading.priors import weighted_mean
from mechanisms.metagrading.reference import reference_for
from mechanisms.metagrading.reports import Reports

FORGIVEN_BEYOND = 2.5
"""A reviewer's worst miss counts as this many points of 10, or as their second worst if that is more."""

STAFF_WEIGHT = 2.0
_TYPICAL_REVIEWS = 1.0


@dataclass(frozen=True)
class Profile:
    """One entry per grader, on the scale of 0 to 10."""

    bias: np.ndarray
    error: np.ndarray  # mean squared distance from the true grades
    noise: np.ndarray  # the same without the bias
    slope: np.ndarray  # points of score per point of true grade
    slope_error: np.ndarray
    steepest: np.ndarray
    grade_variance: float

    constant: np.ndarray
    hedged: np.ndarray


def profile_of(reports: Reports, priors: Mapping[str, float]) -> Profile:
    graders, reference = reports.by_grader, reference_for(reports, priors)
    # A review counts as far as its reference knows anything about the work.
    weight = reports.with_staff(
        np.clip(1 - reference.variance / reference.grade_variance, 1e-9, 1), STAFF_WEIGHT
    )
    evidence = graders.sum(weight)

    miss = reports.score - reference.grade
    miss = _forgive_the_worst(graders, miss)
    mean_miss = weighted_mean(graders, miss, weight)
    scatter = miss - graders.spread(mean_miss)
    quality = reference.grade - reference.centre
    quality -= graders.spread(weighted_mean(graders, quality, weight))

    doubt = graders.sum(weight * reference.variance) / np.maximum(evidence, 1e-300)
    leverage = graders.sum(weight * quality**2) + 1e-9
    tilt = graders.sum(weight * quality * scatter) / leverage
    squares = graders.sum(weight * scatter**2)
    usual = reference.noise_variance + doubt
    mean_weight = evidence / np.maximum(graders.counts, 1)
    unexplained = (ratio((squares - tilt**2 * leverage).clip(0), mean_weight, 0) + 6 * usual) / (
        (graders.counts - 2).clip(0) + 6
    )
    slope_error = np.sqrt(unexplained * (graders.sum((weight * quality) ** 2) + 1e-9)) / leverage

    reviews = ratio(evidence**2, graders.sum(weight**2), 0)
    bias = mean_miss * reviews / (reviews + usual / reference.bias_variance)
    # The reference's own error inflates the misses of one who follows the work, and hides those of one who does not.
    inflation = doubt * (2 * np.minimum(reference.steepest, 1) - 1)

    def steadied(mean_square: np.ndarray) -> np.ndarray:
        total = evidence * (mean_square - inflation)
        typical = (total.sum() + reference.grade_variance) / (evidence.sum() + 1)
        return ((total + _TYPICAL_REVIEWS * typical) / (evidence + _TYPICAL_REVIEWS)).clip(0)

    variance = ratio(squares, evidence, 0)
    score_variance = graders.mean(graders.centred(reports.score) ** 2)
    constant = (score_variance < 0.1) & (graders.counts >= 6) & (reference.steepest < 0.7)
    narrow = score_variance < reference.grade_variance + reference.noise_variance / 2
    return Profile(
        bias=bias,
        error=steadied(variance + mean_miss**2),
        noise=steadied(variance + (mean_miss - bias) ** 2),
        slope=1 + tilt,
        slope_error=slope_error,
        steepest=reference.steepest,
        grade_variance=reference.grade_variance,
        constant=constant,
        hedged=~constant & narrow & (graders.counts >= 6) & (tilt < -0.3) & (tilt < -3 * slope_error),
    )


def _forgive_the_worst(graders: Grouping, miss: np.ndarray) -> np.ndarray:
    size = np.abs(miss)
    worst = graders.max(size)
    is_worst = size == graders.spread(worst)
    second = np.where(graders.sum(is_worst) > 1, worst, graders.max(np.where(is_worst, 0, size)))
    limit = graders.spread(np.maximum(second, FORGIVEN_BEYOND))
    return np.clip(miss, -limit, limit)
