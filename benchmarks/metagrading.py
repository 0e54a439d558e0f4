"""The speed of the mechanisms, and of simulating a semester.

Run `python -m benchmarks.metagrading [mechanisms|growth|semesters|command]`.
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import PLAIN_MEAN, SECONDMARK
from mechanisms import metagrade
from mechanisms.metagrading import DISSERTATION, MECHANISMS, Options
from simulations.agents import simulate_semester

ASSIGNMENTS = 10


def seconds(
    work: Callable[[], object], repeats: int, clock: Callable[[], float] = time.process_time
) -> float:
    """Median processor time, which other work on the machine hardly disturbs. Everything here is one thread."""
    return float(np.median(timeit.repeat(work, timer=clock, repeat=repeats, number=1)))


def process(*command: str, repeats: int) -> float:
    run = partial(subprocess.run, command, check=True, capture_output=True)
    return seconds(run, repeats, lambda: sum(os.times()[2:4]))


def reviews_of(students: int, clustered: bool = False) -> pd.DataFrame:
    return simulate_semester(np.random.default_rng(0), students, ASSIGNMENTS, clustered=clustered).table()


def mse_by_pandas(reviews: pd.DataFrame) -> pd.Series:
    """The baseline: the simplest mechanism, checking nothing."""
    consensus = reviews.groupby(["assignment", "author"])["score"].transform("mean")
    return -((reviews["score"] - consensus) ** 2).groupby(reviews["grader"]).mean()


def timings(names: Iterable[str], students: int, repeats: int) -> pd.Series:
    spread, clusters = reviews_of(students), reviews_of(students, clustered=True)
    work = {"pandas baseline": partial(mse_by_pandas, spread)} | {
        name: partial(metagrade, clusters if name == "dmi" else spread, mechanism=name) for name in names
    }
    return pd.Series({name: seconds(call, repeats) for name, call in work.items()})


def mechanisms() -> pd.DataFrame:
    """Milliseconds through `metagrade` for 500 students and 10 assignments, the median of 15 runs."""
    return (1000 * timings(MECHANISMS.names(), 500, 15)).round(1).to_frame("ms")


def growth() -> pd.DataFrame:
    """Microseconds per review through `metagrade`, by the number of students, over 10 assignments."""
    names = ("balanced", "mse-p", "phi-p-kl", "loo")
    sizes = {1_000: 5, 10_000: 1, 100_000: 1}
    return pd.DataFrame(
        {n: 1e6 * timings(names, n, repeats) / (4 * ASSIGNMENTS * n) for n, repeats in sizes.items()}
    ).round(2)


def semesters() -> pd.DataFrame:
    """Milliseconds to generate a semester of 500 students and 10 assignments and score it as published."""
    rng, options = np.random.default_rng(0), Options(False, DISSERTATION, as_published=True)

    def once(name: str) -> np.ndarray:
        return MECHANISMS[name].scores(simulate_semester(rng, 500, ASSIGNMENTS).reports, options)

    names = ("mse", "mse-p", "phi-kl", "phi-p-kl", "balanced")
    return pd.DataFrame({"ms": {name: 1000 * seconds(partial(once, name), 25) for name in names}}).round(1)


def command() -> pd.DataFrame:
    """Seconds from start to exit. The baseline is a pandas script that only averages the scores."""
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "reviews.csv")
        for students in (500, 25_000):
            reviews_of(students).to_csv(path, index=False)
            rows[students] = {
                "baseline": process(sys.executable, "-c", PLAIN_MEAN, path, repeats=3),
                "metagrade": process(*SECONDMARK, "metagrade", path, "--scale=0:10", repeats=3),
            }
    return pd.DataFrame(rows).T.round(2)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (mechanisms, growth, semesters, command)}
    for name in sys.argv[1:] or parts:
        print(parts[name].__doc__, parts[name]().to_string(), sep="\n", end="\n\n")
