"""Running `simulate` on small studies, in this process or in its own."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from django.core.management import call_command

from benchmarks.published_results import read
from simulations.experiment import Study
from simulations.experiments import EXPERIMENTS
from simulations.running.job import Job
from simulations.settings import choose

ROOT = Path(__file__).resolve().parents[2]
SMALL = "continuous-effort --students 20 --assignments 1..3 --semesters 3 --mechanisms mse,phi-p-kl"


def simulate(options, out, *more):
    call_command("simulate", *options.split(), *map(str, more), "--workers", "1", "--out", str(out))
    return read(out / "results.csv")


def job_of(name, classroom=None, plugins=(), **settings):
    experiment = EXPERIMENTS[name]
    return Job(experiment, Study(choose(experiment.settings, settings), 0, classroom), plugins)


@contextmanager
def running(*arguments, **options):
    """The command in a process of its own, with a database that could not be opened."""
    command = [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]
    with subprocess.Popen(
        command, env={"DATABASE_URL": "nonsense", "OPENBLAS_NUM_THREADS": "1"}, **options
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def documented(language):
    """The example that the manual gives in this language."""
    (example,) = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / "simulations.md").read_text(), re.S)
    return example
