"""What one student gains by giving up truthful reporting (section 4.6)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gradefiles.console import notify
from mechanisms.errors import InputError
from simulations.agents import Semester
from simulations.experiment import Experiment, Figures, Study, Unit, mean_and_se
from simulations.measures import auc, rank
from simulations.peers import charts, real_class, settings
from simulations.peers.results import KEYS, Row, frame, tidy
from simulations.peers.terms import Scorer, simulated, simulated_units
from simulations.settings import setting
from simulations.strategies import STRATEGIES

_NEEDS_THE_BIAS = "fix-bias"


@dataclass(frozen=True)
class Settings(settings.ScoringAnyClass):
    strategies: tuple[str, ...] = settings.strategies(settings.DEVIATIONS)
    students: int = settings.students(100)
    strategic: tuple[int, ...] = settings.counts(
        "classmates who play the strategy already", "10%, 20% ... 90% of the class"
    )
    assignments: int = settings.assignments(10)
    semesters: int = settings.semesters(100, 5)
    deviators: int = setting(
        500, "real class: the most students to try", quick=40, low=2, high=100_000, only="real"
    )

    def __post_init__(self) -> None:
        settings.settle_counts(self, "strategic", range(1, 10), spare=1)


def units(study: Study[Settings]) -> list[Unit]:
    chosen = study.settings
    if study.classroom is None:
        sweep = [(count, chosen.assignments, 2 * len(chosen.strategies)) for count in chosen.strategic]
        return simulated_units(chosen, chosen.students, chosen.semesters, sweep)
    if _NEEDS_THE_BIAS in chosen.strategies:
        cause = f"{_NEEDS_THE_BIAS} needs each student's true bias, which a real class does not show"
        if len(chosen.strategies) == 1:
            raise InputError(f"{cause}.")
        notify([f"{cause}. It is left out."])
    real = real_class.prepared(study)
    usable = real_class.usable_variants(study, real)
    deviators = min(chosen.deviators, real.semester.reports.graders)
    return [{"variants": usable, **batch} for batch in real.batches(deviators, len(chosen.strategies))]


def work(study: Study[Settings], unit: Unit, rng: np.random.Generator) -> pd.DataFrame:
    return frame(_simulated(study, unit) if study.classroom is None else _real(study, unit))


def _simulated(study: Study[Settings], unit: Unit) -> Iterator[Row]:
    """Students are numbered in random order, so the first x play the strategy, and the next one deviates."""
    x = unit["x"]
    is_truthful = np.arange(study.settings.students) >= x
    for number, truthful, scorers in simulated(study, unit, study.settings.assignments):
        for strategy in study.settings.strategies:
            semester = truthful.playing(STRATEGIES[strategy], np.arange(x))
            before = [scorer(semester.reports) for scorer in scorers]
            gains = _gains(semester, strategy, x, scorers, before)
            for scorer, scores, gain in zip(scorers, before, gains, strict=True):
                yield Row(*scorer.variant, strategy, x, "rank_gain", number, gain)
                if x:
                    yield Row(*scorer.variant, strategy, x, "auc", number, auc(scores, is_truthful))


def _real(study: Study[Settings], unit: Unit) -> Iterator[Row]:
    real = real_class.prepared(study)
    students = study.rng("deviators").permutation(real.semester.reports.graders)
    for number in range(unit["first"], unit["first"] + unit["count"]):
        scorers = real.scorers(study, unit["variants"], number)
        before = [scorer(real.semester.reports) for scorer in scorers]
        for strategy in (name for name in study.settings.strategies if name != _NEEDS_THE_BIAS):
            gains = _gains(real.semester, strategy, students[number], scorers, before)
            for scorer, gain in zip(scorers, gains, strict=True):
                yield Row(*scorer.variant, strategy, 0, "rank_gain", number, gain)


def _gains(
    semester: Semester, strategy: str, student: int, scorers: list[Scorer], before: list[np.ndarray]
) -> list[int]:
    after = semester.playing(STRATEGIES[strategy], np.array([student])).reports
    return [
        rank(scores, student) - rank(scorer(after), student)
        for scorer, scores in zip(scorers, before, strict=True)
    ]


def summarise(study: Study[Settings], rows: pd.DataFrame) -> pd.DataFrame:
    gains = rows[rows["metric"] == "rank_gain"]
    alike = gains.groupby(KEYS, sort=False)["value"]
    count = alike.transform("size")
    # The mean of these is the sample variance, so their standard error is the variance's.
    squares = (gains["value"] - alike.transform("mean")) ** 2 * count / (count - 1)
    variances = gains.assign(metric="rank_gain_variance", value=squares)
    return tidy("robustness", mean_and_se(pd.concat([rows, variances], ignore_index=True), KEYS))


def figures(study: Study[Settings], results: pd.DataFrame, rows: pd.DataFrame) -> Figures:
    titles = {
        "rank_gain": "Places that one student gains by taking up a strategy",
        "rank_gain_variance": "Variance of the places gained",
        "auc": "Truthful against strategic students, by AUC",
    }
    for metric, part in results.groupby("metric", sort=False):
        neutral = 0.5 if metric == "auc" else 0
        yield (
            metric.replace("_", "-"),
            charts.strategy_curves(titles[metric], part, "Strategic students", neutral),
        )


ROBUSTNESS = Experiment(
    "robustness",
    "Robustness",
    "The places that one student gains by taking up each strategy, the variance of that gain, and whether "
    "truthful students outscore strategic ones. Also on your own class.",
    "dissertation, Figures 4.8 to 4.10 and C.6 to C.10",
    Settings,
    units,
    work,
    summarise,
    figures,
    reads_class=True,
)
