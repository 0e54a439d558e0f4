"""How each reviewer's scores stand to the reference, over the whole term."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mechanisms.metagrading.grouping import Grouping
from mechanisms.metagrading.priors import weighted_mean
from mechanisms.metagrading.reference import STAFF_VARIANCE, Reference, reference_for
from mechanisms.metagrading.reports import TOP, Reports

FORGIVEN_BEYOND = 2.5
"""A reviewer's worst miss counts as this many points of 10, or as their second worst if that is more."""

_STAFF_WEIGHT = 2.0
_TYPICAL_REVIEWS = 1.0  # added to everybody's, so that a few reviews decide little
_USUAL_NOISE_REVIEWS = 6
_UNSEEN_SHARE = (
    0.25  # differences in the work that the reference cannot see are mostly not held against anybody
)
_FEWEST_TO_FLAG = 6
_TINY = 1e-9


@dataclass(frozen=True)
class Profile:
    """Arrays have one entry per grader, on the scale of 0 to 10."""

    bias: np.ndarray
    error: np.ndarray  # mean squared distance from the true grades
    noise: np.ndarray  # the same without the bias
    slope: np.ndarray  # points of score per point of the reference
    slope_error: np.ndarray
    steepest: np.ndarray  # the highest slope that the variation of their scores leaves room for
    constant: np.ndarray
    hedged: np.ndarray

    grade_variance: float
    expected_variance: float


def profile_of(reports: Reports, priors: Mapping[str, float]) -> Profile:
    graders, reference = reports.by_grader, reference_for(reports, priors)
    # A review counts as far as its reference knows anything about the work.
    known = np.clip(1 - reference.variance / reference.grade_variance, _TINY, 1)
    weight = reports.with_staff(known, _STAFF_WEIGHT)
    evidence = graders.sum(weight)

    def mean(values: np.ndarray) -> np.ndarray:
        return weighted_mean(graders, values, weight)

    miss = _forgive_the_worst(graders, reports.score - reference.grade)
    mean_miss, doubt = mean(miss), mean(reference.variance)
    scatter = miss - graders.spread(mean_miss)
    variance = mean(scatter**2)
    usual = reference.noise_variance + mean(reports.with_staff(reference.variance, STAFF_VARIANCE))
    bias = (
        mean_miss
        * evidence**2
        / (evidence**2 + graders.sum(weight**2) * usual / reference.bias_variance + _TINY)
    )

    quality = reference.grade - reference.centre
    quality -= graders.spread(mean(quality))
    leverage = mean(quality**2) + _TINY
    tilt = mean(quality * scatter) / leverage
    unexplained = (
        graders.counts * (variance - tilt**2 * leverage).clip(0) + _USUAL_NOISE_REVIEWS * usual
    ) / ((graders.counts - 2).clip(0) + _USUAL_NOISE_REVIEWS)
    slope_error = np.sqrt(unexplained * (mean(weight * quality**2) + _TINY) / (evidence + _TINY)) / leverage

    # Equal scores are no fault in one who was dealt equal work.
    dealt = graders.mean(graders.centred(quality) ** 2 + _UNSEEN_SHARE * reference.variance) + _TINY
    steepest = np.sqrt(reference.variation / np.minimum(dealt, reference.grade_variance))
    # The reference's own error adds to the misses of one who follows the work, and hides those of one who does not.
    inflation = doubt * (2 * np.minimum(steepest, 1) - 1)

    def steadied(mean_square: np.ndarray) -> np.ndarray:
        total = evidence * (mean_square - inflation)
        typical = (total.sum() + reference.grade_variance) / (evidence.sum() + 1)
        return _above_zero((total + _TYPICAL_REVIEWS * typical) / (evidence + _TYPICAL_REVIEWS))

    constant, hedged = _flags(reports, reference, 1 + tilt, slope_error, steepest)
    return Profile(
        bias=bias,
        error=steadied(variance + mean_miss**2),
        noise=steadied(variance + (mean_miss - bias) ** 2),
        slope=1 + tilt,
        slope_error=slope_error,
        steepest=steepest,
        constant=constant,
        hedged=hedged,
        grade_variance=reference.grade_variance,
        expected_variance=reference.expected_variance,
    )


def _forgive_the_worst(graders: Grouping, miss: np.ndarray) -> np.ndarray:
    size = np.abs(miss)
    worst = graders.max(size)
    is_worst = size == graders.spread(worst)
    second = np.where(graders.sum(is_worst) > 1, worst, graders.max(np.where(is_worst, 0, size)))
    limit = graders.spread(np.maximum(second, FORGIVEN_BEYOND))
    return np.clip(miss, -limit, limit)


def _above_zero(estimate: np.ndarray) -> np.ndarray:
    """An unbiased estimate of a square can be negative. A soft floor keeps the order of the best reviewers."""
    return (estimate + np.hypot(estimate, 0.05)) / 2


def _flags(
    reports: Reports, reference: Reference, slope: np.ndarray, slope_error: np.ndarray, steepest: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Staff may take a flag for an accusation, so it needs far more evidence than the charge for hedging."""
    graders = reports.by_grader
    variance = graders.mean(graders.centred(reports.score) ** 2)
    enough = graders.counts >= _FEWEST_TO_FLAG
    constant = enough & (variance < 0.1) & (steepest < 0.7)
    # Scores at random have no slope either, and those of a lenient reviewer lose theirs against the scale's top.
    narrow = variance < reference.grade_variance + reference.noise_variance / 2
    middling = graders.mean(np.isin(reports.score, (0, TOP))) < 0.25
    return constant, enough & ~constant & narrow & middling & (slope < 0.7) & (slope + 3 * slope_error < 1)
