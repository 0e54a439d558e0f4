"""Every test of chapter 2, run on the labels whose truth is known."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from mechanisms.classroom.sheet import quoted
from mechanisms.crowd import evidence
from mechanisms.crowd.category_dependence import category_dependence
from mechanisms.crowd.comparison import best_models, compare_models
from mechanisms.crowd.experts import diabolical_tasks, experts_among
from mechanisms.crowd.heterogeneity import heterogeneity
from mechanisms.crowd.models import ERROR_MODELS
from mechanisms.crowd.proficiency import Shape, logits_of, outliers_of, shape_of
from mechanisms.crowd.randomization import Test
from mechanisms.crowd.resampling import resampling_test
from mechanisms.crowd.responses import Responses, TooLittleDataError
from mechanisms.progress import Progress, part_of

FEWEST_TASKS = 5
"""In each category."""
FEWEST_WORKERS = 5
"""With labels in both categories."""
SECTIONS = (
    *("evidence", "category_dependence", "task_heterogeneity", "worker_heterogeneity"),
    *("best_model", "models", "proficiency", "resampling", "experts"),
)


@dataclass(frozen=True, eq=False)
class Findings:
    report: dict[str, Any]
    """Plain values, under the names in SECTIONS."""
    shape: Shape | None
    logits: np.ndarray
    is_outlier: np.ndarray
    is_expert: np.ndarray
    is_diabolical: np.ndarray


def examine(
    responses: Responses,
    categories: tuple[str, str],
    draws: int,
    rng: np.random.Generator,
    progress: Progress,
) -> Findings:
    _require_enough(responses, categories)
    models = compare_models(responses, rng, part_of(progress, 0, 3))
    best = best_models(models)

    agnostic = part_of(progress, 1, 3)
    dependence = category_dependence(responses, draws, rng, part_of(agnostic, 0, 5))
    of_tasks, of_workers = [], []
    for category in (0, 1):
        part = responses.take(responses.category == category)
        steps = [part_of(agnostic, step + 2 * category, 5) for step in (1, 2)]
        of_tasks.append(heterogeneity(part.task, part.correct, draws, rng, steps[0]))
        of_workers.append(heterogeneity(part.worker, part.correct, draws, rng, steps[1]))

    model = ERROR_MODELS[best["cross_validation"]]
    logits, is_outlier = logits_of(model.fit(responses), responses), outliers_of(model, responses)
    typical = logits[~is_outlier & ~np.isnan(logits)]
    shape = shape_of(typical, draws, rng)
    is_expert = experts_among(logits, typical, rng) if shape else np.zeros(len(logits), bool)
    distinct = responses.without_repeats()
    is_diabolical = diabolical_tasks(distinct, is_expert)
    right, seen = distinct.by_task()
    resampled = model.stand_in or model
    resampling = resampling_test(resampled, responses, draws, rng, part_of(progress, 2, 3))

    def by_category(tests: list[Test]) -> list[dict[str, Any]]:
        return [
            {"category": name} | _named(test, "dim") for name, test in zip(categories, tests, strict=True)
        ]

    grades = (
        evidence.for_category_dependence(dependence.test),
        evidence.for_task_heterogeneity(of_tasks, best.values()),
        evidence.for_workers_agnostic(of_workers),
        evidence.for_workers_informed(shape, resampling),
        evidence.for_expertise(shape),
    )
    report = {
        "evidence": dict(zip(evidence.TITLES, grades, strict=True)),
        "category_dependence": _named(dependence.test, "mad")
        | {"interval": list(dependence.interval), "published_interval": list(dependence.published_interval)},
        "task_heterogeneity": by_category(of_tasks),
        "worker_heterogeneity": by_category(of_workers),
        "best_model": best,
        "models": models.to_dict("records"),
        "proficiency": shape and {"model": model.name, "outliers": int(is_outlier.sum())} | _described(shape),
        "resampling": {"model": resampled.name} | _named(resampling, "variance"),
        "experts": shape
        and {
            # The mixture splits any crowd in two. This says whether there is reason to.
            "distinct_group": grades[-1] == evidence.STRONG and resampling.rejects,
            "workers": int(is_expert.sum()),
            "diabolical_tasks": int(is_diabolical.sum()),
            "majority_still_right": int((is_diabolical & (2 * right > seen)).sum()),
        },
    }
    return Findings(report, shape, logits, is_outlier, is_expert, is_diabolical)


def _require_enough(responses: Responses, categories: tuple[str, str]) -> None:
    for name, tasks in zip(categories, responses.tasks_by_category(), strict=True):
        if tasks < FEWEST_TASKS:
            raise TooLittleDataError(
                f"The tests need {FEWEST_TASKS} tasks of each true category, and {quoted(name)} has {tasks}."
            )
    if (workers := int(responses.met_both_categories().sum())) < FEWEST_WORKERS:
        raise TooLittleDataError(
            f"The tests need {FEWEST_WORKERS} workers who each labelled tasks of both true categories, "
            f"and only {workers} did."
        )
    if responses.correct.all():
        raise TooLittleDataError("Every label equals its truth, so there are no errors to examine.")


def _named(test: Test, statistic: str) -> dict[str, Any]:
    return {statistic if name == "observed" else name: value for name, value in asdict(test).items()}


def _described(shape: Shape) -> dict[str, Any]:
    return {name: value for name, value in vars(shape).items() if not isinstance(value, np.ndarray)}
