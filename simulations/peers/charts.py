"""Figures of the results, in which a mechanism or a strategy always has the same look."""

import math
from typing import TYPE_CHECKING, Any

import pandas as pd

from simulations import style
from simulations.peers.settings import COMPARED
from simulations.strategies import STRATEGIES

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

METRICS = {
    "aucc": "Upper or lower half (AUCC)",
    "tau": "Ranking (Kendall's τ)",
    "rho": "Size of differences (Pearson's ρ)",
    "rank_gain": "Places gained by deviating",
    "rank_gain_variance": "Variance of the places gained",
    "auc": "Chance that a truthful student outscores a strategic one",
}
_COLOUR = {"mse": 1, "oa": 6, "pts": 7, "dmi": 8, "tvd": 5, "kl": 2, "chi2": 4, "h2": 3}
_FURTHER_COLOURS = (style.INK, style.COLOURS[9], "#e0b000", "#e0457b", "#00b3b3")
_MOST_COLUMNS = 4


def looks(mechanisms: pd.Series) -> dict[str, dict[str, Any]]:
    """A parametric mechanism has its plain sibling's colour, with a solid line and filled markers."""
    further = [name for name in mechanisms.unique() if name not in COMPARED]

    def look(name: str) -> dict[str, Any]:
        if name == "balanced":
            return {"color": style.BRAND, "marker": "D", "linewidth": 2.6, "zorder": 3}
        if name in further:
            turn, place = divmod(further.index(name), len(_FURTHER_COLOURS))
            return {"color": _FURTHER_COLOURS[place], "marker": "^vPX*"[turn % 5], "linewidth": 2.2}
        parts = name.split("-")
        colour = style.COLOURS[_COLOUR[parts[-1] if parts[0] == "phi" else parts[0]]]
        if "p" in parts:
            return {"color": colour, "marker": "o"}
        return {
            "color": colour,
            "marker": "s",
            "linestyle": "--",
            "markerfacecolor": "white",
            "linewidth": 1.2,
        }

    return {name: look(name) for name in mechanisms.unique()}


def label(mechanism: str, corrected: bool) -> str:
    return f"{mechanism}, corrected" if corrected else mechanism


def by_correction(name: str, results: pd.DataFrame) -> list[tuple[str, str, pd.DataFrame]]:
    """A file name, a remark for the title and the rows of each figure: one, or two if a mechanism has both."""
    both = results.groupby("mechanism")["bias_correction"].transform("nunique") == 2
    corrected = results["bias_correction"]
    if not both.any():
        return [(name, ", with bias correction" if corrected.any() else "", results)]
    return [
        (name, "", results[~corrected]),
        (f"{name}-corrected", ", with bias correction", results[corrected | ~both]),
    ]


def mechanism_curves(
    title: str, results: pd.DataFrame, panel_by: str, x_label: str, y_label: str
) -> "Figure":
    """A panel for each metric or strategy, and in it a curve for each mechanism."""
    if results["x"].nunique() == 1:
        return mechanism_points(title, results, panel_by, x_label, y_label)
    parts = list(results.groupby(panel_by, sort=False))
    size = (4.0, 4.2) if len(parts) > 1 else (8.0, 4.8)
    figure, axes = _grid(title, len(parts), size, x_label, y_label)
    look = looks(results["mechanism"])
    for panel, (name, part) in zip(axes, parts, strict=True):
        panel.set_title(_panel_title(panel_by, name))
        for mechanism, points in part.groupby("mechanism", sort=False):
            style.curve(panel, points, mechanism, **look[mechanism])
    style.legend(figure, columns=7 if len(parts) > 2 else 5)
    return figure


def mechanism_points(
    title: str, results: pd.DataFrame, panel_by: str, x_label: str, y_label: str
) -> "Figure":
    """A line for each mechanism, with an interval for each x. For few x, or intervals too wide to overlay."""
    parts, names = list(results.groupby(panel_by, sort=False)), results["mechanism"].unique()
    steps = sorted(results["x"].unique())
    height = 0.8 + len(names) * min(0.2 + 0.05 * len(steps), 0.6)
    figure, axes = style.panels(title, 1, len(parts), size=(4.0, height), sharex=True, sharey=True)
    for panel, (name, part) in zip(axes[0], parts, strict=True):
        panel.set(title=_panel_title(panel_by, name), xlabel=y_label)
        panel.axvline(0, color=style.MUTED, linewidth=0.8)
        panel.grid(False, axis="y")
        for step, (x, points) in enumerate(part.groupby("x"), 1):
            place = pd.Index(names).get_indexer(points["mechanism"]) + 0.7 * ((step - 0.5) / len(steps) - 0.5)
            look = {"color": style.BRAND, "alpha": 0.15 + 0.85 * (step / len(steps)) ** 2, "elinewidth": 1}
            margin = style.Z_95 * points["se"]
            panel.errorbar(points["mean"], place, xerr=margin, fmt="o", label=f"{x_label}: {x}", **look)
    axes[0, 0].set(yticks=range(len(names)), yticklabels=names, ylim=(len(names) - 0.4, -0.6))
    style.legend(figure, columns=4)
    return figure


def _panel_title(panel_by: str, name: str) -> str:
    return METRICS[name] if panel_by == "metric" else STRATEGIES[name].label


def strategy_curves(title: str, results: pd.DataFrame, x_label: str, neutral: float) -> "Figure":
    """A panel for each mechanism, and in it a curve for each strategy, or a bar where there is only one x."""
    parts = list(results.groupby(["mechanism", "bias_correction"], sort=False))
    is_sweep = results["x"].nunique() > 1
    y_label = METRICS[results["metric"].iloc[0]] if len(parts) > _MOST_COLUMNS else ""
    figure, axes = _grid(title, len(parts), (3.0, 2.2), x_label if is_sweep else "", y_label)
    for panel, (variant, part) in zip(axes, parts, strict=True):
        panel.set_title(label(*variant))
        panel.axhline(neutral, color=style.MUTED, linewidth=0.8)
        for place, (name, points) in enumerate(part.groupby("strategy", sort=False)):
            look, shown = style.look(STRATEGIES.names().index(name) - 1), STRATEGIES[name].label
            if is_sweep:
                style.curve(panel, points, shown, **look)
            else:
                height, margin = points["mean"] - neutral, style.Z_95 * points["se"]
                panel.bar(
                    place,
                    height,
                    bottom=neutral,
                    yerr=margin,
                    color=look["color"],
                    ecolor=style.MUTED,
                    label=shown,
                )
                panel.set_xticks([])
    style.legend(figure, columns=6 if len(parts) > 2 else 4)
    return figure


def _grid(
    title: str, count: int, size: tuple[float, float], x_label: str, y_label: str
) -> tuple["Figure", list["Axes"]]:
    from matplotlib.ticker import MaxNLocator

    rows = math.ceil(count / _MOST_COLUMNS)
    columns = math.ceil(count / rows)
    figure, grid = style.panels(title, rows, columns, size=size, sharex=True, sharey=True)
    for spare in grid.ravel()[count:]:
        spare.remove()
    axes = list(grid.ravel()[:count])
    axes[0].xaxis.set_major_locator(MaxNLocator(nbins=6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    for panel in axes[-columns:]:
        panel.set_xlabel(x_label)
        panel.tick_params(labelbottom=True)
    if rows > 1:
        figure.supylabel(y_label, color=style.MUTED)
    else:
        axes[0].set_ylabel(y_label)
    return figure, axes
