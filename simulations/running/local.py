"""Units on this machine's cores."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from joblib import Parallel, cpu_count, delayed

from simulations import plugins
from simulations.experiment import Unit
from simulations.running.job import Job


def on_cores(job: Job, units: Mapping[int, Unit], workers: int | None = None) -> Iterator[tuple[int, str]]:
    """Each unit's number and rows, as it finishes. A single worker is this process."""
    parallel = Parallel(
        min(workers or cpu_count(), len(units)), return_as="generator_unordered", batch_size=1
    )
    paths = [plugin.path for plugin in job.plugins]
    yield from parallel(delayed(_perform)(job, paths, number, unit) for number, unit in units.items())


def _perform(job: Job, paths: list[Path], number: int, unit: Unit) -> tuple[int, str]:
    for path in paths:
        plugins.load(path)
    return number, job.perform(unit)
