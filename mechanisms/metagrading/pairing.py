"""Schoenebeck and Yu's pairing: a bonus on the submission that two graders share, less a penalty on two that
they do not, one from each grader's other reviews in that assignment."""

from collections.abc import Callable

import numpy as np

from mechanisms.metagrading.base import Options
from mechanisms.metagrading.grouping import Grouping, ratio, refuse_beyond
from mechanisms.metagrading.reports import Reports

Bonus = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""For the first of two reviews of one submission, given by position. It meets staff's grade if there is one."""

Penalty = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""Of a review of the shared submission and one other review by each grader. The positions broadcast."""

PUBLISHED_FLOOR = -(2.0**63)
_MOST_COMPARISONS = 500_000_000
_COMPARISONS_AT_ONCE = 20_000  # few enough to stay in the processor's cache


def pay_pairs(reports: Reports, options: Options, bonus: Bonus, penalty: Penalty) -> np.ndarray:
    """Each review's mean over its pairings."""
    one, other, own = reports.layout_memo.of(_pairings, reports)
    if options.as_published:
        p, q, impossible = reports.layout_memo.of(_drawn_tasks, reports, options.seed)
        charge = np.where(impossible, np.nan, penalty(one, p, q))
    else:
        charge = _mean_penalty(reports, one, other, penalty)
    payment = np.concatenate([bonus(one, other) - charge, bonus(other, one) - charge])
    return own.known_mean(np.maximum(payment, PUBLISHED_FLOOR))


def _pairings(reports: Reports) -> tuple[np.ndarray, np.ndarray, Grouping]:
    """Two reviews of a submission whose graders have other work, and the reviews at both ends in turn."""
    one, other = reports.by_submission.pairs
    sizes = reports.by_batch.sizes
    has_more = (sizes[one] > 1) & (sizes[other] > 1)
    one, other = one[has_more], other[has_more]
    return one, other, Grouping(np.concatenate([one, other]), len(reports.score))


def _mean_penalty(reports: Reports, one: np.ndarray, other: np.ndarray, penalty: Penalty) -> np.ndarray:
    """Over every choice of two different submissions; NaN where there is none."""
    batches = reports.by_batch
    left, right = batches.sizes[one] - 1, batches.sizes[other] - 1
    refuse_beyond(int(left @ right), _MOST_COMPARISONS)
    shapes = Grouping.by(left * (right.max(initial=0) + 1) + right)
    mean = np.empty(len(one))
    for start, count in zip(shapes.starts, shapes.counts, strict=True):
        alike = shapes.order[start : start + count]
        rows, columns = left[alike[0]], right[alike[0]]
        step = max(_COMPARISONS_AT_ONCE // (rows * columns), 1)
        for pairs in np.split(alike, range(step, count, step)):
            p = batches.other(one[pairs], np.arange(rows)[:, None, None])
            q = batches.other(other[pairs], np.arange(columns)[:, None])
            differ = reports.submission[p] != reports.submission[q]
            mean[pairs] = ratio(
                (penalty(one[pairs], p, q) * differ).sum(axis=(0, 1)), differ.sum(axis=(0, 1))
            )
    return mean


def _drawn_tasks(reports: Reports, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first grader's task is uniform over their others, and the second's over theirs, less that one."""
    one, other, _ = reports.layout_memo.of(_pairings, reports)
    batches, rng = reports.by_batch, np.random.default_rng(seed)
    left, right = batches.sizes[one] - 1, batches.sizes[other] - 1
    i, j = rng.integers(left), rng.integers(right)
    clash = reports.submission[batches.other(one, i)] == reports.submission[batches.other(other, j)]
    # The second grader draws again among the rest; if they have no other task, the first does.
    for drawn, choices, moves in (
        (j, right, clash & (right > 1)),
        (i, left, clash & (right == 1) & (left > 1)),
    ):
        drawn[moves] = (drawn[moves] + rng.integers(1, choices[moves])) % choices[moves]
    return batches.other(one, i), batches.other(other, j), clash & (left == 1) & (right == 1)
