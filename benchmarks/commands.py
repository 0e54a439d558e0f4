"""The commands as whole processes, and the readers beside plain pandas.

Run `python -m benchmarks.commands [reading|every|large|grade]`.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.pages import PHASES
from benchmarks.simulated_classes import SOURCES
from gradefiles import read_reviews
from tests.shared_data import CLASS_SCALES, DATA
from tests.stack import Stack

SECONDMARK = [sys.executable, str(Path(__file__).resolve().parents[1] / "manage.py")]
PLAIN_MEAN = (
    "import sys, pandas; print(pandas.read_csv(sys.argv[1]).groupby(['assignment', 'author']).score.mean())"
)
READERS = {"CSV": pd.read_csv, "XLSX": partial(pd.read_excel, engine="openpyxl")}


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def process(*command: str) -> dict[str, float]:
    """Elapsed seconds, and processor seconds, which other work on the machine disturbs less."""
    before = os.times()
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return {"elapsed": after.elapsed - before.elapsed, "processor": used}


def files_of(folder: Path, scale: tuple[float, float]) -> list[str]:
    return [str(folder / "reviews.csv"), f"--scale={scale[0]}:{scale[1]}"]


def grade() -> pd.DataFrame:
    """Seconds from start to exit. The baseline is a pandas script that only averages the scores."""
    if not DATA.is_dir():
        sys.exit("Skipped: the research data in ../shared is absent.")
    rows = {}
    for name, scale in CLASS_SCALES.items():
        files = files_of(DATA / "classes" / name, scale)
        rows[name, "baseline"] = process(sys.executable, "-c", PLAIN_MEAN, files[0])
        rows[name, "grade"] = process(*SECONDMARK, "grade", *files)
    return pd.DataFrame(rows).T.round(1)


def simulated(students: int, checks: int) -> pd.DataFrame:
    """Seconds from start to exit, on a simulated class with four reviews each."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        reviews, truth = SOURCES["pg1"].simulate(students)
        reviews.round(1).to_csv(folder / "reviews.csv", index=False)
        truth[:checks].round(1).to_csv(folder / "staff.csv", index=False)
        files = [*files_of(folder, (0, 10)), "--staff", str(folder / "staff.csv")]
        commands = ("grade", "evidence --model=calibrated", "evidence --replay")
        times = {command: process(*SECONDMARK, *command.split(), *files) for command in commands}
    return pd.DataFrame(times).T.round(1)


def every_command(students: int) -> dict[str, float]:
    """Elapsed seconds. The installation has four assignments; the files have one, with a fifth of it checked."""
    with Stack(starts=False) as stack, Stack(starts=False) as empty:
        stack.run("migrate")
        stack.call("tests.scenes.course_in_mid_term", students, PHASES)
        folder = stack.folder
        reviews, truth = SOURCES["pg1"].simulate(students)
        reviews.round(1).to_csv(folder / "reviews.csv", index=False)
        truth[: students // 5].round(1).to_csv(folder / "staff.csv", index=False)
        truth["author"].rename("student").to_csv(folder / "roster.csv", index=False)
        labels = reviews.merge(truth, on=["assignment", "author"], suffixes=["", "_true"])
        labels = labels.assign(label=labels["score"] > 7, truth=labels["score_true"] > 7)
        labels = labels.rename(columns={"grader": "worker", "author": "task"})
        labels[["worker", "task", "label", "truth"]].to_csv(folder / "labels.csv", index=False)
        files = [*files_of(folder, (0, 10)), "--staff", folder / "staff.csv"]
        commands: dict[str, list[Any]] = {
            **dict.fromkeys(["grade", "metagrade", "evidence"], files),
            "assign": [folder / "roster.csv"],
            "plan": [f"--students={students}", f"--hours={students / 10}"],
            "crowd": [folder / "labels.csv"],
            "backup": [folder / "backup.zip"],
            "restore": [folder / "backup.zip"],
            "export_student": ["s00002", "--out", folder / "student.zip"],
            "erase_student": ["s00002", "--yes"],
            "retention": ["--days=30"],
        }
        baseline = process(sys.executable, "-c", PLAIN_MEAN, str(folder / "reviews.csv"))["elapsed"]
        return {"baseline": baseline} | {
            name: seconds(partial((empty if name == "restore" else stack).run, name, *arguments))
            for name, arguments in commands.items()
        }


def totals_by_pandas(read: Callable[..., pd.DataFrame], data: bytes) -> pd.Series:
    table = read(io.BytesIO(data), dtype={"grader": str, "author": str})
    return table.groupby(["assignment", "author", "grader"])["score"].sum()


def reading() -> pd.DataFrame:
    """Seconds for `read_reviews`. The baseline reads with pandas and totals each review, checking nothing."""
    rows = {}
    for reviews, criteria, kind in (
        (1_200, 1, "CSV"),
        (40_000, 5, "CSV"),
        (400_000, 5, "CSV"),
        (40_000, 1, "XLSX"),
    ):
        table = SOURCES["pg1"].simulate(reviews // 4).reviews.round(1)
        if criteria > 1:
            table = table.merge(pd.DataFrame({"criterion": [f"c{n}" for n in range(criteria)]}), how="cross")
        buffer = io.BytesIO()
        (table.to_csv if kind == "CSV" else table.to_excel)(buffer, index=False)
        data = buffer.getvalue()
        rows[f"{kind}, {reviews:,} reviews x {criteria}"] = {
            "baseline": seconds(partial(totals_by_pandas, READERS[kind], data), 3),
            "read_reviews": seconds(partial(read_reviews, data, (0, 10 * criteria)), 3),
        }
    return pd.DataFrame(rows).T.round(3)


if __name__ == "__main__":
    parts: dict[str, Callable[[], pd.DataFrame]] = {
        "reading": reading,
        "every": lambda: pd.DataFrame({size: every_command(size) for size in (30, 300, 3000)}).round(1),
        "large": partial(simulated, 100_000, 200),
        "grade": grade,
    }
    for name in sys.argv[1:] or parts:
        print(f"{name}, in seconds", parts[name]().to_string(), sep="\n", end="\n\n", flush=True)
