"""The selection rules' speed, their worth on real classes, and the forecast against real replays.

Run `python -m benchmarks.selection [speed|rules|forecast]`.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.simulated_classes import SOURCES
from mechanisms.belief import Belief
from mechanisms.classroom import Classroom, prepare
from mechanisms.estimate import fit_classroom
from mechanisms.evidence import replay
from mechanisms.selection import RULES, ReviewGraph, choose_next, forecast
from tests.shared_data import CLASS_SCALES, DATA, real_class

SEEDS = 3
STARTS = (0, 5, 10)
TOLERANCE = 0.8
"""As a share of the uncertainty at the moment of the forecast."""


def milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(6):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return 1000 * float(np.median(times[1:]))


def dense_mer(belief: Belief) -> int:
    """The baseline: MER by conditioning the full covariance on each candidate in turn."""
    rows = np.flatnonzero(~belief.checked)
    covariance = np.diag(belief.own[rows]) + belief.factors[rows] @ belief.factors[rows].T
    entropies = []
    for place, row in enumerate(rows):
        column = covariance[place]
        after = covariance - np.outer(column, column / (column[place] + belief.staff_variance[row]))
        entropies.append(np.delete(np.log(np.diag(after) / np.diag(covariance)), place).sum())
    return int(rows[np.argmin(entropies)])


def speed() -> pd.DataFrame:
    """Milliseconds, with 20 checks made and three more under way."""
    columns = {}
    for size in (1_000, 100_000):
        reviews, truth = SOURCES["pg1"].simulate(size)
        classroom = prepare(reviews, truth[:20], (0, 10))
        belief, graph = fit_classroom(classroom).belief, ReviewGraph.of(classroom)
        tasks: dict[str, Callable[[], object]] = {
            rule: partial(choose_next, belief, graph, rule, (30, 31, 32), 20, 0) for rule in RULES.names()
        }
        tasks["forecast"] = partial(forecast, belief, TOLERANCE * belief.uncertainty())
        if size == 1_000:
            tasks["mer on the full covariance"] = partial(dense_mer, belief)
        columns[size] = {name: milliseconds(task) for name, task in tasks.items()}
    return pd.DataFrame(columns).round(1)


def fully_graded_classes() -> Iterator[Classroom]:
    if not DATA.is_dir():
        sys.exit("Skipped: the research data in ../shared is absent.")
    for name in CLASS_SCALES:
        classroom = prepare(*real_class(name))
        if not np.isnan(classroom.staff_means()).any():
            yield classroom


def rules() -> pd.DataFrame:
    """The class's RMSE after a share of checks, over the plain mean's before any: geometric means."""
    rows = []
    for classroom in fully_graded_classes():
        for rule in RULES.names():
            for seed in range(SEEDS):
                table = replay(classroom, rule=rule, seed=seed)
                for share in (0.1, 0.2, 0.5):
                    error = np.interp(share * len(classroom.authors), table["checks"], table["rmse"])
                    rows.append((rule, share, np.log(error / table["mean_rmse"][0])))
    logs = pd.DataFrame(rows, columns=["rule", "checked", "ratio"])
    return np.exp(logs.pivot_table("ratio", "rule", "checked", sort=False)).round(3)


def supervised(assignment: Classroom) -> Iterator[Belief]:
    """The belief before each check, as staff follow the default rule with a refit every time."""
    graph = ReviewGraph.of(assignment)
    checked: list[int] = []
    while True:
        belief = fit_classroom(assignment.revealing(np.array(checked))).belief
        yield belief
        if (choice := choose_next(belief, graph, checks_done=len(checked))) is None:
            return
        checked.append(choice.row)


def forecasts() -> pd.DataFrame:
    """For each real assignment alone, the checks forecast against the checks that it then took."""
    rows = []
    for classroom in fully_graded_classes():
        for place in range(len(classroom.assignments)):
            assignment = classroom.restricted_to(np.flatnonzero(classroom.assignment_of == place))
            waiting = {}
            for checks, belief in enumerate(supervised(assignment)):
                if checks in STARTS:
                    tolerance = TOLERANCE * belief.uncertainty()
                    waiting[checks] = tolerance, forecast(belief, tolerance).checks_needed
                for start in [start for start in waiting if belief.uncertainty() <= waiting[start][0]]:
                    tolerance, expected = waiting.pop(start)
                    error = np.sqrt(np.mean((belief.table().grade - assignment.staff_means()) ** 2))
                    rows.append((start, expected, checks - start, error / tolerance))
                if checks >= max(STARTS) and not waiting:
                    break
    table = pd.DataFrame(rows, columns=["checks so far", "forecast", "taken", "true error / tolerance"])
    table["miss"] = (table["forecast"] - table["taken"]).abs()
    by_start = table.groupby("checks so far")
    return by_start.median().assign(worst_miss=by_start["miss"].max(), assignments=by_start.size()).round(2)


if __name__ == "__main__":
    parts = {"speed": speed, "rules": rules, "forecast": forecasts}
    for name in sys.argv[1:] or parts:
        print(parts[name].__doc__, parts[name]().to_string(), sep="\n", end="\n\n")
