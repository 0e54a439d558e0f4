"""The Φ-divergence pairing mechanisms, with the ratio counted from each assignment's reports (C.2.1.1).

The dissertation scores each random half of the submissions by the counts of the other half. For real grades
each submission is scored by the counts of all the others, with one pair's worth of smoothing towards
independence: no draw decides anything, and no ratio is 0.
"""

from functools import partial

import numpy as np

from mechanisms.metagrading.base import NEEDS_OTHER_WORK, Mechanism, Options
from mechanisms.metagrading.divergences import DIVERGENCES, Divergence
from mechanisms.metagrading.grouping import Grouping, ratio
from mechanisms.metagrading.pairing import pay_pairs
from mechanisms.metagrading.reports import LEVELS, Reports, level

_SMOOTHING = 1 / 12  # what one ordered pair among four reviews adds to the joint counts


class _Counts:
    """Joint and marginal counts of levels in each sample of submissions. A submission weighs 1 in both."""

    def __init__(self, reports: Reports, sample: np.ndarray, samples: int) -> None:
        levels, sizes = level(reports.score), reports.by_submission.sizes
        self.share = (sizes > 1) / sizes
        self.pair_share = self.share / np.maximum(sizes - 1, 1)
        self.row = sample * LEVELS + levels
        one, other = reports.by_submission.pairs
        cells = self.row[one] * LEVELS + levels[other]
        joint = np.bincount(cells, self.pair_share[one], samples * LEVELS**2).reshape(-1, LEVELS, LEVELS)
        self.joint = joint + joint.transpose(0, 2, 1)
        self.marginal = np.bincount(self.row, self.share, samples * LEVELS).reshape(-1, LEVELS)
        self.total = self.marginal.sum(axis=1)
        products = self.marginal[:, :, None] * self.marginal[:, None, :]
        self.independent = ratio(products, self.total[:, None, None], 0)


def _pay(divergence: Divergence, reports: Reports, options: Options) -> np.ndarray:
    return (_by_halves if options.as_published else _by_the_rest)(divergence, reports, options)


def _halves(reports: Reports, seed: int) -> np.ndarray:
    """Each review's sample: 2a or 2a + 1 in assignment a."""
    order = np.random.default_rng([seed, 1]).permutation(reports.by_submission.size)
    half = np.empty_like(order)
    half[order] = Grouping(reports.assignment_of[order], reports.by_assignment.size).places % 2
    return reports.by_submission.spread(2 * reports.assignment_of + half)


def _counts_by_halves(reports: Reports, seed: int) -> _Counts:
    return _Counts(reports, reports.layout_memo.of(_halves, reports, seed), 2 * reports.by_assignment.size)


def _by_halves(divergence: Divergence, reports: Reports, options: Options) -> np.ndarray:
    counts = reports.memo.of(_counts_by_halves, reports, options.seed)
    with np.errstate(divide="ignore"):
        log_ratio = np.log(ratio(counts.joint, counts.independent, np.exp(divergence.neutral)))
    bonus, penalty = divergence.bonus(log_ratio), divergence.penalty(log_ratio)
    own, met = level(reports.score), level(reports.with_staff(reports.score))
    row = ((reports.layout_memo.of(_halves, reports, options.seed) ^ 1) * LEVELS + own) * LEVELS
    return pay_pairs(
        reports,
        options,
        lambda a, b: bonus.take(row[a] + met[b]),
        lambda a, p, q: penalty.take(row[a] + (own[p] - own[a]) * LEVELS + own[q]),
    )


def _by_the_rest(divergence: Divergence, reports: Reports, options: Options) -> np.ndarray:
    assignment, submission = reports.by_assignment.index, reports.submission
    counts = _Counts(reports, assignment, reports.by_assignment.size)
    own, met = level(reports.score), level(reports.with_staff(reports.score))
    given = np.bincount(submission * LEVELS + own, minlength=reports.by_submission.size * LEVELS)
    marginal = counts.marginal.ravel()
    rest = np.maximum(counts.total[assignment] - 1, 1)
    given_own = given[submission * LEVELS + own]
    marginal_own = (marginal[counts.row] - counts.share * given_own) / rest

    def bonus(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        y = met[b]
        given_met = given[submission[a] * LEVELS + y]
        own_pairs = given_own[a] * (given_met - (own[a] == y))
        joint = counts.joint.take(counts.row[a] * LEVELS + y) - counts.pair_share[a] * own_pairs
        marginal_met = marginal[assignment[a] * LEVELS + y] - counts.share[a] * given_met
        return divergence.bonus(_smoothed_log_ratio(joint, marginal_own[a] * marginal_met))

    penalty = divergence.penalty(_smoothed_log_ratio(counts.joint, counts.independent))
    return pay_pairs(reports, options, bonus, lambda a, p, q: penalty.take(counts.row[p] * LEVELS + own[q]))


def _smoothed_log_ratio(joint: np.ndarray, independent: np.ndarray) -> np.ndarray:
    # Rounded, so that an exact tie does not take its sign from the order of a sum.
    return np.round(np.log((joint + _SMOOTHING) / (independent + _SMOOTHING)), 9)


PHI = tuple(
    Mechanism(
        f"phi-{divergence.name}",
        f"Φ-divergence pairing, {divergence.label}",
        "Rewards agreement beyond chance and assumes no model, but is too noisy to measure accuracy in most classes.",
        partial(_pay, divergence),
        needs=NEEDS_OTHER_WORK,
    )
    for divergence in DIVERGENCES
)
