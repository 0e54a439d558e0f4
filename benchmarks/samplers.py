"""The published models' speed, warm and cold, beside NumPyro's NUTS. Run: python -m benchmarks.samplers

Effective draws are of the grades, counted by NumPyro's estimator and not by our own.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping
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
SECONDS_A_TURN = 1.5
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


def best_times(works: Mapping[str, Callable[[], T]], rounds: int) -> dict[str, tuple[float, T]]:
    """Each work's best time and its result. They take turns, so that other load falls on all alike."""
    best: dict[str, tuple[float, T]] = {}
    for _ in range(rounds):
        for name, work in works.items():
            turn_ends = time.perf_counter() + SECONDS_A_TURN
            while (started := time.perf_counter()) < turn_ends:
                result = work()
                seconds = time.perf_counter() - started
                if name not in best or seconds < best[name][0]:
                    best[name] = seconds, result
    return best


def rates(seconds: float, draws: np.ndarray) -> dict[str, float]:
    """Per second: of the mean grade, of the worst, and of the mean grade's variance."""
    draws = np.asarray(draws, dtype=float)
    of_means = effective_sample_size(draws) / seconds
    of_variances = effective_sample_size((draws - draws.mean(axis=(0, 1))) ** 2) / seconds
    return {"mean": of_means.mean(), "worst": of_means.min(), "variance": of_variances.mean()}


def nuts_runs(model: str, classroom: Classroom, priors: Priors | None) -> dict[str, Callable[[], np.ndarray]]:
    """NUTS as NumPyro's users call it, and at its fastest: warm-up and draws compiled as one program."""
    statement = partial(getattr(statements, model), classroom, unit_priors(priors, classroom))
    conditioned = handlers.condition(statement, statements.observations(classroom))

    def sampler() -> MCMC:
        return MCMC(NUTS(conditioned), num_warmup=500, num_samples=1000, progress_bar=False)

    def run(mcmc: MCMC) -> jax.Array:
        mcmc.run(jax.random.key(0))
        return mcmc.get_samples(group_by_chain=True)["grade"]

    reused, whole = sampler(), jax.jit(lambda: run(sampler()))
    return {
        "NUTS, MCMC.run": lambda: np.asarray(run(reused)),
        "NUTS, one program": lambda: np.asarray(whole()),
    }


def against_baselines(model: str, students: int, fixed: bool) -> list[dict[str, object]]:
    source = SOURCES[model]
    reviews, priors = source.simulate(students, seed=11).reviews, source.priors if fixed else None
    works = {"ours": lambda: np.asarray(estimate_grades(reviews, None, source.scale, model, priors).draws)}
    if model == "pg1":
        works |= nuts_runs(model, prepare(reviews, None, source.scale), priors)
    figures = {name: rates(*outcome) for name, outcome in best_times(works, rounds=3).items()}
    ours = figures.pop("ours")
    if model == "pgz":
        figures["original"] = dict.fromkeys(ours, ORIGINAL_PGZ_RATE)
    case = {"model": model, "students": students, "priors": "fixed" if fixed else "learnt"}
    return [
        case
        | {"sampler": name, **theirs}
        | {f"ours over its {kind}": ours[kind] / theirs[kind] for kind in ours}
        for name, theirs in {"ours": ours, **figures}.items()
    ]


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
    work = partial(pgz.INFERENCE.sample, classroom, source.priors, 0, 1, schedule)
    return 60 * classes / best_times({"stacked": work}, rounds=3)["stacked"][0]


def show(title: str, rows: list[dict[str, object]]) -> None:
    table = pd.DataFrame(rows).to_string(index=False, na_rep="", float_format="{:,.2f}".format)
    print(f"{title}\n{table}\n", flush=True)


def main() -> None:
    cases = [(model, size, fixed) for model, size in (("pg1", 1000), ("pgz", 120)) for fixed in (True, False)]
    show("Effective draws per second, warm", [row for case in cases for row in against_baselines(*case)])
    show("Seconds for a fit, by number of submissions", [cold_and_warm(model) for model in MODELS])
    print(f"Stacked pgz classes of 120 a minute: {stacked_classes_per_minute():,.0f}")


if __name__ == "__main__":
    main()
