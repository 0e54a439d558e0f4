"""How near the estimation procedure comes to the true grades, against the plain mean (appendix C.5.4)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mechanisms.metagrading import DISSERTATION, Options
from mechanisms.metagrading.estimation import estimate
from simulations import style
from simulations.agents import simulate_semester
from simulations.experiment import Experiment, Figures, Study, Unit, batches
from simulations.peers import settings
from simulations.peers.results import Row, frame, means
from simulations.settings import setting

_METHODS = {
    ("consensus", False): "Mean of\nthe reviews",
    ("procedure", False): "Procedure,\nignoring bias",
    ("procedure", True): "Procedure,\nestimating bias",
}
_METRICS = {False: "mse_unbiased_agents", True: "mse_biased_agents"}
_SUBMISSIONS_IN_A_UNIT = 50_000


@dataclass(frozen=True)
class Settings:
    students: int = settings.students(100)
    reviews_per_student: int = setting(4, "in each assignment", low=1, high=50)
    assignments: int = setting(1000, "to simulate, each with a new class", quick=200, low=2, high=100_000)
    biased: tuple[bool, ...] = setting((False, True), "whether students have a bias; list both for both")


def units(study: Study[Settings]) -> list[Unit]:
    chosen = study.settings
    simulate_semester(
        study.rng(), chosen.students, 1, chosen.reviews_per_student
    )  # refuses an impossible class
    size = max(_SUBMISSIONS_IN_A_UNIT // max(chosen.students, 100), 1)
    return [
        {"biased": biased, **batch} for biased in chosen.biased for batch in batches(chosen.assignments, size)
    ]


def work(study: Study[Settings], unit: Unit, rng: np.random.Generator) -> pd.DataFrame:
    return frame(_rows(study.settings, unit, rng))


def _rows(chosen: Settings, unit: Unit, rng: np.random.Generator) -> Iterator[Row]:
    reviews = chosen.reviews_per_student
    for number in range(unit["first"], unit["first"] + unit["count"]):
        semester = simulate_semester(rng, chosen.students, 1, reviews, biased=unit["biased"])
        reports, submissions = semester.reports, semester.reports.by_submission
        for method, with_bias in _METHODS:
            if method == "consensus":
                grade = submissions.spread(submissions.mean(reports.score))
            else:
                grade = estimate(reports, Options(priors=DISSERTATION, estimate_bias=with_bias)).grade
            error = float(np.mean((grade - semester.true_grade) ** 2))
            yield Row(method, with_bias, "", reviews, _METRICS[unit["biased"]], number, error)


def figures(study: Study[Settings], results: pd.DataFrame, rows: pd.DataFrame) -> Figures:
    biased = study.settings.biased
    figure, axes = style.panels("Error of the estimated grades", 1, len(biased), size=(4.6, 3.8), sharey=True)
    for panel, is_biased in zip(axes[0], biased, strict=True):
        errors = rows[rows["metric"] == _METRICS[is_biased]].groupby(["mechanism", "bias_correction"])[
            "value"
        ]
        samples = [errors.get_group(method) for method in _METHODS]
        boxes = panel.boxplot(
            samples,
            tick_labels=[
                f"{label}\n{sample.mean():.3f}"
                for label, sample in zip(_METHODS.values(), samples, strict=True)
            ],
            patch_artist=True,
            widths=0.55,
            medianprops={"color": "white", "linewidth": 1.5},
            flierprops={"markersize": 3, "markeredgecolor": style.MUTED},
        )
        for box, colour in zip(boxes["boxes"], (style.MUTED, style.COLOURS[1], style.BRAND), strict=True):
            box.set(facecolor=colour, edgecolor=colour)
        panel.set_title("Biased students" if is_biased else "Unbiased students")
        panel.grid(False, axis="x")
    axes[0, 0].set(ylabel="Mean squared error in an assignment", ylim=(0, None))
    yield "grade-recovery", figure


GRADE_RECOVERY = Experiment(
    "grade-recovery",
    "Grade recovery",
    "The squared error of the plain mean and of the parametric mechanisms' estimate of the true grades.",
    "dissertation, Figure C.12",
    Settings,
    units,
    work,
    lambda study, rows: means("grade-recovery", rows),
    figures,
)
