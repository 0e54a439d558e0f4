"""How well rewards rank students by effort when some of them play a strategy (section 4.7)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from simulations.experiment import Experiment, Figures, Study, Unit
from simulations.measures import tau
from simulations.peers import charts, settings
from simulations.peers.results import Row, frame, means
from simulations.peers.terms import simulated, simulated_units
from simulations.strategies import STRATEGIES


@dataclass(frozen=True)
class Settings(settings.Scoring):
    bias_correction: tuple[bool, ...] = settings.bias_correction(True)
    strategies: tuple[str, ...] = settings.strategies(settings.INFORMED)
    students: int = settings.students(100)
    strategic: tuple[int, ...] = settings.counts("strategic students", "0%, 10% ... 100% of the class")
    assignments: int = settings.assignments(10)
    semesters: int = settings.semesters(100, 8)

    def __post_init__(self) -> None:
        settings.settle_counts(self, "strategic", range(11))


def units(study: Study[Settings]) -> list[Unit]:
    chosen = study.settings
    sweep = [(count, chosen.assignments, len(chosen.strategies)) for count in chosen.strategic]
    return simulated_units(chosen, chosen.students, chosen.semesters, sweep)


def work(study: Study[Settings], unit: Unit, rng: np.random.Generator) -> pd.DataFrame:
    return frame(_rows(study, unit))


def _rows(study: Study[Settings], unit: Unit) -> Iterator[Row]:
    for number, semester, scorers in simulated(study, unit, study.settings.assignments):
        for strategy in study.settings.strategies:
            reports = semester.playing(STRATEGIES[strategy], np.arange(unit["x"])).reports
            for scorer in scorers:
                yield Row(
                    *scorer.variant,
                    strategy,
                    unit["x"],
                    "tau",
                    number,
                    tau(scorer.bounded(reports), semester.effort),
                )


def figures(study: Study[Settings], results: pd.DataFrame, rows: pd.DataFrame) -> Figures:
    y_label = "Kendall's τ with effort"
    for name, remark, part in charts.by_correction("strategic-integrity", results):
        title = f"Ranking by effort among strategic students{remark}"
        yield name, charts.mechanism_curves(title, part, "strategy", "Strategic students", y_label)


STRATEGIC_INTEGRITY = Experiment(
    "strategic-integrity",
    "Integrity among strategic students",
    "How well each mechanism's rewards rank students by effort, by tau, as more of them play a strategy.",
    "dissertation, Figure 4.12",
    Settings,
    units,
    work,
    lambda study, rows: means("strategic-integrity", rows),
    figures,
)
