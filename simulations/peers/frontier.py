"""The figure of integrity against robustness."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from simulations import style
from simulations.peers.charts import looks

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LINE, _LETTER = 11.0, 5.2  # a label's height and a letter's width, in points
_RISES = [
    sign * (0.65 + step / 2) for step in range(8) for sign in (1, -1)
]  # in lines: clear of the error bar


def frontier(title: str, results: pd.DataFrame) -> "Figure":
    integrity = results[results["metric"] == "tau"]
    gains = results[results["metric"] == "rank_gain"]
    single = gains[gains["strategy"] != ""].sort_values("mean").groupby("mechanism").tail(1)
    views = {
        "Over all strategies (Figure 4.1)": gains[gains["strategy"] == ""],
        "Against each one's most gainful strategy": single,
    }
    figure, axes = style.panels(title, 1, 2, size=(6.0, 4.9), sharey=True)
    look = looks(results["mechanism"])
    placed = []
    for panel, (name, view) in zip(axes[0], views.items(), strict=True):
        points = view.merge(integrity, on="mechanism", suffixes=("", "_tau")).dropna(
            subset=["mean", "mean_tau"]
        )
        for point in points.itertuples():
            own = {key: value for key, value in look[point.mechanism].items() if not key.startswith("line")}
            margins = {"xerr": style.Z_95 * point.se, "yerr": style.Z_95 * point.se_tau}
            panel.errorbar(
                -point.mean,
                point.mean_tau,
                **margins,
                markersize=7,
                ecolor=(own["color"], 0.35),
                elinewidth=0.9,
                **own,
            )
        panel.axvline(0, color=style.MUTED, linewidth=0.8)
        panel.margins(x=0.16, y=0.08)
        panel.set(title=name, xlabel="Robustness: places lost by deviating")
        placed.append((panel, points))
    axes[0, 0].set_ylabel("Integrity: Kendall's τ with low squared error")
    figure.draw_without_rendering()
    for panel, points in placed:
        colours = [look[name]["color"] for name in points["mechanism"]]
        _label(
            panel, np.column_stack([-points["mean"], points["mean_tau"]]), list(points["mechanism"]), colours
        )
    return figure


def _label(panel: "Axes", points: np.ndarray, names: list[str], colours: list[str]) -> None:
    """Each name goes to the nearest place beside its point that covers no point and no earlier name."""
    from matplotlib.transforms import Bbox

    places = panel.transData.transform(points) * 72 / panel.figure.dpi
    taken = [Bbox.from_bounds(x - 4, y - 4, 8, 8) for x, y in places]
    for point, (x, y), name, colour in zip(points, places, names, colours, strict=True):
        width = _LETTER * len(name)
        offsets = [(side, rise * _LINE) for rise in _RISES for side in (5, -5)]
        boxes = [
            Bbox.from_bounds(x + dx - width * (dx < 0), y + dy - _LINE / 2, width, _LINE)
            for dx, dy in offsets
        ]
        best = int(np.argmin([box.count_overlaps(taken) for box in boxes]))
        taken.append(boxes[best])
        dx, dy = offsets[best]
        panel.annotate(
            name,
            point,
            (dx, dy),
            textcoords="offset points",
            ha="left" if dx > 0 else "right",
            va="center",
            color=colour,
            fontsize=9,
            fontweight="bold" if name == "balanced" else "normal",
            arrowprops={"arrowstyle": "-", "color": colour, "linewidth": 0.5}
            if abs(dy) > 1.5 * _LINE
            else None,
        ).set_in_layout(False)
