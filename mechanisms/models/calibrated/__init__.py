"""The default model. It corrects for each reviewer, and learns how the class's peers differ from its staff.

`statement.py` states it; docs/accuracy.md explains it.
"""

from dataclasses import replace

import numpy as np

from mechanisms.classroom import Classroom
from mechanisms.models.base import Model, Posterior, Priors
from mechanisms.models.calibrated.design import Design
from mechanisms.models.calibrated.sampler import MISFIT_SD, QUALITY_SD, Sampler
from mechanisms.models.calibrated.summary import summarise
from mechanisms.models.sampling.chains import Schedule, run_chains
from mechanisms.progress import Progress

_WARMUP, _THINNING = 40, 2
_DRAWS_PER_CHAIN, _FEWEST_DRAWS = 100, 640
_FEWEST_CHAINS, _MOST_CHAINS = 4, 16
_REVIEWS_PER_SWEEP = 24_000  # Up to here more chains cost little, and make grades depend less on the seed.
_WATCHED = 200  # Of a larger class's grades and biases, about this many are checked for convergence.
_ROUNDS, _ROUNDS_IF_HUGE, _HUGE = 5, 3, 100_000

PRIORS_IGNORED = "The calibrated model learns from the class, and does not use the priors that were given."


def infer(classroom: Classroom, priors: Priors | None, seed: int, progress: Progress) -> Posterior:
    design, rng = Design.of(classroom), np.random.Generator(np.random.SFC64(seed))
    reviews = len(design.review_score)
    chains = min(max(_REVIEWS_PER_SWEEP // reviews, _FEWEST_CHAINS), _MOST_CHAINS)
    sampler = Sampler(design, chains, rng)
    sampler.warm_up(_WARMUP)
    rows, graders = (slice(None, None, 1 + size // _WATCHED) for size in (len(design.origin), design.graders))

    def step() -> dict[str, np.ndarray]:
        for _ in range(_THINNING):
            state = sampler.sweep()
        linked = np.vecdot(state["coefficients"][:, design.assignment_of[rows]], design.features[rows])
        grade_spreads = state["spreads"][:, [QUALITY_SD, MISFIT_SD]]
        watched = np.hstack([state["quality"][:, rows] + linked, state["bias"][:, graders], grade_spreads])
        return state | {"watched": watched}

    draws = max(_DRAWS_PER_CHAIN, _FEWEST_DRAWS // chains)
    schedule = Schedule(0, draws, max_rounds=_ROUNDS if reviews < _HUGE else _ROUNDS_IF_HUGE)
    posterior = summarise(design, run_chains(step, schedule, ["watched"], progress), sampler.averages, rng)
    return replace(posterior, notices=(*posterior.notices, PRIORS_IGNORED)) if priors else posterior


CALIBRATED = Model(
    "calibrated",
    "Calibrated",
    "Corrects for each reviewer, and learns from staff grades how this class's peers differ from staff.",
    infer,
)
