"""The crowd diagnostics: their speed, and their agreement with the dissertation.

Run `python -m benchmarks.crowd [sets|girth|growth]`.
"""

import json
import os
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import girth
import numpy as np

from benchmarks.commands import SECONDMARK
from benchmarks.crowd_published import SETS
from benchmarks.crowd_tables import Report, compare, responses_in
from benchmarks.metagrading import seconds
from mechanisms.crowd import diagnose, prepare_labels
from mechanisms.crowd.models import ERROR_MODELS
from mechanisms.crowd.models.curves import NODES, Curves, marginalise, tally
from tests.crowds import crowd
from tests.shared_data import DATA

# On larger sets `girth`'s 2PL takes minutes. Its 3PL stops with an error under the NumPy that we use.
AGAINST_GIRTH = (("1PL", girth.onepl_mml, SETS), ("2PL", girth.twopl_mml, ("WB", "WVSCM")))


def report_on(name: str) -> Report:
    command = [*SECONDMARK, "crowd", str(DATA / "crowd" / f"{name}.csv"), "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def sets() -> None:
    began, used = time.perf_counter(), sum(os.times()[2:4])
    with ThreadPoolExecutor(2) as pool:
        reports = dict(zip(SETS, pool.map(report_on, SETS), strict=True))
    elapsed, used = time.perf_counter() - began, sum(os.times()[2:4]) - used
    print(f"All seven sets, two commands at a time: {elapsed:.0f} s, and {used:.0f} s of processor time\n")
    compare(reports)


def against_girth() -> None:
    """Our time includes the abilities, and `girth`'s does not. Both sets of curves are scored alike."""
    print("model  set     girth s  ours s  times faster  log-likelihood: girth, ours")
    for model, their_fit, names in AGAINST_GIRTH:
        for name in names:
            responses = responses_in(name).without_repeats()
            matrix = np.full((responses.tasks, responses.workers), girth.INVALID_RESPONSE)
            matrix[responses.task, responses.worker] = responses.correct
            began = time.process_time()
            with warnings.catch_warnings(action="ignore"):
                found = their_fit(matrix)
            theirs = time.process_time() - began
            curves = Curves(*np.broadcast_arrays(found["Discrimination"], found["Difficulty"], 0))
            counts = tally(responses, np.arange(responses.tasks), responses.tasks)

            our_fit = partial(ERROR_MODELS[model].fit, responses)
            likelihood, ours = our_fit().log_likelihood, seconds(our_fit, 5)
            their_likelihood, _ = marginalise(counts @ curves.log_chances(NODES))
            print(
                f"{model:7}{name:6}{theirs:9.2f}{ours:8.3f}{theirs / ours:14.0f}  {their_likelihood:.1f}, {likelihood:.1f}",
                flush=True,
            )


def growth() -> None:
    for tasks in (200, 2_000, 20_000):
        labels = prepare_labels(crowd(workers=tasks // 10, tasks=tasks, each=10, difficulty=2.0))
        print(
            f"{10 * tasks:,} simulated labels: {seconds(partial(diagnose, labels), 1):.0f} s of processor time"
        )


PARTS = {"sets": sets, "girth": against_girth, "growth": growth}

if __name__ == "__main__":
    if not DATA.is_dir():
        sys.exit("The research data in ../shared is absent.")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
