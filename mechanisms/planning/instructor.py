"""The forecast of a true grade from one instructor's mark (the dissertation's appendix B.1)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from mechanisms.planning.scores import GaussianForecasts, Score
from mechanisms.planning.world import DISSERTATION, World

_BIAS_NODES, _GRID_POINTS, _PRIOR_REACH = 15, 2001, 9


class OneInstructor:
    """An unknown instructor's noise is Student's t about a normal bias, and the mark is then rounded.

    `evidence`, `mean` and `variance` have one entry for each mark.
    """

    def __init__(self, world: World) -> None:
        self.world, self.marks = world, np.arange(world.top + 1)
        self._grid = world.mu_s + np.linspace(-_PRIOR_REACH, _PRIOR_REACH, _GRID_POINTS) / np.sqrt(
            world.tau_s
        )
        nodes, weights = np.polynomial.hermite_e.hermegauss(_BIAS_NODES)
        gaps = self.marks[:-1, None, None] + 0.5 - self._grid[:, None] - nodes / np.sqrt(world.tau_b_staff)
        precision = world.alpha_tau_staff / world.beta_tau_staff
        below = scipy.special.stdtr(2 * world.alpha_tau_staff, gaps * np.sqrt(precision)) @ weights
        self._likelihood = np.diff(below / weights.sum(), axis=0, prepend=0, append=1).clip(1e-300)
        joint = self._likelihood * np.exp(self._log_prior(self._grid)) * (self._grid[1] - self._grid[0])
        self.evidence = joint.sum(axis=1)
        self.mean = joint @ self._grid / self.evidence
        self.variance = joint @ self._grid**2 / self.evidence - self.mean**2

    def chances(self, truth: np.ndarray) -> np.ndarray:
        """P(mark | true grade), shaped (*truth.shape, marks)."""
        return np.stack([np.interp(truth, self._grid, row) for row in self._likelihood], axis=-1)

    def forecasts(self, marks: np.ndarray) -> "InstructorForecasts":
        return InstructorForecasts(self, marks.astype(int))

    def scores_by_mark(self, score: Score, truth: np.ndarray) -> np.ndarray:
        """What each possible mark would score, shaped (*truth.shape, marks)."""
        return np.stack(
            [score.of(self.forecasts(np.full(truth.shape, mark)), truth) for mark in self.marks], axis=-1
        )

    def expected_scores(self, score: Score, truth: np.ndarray) -> np.ndarray:
        """Each submission's score averaged over the marks that it might get, as Figures 3.4 to 3.6 use.

        Averaging removes the instructor's luck, so these have much thinner tails than scores of real marks.
        """
        return np.vecdot(self.chances(truth), self.scores_by_mark(score, truth))

    def log_posterior(self, marks: np.ndarray, truth: np.ndarray) -> np.ndarray:
        likelihood = np.take_along_axis(self.chances(truth), marks[..., None], axis=-1)[..., 0]
        return np.log(likelihood / self.evidence[marks]) + self._log_prior(truth)

    def update(self, peers: GaussianForecasts, marks: np.ndarray) -> GaussianForecasts:
        """Peers' forecasts with a mark added to each, as the normal that turns the prior into its posterior.

        It needs no refit. What the mark says of the submission's reviewers is left unused.
        """
        mean, variance, world = self.mean[marks.astype(int)], self.variance[marks.astype(int)], self.world
        precision = 1 / peers.variance + 1 / variance - world.tau_s
        pull = peers.mean / peers.variance + mean / variance - world.tau_s * world.mu_s
        return GaussianForecasts(pull / precision, 1 / precision)

    def _log_prior(self, truth: np.ndarray) -> np.ndarray:
        return GaussianForecasts(np.array(self.world.mu_s), np.array(1 / self.world.tau_s)).log_density(truth)


@dataclass(frozen=True, eq=False)
class InstructorForecasts:
    """The exact posteriors after these marks."""

    instructor: OneInstructor
    marks: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        return self.instructor.mean[self.marks]

    def log_density(self, truth: np.ndarray) -> np.ndarray:
        return self.instructor.log_posterior(self.marks, truth)


@lru_cache(maxsize=16)
def one_instructor(world: World = DISSERTATION) -> OneInstructor:
    return OneInstructor(world)
