"""From a job to a folder of results."""

import time
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from itertools import islice
from pathlib import Path

import pandas as pd

from gradefiles import console
from mechanisms.errors import InputError
from simulations.experiment import Unit
from simulations.running.folder import RESULTS, Folder
from simulations.running.job import Job
from simulations.running.local import on_cores
from simulations.style import save, styled

MOST_UNITS = 100_000

Workers = Callable[[Job, Mapping[int, Unit]], Generator[tuple[int, str], None, None]]


def run(job: Job, out: Path, workers: Workers = on_cores, *, fresh: bool = False) -> pd.DataFrame:
    """Do the units that the folder lacks, write everything, and return the results."""
    started = time.monotonic()
    units = dict(enumerate(islice(job.experiment.units(job.study), MOST_UNITS + 1)))
    if len(units) > MOST_UNITS:
        raise InputError(
            f"This study has over {MOST_UNITS:,} units of work, of a second or so each. Split it up."
        )
    folder = Folder(out, job, units, fresh=fresh)
    waiting = {number: unit for number, unit in units.items() if folder.load(number) is None}
    if resumed := len(units) - len(waiting):
        console.notify([f"Resuming: {resumed:,} of {len(units):,} units of work are done."])
    if waiting:
        with (
            console.progress_bar(job.experiment.label) as progress,
            closing(workers(job, waiting)) as finished,
        ):
            for done, (number, unit_rows) in enumerate(finished, resumed + 1):
                folder.save(number, unit_rows)
                progress(done / len(units))
    parts = [pd.DataFrame(folder.load(number)) for number in units]
    rows = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
    results = job.experiment.summarise(job.study, rows)
    files = _write(job, results, rows, out) + _draw(job, results, rows, out)
    folder.record(
        finished=True,
        source=job.experiment.source,
        inputs=job.inputs,
        units=len(units),
        units_resumed=resumed,
        seconds=round(time.monotonic() - started, 1),
        files=files,
    )
    console.notify([f"Wrote to {out}: {', '.join(name for name in files if not name.endswith('.pdf'))}."])
    return results


def _write(job: Job, results: pd.DataFrame, rows: pd.DataFrame, out: Path) -> list[str]:
    further = {f"{name}.csv": table for name, table in job.experiment.tables(job.study, rows).items()}
    for name, table in {RESULTS: results, **further}.items():
        console.write_table(table, out / name)
    return [RESULTS, *further]


def _draw(job: Job, results: pd.DataFrame, rows: pd.DataFrame, out: Path) -> list[str]:
    files = []
    with styled():
        for name, figure in job.experiment.figures(job.study, results, rows):
            files += save(figure, out, name)
    return files
