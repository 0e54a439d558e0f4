"""How well rewards rank students by effort (section 4.5.1)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simulations.experiment import Experiment, Figures, Study, Unit
from simulations.measures import tau
from simulations.peers import charts, settings
from simulations.peers.results import Row, frame, means
from simulations.peers.terms import simulated, simulated_units


@dataclass(frozen=True)
class Settings(settings.Scoring):
    bias_correction: tuple[bool, ...] = settings.bias_correction(True)
    students: int = settings.students(100)
    assignments: tuple[int, ...] = settings.assignments(settings.ONE_TO_FIFTEEN)
    semesters: int = settings.semesters(100, 15)


def units(study: Study[Settings]) -> list[Unit]:
    chosen = study.settings
    return simulated_units(chosen, chosen.students, chosen.semesters, [(n, n, 1) for n in chosen.assignments])


def work(study: Study[Settings], unit: Unit, rng: np.random.Generator) -> pd.DataFrame:
    return frame(
        Row(
            *scorer.variant,
            "",
            unit["x"],
            "tau",
            number,
            tau(scorer.bounded(semester.reports), semester.effort),
        )
        for number, semester, scorers in simulated(study, unit, assignments=unit["x"])
        for scorer in scorers
    )


def figures(study: Study[Settings], results: pd.DataFrame, rows: pd.DataFrame) -> Figures:
    for name, remark, part in charts.by_correction("continuous-effort", results):
        title = f"How well rewards rank students by effort{remark}"
        yield name, charts.mechanism_curves(title, part, "metric", "Assignments", "Correlation with effort")


CONTINUOUS_EFFORT = Experiment(
    "continuous-effort",
    "Continuous effort",
    "How well each mechanism's rewards rank students by effort, by tau, as assignments add up.",
    "dissertation, Figure 4.7",
    Settings,
    units,
    work,
    lambda study, rows: means("continuous-effort", rows),
    figures,
)
