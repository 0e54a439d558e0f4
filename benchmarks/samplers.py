"""The published models' speed, warm and cold, beside NumPyro's NUTS. Run: python -m benchmarks.samplers

Effective draws are of the grades, counted by NumPyro's estimator and not by our own.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import jax
import numpy as np
import pandas as pd
from numpyro import handlers
from numpyro.diagnostics import effective_sample_size
from numpyro.infer import MCMC, NUTS

from benchmarks.simulated_classes import SOURCES
from mechanisms import estimate_grades
from mechanisms.classroom import Classroom, prepare
from mechanisms.models import pgz
from mechanisms.models.base import Priors
from mechanisms.models.published import statements
from mechanisms.models.published.priors import unit_priors
from mechanisms.models.sampling.chains import Schedule

T = TypeVar("T")
MODELS = ("pg1", "pg1-st", "pg1-stb", "pg2", "pg3", "pg3-sb", "pgz", "vancouver")
ORIGINAL_PGZ_RATE = 4.7  # The grid sampler of Zarkoob et al. on such a class, timed apart from this script.

COLD_FIT = """
import time
from benchmarks.simulated_classes import SOURCES
started = time.perf_counter()
from mechanisms import estimate_grades
for students in (120, 120, 137):
    estimate_grades(SOURCES["pgz"].simulate(students).reviews, scale=(0, 5), model={model!r})
    print(time.perf_counter() - started)
    started = time.perf_counter()
"""


def timed(work: Callable[[], T], repeats: int = 3) -> tuple[float, T]:
    """The median time, after one run that is not counted."""
    seconds = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return float(np.median(seconds[1:])), result


def rates(seconds: float, draws: np.ndarray) -> dict[str, float]:
    """Per second: of the mean grade, of the worst, and of the mean grade's variance."""
    draws = np.asarray(draws, dtype=float)
    of_means = effective_sample_size(draws) / seconds
    of_variances = effective_sample_size((draws - draws.mean(axis=(0, 1))) ** 2) / seconds
    return {"mean": of_means.mean(), "worst": of_means.min(), "variance": of_variances.mean()}


def compiled_nuts(statement: Callable[..., None], classroom: Classroom, priors: Priors | None) -> Callable:
    model = handlers.condition(statement, statements.observations(classroom))

    @jax.jit
    def run() -> jax.Array:
        mcmc = MCMC(NUTS(model), num_warmup=300, num_samples=2000, progress_bar=False)
        mcmc.run(jax.random.key(0), classroom, unit_priors(priors, classroom))
        return mcmc.get_samples(group_by_chain=True)["grade"]

    return lambda: np.asarray(run())


def against_nuts(model: str, students: int, fixed: bool) -> list[dict[str, object]]:
    source = SOURCES[model]
    reviews, priors = source.simulate(students, seed=11).reviews, source.priors if fixed else None
    seconds, fit = timed(partial(estimate_grades, reviews, None, source.scale, model, priors))
    assert fit.draws is not None
    nuts = compiled_nuts(getattr(statements, model), prepare(reviews, None, source.scale), priors)
    nuts_seconds, nuts_draws = timed(nuts, repeats=1)
    ours, theirs = rates(seconds, fit.draws), rates(nuts_seconds, nuts_draws)
    case = {"model": model, "students": students, "priors": "fixed" if fixed else "learnt"}
    rows = [
        case | {"sampler": "ours", "seconds": seconds, **ours},
        case | {"sampler": "NUTS", "seconds": nuts_seconds, **theirs},
        case | {"sampler": "ours / NUTS"} | {name: ours[name] / theirs[name] for name in ours},
    ]
    if model == "pgz":
        rows.append(
            case | {"sampler": "ours / original"} | {k: v / ORIGINAL_PGZ_RATE for k, v in ours.items()}
        )
    return rows


def cold_and_warm(model: str) -> dict[str, object]:
    """Seconds with learnt priors. The first three fits are in a new process, the first with its imports."""
    script = [sys.executable, "-c", COLD_FIT.format(model=model)]
    seconds = map(float, subprocess.run(script, capture_output=True, check=True).stdout.split())
    row: dict[str, object] = {"model": model}
    row |= zip(("120, cold", "120, warm", "137, new size"), seconds, strict=True)
    source = SOURCES["pgz" if model == "pgz" else "pg1"]
    for students in (1_000, 10_000):
        reviews = source.simulate(students // 4, assignments=4).reviews
        started = time.perf_counter()
        fit = estimate_grades(reviews, scale=source.scale, model=model)
        row[f"{students:,}"] = (
            f"{time.perf_counter() - started:.2f}{'' if fit.converged else ' (not converged)'}"
        )
    return row


def stacked_classes_per_minute(classes: int = 100) -> float:
    """Separate PG_Z classes of 120 with fixed priors, sampled as one graph: one chain of 300 sweeps each."""
    source = SOURCES["pgz"]
    reviews = source.simulate(120, assignments=classes).reviews
    classroom = prepare(reviews.assign(grader=reviews.assignment + reviews.grader), None, source.scale)
    schedule = Schedule(warmup=50, draws=250, max_rounds=1)
    seconds, _ = timed(partial(pgz.INFERENCE.sample, classroom, source.priors, 0, 1, schedule), repeats=1)
    return 60 * classes / seconds


def show(title: str, rows: list[dict[str, object]]) -> None:
    table = pd.DataFrame(rows).to_string(index=False, na_rep="", float_format="{:,.2f}".format)
    print(f"{title}\n{table}\n", flush=True)


def main() -> None:
    cases = [(model, size, fixed) for model, size in (("pg1", 1000), ("pgz", 120)) for fixed in (True, False)]
    show("Effective draws per second, warm", [row for case in cases for row in against_nuts(*case)])
    show("Seconds for a fit, by number of submissions", [cold_and_warm(model) for model in MODELS])
    print(f"Stacked pgz classes of 120 a minute: {stacked_classes_per_minute():,.0f}")


if __name__ == "__main__":
    main()
