"""Units on this machine's cores."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Generator, Mapping
from concurrent.futures import BrokenExecutor

from joblib import Parallel, cpu_count, delayed

from mechanisms.errors import InputError
from simulations import plugins
from simulations.experiment import Unit
from simulations.running.job import Job

MOST_WORKERS = 512


def worker_count(asked: int | None) -> int:
    if asked is not None and not 1 <= asked <= MOST_WORKERS:
        raise InputError(f"--workers must be from 1 to {MOST_WORKERS}, not {asked}.")
    return asked or cpu_count()


def on_cores(
    job: Job, units: Mapping[int, Unit], workers: int | None = None
) -> Generator[tuple[int, str], None, None]:
    """Each unit's number and rows, as it finishes. A single worker is this process."""
    parallel = Parallel(
        min(worker_count(workers), len(units)),
        return_as="generator_unordered",
        batch_size=1,
        initializer=_follow,
        initargs=(os.getpid(),),
    )
    # A run that stops early abandons its units on purpose.
    warnings.filterwarnings("ignore", r"\d+ tasks ", UserWarning, "joblib")
    try:
        yield from parallel(delayed(_perform)(job, number, unit) for number, unit in units.items())
    except BrokenExecutor:
        raise InputError(
            "A worker was killed, perhaps for lack of memory. The same command resumes; try fewer --workers."
        ) from None


def _perform(job: Job, number: int, unit: Unit) -> tuple[int, str]:
    for plugin in job.plugins:
        plugins.install(plugin.path, plugin.source)
    return number, job.perform(unit)


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the command, and end with it even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
