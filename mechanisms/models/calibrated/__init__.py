"""The default model. It corrects for each reviewer, and learns how the class's peers differ from its staff.

`statement.py` states it; docs/accuracy.md explains it.
"""

import numpy as np

from mechanisms.classroom import Classroom
from mechanisms.models.base import Model, Posterior, Priors
from mechanisms.models.calibrated.design import Design
from mechanisms.models.calibrated.sampler import Sampler
from mechanisms.models.calibrated.summary import summarise
from mechanisms.models.sampling.chains import Schedule, run_chains
from mechanisms.progress import Progress

_WARMUP, _DRAWS, _THINNING = 40, 100, 2
_FEWEST_CHAINS, _MOST_CHAINS = 4, 16
_REVIEWS_PER_SWEEP = 24_000  # Up to here more chains cost little, and make grades depend less on the seed.
_WATCHED_SUBMISSIONS = 2_000


def infer(classroom: Classroom, priors: Priors | None, seed: int, progress: Progress) -> Posterior:
    design, rng = Design.of(classroom), np.random.Generator(np.random.SFC64(seed))
    chains = min(max(_REVIEWS_PER_SWEEP // len(design.review_score), _FEWEST_CHAINS), _MOST_CHAINS)
    sampler = Sampler(design, chains, rng)
    sampler.warm_up(_WARMUP)
    stride = 1 + len(classroom.authors) // _WATCHED_SUBMISSIONS

    def step() -> dict[str, np.ndarray]:
        for _ in range(_THINNING):
            state = sampler.sweep()
        return state | {"some_qualities": state["quality"][:, ::stride]}

    run = run_chains(
        step, Schedule(0, _DRAWS, max_rounds=5), ("some_qualities", "coefficients", "spreads"), progress
    )
    return summarise(design, run, sampler.averages, rng)


CALIBRATED = Model(
    "calibrated",
    "Calibrated",
    "Corrects for each reviewer, and learns from staff grades how this class's peers differ from staff.",
    infer,
)
