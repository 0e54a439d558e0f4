"""All that can be said of a set of labels: the tests where truths are known, and estimates where not."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from mechanisms.classroom.sheet import counted
from mechanisms.crowd.aggregation import aggregate, vote_shares
from mechanisms.crowd.assumptions import SECTIONS, Findings, examine
from mechanisms.crowd.labels import UNKNOWN, Labels
from mechanisms.crowd.randomization import DEFAULT_DRAWS
from mechanisms.crowd.responses import TooLittleDataError, share
from mechanisms.errors import InputError
from mechanisms.progress import Progress, ignore_progress, part_of

FEWEST_DRAWS, MOST_DRAWS = 99, 99_999
SURE = 0.9
MANY_TIES = 0.25


@dataclass(frozen=True, eq=False)
class Diagnosis:
    report: dict[str, Any]
    """Plain values. A section that the labels cannot support is None."""
    workers: pd.DataFrame
    tasks: pd.DataFrame
    density: pd.DataFrame | None
    """Of the logit-probability of correctness."""


# The matrices are small, so more threads only wait for each other.
@threadpool_limits.wrap(1)
def diagnose(
    labels: Labels, seed: int = 0, draws: int = DEFAULT_DRAWS, progress: Progress = ignore_progress
) -> Diagnosis:
    """The same labels and seed give the same diagnosis. Each randomization test makes `draws` draws."""
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    if not FEWEST_DRAWS <= draws <= MOST_DRAWS:
        raise InputError(f"The number of draws must be from {FEWEST_DRAWS} to {MOST_DRAWS:,}, not {draws:,}.")
    for_tests, for_aggregation = np.random.default_rng(seed).spawn(2)
    known = labels.truth != UNKNOWN
    notices, findings = list(labels.notices), None
    if known.any():
        try:
            findings = examine(
                labels.responses(), labels.categories, draws, for_tests, lambda done: progress(0.9 * done)
            )
        except TooLittleDataError as error:
            if known.all():
                raise
            notices.append(f"{error} So the labels were only aggregated.")
    if findings and not known.all():
        notices.append(f"Left out of the tests, for want of a truth: {counted(int((~known).sum()), 'task')}.")
    shape = findings.shape if findings else None
    if findings and not shape:
        notices.append("Proficiency takes too few distinct values to look for modes or experts.")
    if shape and shape.rejections and shape.tied_share > MANY_TIES:
        notices.append(
            f"{shape.tied_share:.0%} of the proficiencies are tied with another. Ties can "
            "pass for modes, so expertise and model-informed heterogeneity may be overstated."
        )
    if not findings and len(labels.label) == len(labels.tasks):
        raise TooLittleDataError("No task has more than one label, so there is nothing to aggregate.")

    start = 0.9 if findings else 0.0
    tasks, accuracy, aggregation = _aggregated(
        labels, for_aggregation, lambda done: progress(start + (1 - start) * done)
    )
    report = {
        "data": _described(labels),
        **(findings.report if findings else dict.fromkeys(SECTIONS)),
        "aggregation": aggregation,
        "seed": seed,
        "draws": draws,
        "notices": notices,
    }
    if findings:
        tasks["share_correct"] = share(*labels.responses().by_task())
        tasks["diabolical"] = findings.is_diabolical
    density = pd.DataFrame({"logit": shape.grid, "density": shape.density}) if shape else None
    return Diagnosis(report, _workers(labels, accuracy, findings), tasks, density)


def _described(labels: Labels) -> dict[str, Any]:
    responses = labels.responses()
    counts = zip(
        labels.categories, responses.tasks_by_category(), responses.confusion().sum(axis=0), strict=True
    )
    return {
        "workers": len(labels.workers),
        "tasks": len(labels.tasks),
        "labels": len(labels.label),
        "categories": [
            {"category": name, "tasks": int(tasks), "responses": int(wrong + right), "correct": int(right)}
            for name, tasks, (wrong, right) in counts
        ],
    }


def _aggregated(
    labels: Labels, rng: np.random.Generator, progress: Progress
) -> tuple[pd.DataFrame, np.ndarray, dict[str, Any]]:
    """Known truths are hidden to measure accuracy. Where only some are known, a second run uses them."""
    known = labels.truth != UNKNOWN
    runs = [np.full_like(labels.truth, UNKNOWN)] + [labels.truth] * bool(known.any() and not known.all())
    results = [
        aggregate(labels, given, rng, part_of(progress, run, len(runs))) for run, given in enumerate(runs)
    ]
    (blind, _), (chance, accuracy) = results[0], results[-1]
    votes, names = vote_shares(labels), np.array([*labels.categories, ""], object)
    tasks = pd.DataFrame(
        {
            "task": labels.tasks,
            "labels": np.bincount(labels.task),
            "majority": names[np.where(votes == 0.5, UNKNOWN, votes > 0.5)],
            "estimate": names[(chance > 0.5).astype(int)],
            "probability": _confidence(chance),
        }
    )
    estimated = _confidence(chance if known.all() else chance[~known])
    summary: dict[str, Any] = {
        "tasks": len(estimated),
        "expected_accuracy": float(estimated.mean()),
        "doubtful_tasks": int((estimated < SURE).sum()),
        "accuracy": None,
    }
    if known.any():
        tasks["truth"] = names[labels.truth]
        summary["accuracy"] = {
            "dawid_skene": _accuracy(blind[known], labels.truth[known]),
            "majority_vote": _accuracy(votes[known], labels.truth[known]),
        }
    return tasks, accuracy, summary


def _confidence(chance: np.ndarray) -> np.ndarray:
    return np.maximum(chance, 1 - chance)


def _accuracy(chance: np.ndarray, truth: np.ndarray) -> float:
    """A tie earns a half."""
    return float(np.where(chance == 0.5, 0.5, (chance > 0.5) == truth).mean())


def _workers(labels: Labels, estimated: np.ndarray, findings: Findings | None) -> pd.DataFrame:
    table = pd.DataFrame({"worker": labels.workers, "labels": np.bincount(labels.worker)})
    for place, name in enumerate(labels.categories):
        table[f"estimated_accuracy_on_{name}"] = estimated[:, place]
    if not findings:
        return table
    confusion = labels.responses().confusion()
    for place, name in enumerate(labels.categories):
        table[f"accuracy_on_{name}"] = share(confusion[:, place, 1], confusion[:, place].sum(axis=1))
    return table.assign(logit=findings.logits, outlier=findings.is_outlier, expert=findings.is_expert)
