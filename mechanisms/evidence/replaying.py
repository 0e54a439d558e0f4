"""A finished course, run again as if staff had checked only what a rule suggested."""

import numpy as np
import pandas as pd

from mechanisms.belief import Belief
from mechanisms.classroom import Classroom
from mechanisms.errors import InputError
from mechanisms.estimate import fit_classroom
from mechanisms.evidence.sample import Sample, root_mean_square
from mechanisms.evidence.validation import ENOUGH_CHECKS
from mechanisms.models import DEFAULT_MODEL
from mechanisms.progress import Progress, ignore_progress, part_of
from mechanisms.selection import DEFAULT_RULE, RANDOM_SHARE, RULES, ReviewGraph, plan_checks

SHARES_CHECKED = (0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75)


def replay(
    classroom: Classroom,
    model: str = DEFAULT_MODEL,
    rule: str = DEFAULT_RULE,
    seed: int = 0,
    progress: Progress = ignore_progress,
    random_share: float = RANDOM_SHARE,
) -> pd.DataFrame:
    """Error against the number of checks, over the submissions that have reviews and a staff grade.

    All staff grades are hidden, then shown in the rule's order, with a refit for each row of the result.
    `rmse` counts checked work as right, as `uncertainty` does, which is the error that the model expected.
    `mean_rmse` and `median_rmse` are those baselines' after the same checks. `unchecked_rmse` and `coverage`
    are over the rest. `attrs` holds the errors' `unit` and any `notices`.
    """
    rule = RULES[rule].name
    sample = Sample.of(classroom, seed)
    course, known = sample.classroom, sample.known
    if len(known) < ENOUGH_CHECKS:
        raise InputError(
            f"A replay needs at least {ENOUGH_CHECKS} submissions with both reviews and a staff grade. "
            f"This course has {len(known)}."
        )
    checked = np.zeros(len(known), bool)
    hidden = course.revealing(known[checked])
    baselines = {
        name: sample.errors(fit_classroom(hidden, name).belief.table()) for name in ("mean", "median")
    }
    turns = _turns(course.assignment_of[known])
    stops = np.unique(np.ceil(np.array(SHARES_CHECKED) * len(known)).astype(int)).tolist()

    rows, converged = [], True
    for step, (checks, next_stop) in enumerate(zip(stops, [*stops[1:], stops[-1]], strict=True)):
        fit = fit_classroom(
            course.revealing(known[checked]), model, seed=seed, progress=part_of(progress, step, len(stops))
        )
        table = fit.belief.table()
        errors = sample.errors(table)
        converged &= fit.converged
        rows.append(
            {
                "checks": checks,
                "rmse": root_mean_square(errors),
                "uncertainty": root_mean_square((table.sd * sample.to_unit)[known]),
                **{f"{name}_rmse": root_mean_square(plain * ~checked) for name, plain in baselines.items()},
                "unchecked_rmse": root_mean_square(errors[~checked]),
                "coverage": sample.covered(table)[~checked].mean(),
            }
        )
        chosen = _next_checks(sample, fit.belief, turns[checks:next_stop], rule, random_share, seed)
        checked |= np.isin(known, chosen)

    notices = [] if converged else ["Some of the replay's fits did not converge."]
    if 2 * len(known) < np.count_nonzero(course.review_counts()):
        notices.append(
            "Staff graded under half of this course. The replay can choose only among that work, "
            "which may not be typical."
        )
    return sample.described(pd.DataFrame(rows), *notices)


def _turns(assignments: np.ndarray) -> np.ndarray:
    """Which assignment each check goes to, so that all get the same share of their work checked."""
    earlier = np.arange(len(assignments)) - np.searchsorted(assignments, assignments)
    return assignments[np.argsort(earlier / np.bincount(assignments)[assignments], kind="stable")]


def _next_checks(
    sample: Sample, belief: Belief, turns: np.ndarray, rule: str, random_share: float, seed: int
) -> list[int]:
    chosen = []
    for assignment, count in zip(*np.unique(turns, return_counts=True), strict=True):
        rows = sample.known[sample.classroom.assignment_of[sample.known] == assignment]
        part, graph = belief.rows(rows), ReviewGraph.of(sample.classroom, rows)
        plan = plan_checks(
            part, graph, count, rule, (), int(part.checked.sum()), random_share, seed + assignment
        )
        chosen += [rows[choice.row] for choice in plan]
    return chosen
