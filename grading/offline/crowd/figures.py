"""The figures of a crowd diagnosis."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mechanisms.classroom.sheet import quoted
from mechanisms.crowd import Diagnosis
from simulations.style import BRAND, COLOURS, MUTED, Z_95, legend, panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NAMES = ("aggregation", "tests", "models", "proficiency")


def figures(diagnosis: Diagnosis) -> Iterator[tuple[str, "Figure"]]:
    yield "aggregation", _aggregation(diagnosis.tasks)
    if diagnosis.report["evidence"]:
        yield "tests", _tests(diagnosis.report)
        yield "models", _models(pd.DataFrame(diagnosis.report["models"]))
    if diagnosis.density is not None:
        yield "proficiency", _proficiency(diagnosis, diagnosis.density)


def _aggregation(tasks: pd.DataFrame) -> "Figure":
    figure, ((axes,),) = panels("How sure the aggregation is")
    groups = {"Tasks": tasks}
    if "truth" in tasks and (tasks["truth"] != "").all():
        is_right = tasks["estimate"] == tasks["truth"]
        groups = {"Estimated rightly": tasks[is_right], "Estimated wrongly": tasks[~is_right]}
    elif "truth" in tasks:
        groups = {"Tasks without a truth": tasks[tasks["truth"] == ""]}
    chances = [group["probability"] for group in groups.values()]
    axes.hist(chances, np.linspace(0.5, 1, 21), stacked=True, rwidth=0.9, label=list(groups))
    axes.set(xlabel="Probability of the estimated category", ylabel="Tasks")
    legend(figure)
    return figure


def _tests(report: dict[str, Any]) -> "Figure":
    figure, ((axes,),) = panels("Each statistic, beside what chance gives")
    rows = [("Accuracy between categories", report["category_dependence"], "mad")] + [
        (f"{kind}s with the truth {quoted(test['category'])}", test, "dim")
        for kind in ("Task", "Worker")
        for test in report[f"{kind.lower()}_heterogeneity"]
    ]
    for place, (_, test, statistic) in enumerate(rows):
        null = [test["null_median"], test["null_max"]]
        axes.plot(null, [place] * 2, color="#b5c9f0", linewidth=8, label="Shuffled: median to maximum")
        axes.plot(test[statistic], place, "o", color=BRAND, markersize=7, label="Observed")
    axes.set_yticks(range(len(rows)), [f"{title}\np = {test['p']:.3g}" for title, test, _ in rows])
    axes.set(xlabel="Difference in accuracy", xlim=(0, None), ylim=(len(rows) - 0.5, -0.5))
    legend(figure)
    return figure


def _models(models: pd.DataFrame) -> "Figure":
    figure, ((held_out, bic),) = panels("How far each model is behind the best", columns=2, sharey=True)
    held_out.errorbar(
        models["behind"], models["model"], xerr=Z_95 * models["behind_se"], fmt="o", markersize=6
    )
    held_out.set(title="Ten-fold cross-validation", xlabel="Quadratic score lost, with 95% interval")
    bic.plot(models["bic"] - models["bic"].min(), models["model"], "o", markersize=6)
    bic.set(title="Bayesian information criterion", xlabel="BIC above the lowest")
    held_out.invert_yaxis()
    return figure


def _proficiency(diagnosis: Diagnosis, density: pd.DataFrame) -> "Figure":
    shape = diagnosis.report["proficiency"]
    figure, ((axes,),) = panels(f"Workers' proficiency under {shape['model']}", size=(4.2, 3.6))
    axes.plot(density["logit"], density["density"], color=BRAND, label="Kernel density")
    axes.fill_between(density["logit"], density["density"], color=BRAND, alpha=0.1, linewidth=0)
    workers = diagnosis.workers[~diagnosis.workers["outlier"]]
    is_expert = workers["expert"] & diagnosis.report["experts"]["distinct_group"]
    for label, colour, group in (
        ("Workers", MUTED, workers[~is_expert]),
        ("Experts", COLOURS[1], workers[is_expert]),
    ):
        if len(group):
            axes.plot(group["logit"], np.zeros(len(group)), "|", color=colour, markersize=12, label=label)
    axes.set(
        title=f"Against a single mode: dip test p = {shape['dip_p']:.3g}, bandwidth test p = {shape['bandwidth_p']:.3g}",
        xlabel="Logit-probability of correctness",
        ylabel="Density",
    )
    legend(figure)
    return figure
