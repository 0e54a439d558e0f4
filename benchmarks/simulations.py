"""The speed of the simulations.

Run `python -m benchmarks.simulations [semesters|quick|full] [--authors DIR] [--only EXPERIMENT...]`. DIR is the
folder `model_code` of Burrell and Schoenebeck's program, which is then timed beside ours. It needs networkx.
"""

import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import SECONDMARK, process
from benchmarks.metagrading import seconds
from mechanisms.metagrading import DISSERTATION, MECHANISMS, Options
from simulations.agents import simulate_semester
from simulations.experiments import EXPERIMENTS
from simulations.measures import CORRELATIONS

ASSIGNMENTS = 10
THEIR_NAMES = {"mse": ("BASELINE", "MSE"), "mse-p": ("MSE_P", "0"), "phi-kl": ("Phi-DIV", "KL")}
THEIR_SEMESTER = """
import runpy, sys, time, timeit
simulate = runpy.run_path("simulation_continuous-effort_bias_MSE-quality.py")["run_simulation"]
once = lambda: simulate(1, int(sys.argv[1]), int(sys.argv[2]), *sys.argv[3:])
print(sorted(timeit.repeat(once, timer=time.process_time, repeat=3, number=1))[1])
"""


def our_semester(rng: np.random.Generator, students: int, mechanism: str) -> list[float]:
    semester = simulate_semester(rng, students, ASSIGNMENTS)
    scores = MECHANISMS[mechanism].scores(semester.reports, Options(False, DISSERTATION, as_published=True))
    quality = -semester.squared_error()
    return [correlation(scores, quality) for correlation in CORRELATIONS.values()]


def their_seconds(folder: Path, students: int, mechanism: str) -> float:
    command = [sys.executable, "-c", THEIR_SEMESTER, str(ASSIGNMENTS), str(students), *THEIR_NAMES[mechanism]]
    return float(subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout.split()[-1])


def semesters(options: Namespace) -> pd.DataFrame:
    """Processor milliseconds to generate a semester of 10 assignments, score it and take the correlations."""
    rng, rows = np.random.default_rng(0), {}
    for students in (100, 500, 5_000):
        for mechanism in THEIR_NAMES:
            ours = seconds(partial(our_semester, rng, students, mechanism), 50_000 // students)
            row = rows[students, mechanism] = {"ours": 1000 * ours}
            if options.authors and students <= 500:
                theirs = their_seconds(options.authors, students, mechanism)
                row |= {"theirs": 1000 * theirs, "times faster": theirs / ours}
    return pd.DataFrame(rows).T.rename_axis(["students", "mechanism"]).round(1)


def quick(options: Namespace) -> pd.DataFrame:
    """Seconds from start to exit with --quick, on every core."""
    return _commands(options, "--quick")


def full(options: Namespace) -> pd.DataFrame:
    """Seconds from start to exit with the paper's settings, on every core."""
    return _commands(options)


def _commands(options: Namespace, *form: str) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        times = {
            name: process(*SECONDMARK, "simulate", name, *form, "--out", str(Path(folder) / name))
            for name in options.only
        }
    return pd.DataFrame(times).T.round(1)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (semesters, quick, full)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--authors", metavar="DIR", type=Path)
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS.names(), default=EXPERIMENTS.names())
    options = parser.parse_args()
    for name in [options.part] if options.part else parts:
        print(parts[name].__doc__, parts[name](options).to_string(), sep="\n", end="\n\n", flush=True)
