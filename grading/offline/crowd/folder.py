"""The folder of a crowd diagnosis: its report, tables and figures."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from gradefiles import console
from grading.offline.crowd import figures
from grading.offline.crowd.summary import summary
from mechanisms.crowd import Diagnosis
from mechanisms.crowd.evidence import TITLES
from mechanisms.errors import InputError
from simulations.style import save, styled

TABLES = ("tasks", "workers", "evidence", "tests", "models", "density")
FILES = (
    "summary.txt",
    "report.json",
    *(f"{name}.csv" for name in TABLES),
    *(f"{name}.{kind}" for name in figures.NAMES for kind in ("png", "pdf")),
)


def as_json(diagnosis: Diagnosis) -> str:
    """The report, and an estimate for each task that has no truth."""
    tasks = diagnosis.tasks
    open_tasks = tasks[tasks["truth"] == ""] if "truth" in tasks else tasks
    estimates = open_tasks[["task", "estimate", "probability"]].to_dict("records")
    return json.dumps(diagnosis.report | {"estimates": estimates}, indent=2, allow_nan=False) + "\n"


def prepare(folder: Path, source: str) -> None:
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    console.check_outputs([folder / name for name in FILES], [source])


def write(diagnosis: Diagnosis, folder: Path) -> None:
    written = ["summary.txt", "report.json"]
    console.write_text(summary(diagnosis.report), folder / written[0])
    console.write_text(as_json(diagnosis), folder / written[1])
    for name, table in _tables(diagnosis):
        console.write_table(table, folder / f"{name}.csv")
        written.append(f"{name}.csv")
    with _writing(folder), styled():
        for name, figure in figures.figures(diagnosis):
            written += save(figure, folder, name)
    if stale := [name for name in FILES if name not in written and (folder / name).exists()]:
        console.notify([f"Also in {folder}, but not from these labels: {', '.join(stale)}."])


def _tables(diagnosis: Diagnosis) -> Iterator[tuple[str, pd.DataFrame]]:
    report = diagnosis.report
    yield "tasks", diagnosis.tasks
    yield "workers", diagnosis.workers
    if report["evidence"]:
        grades = [(TITLES[name], grade) for name, grade in report["evidence"].items()]
        yield "evidence", pd.DataFrame(grades, columns=["assumption", "evidence"])
        yield "tests", _tests(report)
        yield "models", pd.DataFrame(report["models"])
    if diagnosis.density is not None:
        yield "density", diagnosis.density


def _tests(report: dict[str, Any]) -> pd.DataFrame:
    dependence, shape = report["category_dependence"], report["proficiency"]
    low, high = dependence["interval"]
    rows = [
        dependence | {"test": "category_dependence", "observed": dependence["mad"], "low": low, "high": high}
    ]
    for name in ("task_heterogeneity", "worker_heterogeneity"):
        rows += [test | {"test": name, "observed": test["dim"]} for test in report[name]]
    rows.append(report["resampling"] | {"test": "resampling", "observed": report["resampling"]["variance"]})
    if shape:
        rows.append({"test": "dip", "observed": shape["dip"], "p": shape["dip_p"]})
        rows.append({"test": "bandwidth", "observed": shape["critical_bandwidth"], "p": shape["bandwidth_p"]})
    return pd.DataFrame(
        rows, columns=["test", "category", "observed", "low", "high", "null_median", "null_max", "p"]
    )


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{folder}: The folder cannot be written. {error.strerror}.") from None
