"""Classes drawn from the published models, with their true grades."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

PG1 = {"mu_s": 7, "tau_s": 1 / 1.5, "tau_b": 2, "alpha_tau": 3, "beta_tau": 2}
PG3 = {"mu_s": 7, "tau_s": 1 / 1.5, "tau_b": 2, "theta_0": 0.05, "theta_1": 0.2}
PGZ = {"mu_s": 4, "tau_s": 1.5625, "tau_b": 4, "alpha_tau": 2, "beta_tau": 2}
PGZ |= {"alpha_e": 8, "beta_e": 2, "tau_l": 4, "epsilon": 0.05}  # Section 3.2.1 of Burrell's dissertation.


class SimulatedClass(NamedTuple):
    reviews: pd.DataFrame
    truth: pd.DataFrame
    """Every submission as staff would grade it, in the order of `Fit.grades`."""


@dataclass(frozen=True)
class Source:
    model: str
    priors: Mapping[str, float]
    scale: tuple[float, float]

    def simulate(
        self, students: int, assignments: int = 1, reviews: int = 4, seed: int = 0
    ) -> SimulatedClass:
        rng, priors = np.random.default_rng(seed), self.priors
        seats = np.array([rng.permutation(students) for _ in range(assignments)])
        author = np.tile(seats, reviews).ravel()
        grader = np.hstack([np.roll(seats, 1 + step, axis=1) for step in range(reviews)]).ravel()
        assignment = np.repeat(np.arange(assignments), students * reviews)

        grade = rng.normal(priors["mu_s"], priors["tau_s"] ** -0.5, (assignments, students))
        bias = rng.normal(0, priors["tau_b"] ** -0.5, students)
        if self.model == "pg3":
            precision = np.maximum(priors["theta_0"] + priors["theta_1"] * grade[assignment, grader], 0.01)
        else:
            precision = rng.gamma(priors["alpha_tau"], 1 / priors["beta_tau"], students)[grader]
        score = rng.normal(grade[assignment, author] + bias[grader], precision**-0.5)
        if self.model == "pgz":
            tried = rng.random(len(score)) < rng.beta(priors["alpha_e"], priors["beta_e"], students)[grader]
            wild = rng.random(len(score)) < priors["epsilon"]
            typical = rng.normal(priors["mu_s"], priors["tau_l"] ** -0.5, len(score))
            score = np.select([tried, wild], [score, rng.uniform(*self.scale, len(score))], typical).round()

        names = np.array([f"s{number:06}" for number in range(students)])
        titles = np.array([f"a{number:03}" for number in range(assignments)])
        rows = {"assignment": titles[assignment], "grader": names[grader], "author": names[author]}
        submissions = {"assignment": titles.repeat(students), "author": np.tile(names, assignments)}
        return SimulatedClass(
            pd.DataFrame(rows | {"score": score.clip(*self.scale)}),
            pd.DataFrame(submissions | {"score": grade.ravel().clip(*self.scale)}),
        )


SOURCES = {
    "pg1": Source("pg1", PG1, (0, 10)),
    "pg3": Source("pg3", PG3, (0, 10)),
    "pgz": Source("pgz", PGZ, (0, 5)),
}
