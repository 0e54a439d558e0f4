"""Allocation: its speed in each use, and how well the snake draft balances quality.

Times are processor time, which other work on the machine disturbs little. Allocation uses one core.
Run `python -m benchmarks.allocation [draws|repairs|command|balance]`.
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from mechanisms.allocation import ALLOCATORS, Pair, Pool, allocate, cover

SECONDMARK: list[str | Path] = [sys.executable, Path(__file__).resolve().parents[1] / "manage.py"]
PLAIN_RING = (
    "import sys, pandas as pd, numpy as np; s = pd.read_csv(sys.argv[1]).student.sample(frac=1).to_numpy(); "
    "pd.concat(pd.DataFrame({'grader': s, 'author': np.roll(s, k)}) for k in range(1, 5)).to_csv(sys.stdout)"
)


def seconds(
    work: Callable[[], object], repeats: int = 1, clock: Callable[[], float] = time.process_time
) -> float:
    return float(np.median(timeit.repeat(work, "import gc; gc.enable()", clock, repeats, number=1)))


def process(*command: str | Path) -> float:
    run = partial(subprocess.run, command, check=True, capture_output=True)
    return seconds(run, 1, lambda: os.times().children_user + os.times().children_system)


def class_of(students: int, submissions: int | None = None, shape: str = "normal", seed: int = 0) -> Pool:
    quality = getattr(np.random.default_rng(seed), shape)(size=students)
    authors = {student: [student] for student in range(submissions or students)}
    return Pool(authors, range(students), 4, quality=dict(enumerate(quality.tolist())))


def least_loaded_first(pool: Pool) -> list[Pair]:
    """The baseline: each reviewer takes the least reviewed work of others. It knows no other rule."""
    loads = Counter(dict.fromkeys(np.random.default_rng(0).permutation(list(pool.authors)).tolist(), 0))
    pairs = []
    for reviewer in pool.reviewers:
        chosen = sorted((s for s in loads if reviewer not in pool.authors[s]), key=loads.__getitem__)
        loads.update(chosen[: pool.reviews])
        pairs += [(reviewer, submission) for submission in chosen[: pool.reviews]]
    return pairs


def draws() -> pd.DataFrame:
    """Milliseconds for a first allocation of 4 reviews each. The baseline is least-loaded-first."""
    rows = {}
    for students, submissions, repeats in ((120, 120, 200), (120, 40, 200), (3_000, 3_000, 3)):
        pool = class_of(students, submissions)
        row = {"baseline": seconds(partial(least_loaded_first, pool), min(repeats, 20))}
        for name in ALLOCATORS.names():
            row[name] = np.median([seconds(partial(allocate, pool, name, seed=n)) for n in range(repeats)])
        rows[f"{students:,} reviewers, {submissions:,} submissions"] = row
    return (1_000 * pd.DataFrame(rows).T).round(1)


def repairs() -> pd.DataFrame:
    """A class of 3,000 in teams of 4, with half of its reviews started."""
    teams = {student: str(student // 4) for student in range(3_300)}

    def present(students: range) -> Pool:
        return Pool({student: [student] for student in students}, students, 4, teams)

    pool = present(range(3_000))
    pairs = allocate(pool).add
    started = np.random.default_rng(0).random(len(pairs)) < 0.5
    fixed, movable = ([pairs[index] for index in np.flatnonzero(side)] for side in (started, ~started))
    rows = {}
    for change, changed in {
        "nothing": pool,
        "1 late": present(range(3_001)),
        "10% late, 5% dropped": present(range(150, 3_300)),
        "10% late work, no new reviewers": replace(present(range(3_300)), reviewers=pool.reviewers),
    }.items():
        repair = partial(allocate, changed, fixed=fixed, movable=movable)
        rows[change] = {
            "ms": 1_000 * seconds(repair, 9),
            "added": len(repair().add),
            "removed": len(repair().remove),
        }
    reliable = [pair for pair in pairs if pair[0] >= 450]
    rescue = partial(cover, pool, pairs, reliable, dict.fromkeys(range(450, 3_000), 1), 3)
    rows["cover for 15% idle"] = {"ms": 1_000 * seconds(rescue, 9), "added": len(rescue()), "removed": 0}
    return pd.DataFrame(rows).T.round().astype(int)


def command() -> pd.DataFrame:
    """Seconds for `assign`, start to exit. The baseline is a pandas script that shifts a shuffled roster."""
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "roster.csv"
        for students in (300, 100_000):
            numbers = np.random.default_rng(0).permutation(students)
            roster = {
                "student": [f"s{n}" for n in numbers],
                "group": numbers // 4,
                "quality": np.sin(numbers),
            }
            pd.DataFrame(roster).round(3).to_csv(path, index=False)
            rows[f"{students:,} in teams of 4"] = {
                "baseline": process(sys.executable, "-c", PLAIN_RING, path)
            } | {name: process(*SECONDMARK, "assign", path, "--method", name) for name in ALLOCATORS.names()}
    return pd.DataFrame(rows).T.round(1)


def balance() -> pd.DataFrame:
    """The snake draft's spread of submissions' mean reviewer quality over a random draw's: 20 classes of 120."""

    def spread(pool: Pool, method: str, seed: int) -> float:
        reviewers, submissions = np.array(allocate(pool, method, seed=seed).add).T
        return pd.Series(reviewers).map(pool.quality).groupby(submissions).mean().std()

    rows: dict[str, dict[int, float]] = {}
    for shape in ("normal", "uniform", "exponential"):
        for reviews in (2, 3, 4, 5):
            pools = [replace(class_of(120, shape=shape, seed=seed), reviews=reviews) for seed in range(20)]
            ratios = [
                spread(pool, "snake-draft", n) / spread(pool, "random", n) for n, pool in enumerate(pools)
            ]
            rows.setdefault(shape, {})[reviews] = float(np.mean(ratios))
    return pd.DataFrame(rows).T.round(2)


if __name__ == "__main__":
    parts = {"draws": draws, "repairs": repairs, "command": command, "balance": balance}
    for name in sys.argv[1:] or parts:
        print(parts[name].__doc__, parts[name]().to_string(), sep="\n", end="\n\n")
