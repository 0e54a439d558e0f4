"""How well each model predicts staff grades that it was not shown."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mechanisms.classroom import Classroom
from mechanisms.classroom.sheet import counted
from mechanisms.errors import InputError
from mechanisms.estimate import fit_classroom
from mechanisms.evidence.sample import Sample, root_mean_square
from mechanisms.models import DEFAULT_MODEL, MODELS
from mechanisms.progress import Progress, ignore_progress, part_of

BASELINES = ("mean", "median")
ENOUGH_CHECKS = 10
FOLDS = 5
SECONDS_PER_MODEL = 20
RESAMPLES = 1_000
COLUMNS = [
    *("model", "label", "checked", "rmse", "rmse_low", "rmse_high"),
    *("ratio", "ratio_low", "ratio_high", "coverage", "converged", "verdict"),
]


@dataclass(frozen=True)
class _HeldOut:
    errors: np.ndarray
    covered: np.ndarray
    converged: bool


def cross_validate(
    classroom: Classroom,
    models: Iterable[str] | None = None,
    seed: int = 0,
    progress: Progress = ignore_progress,
    seconds_per_model: float = SECONDS_PER_MODEL,
    on_every_core: bool = False,
) -> pd.DataFrame:
    """One row for each model (by default all), followed by the mean and the median.

    Each fifth of the staff grades is hidden in turn and predicted from the rest. `ratio` is the model's RMSE
    over the mean's, `_low` and `_high` bound 90% bootstrap intervals, and `coverage` is the share of hidden
    grades inside their 90% intervals. With under `ENOUGH_CHECKS` there are no intervals and no verdict.
    A model other than the default is given up once it looks like needing over `seconds_per_model`.
    `attrs` holds the errors' `unit` and any `notices`.
    """
    wanted = [name for name in (MODELS.names() if models is None else models) if name not in BASELINES]
    members = [MODELS[name] for name in dict.fromkeys([*wanted, *BASELINES])]
    sample = Sample.of(classroom, seed)
    count = len(sample.known)
    rng = np.random.default_rng(seed)
    # Dealt round in order of assignment, so that every fold leaves each assignment some of its checks.
    fold_of = np.empty(count, int)
    fold_of[np.lexsort((rng.random(count), sample.classroom.assignment_of[sample.known]))] = (
        np.arange(count) % FOLDS
    )
    resamples = rng.integers(max(count, 1), size=(RESAMPLES, count))

    baseline = _hold_out(sample, fold_of, "mean", seed, ignore_progress, math.inf)

    def judge(name: str, report: Progress) -> dict[str, Any]:
        member = MODELS[name]
        row = {"model": member.name, "label": member.label, "checked": count}
        seconds = math.inf if member.name in (DEFAULT_MODEL, *BASELINES) else seconds_per_model
        try:
            held_out = _hold_out(sample, fold_of, member.name, seed, report, seconds)
        except TimeoutError:
            return row | {"converged": False, "verdict": "too slow to compare on this course"}
        except InputError as error:
            return row | {"converged": False, "verdict": f"cannot be fitted: {error}"}
        return row | _summary(member.name, held_out, baseline, resamples)

    if on_every_core and len(wanted) > 1:
        from joblib import Parallel, delayed

        rows = []
        for row in Parallel(-1, return_as="generator", batch_size=1)(
            delayed(judge)(member.name, ignore_progress) for member in members
        ):
            rows.append(row)
            progress(len(rows) / len(members))
    else:
        rows = [
            judge(member.name, part_of(progress, place, len(members))) for place, member in enumerate(members)
        ]
    progress(1.0)

    too_few = (
        f"With {counted(count, 'staff grade')} of reviewed work, differences between the models are mostly "
        f"luck. A comparison needs at least {ENOUGH_CHECKS}, and small differences need many more."
    )
    return sample.described(pd.DataFrame(rows, columns=COLUMNS), *[too_few] * (count < ENOUGH_CHECKS))


def _hold_out(
    sample: Sample, fold_of: np.ndarray, model: str, seed: int, progress: Progress, seconds: float
) -> _HeldOut:
    errors, covered, converged = np.zeros(len(fold_of)), np.zeros(len(fold_of), bool), True
    folds = np.unique(fold_of).tolist()
    started = time.process_time()

    def watch(share_done: float) -> None:
        # The first fold has some slack, for what is loaded only once.
        if time.process_time() - started > seconds * (fold + 2) / (len(folds) + 1):
            raise TimeoutError
        progress((fold + share_done) / len(folds))

    for fold in folds:
        hidden = fold_of == fold
        shown = sample.classroom.revealing(
            np.setdiff1d(sample.classroom.staff_submission, sample.known[hidden])
        )
        fit = fit_classroom(shown, model, seed=seed, progress=watch)
        table = fit.belief.table()
        errors[hidden], covered[hidden] = sample.errors(table)[hidden], sample.covered(table)[hidden]
        converged &= fit.converged
    return _HeldOut(errors, covered, converged)


def _summary(model: str, held_out: _HeldOut, baseline: _HeldOut, resamples: np.ndarray) -> dict[str, Any]:
    count = len(held_out.errors)
    rmse, of_mean = root_mean_square(held_out.errors), root_mean_square(baseline.errors)
    summary = {
        "rmse": rmse,
        "ratio": rmse / of_mean if of_mean > 0 else np.nan,
        "coverage": held_out.covered.mean() if count else np.nan,
        "converged": held_out.converged,
        "verdict": "too few checks to tell",
    }
    if count < ENOUGH_CHECKS:
        return summary

    # Both errors are resampled on the same submissions, since work that is hard for one is hard for both.
    own, mean = (
        np.sqrt((errors**2)[resamples].mean(axis=1)) for errors in (held_out.errors, baseline.errors)
    )
    ends = (0.05, 0.95)
    summary["rmse_low"], summary["rmse_high"] = np.quantile(own, ends)
    if mean.all():
        summary["ratio_low"], summary["ratio_high"] = np.quantile(own / mean, ends)
    least, most = np.quantile(own - mean, ends)
    if model == "mean":
        summary["verdict"] = "the baseline"
    elif most < -1e-9:
        summary["verdict"] = "better than the mean"
    elif least > 1e-9:
        summary["verdict"] = "worse than the mean"
    else:
        summary["verdict"] = "no clear difference from the mean"
    return summary
