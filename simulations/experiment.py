"""What an experiment is: settings, independent units of work, a summary of their rows, and figures."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
import pandas as pd

from mechanisms.classroom import Classroom

if TYPE_CHECKING:
    from matplotlib.figure import Figure

S = TypeVar("S")

Unit = Mapping[str, Any]
"""Names one piece of work by plain numbers and strings, such as {"students": 50, "batch": 3}."""

Figures = Iterable[tuple[str, "Figure"]]
"""Each with its file's name, less the ending."""


@dataclass(frozen=True)
class Study(Generic[S]):
    """Everything that one run's results depend on."""

    settings: S
    seed: int = 0
    classroom: Classroom | None = None  # the researcher's own reviews and staff grades

    def rng(self, *key: Any) -> np.random.Generator:
        """A stream that depends on the seed and the key alone, so units that use one key share its luck."""
        digest = hashlib.sha256(json.dumps([self.seed, *key], sort_keys=True).encode()).digest()
        return np.random.default_rng(int.from_bytes(digest))


@dataclass(frozen=True)
class Experiment(Generic[S]):
    name: str
    label: str
    summary: str
    source: str  # where the paper has it

    settings: type[S]
    """A frozen dataclass whose fields are made by `simulations.settings.setting`."""

    units: Callable[[Study[S]], Iterable[Unit]]
    """Distinct pieces of a few seconds each. Runs before any work, so it is the place to refuse a study."""

    work: Callable[[Study[S], Unit, np.random.Generator], pd.DataFrame]
    """One unit's rows, of numbers, strings and booleans. It may run in any process and in any order."""

    summarise: Callable[[Study[S], pd.DataFrame], pd.DataFrame]
    """From every unit's rows, in the order of `units`, to the tidy table of results."""

    figures: Callable[[Study[S], pd.DataFrame, pd.DataFrame], Figures]
    """From the results and the rows."""

    tables: Callable[[Study[S], pd.DataFrame], Mapping[str, pd.DataFrame]] = lambda study, rows: {}
    """Any further tables from the rows, by their files' names less the ending."""

    reads_class: bool = False
    """Whether it takes --reviews and --staff, which arrive as `Study.classroom`."""


def batches(total: int, size: int) -> list[Unit]:
    """`total` repetitions in units of at most `size`."""
    return [{"first": first, "count": min(size, total - first)} for first in range(0, total, size)]


def mean_and_se(rows: pd.DataFrame, by: Sequence[str], value: str = "value") -> pd.DataFrame:
    """The mean of independent repetitions and its standard error. Blank values are left out."""
    return rows.groupby(list(by), sort=False, dropna=False)[value].agg(mean="mean", se="sem").reset_index()
