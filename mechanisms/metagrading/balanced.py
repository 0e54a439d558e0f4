"""Squared error against an independent reference, with hedging undone first."""

import numpy as np

from mechanisms.metagrading.base import Mechanism, Options
from mechanisms.metagrading.profile import Profile, profile_of
from mechanisms.metagrading.reports import Reports


def loss(profile: Profile, bias_correction: bool) -> np.ndarray:
    error = profile.noise if bias_correction else profile.error
    slope = np.minimum(profile.slope + profile.slope_error, profile.steepest)
    return error / np.clip(slope, 0.3, 1) ** 3


def _pay(reports: Reports, options: Options) -> np.ndarray:
    return reports.by_grader.spread(-loss(profile_of(reports, options.priors), options.bias_correction))


BALANCED = Mechanism(
    "balanced",
    "Balanced",
    "Measures accuracy well and makes hedging and constant scores lose; sharpest after a dozen reviews each.",
    _pay,
    corrects_bias=True,
)
