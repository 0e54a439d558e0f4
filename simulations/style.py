"""One look for every figure. Matplotlib is imported only when one is drawn."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

INK, MUTED, LINE, BRAND = "#16202c", "#556273", "#dde2e9", "#1d56c4"
COLOURS = (
    BRAND,
    "#d9822b",
    "#12866b",
    "#b3261e",
    "#7a4fb5",
    "#4aa8d8",
    "#8a5a2b",
    "#d66aa5",
    MUTED,
    "#9aa520",
)
MARKERS = "osD^vPX"
Z_95 = 1.96

_STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "text.color": INK,
    "text.parse_math": False,  # a name from a user's file is never a formula
    "figure.titlesize": 13,
    "figure.titleweight": "bold",
    "figure.labelsize": 10,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.labelcolor": MUTED,
    "axes.edgecolor": LINE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#edf0f4",
    "xtick.color": LINE,
    "ytick.color": LINE,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "lines.linewidth": 1.6,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "pdf.fonttype": 42,
}


@contextmanager
def styled() -> Iterator[None]:
    """Figures are drawn and saved inside this."""
    import matplotlib.rcsetup

    with matplotlib.rc_context({**_STYLE, "axes.prop_cycle": matplotlib.rcsetup.cycler(color=COLOURS)}):
        yield


def panels(
    title: str, rows: int = 1, columns: int = 1, *, size: tuple[float, float] = (4.2, 3.2), **sharing: Any
) -> tuple["Figure", np.ndarray]:
    """A titled figure and its axes, always as a (rows, columns) array. `size` is one panel's, in inches."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(max(size[0] * columns, 7.5), size[1] * rows + 0.9), layout="constrained")
    figure.suptitle(title, x=0.01, ha="left")
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing)


def save(figure: "Figure", folder: Path, name: str) -> list[str]:
    """As PNG and as PDF. Returns the files' names."""
    # Laid out once: left to itself, each saving draws the figure twice.
    if layout := figure.get_layout_engine():
        layout.execute(figure)
    figure.set_layout_engine(None)
    figure.savefig(folder / f"{name}.png")
    figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
    return [f"{name}.png", f"{name}.pdf"]


def look(number: int) -> dict[str, Any]:
    """The colour and marker of the series with this number, which tell it apart in grey too."""
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def curve(axes: "Axes", results: pd.DataFrame, label: str, x: str = "x", **style: Any) -> None:
    """The column `mean` against `x`, in a band of 95% from the column `se`."""
    ordered = results.sort_values(x)
    mean, margin = ordered["mean"].astype(float), Z_95 * ordered["se"].astype(float)
    (line,) = axes.plot(ordered[x], mean, label=label, **style)
    axes.fill_between(
        ordered[x], mean - margin, mean + margin, color=line.get_color(), alpha=0.15, linewidth=0
    )


def legend(figure: "Figure", axes: Iterable["Axes"] | None = None, columns: int = 5) -> None:
    """One legend under the panels, with each label once."""
    entries = {
        label: handle
        for panel in (figure.axes if axes is None else axes)
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns)
