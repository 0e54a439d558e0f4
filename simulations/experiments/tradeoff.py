"""Measurement integrity against robustness: the two experiments, each boiled down to a number (Figure 4.1)."""

import io
from contextlib import redirect_stderr
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from gradefiles.console import notify
from simulations.experiment import Experiment, Figures, Study, Unit, mean_and_se
from simulations.experiments import integrity, robustness
from simulations.peers import charts, settings
from simulations.peers.frontier import frontier
from simulations.peers.results import KEYS, tidy

_PARTS: dict[str, Experiment[Any]] = {"integrity": integrity.INTEGRITY, "robustness": robustness.ROBUSTNESS}


@dataclass(frozen=True)
class Settings(robustness.Settings):
    bias_correction: tuple[bool, ...] = settings.bias_correction(False)
    integrity_students: int = settings.students(500, "for integrity; --students is for robustness")
    integrity_assignments: tuple[int, ...] = settings.assignments(settings.ONE_TO_FIFTEEN, "for integrity")
    integrity_semesters: int = settings.semesters(50, 3, repeats_a_real_class=True, of="for integrity: ")
    blocks: int = settings.blocks()


def _part(study: Study[Settings], name: str) -> Study[Any]:
    kind, chosen = _PARTS[name].settings, vars(study.settings)
    values = {one.name: chosen.get(f"{name}_{one.name}", chosen[one.name]) for one in fields(kind)}
    return replace(study, settings=kind(**values))


def units(study: Study[Settings]) -> list[Unit]:
    notices = io.StringIO()
    try:
        with redirect_stderr(notices):
            return [
                {"part": name, **unit}
                for name, part in _PARTS.items()
                for unit in part.units(_part(study, name))
            ]
    finally:
        notify(dict.fromkeys(notices.getvalue().splitlines()))  # both parts have much the same to say


def work(study: Study[Settings], unit: Unit, rng: np.random.Generator) -> pd.DataFrame:
    rows = _PARTS[unit["part"]].work(_part(study, unit["part"]), unit, rng)
    return rows[rows["metric"].isin(["tau", "rank_gain"])]


def summarise(study: Study[Settings], rows: pd.DataFrame) -> pd.DataFrame:
    """Strategies share their semesters, so each repeat is averaged first, and the errors come from the repeats."""
    gains = rows[rows["metric"] == "rank_gain"]
    pooled = pd.concat([rows.assign(strategy=""), gains]).assign(x=np.nan)
    repeats = pooled.groupby([*KEYS, "repeat"], sort=False, dropna=False)["value"].mean().reset_index()
    if study.classroom is None:
        return tidy("tradeoff", mean_and_se(repeats, KEYS))
    is_tau = repeats["metric"] == "tau"
    parts = integrity.with_resampled_errors(repeats[is_tau]), mean_and_se(repeats[~is_tau], KEYS)
    return tidy("tradeoff", pd.concat(parts, ignore_index=True))


def figures(study: Study[Settings], results: pd.DataFrame, rows: pd.DataFrame) -> Figures:
    for name, remark, part in charts.by_correction("tradeoff", results):
        yield name, frontier(f"Measuring accuracy against resisting strategies{remark}", part)


TRADEOFF = Experiment(
    "tradeoff",
    "The trade-off",
    "Each mechanism's mean integrity against its mean robustness, with balanced among them. Also on your own class.",
    "dissertation, Figure 4.1",
    Settings,
    units,
    work,
    summarise,
    figures,
    reads_class=True,
)
