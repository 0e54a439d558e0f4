"""The default model's time and memory as a class grows.

Run: OPENBLAS_NUM_THREADS=1 python -m benchmarks.large_class

Each size is fitted in a new process, through `estimate_grades`, with staff grades for one submission in five.
"""

import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import pandas as pd

from benchmarks.simulated_classes import SOURCES
from mechanisms import estimate_grades
from mechanisms.belief import Belief

SIZES = ((60, 1), (300, 5), (10_000, 1), (100_000, 1), (2_500, 4), (25_000, 4))


def seconds(work: Callable[[], object]) -> float:
    """Processor time, which other work on the machine disturbs least. The fit runs on one core."""
    started = time.process_time()
    work()
    return time.process_time() - started


def measure(students: int, assignments: int) -> dict[str, object]:
    reviews, truth = SOURCES["pg1"].simulate(students, assignments)
    staff = truth.sample(frac=0.2, random_state=0)
    cold = seconds(lambda: estimate_grades(reviews, staff))
    warm = seconds(lambda: estimate_grades(reviews, staff))
    plain = seconds(lambda: estimate_grades(reviews, staff, model="mean"))
    fit = estimate_grades(reviews, staff)
    stored, row = fit.belief.to_bytes(), int(fit.belief.checked.argmin())

    def live_update() -> None:
        belief = Belief.from_bytes(stored).condition(row, 7)
        belief.table()
        belief.to_bytes()

    return {
        "students": students,
        "assignments": assignments,
        "reviews": len(reviews),
        "first fit, s": cold,
        "warm, s": warm,
        "plain mean, s": plain,
        "converged": fit.converged,
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        "one check, ms": 1000 * seconds(live_update),
    }


def main() -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        rows = [fresh.submit(measure, *size).result() for size in SIZES]
    print(pd.DataFrame(rows).to_string(index=False, float_format="{:.2f}".format))


if __name__ == "__main__":
    main()
