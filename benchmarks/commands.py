"""`grade` and `evidence` as whole processes, and the readers beside plain pandas.

Run `python -m benchmarks.commands [processes|reading]`.
"""

import io
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.simulated_classes import SOURCES
from gradefiles import read_reviews
from tests.shared_data import CLASS_SCALES, DATA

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


def process(*command: str, repeats: int = 1) -> float:
    return seconds(partial(subprocess.run, command, check=True, capture_output=True), repeats)


def processes() -> pd.DataFrame:
    """Seconds from start to exit. The baseline is a pandas script that only averages the scores."""
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        classes = {DATA / "classes" / name: scale for name, scale in CLASS_SCALES.items() if DATA.is_dir()}
        if not classes:
            print("The real classes are skipped: the research data in ../shared is absent.")
        large = Path(folder) / "100,000 simulated"
        large.mkdir()
        reviews, truth = SOURCES["pg1"].simulate(100_000)
        reviews.round(1).to_csv(large / "reviews.csv", index=False)
        truth[:200].round(1).to_csv(large / "staff.csv", index=False)

        for path, (low, high) in (classes | {large: (0, 10)}).items():
            files = [str(path / "reviews.csv"), f"--scale={low}:{high}"]
            staff = [*files, "--staff", str(path / "staff.csv")]
            rows[path.name] = {
                "baseline": process(sys.executable, "-c", PLAIN_MEAN, files[0], repeats=3),
                "grade": process(*SECONDMARK, "grade", *files, repeats=3),
            }
            if path.name not in ("auckland-r", large.name):
                continue
            rows[path.name] |= {
                "evidence": process(*SECONDMARK, "evidence", *staff),
                "evidence --model calibrated": process(*SECONDMARK, "evidence", *staff, "--model=calibrated"),
                "evidence --replay": process(*SECONDMARK, "evidence", *staff, "--replay"),
            }
    return pd.DataFrame(rows).T.round(1)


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
    parts = {"processes": processes, "reading": reading}
    for name in sys.argv[1:] or parts:
        print(parts[name].__doc__, parts[name]().to_string(), sep="\n", end="\n\n")
