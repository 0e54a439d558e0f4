"""How grades improve as an instructor checks one test after another, by model and selection rule."""

from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from mechanisms.errors import InputError
from mechanisms.models import MODELS
from mechanisms.selection import RULES
from simulations.experiment import Experiment, Figures, Study, Unit
from simulations.settings import setting
from simulations.supervising import charts, summaries
from simulations.supervising.cohorts import GENERATORS, Cohort, real_cohorts, simulated_cohort
from simulations.supervising.following import DATA_BASED, Fits, SampledFits, supervise
from simulations.supervising.laplace import FORMS, LaplaceFits

MOST_STUDENTS, FEWEST_STUDENTS = 300, 4
MOST_RUNS = 500_000
_TOGETHER_UP_TO = 100  # Larger classes are slow enough to be a unit each.


@dataclass(frozen=True)
class Settings:
    generators: tuple[str, ...] = setting(
        tuple(GENERATORS.names()),
        "how peers err: models 0 to 7 of Table I",
        choices=GENERATORS,
        only="simulated",
    )
    models: tuple[str, ...] = setting(tuple(FORMS), "the models that are fitted", choices=MODELS)
    rules: tuple[str, ...] = setting(
        ("rnd", "gpd", "gdv", "pmv", "mer"), "the rules that pick the next test", choices=RULES
    )
    students: tuple[int, ...] = setting(
        (8, 16, 24, 32, 40, 48, 56),
        "class sizes",
        quick=(8, 24),
        low=FEWEST_STUDENTS,
        high=MOST_STUDENTS,
        only="simulated",
    )
    reviews_per_test: tuple[int, ...] = setting(
        (1, 2, 3, 5, 7, 10), "peer grades for each test", quick=(1, 3), low=1, high=50, only="simulated"
    )
    repetitions: int = setting(10, "runs of each combination", quick=3, low=2, high=1000)
    points: int = setting(16, "even steps at which the results are given", low=1, high=100)
    inference: str = setting(
        "laplace",
        "laplace refits the paper's five models without sampling; sampler refits any model exactly as a "
        "course's grades are, and takes about a thousand times as long",
        choices=("laplace", "sampler"),
    )

    def __post_init__(self) -> None:
        if self.inference == "laplace" and (others := [name for name in self.models if name not in FORMS]):
            raise InputError(f"The model {others[0]} needs --inference sampler.")


def units(study: Study[Settings]) -> list[Unit]:
    settings = study.settings
    cells = _simulated_cells(settings) if study.classroom is None else _real_cells(study)
    rules: list[dict[str, str]] = [{}]
    if settings.inference == "sampler":
        rules = [{"rule": rule} for rule in settings.rules]
    return [
        {**cell, **rule, "repetition": repetition}
        for cell, rule, repetition in product(cells, rules, range(settings.repetitions))
    ]


def _simulated_cells(settings: Settings) -> list[dict[str, Any]]:
    sizes = [pair for pair in product(settings.students, settings.reviews_per_test) if pair[1] < pair[0]]
    if not sizes:
        raise InputError("Every class is too small: a test needs fewer reviews than there are students.")
    counts = len(sizes), len(settings.generators), len(settings.models), len(settings.rules)
    if (runs := settings.repetitions * np.prod(counts)) > MOST_RUNS:
        raise InputError(f"These settings ask for {runs:,} runs, and the limit is {MOST_RUNS:,}.")
    apart = [{"generator": name} for name in settings.generators]
    return [
        {"students": students, "reviews_per_test": reviews, **which}
        for students, reviews in sizes
        for which in (apart if settings.inference == "sampler" or students > _TOGETHER_UP_TO else [{}])
    ]


def _real_cells(study: Study[Settings]) -> list[dict[str, Any]]:
    assert study.classroom is not None
    sizes = [cohort.truth.shape[1] for cohort in real_cohorts(study.classroom)]
    if max(sizes, default=0) < FEWEST_STUDENTS:
        raise InputError(
            f"Supervision needs an assignment in which at least {FEWEST_STUDENTS} submissions have both "
            "reviews and a staff grade. Give the staff's grades with --staff."
        )
    if max(sizes) > MOST_STUDENTS:
        raise InputError(
            f"An assignment has {max(sizes):,} submissions with reviews and a staff grade, and the limit is "
            f"{MOST_STUDENTS}. `evidence --replay` takes a course of any size."
        )
    return [{"assignment": place} for place, size in enumerate(sizes) if size >= FEWEST_STUDENTS]


def _classes(study: Study[Settings], unit: Unit) -> tuple[Cohort, list[dict[str, Any]], float]:
    """The unit's classes, the columns that name each, and what turns their points into the results' unit."""
    if (course := study.classroom) is not None:
        cohort = real_cohorts(course)[unit["assignment"]]
        to_unit = 1 / (cohort.graph.high - cohort.graph.low)[0] if np.ptp(course.high - course.low) else 1
        return cohort, [{"assignment": unit["assignment"]}], to_unit
    size = {name: unit[name] for name in summaries.SIZE}
    # All eight are drawn, so that a generator's class does not depend on which others were asked for.
    rng = study.rng("class", size, unit["repetition"])
    cohort = simulated_cohort(list(GENERATORS), size["students"], size["reviews_per_test"], rng)
    names = [unit["generator"]] if "generator" in unit else study.settings.generators
    places = [GENERATORS.names().index(name) for name in names]
    return cohort.chosen(places), [{**size, "generator": name} for name in names], 1


def work(study: Study[Settings], unit: Unit, rng: np.random.Generator) -> pd.DataFrame:
    settings = study.settings
    cohort, named, to_unit = _classes(study, unit)
    rules = [unit["rule"]] if "rule" in unit else settings.rules
    runs = [
        {**names, "rule": rule, "repetition": unit["repetition"]} for names, rule in product(named, rules)
    ]
    cohort = cohort.chosen(np.repeat(range(len(named)), len(rules)).tolist())
    followed, table = [run["rule"] for run in runs], pd.DataFrame(runs)
    by_model = np.array([rule not in DATA_BASED for rule in followed])
    found, ranks, given = [], {}, dict[int, np.ndarray]()
    for model in settings.models:
        fits: Fits = (
            LaplaceFits(cohort, model)
            if settings.inference == "laplace"
            else SampledFits(cohort, model, int(rng.integers(2**32)))
        )
        # Models draw their own lots, or ties alone would make their orders alike.
        keys = [(run, model if own else None) for run, own in zip(runs, by_model, strict=True)]
        lots = np.array([study.rng("lots", *key).random(cohort.truth.shape[1]) for key in keys])
        outcome = supervise(cohort, fits, followed, lots, given)
        given = {place: outcome.order[place] for place in np.flatnonzero(~by_model).tolist()}
        ranks[model] = outcome.order.argsort(axis=1)
        curves = summaries.curves(outcome.grades, cohort.truth, to_unit, settings.points)
        found += [table.assign(model=model, metric=metric).join(curve) for metric, curve in curves.items()]
    for first, second in combinations(settings.models, 2):
        alike = summaries.kendall(ranks[first], ranks[second])
        found.append(table.assign(model=first, metric=summaries.ORDER, other=second, value=alike)[by_model])
    return pd.concat(found)


def summarise(study: Study[Settings], rows: pd.DataFrame) -> pd.DataFrame:
    return summaries.results(rows, study.settings.points)


def tables(study: Study[Settings], rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {"overall": summaries.overall(rows), "orders": summaries.orders(rows)}


def figures(study: Study[Settings], results: pd.DataFrame, rows: pd.DataFrame) -> Figures:
    yield from charts.of_simulated(results) if study.classroom is None else charts.of_real(results)
    if len(orders := summaries.orders(rows)):
        yield "figure-7" if study.classroom is None else "orders", charts.of_orders(orders)


SUPERVISION = Experiment(
    "supervision",
    "Supervision",
    "How fast grades improve as an instructor checks tests, by model and rule, in simulated classes or your own.",
    "Supervision paper, Figures 5 to 10",
    Settings,
    units,
    work,
    summarise,
    figures,
    tables,
    reads_class=True,
)
