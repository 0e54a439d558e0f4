"""The rule of Moodle's Workshop activity, at its default strictness.

With each criterion scaled to 100, the distance between two reviews of a submission is the mean over criteria of
|p - q|³ / (5 v), where v is the criterion's variance among those reviews. The best reviews are those nearest
the mean, and a review earns 100 less its distance from the nearest best one. A staff grade is the best review.
"""

import numpy as np

from mechanisms.metagrading.base import Mechanism, Options
from mechanisms.metagrading.grouping import Grouping, runs
from mechanisms.metagrading.reports import TOP, Reports

_STRICTNESS = 5
_LEAST_VARIANCE = 0.01


def _pay(reports: Reports, options: Options) -> np.ndarray:
    marks, used = _percentages(reports)
    submissions = reports.by_submission
    mean = np.array([submissions.spread(submissions.mean(criterion)) for criterion in marks])
    variance = np.array([submissions.spread(submissions.mean(squares)) for squares in (marks - mean) ** 2])

    # Staff's grade joins the variance as one more review.
    checked, staff = reports.checked, reports.staff_score * (100 / TOP)
    peers = submissions.sizes[checked] / (submissions.sizes[checked] + 1)
    variance[0, checked] = peers * (variance[0, checked] + (1 - peers) * (staff - mean[0, checked]) ** 2)
    weight = 1 / (_STRICTNESS * np.maximum(variance, _LEAST_VARIANCE) * used)

    from_mean = (np.abs(marks - mean) ** 3 * weight).sum(axis=0)
    is_best = from_mean <= -submissions.spread(submissions.max(-from_mean)) * (1 + 1e-9) + 1e-9
    best, rest = np.flatnonzero(is_best), np.flatnonzero(~is_best)
    bests = Grouping(reports.submission[best], submissions.size)
    owner, position = runs(bests.starts[reports.submission[rest]], bests.counts[reports.submission[rest]])
    own, model = rest[owner], best[bests.order[position]]
    apart = (np.abs(marks[:, own] - marks[:, model]) ** 3 * weight[:, own]).sum(axis=0)

    distance = np.zeros(len(reports.score))
    distance[rest] = -Grouping(owner, len(rest)).max(-apart)
    distance[checked] = np.abs(marks[0, checked] - staff) ** 3 * weight[0, checked]
    return np.maximum(100 - distance, 0)


def _percentages(reports: Reports) -> tuple[np.ndarray, np.ndarray]:
    """Marks as (criteria, reviews), and how many criteria each review has.

    A submission is compared on totals if staff graded it or any of its reviews gave only a total.
    """
    if reports.criteria is None:
        return reports.score[None] * (100 / TOP), np.ones(len(reports.score))
    marks, used = np.nan_to_num(reports.criteria.T), (~np.isnan(reports.criteria)).sum(axis=1)
    submissions = reports.by_submission
    on_totals = reports.with_staff(submissions.spread(submissions.sum(used == 0)), 1) > 0
    marks[:, on_totals] = 0
    marks[0, on_totals] = reports.score[on_totals]
    return marks * (100 / TOP), np.where(on_totals, 1, used)


WORKSHOP = Mechanism(
    "workshop",
    "Moodle Workshop's rule",
    "Familiar and generous, but hedging gains, and two reviewers always both get 100.",
    _pay,
    pays_grades=True,
)
