"""Geometry for SVG charts, in percent of the plot, so that one drawing fits every width."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Mark(NamedTuple):
    style: str
    legend: str
    path: str
    is_dot: bool


@dataclass
class Chart:
    description: str
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    x_label: str = ""
    shows_x_ticks: bool = True
    marks: list[Mark] = field(default_factory=list)

    def line(self, style: str, legend: str, xs: ArrayLike, ys: ArrayLike) -> None:
        points = zip(self._across(xs), self._down(ys), strict=True)
        self._add(style, legend, "L".join(f"{x} {y}" for x, y in points), is_dot=False)

    def dots(self, style: str, legend: str, xs: ArrayLike, ys: ArrayLike) -> None:
        points = zip(self._across(xs), self._down(ys), strict=True)
        self._add(style, legend, "M".join(f"{x} {y}h0" for x, y in points), is_dot=True)

    def ranges(self, style: str, legend: str, xs: ArrayLike, lows: ArrayLike, highs: ArrayLike) -> None:
        spans = zip(self._across(xs), self._down(lows), self._down(highs), strict=True)
        self._add(style, legend, "M".join(f"{x} {low}V{high}" for x, low, high in spans), is_dot=False)

    @property
    def x_ticks(self) -> list[tuple[float, str]]:
        values = _round_values(*self.x_range, smallest_step=1) if self.shows_x_ticks else []
        return list(zip(self._across(values), (f"{value:,g}" for value in values), strict=True))

    @property
    def y_ticks(self) -> list[tuple[float, str]]:
        values = _round_values(*self.y_range)
        return list(zip(self._down(values), (f"{value:g}" for value in values), strict=True))

    def _add(self, style: str, legend: str, path: str, is_dot: bool) -> None:
        if path:
            self.marks.append(Mark(style, legend, f"M{path}", is_dot))

    def _across(self, xs: ArrayLike) -> list[float]:
        return percent_along(xs, *self.x_range)

    def _down(self, ys: ArrayLike) -> list[float]:
        return percent_along(ys, *reversed(self.y_range))


def percent_along(values: ArrayLike, start: float, end: float) -> list[float]:
    return (100 * (np.asarray(values, dtype=float) - start) / ((end - start) or 1)).round(2).tolist()


def thinned(count: int, most: int) -> np.ndarray:
    """Evenly spread positions, first and last included, for a series too long to draw whole."""
    return np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(int))


def _round_values(low: float, high: float, smallest_step: float = 0) -> list[float]:
    rough = ((high - low) or 1) / 6
    unit = 10 ** math.floor(math.log10(rough))
    step = max(smallest_step, next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough))
    return [round(n * step, 10) for n in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)]
