"""Output agreement: 1 for each fellow reviewer who gave the same score, averaged over them."""

import numpy as np

from mechanisms.metagrading.base import Mechanism, Options
from mechanisms.metagrading.grouping import Grouping, ratio
from mechanisms.metagrading.reports import LEVELS, Reports, level


def agreement(reports: Reports, options: Options) -> np.ndarray:
    levels = level(reports.score)
    alike = Grouping.by(reports.submission * LEVELS + levels).sizes
    with_peers = ratio(alike - 1, reports.by_submission.sizes - 1)
    return reports.with_staff(with_peers, levels[reports.checked] == level(reports.staff_score))


OA = Mechanism(
    "oa",
    "Output agreement",
    "Counts exact agreement with other reviewers: simple, but noisy, and it rewards giving the commonest score.",
    agreement,
)
