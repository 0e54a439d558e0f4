"""Our results against those that Burrell and Schoenebeck published for the dissertation's chapter 4.

Run `python -m benchmarks.published_results [DIR]`. The five experiments run with their defaults into DIR,
where finished runs are reused, or else into a temporary folder.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import SECONDMARK
from simulations.peers.results import KEYS
from tests.shared_data import DATA

PUBLISHED = DATA / "published" / "measurement-integrity.csv"
ERRORS_ALLOWED, CORRELATION_ALLOWANCE = 3, 0.01


def compared(ours: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """Every published mean beside ours. One that we lack is not matched."""
    both = published.merge(ours, "left", ["experiment", *KEYS], suffixes=("_published", ""), validate="1:1")
    gap, error = both["mean"] - both["mean_published"], np.hypot(both["se"], both["se_published"])
    allowance = np.where(both["metric"] == "rank_gain", 0, CORRELATION_ALLOWANCE)
    return both.assign(z=gap / error, matched=gap.abs() <= ERRORS_ALLOWED * error + allowance)


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype={"strategy": str}).fillna({"strategy": ""})


def main(folder: Path) -> None:
    published = read(PUBLISHED)
    names = published["experiment"].unique()
    for name in names:
        subprocess.run([*SECONDMARK, "simulate", name, "--out", str(folder / name)], check=True)
    table = compared(pd.concat(read(folder / name / "results.csv") for name in names), published)
    summary = pd.concat([table, table.assign(experiment="all")]).groupby("experiment", sort=False)
    print("z is the difference in its standard errors: by chance alone its mean is 0 and its sd 1.")
    columns = {"means": ("matched", "size"), "matched": ("matched", "sum"), "share": ("matched", "mean")}
    print(summary.agg(**columns, mean_z=("z", "mean"), sd_z=("z", "std")).round(3).to_string())
    print("\nNot matched:")
    print(table[~table["matched"]].drop(columns="matched").round(3).to_string(index=False))
    curves = table.groupby(["experiment", "mechanism", "bias_correction", "strategy", "metric"])["z"]
    drift = curves.sum() / np.sqrt(curves.count())
    print(f"\nCurves that differ as a whole by over {ERRORS_ALLOWED} standard errors, of {len(drift)}:")
    print(drift[drift.abs() > ERRORS_ALLOWED].round(1).to_string())


if __name__ == "__main__":
    if not PUBLISHED.exists():
        sys.exit("The published results in ../shared are absent.")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
