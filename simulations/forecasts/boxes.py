"""Box plots of average distributions of scores, beside one instructor's (Figures 3.4 and 3.5)."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from simulations.style import BRAND, INK, MUTED, Z_95

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INSTRUCTOR_LABELS = {"instructor": "Instructor, expected", "instructor-realised": "Instructor, realised"}


def boxes(axes: "Axes", peers: Mapping[str, pd.DataFrame], instructors: pd.DataFrame) -> None:
    """From top to bottom, a box for each of `peers` by its label, and one for each reading of the instructor."""
    others = {label: instructors[instructors["system"] == name] for name, label in INSTRUCTOR_LABELS.items()}
    for place, (label, results) in enumerate({**peers, **others}.items()):
        colour, by_statistic = BRAND if label in peers else MUTED, results.set_index("statistic")
        value, margin = by_statistic["mean"], Z_95 * by_statistic["se"]["mean"]
        low, high = value["first-quartile"], value["third-quartile"]
        axes.barh(place, high - low, 0.62, low, color=colour, alpha=0.22, label="First to third quartile")
        axes.vlines(value["median"], place - 0.31, place + 0.31, colour, linewidth=2.2, label="Median")
        axes.errorbar(
            value["mean"],
            place,
            xerr=margin,
            fmt="D",
            color=INK,
            linewidth=1,
            label="Mean, with 95% interval",
        )
        if label == INSTRUCTOR_LABELS["instructor"]:
            axes.axvline(value["mean"], color=MUTED, linestyle=":", linewidth=1, label="Instructor's mean")
    axes.use_sticky_edges = False
    axes.set_yticks(range(len(peers) + len(others)), [*peers, *others])
    axes.set_ylim(len(peers) + len(others) - 0.4, -0.6)
    axes.grid(visible=False, axis="y")
