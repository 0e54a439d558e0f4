"""A statistic, held against its values in data that were drawn again under a null hypothesis."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mechanisms.progress import Progress

DEFAULT_DRAWS = 999
LEVEL = 0.05
# Equal statistics can differ in their last bits, and a tie counts against rejecting.
ROUNDING = 1e-9


@dataclass(frozen=True)
class Test:
    __test__ = False

    observed: float
    null_median: float
    null_max: float
    p: float

    @classmethod
    def of(cls, observed: float, draw: Callable[[], float], draws: int, progress: Progress) -> "Test":
        null = np.empty(draws)
        for number in range(draws):
            null[number] = draw()
            progress((number + 1) / draws)
        as_extreme = int((null >= observed - ROUNDING).sum())
        return cls(observed, float(np.median(null)), float(null.max()), (as_extreme + 1) / (draws + 1))

    @property
    def rejects(self) -> bool:
        return self.p < LEVEL

    @property
    def beats_every_draw(self) -> bool:
        return self.observed - ROUNDING > self.null_max
