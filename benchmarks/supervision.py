"""The supervision experiment's Laplace refits beside full refits by the samplers: agreement and speed.

Run `python -m benchmarks.supervision`. Both follow one random order of checks, and are compared on the
unchecked tests with none, a quarter and half of them checked. The real class needs ../shared/data.
"""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from mechanisms.belief import Belief
from mechanisms.classroom import prepare
from mechanisms.estimate import fit_classroom
from mechanisms.selection import RULES, ReviewGraph
from mechanisms.selection.rule import Situation
from simulations.supervising.cohorts import GENERATORS, Cohort, real_cohorts, simulated_cohort
from simulations.supervising.laplace import FORMS, LaplaceFits
from tests.shared_data import DATA, real_class

SIZES = ((8, 1), (24, 3), (56, 7))


def cohorts(rng: np.random.Generator) -> Iterator[tuple[str, Cohort]]:
    for students, reviews in SIZES:
        yield (
            f"{students} students, {reviews} each",
            simulated_cohort(list(GENERATORS), students, reviews, rng),
        )
    if DATA.is_dir():
        yield "hg-maib", real_cohorts(prepare(*real_class("hg-maib")))[0].chosen([0] * 4)
    else:
        print("The real class is skipped, because ../shared/data is absent.")


def compared(cohort: Cohort, model: str, order: np.ndarray) -> Iterator[dict[str, float]]:
    count, size = cohort.truth.shape
    fits, turn = LaplaceFits(cohort, model), order.argsort(axis=1)
    for checks in range(size // 2 + 1):
        started = time.process_time()
        fits.refit(turn < checks)
        seconds = (time.process_time() - started) / count
        if checks in (0, size // 4, size // 2):
            for place, belief in enumerate(fits.beliefs(np.arange(count))):
                yield against_sampler(cohort, place, model, belief) | {"laplace ms": 1000 * seconds}


def against_sampler(cohort: Cohort, place: int, model: str, belief: Belief) -> dict[str, float]:
    classroom = cohort.classroom(place).revealing(np.flatnonzero(belief.checked))
    started = time.process_time()
    fit = fit_classroom(classroom, model)
    seconds, rest = time.process_time() - started, ~belief.checked
    draws = fit.draws.reshape(-1, len(belief)) * rest
    sampled = replace(belief, factors=(draws - draws.mean(axis=0)).T / np.sqrt(len(draws)))
    ours, theirs = (Situation(each, ReviewGraph.of(classroom), belief.checked) for each in (belief, sampled))
    worth = {}
    for rule in (RULES["pmv"], RULES["mer"]):
        gains = rule.priority(theirs)
        worth[rule.name] = gains[rule.priority(ours).argmax()] / gains.max()
        worth[f"{rule.name} at random"] = gains.mean() / gains.max()
    grades, sampled_grades, truth = belief.table().grade, fit.belief.table().grade, cohort.truth[place]
    gaps = {
        "gap": grades - sampled_grades,
        "laplace rmse": grades - truth,
        "sampler rmse": sampled_grades - truth,
    }
    return {
        **{name: np.sqrt(np.mean(gap[rest] ** 2)) for name, gap in gaps.items()},
        "sd ratio": np.sqrt(ours.variance.sum() / theirs.variance.sum()),
        **worth,
        "sampler ms": 1000 * seconds,
    }


if __name__ == "__main__":
    rng, rows = np.random.default_rng(0), []
    for name, cohort in cohorts(rng):
        order = rng.random(cohort.truth.shape).argsort(axis=1)
        rows += [
            {"class": name, "model": model, **row}
            for model in FORMS
            for row in compared(cohort, model, order)
        ]
    table = pd.DataFrame(rows)
    print(
        "Means. pmv and mer: the priority of Laplace's pick over the best one's, by the sampler's covariance."
    )
    for by in (["class"], ["class", "model"]):
        print(table.groupby(by, sort=False).mean(numeric_only=True).round(3).to_string(), end="\n\n")
