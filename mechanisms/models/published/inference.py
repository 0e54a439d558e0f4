"""From a sampler to a posterior in points."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mechanisms.classroom import Classroom
from mechanisms.models.base import Estimate, Posterior, Priors
from mechanisms.models.published.hyperparameters import Chains
from mechanisms.models.published.priors import unit_priors
from mechanisms.models.published.sampler import Sampler
from mechanisms.models.sampling.chains import Run, Schedule, run_chains
from mechanisms.progress import Progress, ignore_progress

OVERCONFIDENT = (
    "It assumes that reviewers err independently, so on real classes its intervals are too narrow."
)

CHAINS = 4
_WARMUP, _FEWEST_DRAWS, _USUAL_DRAWS, _MOST_DRAWS = 60, 150, 500, 2000
_KEPT_VALUES = 100_000_000  # Fewer draws are kept of a huge class, to stay near 400 MB.
_MAX_ROUNDS = 6
_MAX_FACTORS = 8


@dataclass(frozen=True)
class Inference:
    """A model's `infer`, made from the function that assembles its sampler."""

    assemble: Callable[[Classroom, Chains], Sampler]

    def __call__(
        self, classroom: Classroom, priors: Priors | None, seed: int, progress: Progress
    ) -> Posterior:
        sampler = self.start(classroom, priors, seed, CHAINS)
        columns = len(classroom.authors) + sum(trait.shape[1] for trait in sampler.traits().values())
        room = min(max(_KEPT_VALUES // (CHAINS * columns), _FEWEST_DRAWS), _MOST_DRAWS)
        schedule = Schedule(_WARMUP, min(room, _USUAL_DRAWS), _MAX_ROUNDS, max_draws=room)
        run = _run(sampler, classroom, schedule, progress, with_traits=True)
        grades = run.draws["grade"]
        mean, own, factors = _moments(grades, classroom)
        return Posterior(
            mean=mean,
            own=own,
            factors=factors,
            draws=grades,
            reviewers=_reviewers(run, classroom),
            converged=run.converged,
            diagnostics=run.diagnostics,
            notices=sampler.notices + run.notices,
        )

    def sample(
        self,
        classroom: Classroom,
        priors: Priors | None,
        seed: int,
        chains: int,
        schedule: Schedule,
        with_traits: bool = False,
        progress: Progress = ignore_progress,
    ) -> Run:
        """Bare draws: `grade` in points and, if asked for, the peers' traits on a scale of 0 to 1."""
        return _run(self.start(classroom, priors, seed, chains), classroom, schedule, progress, with_traits)

    def start(self, classroom: Classroom, priors: Priors | None, seed: int, chains: int) -> Sampler:
        rng = np.random.Generator(np.random.SFC64(seed))
        return self.assemble(classroom, Chains(rng, chains, unit_priors(priors, classroom)))


def _run(
    sampler: Sampler, classroom: Classroom, schedule: Schedule, progress: Progress, with_traits: bool
) -> Run:
    low = classroom.low[classroom.assignment_of]
    width = classroom.high[classroom.assignment_of] - low

    def sweep() -> dict[str, np.ndarray]:
        sampler.sweep()
        grades = {"grade": low + width * sampler.grades.value[:, : len(low)]}
        return grades | sampler.traits() if with_traits else grades

    return run_chains(sweep, schedule, progress=progress)


def _reviewers(run: Run, classroom: Classroom) -> dict[str, Estimate]:
    """Reliability is per squared point or, where the scales differ, per squared width."""
    widths = np.unique(classroom.high - classroom.low)
    factors = {"reliability": widths[0] ** -2 if len(widths) == 1 else 1}
    per_grader = np.ones(len(classroom.graders))
    return {
        name: Estimate(*(part * factors.get(name, 1) * per_grader for part in Estimate.of_draws(draws)))
        for name, draws in run.draws.items()
        if name != "grade"
    }


def _moments(grades: np.ndarray, classroom: Classroom) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Means, and the covariance as a diagonal plus factors.

    What grades share is their assignment's level. That is measured on each assignment's average, since
    the sample covariance of any two grades is mostly noise.
    """
    draws = grades.reshape(-1, grades.shape[2])
    mean = draws.mean(axis=0, dtype=float)
    estimated = (classroom.review_counts() > 0) & np.isnan(classroom.staff_means())
    assignments = len(classroom.assignments)
    variance, levels = np.zeros(len(mean)), np.zeros((assignments, len(draws)))
    bounds = np.searchsorted(classroom.assignment_of, np.arange(assignments + 1))
    for assignment in range(assignments):
        rows = slice(bounds[assignment], bounds[assignment + 1])
        centred = draws[:, rows] - mean[rows].astype(np.float32)
        variance[rows] = np.einsum("ij,ij->j", centred, centred) / len(draws)
        members = estimated[rows]
        count = members.sum()
        summed = np.einsum("ij,j->i", centred, members.astype(np.float32)).astype(float)
        between_rows = summed.var() - variance[rows][members].sum()
        if count > 1 and between_rows > 0 and summed.any():
            levels[assignment] = (
                summed / np.linalg.norm(summed) * np.sqrt(between_rows / (count * (count - 1)))
            )
    directions, sizes, _ = np.linalg.svd(levels, full_matrices=False)
    factors = (directions * sizes)[classroom.assignment_of, :_MAX_FACTORS]
    shared = np.einsum("ij,ij->i", factors, factors)
    kept = np.minimum(shared, 0.99 * variance)
    factors *= np.sqrt(np.divide(kept, shared, out=np.zeros_like(kept), where=shared > 0))[:, None]
    return mean, variance - kept, factors
