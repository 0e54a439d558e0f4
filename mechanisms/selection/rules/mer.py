"""MER: the check that most lowers the summed entropies of the other grades."""

import numpy as np

from mechanisms.selection.rule import Rule, Situation

MOST_CORRELATIONS = 2_000_000


def priority(situation: Situation) -> np.ndarray:
    """The gain of checking j is -1/2 sum_i log(1 - corr_ij^2), over the other open rows i.

    That is exact up to about 1,400 rows. In a larger class it is worked out only for the leaders by the
    series' first term, sum_i corr_ij^2 / 2. The rest keep that term, which is a lower bound.
    """
    if not situation.factors.any():
        # The grades are independent, so a check removes its own entropy and no other.
        return situation.variance
    grades = situation.factors / np.sqrt(situation.variance)[:, None]
    checks = situation.factors / np.sqrt(situation.check_variance)[:, None]
    with_itself = np.einsum("ij,ij->i", checks, grades)
    gain = (np.einsum("ij,ij->i", checks @ (grades.T @ grades), checks) - with_itself**2) / 2

    leaders = np.argsort(-gain)[: max(MOST_CORRELATIONS // len(gain), 1)]
    explained = (checks[leaders] @ grades.T) ** 2
    explained[np.arange(len(leaders)), leaders] = 0
    gain[leaders] = -np.log1p(-np.minimum(explained, 1 - 1e-12)).sum(axis=1) / 2
    return gain


MER = Rule(
    "mer",
    "Most telling",
    "The submission whose grade says most about the other grades.",
    priority,
    "Of the submissions left, none would tell more about the rest of the class.",
)
