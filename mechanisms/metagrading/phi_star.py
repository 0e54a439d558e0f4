"""Φ-Div*: the parametric pairing with the estimated true grade as the partner (appendix C.4).

The bonus meets the estimate from the submission's other reviews. The penalty sets the grader's other reports
against the estimates of all the assignment's submissions that they did not review. That mean would take time
quadratic in the class, so it is read from a table over a fine grid.
"""

from functools import partial

import numpy as np

from mechanisms.metagrading.base import Mechanism, Options
from mechanisms.metagrading.divergences import DIVERGENCES, Divergence, normal_log_ratio
from mechanisms.metagrading.estimation import Estimates, estimate, where_comparable
from mechanisms.metagrading.grouping import ratio
from mechanisms.metagrading.reports import Reports

_GRID = 192


def _pay(divergence: Divergence, reports: Reports, options: Options) -> np.ndarray:
    fit = estimate(reports, options)
    log_ratio = normal_log_ratio(
        fit.corrected - fit.centre, fit.without_own(reports) - fit.centre, fit.prior, options
    )
    batches = reports.by_batch
    penalty = ratio(batches.others(_against_strangers(divergence, reports, fit, options)), batches.sizes - 1)
    return where_comparable(reports, divergence.bonus(log_ratio) - penalty)


def _against_strangers(
    divergence: Divergence, reports: Reports, fit: Estimates, options: Options
) -> np.ndarray:
    """Each report's mean penalty over the submissions of its assignment that its grader did not review."""
    report_grid, x = _on_grid(fit.corrected - fit.centre)
    grade_grid, y = _on_grid(fit.grade - fit.centre)
    table = divergence.penalty(normal_log_ratio(report_grid[:, None], grade_grid, fit.prior, options))
    assignments, once = reports.by_assignment, 1 / reports.by_submission.sizes
    grades = np.bincount(assignments.index * _GRID + y, once, assignments.size * _GRID).reshape(-1, _GRID)
    total = (grades @ table.T)[assignments.index, x] - table[x, y]
    one, other = reports.by_batch.pairs
    for a, b in ((one, other), (other, one)):
        total -= np.bincount(a, table[x[a], y[b]], len(x))
    return ratio(total, assignments.spread(np.rint(grades.sum(axis=1))) - reports.by_batch.sizes)


def _on_grid(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    low, step = values.min(), max(np.ptp(values), 1e-9) / (_GRID - 1)
    return low + step * np.arange(_GRID), np.rint((values - low) / step).astype(int)


PHI_STAR = tuple(
    Mechanism(
        f"phi-star-{divergence.name}",
        f"Φ-divergence against the estimated grade, {divergence.label}",
        "Hard to game with bias correction, but only a rough measure of accuracy.",
        partial(_pay, divergence),
        corrects_bias=True,
        needs="reviewers who review at least two, but not all, of an assignment's submissions, beside others",
    )
    for divergence in DIVERGENCES
)
