"""The default: squared error against a reference that the review had no part in, plus a charge for hedging.

Squared error alone rewards shrinking one's scores towards the average. Shrinking shows in the slope of a
reviewer's scores on the reference, pooled over the term: 1 for a truthful reviewer however noisy or biased.
The charge starts once the slope falls short by more than chance explains, and soon exceeds what any hedge saves.
"""

import numpy as np

from mechanisms.metagrading.base import Mechanism, Options
from mechanisms.metagrading.profile import Profile, profile_of
from mechanisms.metagrading.reports import Reports

_BENEFIT_OF_DOUBT = 1.5  # standard errors of the slope
_CHARGE = 3.0  # times the class's median error, which is what a hedge could hope to save a part of
_FULL_CHARGE_AT = 0.15  # of shortfall in the slope
_VAGUE_SLOPE = 0.3  # the standard error at which the charge is halved

_SPREAD_TO_TOP = 4.0  # standard deviations of the true slopes, from their mean to a truthful minority
_SPREAD_DOUBT = 1.5
_LEAST_USUAL_SLOPE = 0.3


def loss(profile: Profile, bias_correction: bool) -> np.ndarray:
    """In squared points of 10."""
    error = profile.noise if bias_correction else profile.error
    usual_slope, crowd = _class_slopes(profile)

    def charge(slope: np.ndarray, typical_error: float) -> np.ndarray:
        shortfall = np.clip(1 - slope, 0, 1)
        # The second term matters only for scores that ignore the work, and sets them below any honest ones.
        return _CHARGE * (
            typical_error * np.tanh(shortfall / _FULL_CHARGE_AT) + profile.grade_variance * shortfall**2
        )

    typical = float(np.median(error))
    to_truth = crowd / usual_slope
    certainty = 1 / (1 + (to_truth * profile.slope_error / _VAGUE_SLOPE) ** 2)
    generous_slope = to_truth * (profile.slope + _BENEFIT_OF_DOUBT * profile.slope_error)
    hedging = np.maximum(
        certainty * charge(generous_slope, typical / crowd**2),
        charge(crowd * profile.steepest, typical / crowd**2),
    )
    # Where the crowd hedges, being bolder than the crowd is no error.
    excused = np.clip(profile.slope, 1, 1 / crowd)
    boldness = ((profile.slope - 1) ** 2 - (profile.slope - excused) ** 2) * profile.grade_variance
    charged = error - np.minimum(certainty * boldness, error * (1 - crowd**2)) + hedging
    # The charge orders a class but does not mark it down as a whole, unless most of its scores hardly vary.
    return charged * np.median(error + charge(profile.steepest, typical)) / np.median(charged)


def _class_slopes(profile: Profile) -> tuple[float, float]:
    """The class's slope on the reference, and its slope on the true grades.

    The first is below 1 against staff, whose grades have noise of their own. The second is below 1 if much of
    the class hedges. That takes two signs together: the grades vary less than expected, and reviewers' slopes
    differ by more than chance. A class whose work really is all much alike shows only the first.
    """
    variance = profile.slope_error**2
    weight = np.where(profile.steepest > 0.5, 1, 1e-9) / (variance + _VAGUE_SLOPE**2)
    mean = np.average(profile.slope, weights=weight)
    usual = float(np.clip(mean, _LEAST_USUAL_SLOPE, 1))
    chance = _SPREAD_DOUBT * np.sqrt(2 * np.sum((weight * variance) ** 2))
    excess = max(np.sum(weight * ((profile.slope - mean) ** 2 - variance)) - chance, 0) / weight.sum()
    by_slopes = 1 / (1 + _SPREAD_TO_TOP * np.sqrt(excess) / usual)
    by_grades = np.sqrt(profile.grade_variance / profile.expected_variance)
    return usual, float(min(max(by_slopes, by_grades), 1))


def _pay(reports: Reports, options: Options) -> np.ndarray:
    return reports.by_grader.spread(-loss(profile_of(reports, options.priors), options.bias_correction))


BALANCED = Mechanism(
    "balanced",
    "Balanced",
    "Measures accuracy well and makes hedging lose, but needs 12 to 20 reviews from each student to see it.",
    _pay,
    corrects_bias=True,
)
