"""How well rewards tell active graders from passive ones (section 4.5.1)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simulations.experiment import Experiment, Figures, Study, Unit
from simulations.measures import auc
from simulations.peers import charts, settings
from simulations.peers.results import Row, frame, means
from simulations.peers.terms import simulated, simulated_units


@dataclass(frozen=True)
class Settings(settings.Scoring):
    bias_correction: tuple[bool, ...] = settings.bias_correction(True)
    students: int = settings.students(100)
    active: tuple[int, ...] = settings.counts("active graders", "10%, 20% ... 90% of the class")
    assignments: int = settings.assignments(10)
    semesters: int = settings.semesters(100, 20)

    def __post_init__(self) -> None:
        settings.settle_counts(self, "active", range(1, 10), least=1, spare=1)


def units(study: Study[Settings]) -> list[Unit]:
    chosen = study.settings
    sweep = [(active, chosen.assignments, 1) for active in chosen.active]
    return simulated_units(chosen, chosen.students, chosen.semesters, sweep)


def work(study: Study[Settings], unit: Unit, rng: np.random.Generator) -> pd.DataFrame:
    return frame(
        Row(
            *scorer.variant,
            "",
            unit["x"],
            "aucc",
            number,
            2 * auc(scorer.bounded(term.reports), term.effort > 0) - 1,
        )
        for number, term, scorers in simulated(study, unit, study.settings.assignments, active=unit["x"])
        for scorer in scorers
    )


def figures(study: Study[Settings], results: pd.DataFrame, rows: pd.DataFrame) -> Figures:
    for name, remark, part in charts.by_correction("binary-effort", results):
        title = f"Telling active graders from passive ones{remark}"
        figure = charts.mechanism_curves(title, part, "metric", "Active graders", "AUCC")
        figure.axes[0].set_title(
            f"{study.settings.students} {'biased' if study.settings.biased else 'unbiased'} students"
        )
        yield name, figure


BINARY_EFFORT = Experiment(
    "binary-effort",
    "Binary effort",
    "How well each mechanism's rewards tell active graders from passive ones, by AUCC, as more are active.",
    "dissertation, Figure 4.6; Figure 4.5 with --biased false",
    Settings,
    units,
    work,
    lambda study, rows: means("binary-effort", rows),
    figures,
)
