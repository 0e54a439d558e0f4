"""How well each mechanism's rewards measure the squared error of students' reports (section 4.4)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gradefiles.console import notify
from mechanisms.errors import InputError
from mechanisms.metagrading import Reports
from simulations.experiment import Experiment, Figures, Study, Unit
from simulations.measures import CORRELATIONS
from simulations.peers import charts, real_class, settings
from simulations.peers.results import KEYS, Row, frame, means, tidy
from simulations.peers.terms import simulated, simulated_units

_METRICS = ("aucc", "tau", "rho")
_RESAMPLES = 4  # of a real class's students, in each repeat


@dataclass(frozen=True)
class Settings(settings.ScoringAnyClass):
    students: int = settings.students(500)
    assignments: tuple[int, ...] = settings.assignments(settings.ONE_TO_FIFTEEN)
    semesters: int = settings.semesters(50, 5, repeats_a_real_class=True)
    blocks: int = settings.blocks()


def units(study: Study[Settings]) -> list[Unit]:
    chosen = study.settings
    if study.classroom is None:
        return simulated_units(
            chosen, chosen.students, chosen.semesters, [(n, n, 1) for n in chosen.assignments]
        )
    real = real_class.prepared(study)
    usable = real_class.usable_variants(study, real)
    ends, measured = _blocks(real.semester.reports, chosen.blocks)
    notify(
        [
            f"Measuring the {len(measured):,} students who reviewed graded work in each of {len(ends)} block(s)."
        ]
    )
    return [{"variants": usable, **batch} for batch in real.batches(chosen.semesters, len(ends))]


def work(study: Study[Settings], unit: Unit, rng: np.random.Generator) -> pd.DataFrame:
    return frame(_simulated(study, unit) if study.classroom is None else _real(study, unit))


def _simulated(study: Study[Settings], unit: Unit) -> Iterator[Row]:
    for number, semester, scorers in simulated(study, unit, assignments=unit["x"]):
        quality = -semester.squared_error()
        for scorer in scorers:
            scores = scorer.bounded(semester.reports)
            for metric in _METRICS:
                yield Row(
                    *scorer.variant, "", unit["x"], metric, number, CORRELATIONS[metric](scores, quality)
                )


def _real(study: Study[Settings], unit: Unit) -> Iterator[Row]:
    """Rows of resampled students have a negative `repeat`."""
    real = real_class.prepared(study)
    ends, measured = _blocks(real.semester.reports, study.settings.blocks)
    for block, end in enumerate(ends, 1):
        reports = real_class.first_assignments(real.semester.reports, end)
        quality = -_squared_error(reports)
        for repeat in range(unit["first"], unit["first"] + unit["count"]):
            resampled = study.rng("resample", repeat).choice(measured, (_RESAMPLES, len(measured)))
            for scorer in real.scorers(study, unit["variants"], repeat):
                scores = scorer.bounded(reports)
                for number, students in [
                    (repeat, measured),
                    *enumerate(resampled, -_RESAMPLES * (repeat + 1)),
                ]:
                    for metric in _METRICS:
                        value = CORRELATIONS[metric](scores[students], quality[students])
                        yield Row(*scorer.variant, "", block, metric, number, value)


def _squared_error(reports: Reports) -> np.ndarray:
    assert reports.truth is not None
    return reports.by_grader.known_mean((reports.score - reports.truth[reports.submission]) ** 2)


def _blocks(reports: Reports, blocks: int) -> tuple[list[int], np.ndarray]:
    """How many assignments have passed at the end of each block, and who reviewed graded work in every one."""
    assert reports.truth is not None
    parts = np.array_split(np.arange(reports.by_assignment.size), min(blocks, reports.by_assignment.size))
    graded = ~np.isnan(reports.truth[reports.submission])
    took_part = [reports.by_grader.sum(graded & np.isin(reports.by_assignment.index, part)) for part in parts]
    measured = np.flatnonzero(np.all(took_part, axis=0))
    if len(measured) < real_class.FEWEST_STUDENTS:
        raise InputError(
            f"Only {len(measured)} students reviewed graded work in each of {len(parts)} block(s) of assignments, "
            f"and the experiment needs {real_class.FEWEST_STUDENTS}. Try fewer --blocks, or another --truth."
        )
    return [int(part[-1]) + 1 for part in parts], measured


def summarise(study: Study[Settings], rows: pd.DataFrame) -> pd.DataFrame:
    if study.classroom is None:
        return means("integrity", rows)
    return tidy("integrity", with_resampled_errors(rows))


def with_resampled_errors(rows: pd.DataFrame) -> pd.DataFrame:
    """Repeats of one class show only the mechanism's luck. The error that matters is that of having these students."""
    mean = rows[rows["repeat"] >= 0].groupby(KEYS, sort=False, dropna=False)["value"].mean()
    spread = rows[rows["repeat"] < 0].groupby(KEYS, sort=False, dropna=False)["value"].std()
    return mean.rename("mean").reset_index().merge(spread.rename("se").reset_index(), how="left")


def figures(study: Study[Settings], results: pd.DataFrame, rows: pd.DataFrame) -> Figures:
    draw, x_label = (
        (charts.mechanism_curves, "Assignments")
        if study.classroom is None
        else (charts.mechanism_points, "Blocks so far")
    )
    for name, remark, part in charts.by_correction("integrity", results):
        title = f"How well rewards measure the accuracy of reviews{remark}"
        yield (
            name,
            draw(title, part, "metric", x_label, "Correlation with low squared error"),
        )


INTEGRITY = Experiment(
    "integrity",
    "Measurement integrity",
    "How well each mechanism's rewards track students' squared error, by AUCC, tau and rho, as assignments add "
    "up. Also on your own class.",
    "dissertation, Figures 4.2 to 4.4 and 4.11",
    Settings,
    units,
    work,
    summarise,
    figures,
    reads_class=True,
)
