"""The hyperparameters under which classes are simulated and fitted."""

from dataclasses import asdict, dataclass

import numpy as np


@dataclass(frozen=True)
class World:
    """PG_Z on whole marks from 0 to `top`. The defaults are those of the dissertation's section 3.2.1.

    Normals are given by their precision, and gammas by shape and rate. Vary one with `dataclasses.replace`.
    """

    top: int = 5
    mu_s: float = 4
    tau_s: float = 1.5625
    alpha_tau: float = 2
    beta_tau: float = 2
    tau_b: float = 4
    alpha_e: float = 8
    beta_e: float = 2
    tau_l: float = 4
    epsilon: float = 0.05
    alpha_tau_staff: float = 6
    beta_tau_staff: float = 2
    tau_b_staff: float = 100

    @property
    def priors(self) -> dict[str, float]:
        """As `estimate_grades` takes them."""
        return {name: value for name, value in asdict(self).items() if name != "top"}

    def rounded(self, grades: np.ndarray) -> np.ndarray:
        """The nearest mark, with halves going up."""
        return np.floor(grades + 0.5).clip(0, self.top)


DISSERTATION = World()
