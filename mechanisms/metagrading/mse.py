"""The baseline of section 4.3.1: minus the squared distance from the mean of the submission's reviews."""

import numpy as np

from mechanisms.metagrading.base import Mechanism, Options
from mechanisms.metagrading.reports import Reports


def _pay(reports: Reports, options: Options) -> np.ndarray:
    submissions = reports.by_submission
    # A lone review is its own mean, which would make it perfect.
    consensus = np.where(submissions.counts > 1, submissions.mean(reports.score), np.nan)
    return -((reports.score - reports.with_staff(submissions.spread(consensus))) ** 2)


MSE = Mechanism(
    "mse",
    "Distance from the mean",
    "Easy to explain and measures accuracy well, but rewards giving everyone a middling score.",
    _pay,
)
