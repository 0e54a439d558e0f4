"""The paper's figures: RMSE above and Kendall's tau below, against the share of tests checked."""

from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from simulations.experiment import Figures
from simulations.style import INK, curve, legend, look, panels
from simulations.supervising.cohorts import GENERATORS
from simulations.supervising.summaries import ALL

if TYPE_CHECKING:
    from matplotlib.figure import Figure

METRICS = {"rmse": "RMSE", "tau": "Kendall's τ"}
_MOST_ACROSS = 6
_LABELS = {"students": "{} students", "reviews_per_test": "{} per test"}


def of_simulated(results: pd.DataFrame) -> Figures:
    """Where the paper's class size or number of reviews was not run, the nearest stands in."""
    pooled = results[(results["rule"] == ALL) & (results["generator"] == ALL)]
    students, part = _nearest(pooled, "students", 32)
    yield (
        "figure-5",
        _grid(f"By reviews per test, with {students} students", part, "model", "reviews_per_test"),
    )
    reviews, part = _nearest(pooled, "reviews_per_test", 3)
    yield "figure-6", _grid(f"By class size, with {reviews} per test", part, "model", "students")
    students, part = _nearest(results[results["reviews_per_test"] == reviews], "students", 24)
    size = f"with {students} students and {reviews} per test"
    yield (
        "figure-8",
        _grid(f"Models by how peers err, {size}", part[part["generator"] != ALL], "generator", "model"),
    )
    yield "rules", _grid(f"Selection rules, {size}", part[part["rule"] != ALL], "model", "rule")


def of_real(results: pd.DataFrame) -> Figures:
    by_rule = results[results["rule"] != ALL]
    yield "figure-9", _grid("Selection rules under each model", by_rule, "model", "rule")
    yield "figure-10", _grid("Models under each selection rule", by_rule, "rule", "model")


def of_orders(orders: pd.DataFrame) -> "Figure":
    rules, models = orders["rule"].unique(), pd.unique(orders[["model", "other"]].to_numpy().ravel())
    title = "Kendall's τ between the orders of checks under two models"
    figure, axes = panels(title, 1, len(rules), size=(4.4, 3.4))
    for panel, rule in zip(axes[0], rules, strict=True):
        pairs = orders[orders["rule"] == rule].pivot(index="other", columns="model", values="mean")
        pairs = pairs.reindex(index=models[1:], columns=models[:-1])
        panel.imshow(pairs, cmap="RdBu", vmin=-1, vmax=1)
        for (row, column), value in np.ndenumerate(pairs.to_numpy()):
            if not np.isnan(value):
                colour = "white" if abs(value) > 0.55 else INK
                panel.text(column, row, f"{value:z.2f}", ha="center", va="center", color=colour)
        panel.set_xticks(range(len(pairs)), pairs.columns)
        panel.set_yticks(range(len(pairs)), pairs.index)
        panel.set_title(rule)
        panel.grid(visible=False)
    return figure


def _nearest(results: pd.DataFrame, column: str, wanted: int) -> tuple[int, pd.DataFrame]:
    value = min(results[column].unique(), key=lambda each: abs(each - wanted))
    return value, results[results[column] == value]


def _label(column: str, value: Any) -> str:
    return GENERATORS[value].label if column == "generator" else _LABELS.get(column, "{}").format(value)


def _grid(title: str, results: pd.DataFrame, across: str, lines: str) -> "Figure":
    columns = results.assign(x=100 * results["checked"]).groupby(across, sort=False)
    bands = -(-columns.ngroups // _MOST_ACROSS)
    figure, axes = panels(title, 2 * bands, -(-columns.ngroups // bands), size=(2.5, 2.5), sharey="row")
    pairs = [pair for band in np.split(axes, bands) for pair in band.T]
    for pair, (name, part) in zip(pairs, columns, strict=False):
        for panel, metric in zip(pair, METRICS, strict=True):
            series = part[part["metric"] == metric].groupby(lines, sort=False)
            for number, (line, values) in enumerate(series):
                curve(panel, values, _label(lines, line), markevery=max(len(values) // 4, 1), **look(number))
            panel.set_xticks(range(0, 101, 25))
        pair[0].set_title(_label(across, name))
        pair[1].set_xlabel("Tests checked, %")
    for panel in np.ravel(pairs[columns.ngroups :]):
        panel.set_visible(False)
    for panel, label in zip(axes[:, 0], cycle(METRICS.values())):
        panel.set_ylabel(label)
    legend(figure, columns=7)
    return figure
