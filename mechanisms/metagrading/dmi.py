"""Kong's determinant-based mutual information, on reports cut in two at the mean grade (appendix C.2.1.1).

Two graders split the submissions that they share in half, count their pairs of reports in a 2 x 2 table for
each half, and earn the product of the determinants. A determinant is a sum over pairs of submissions, so the
mean over all splits has a closed form. Payments are divided by the number of such terms, which makes large and
small overlaps comparable.
"""

import numpy as np

from mechanisms.errors import InputError
from mechanisms.metagrading.base import Mechanism, Options
from mechanisms.metagrading.grouping import Grouping, ratio
from mechanisms.metagrading.priors import prior_for
from mechanisms.metagrading.reports import Reports

_LEAST_SHARED = 4


def _couples(reports: Reports) -> tuple[np.ndarray, np.ndarray, Grouping, Grouping]:
    """Every ordered pair of reviews of one submission, by couple of graders; and the couples by their first."""
    batches = reports.by_batch
    one, other = reports.by_submission.pairs
    own, partner = np.concatenate([one, other]), np.concatenate([other, one])
    couples = Grouping.by(batches.index[own] * batches.size + batches.index[partner])
    couples_of = Grouping(couples.max(batches.index[own].astype(float)).astype(int), batches.size)
    return own, partner, couples, couples_of


def _shuffled(reports: Reports, seed: int) -> tuple[np.ndarray, Grouping]:
    own, _, couples, _ = reports.layout_memo.of(_couples, reports)
    luck = np.random.default_rng(seed).random(reports.by_submission.size)
    order = np.argsort(luck[reports.submission[own]])
    return order, Grouping(couples.index[order], couples.size)


def _pay(reports: Reports, options: Options) -> np.ndarray:
    own, partner, couples, couples_of = reports.layout_memo.of(_couples, reports)
    usable = couples.counts >= _LEAST_SHARED
    _check_clusters(couples_of.sum(usable) > 0)

    cut = reports.by_assignment.spread(prior_for(reports, options.priors).mean)
    cell = 2 * (reports.score >= cut)[own] + (reports.with_staff(reports.score) >= cut)[partner]
    if options.as_published:
        order, shuffled = reports.layout_memo.of(_shuffled, reports, options.seed)
        payment = _one_split(shuffled, cell[order])
    else:
        payment = _all_splits(couples, cell)
    return reports.by_batch.spread(couples_of.known_mean(np.where(usable, payment, np.nan)))


def _check_clusters(in_cluster: np.ndarray) -> None:
    if in_cluster.mean() <= 0.5:
        raise InputError(
            f"DMI needs clusters: reviewers who all review the same {_LEAST_SHARED} or more submissions of an "
            f"assignment. In this course {in_cluster.mean():.0%} of reviewers have such a partner. "
            "Assign reviews in clusters, or choose another mechanism."
        )


def _table(couples: Grouping, cell: np.ndarray, counted: np.ndarray | None = None) -> np.ndarray:
    return (
        np.bincount(cell * couples.size + couples.index, counted, 4 * couples.size)
        .reshape(4, -1)
        .astype(float)
    )


def _one_split(couples: Grouping, cell: np.ndarray) -> np.ndarray:
    early = couples.places < couples.sizes // 2
    product = np.ones(couples.size)
    for half in (early, ~early):
        n00, n01, n10, n11 = table = _table(couples, cell, half)
        size = table.sum(axis=0)
        product *= ratio(n00 * n11 - n01 * n10, size * (size - 1) / 2)
    return product


def _all_splits(couples: Grouping, cell: np.ndarray) -> np.ndarray:
    n00, n01, n10, n11 = table = _table(couples, cell)
    alike, opposed, size = n00 * n11, n01 * n10, table.sum(axis=0)
    # The determinant squared, less its terms that use a submission twice.
    disjoint = (alike - opposed) ** 2 - alike * (n00 + n11 - 1) - opposed * (n01 + n10 - 1)
    return ratio(4 * disjoint, size * (size - 1) * (size - 2) * (size - 3))


DMI = Mechanism(
    "dmi",
    "Determinant mutual information (DMI)",
    "Honesty is the best strategy in theory, but it needs clusters of reviewers and barely measures accuracy.",
    _pay,
    needs_clusters=True,
)
