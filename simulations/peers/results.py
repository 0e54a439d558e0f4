"""Rows of measurements, and the table of results in the columns of the published one."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from simulations.experiment import mean_and_se

KEYS = ["mechanism", "bias_correction", "strategy", "x", "metric"]


class Row(NamedTuple):
    mechanism: str
    bias_correction: bool
    strategy: str
    x: int
    metric: str
    repeat: int  # the semester's number or, in a real class, the repeat's or the deviating student's
    value: float


def frame(rows: Iterable[Row]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=Row._fields)


def tidy(experiment: str, results: pd.DataFrame) -> pd.DataFrame:
    """By mechanism in the order given, then by strategy, metric and x."""
    order = {key: pd.factorize(results[key])[0] for key in ("mechanism", "strategy", "metric")}
    ranks = results.assign(**order).sort_values(["mechanism", "bias_correction", "strategy", "metric", "x"])
    ordered = results.loc[ranks.index].assign(experiment=experiment)
    return ordered[["experiment", *KEYS, "mean", "se"]].reset_index(drop=True)


def means(experiment: str, rows: pd.DataFrame) -> pd.DataFrame:
    return tidy(experiment, mean_and_se(rows, KEYS))
