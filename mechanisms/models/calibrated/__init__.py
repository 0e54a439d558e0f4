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
_WATCHED = 200  # Of a larger class's grades and biases, about this many are checked for convergence.
_ROUNDS = 5

PRIORS_IGNORED = "The calibrated model learns from the class, and does not use the priors that were given."


def infer(classroom: Classroom, priors: Priors | None, seed: int, progress: Progress) -> Posterior:
    design, rng = Design.of(classroom), np.random.Generator(np.random.SFC64(seed))
    chains, schedule = _effort(len(design.review_score))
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

    posterior = summarise(design, run_chains(step, schedule, ["watched"], progress), sampler.averages, rng)
    return replace(posterior, notices=(*posterior.notices, PRIORS_IGNORED)) if priors else posterior


def _effort(reviews: int) -> tuple[int, Schedule]:
    """On a small class more chains cost little, and make grades depend less on the seed. On a huge one,
    time and memory are the limit."""
    if reviews >= 200_000:
        return 3, Schedule(warmup=0, draws=160, max_rounds=3)
    chains = min(max(24_000 // reviews, 4), 16)
    return chains, Schedule(warmup=0, draws=max(100, 640 // chains), max_rounds=_ROUNDS)


CALIBRATED = Model(
    "calibrated",
    "Calibrated",
    "Corrects for each reviewer, and learns from staff grades how this class's peers differ from staff.",
    infer,
)
