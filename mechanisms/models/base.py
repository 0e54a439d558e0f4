"""What a grading model is, and what it hands back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from mechanisms.belief import Z90
from mechanisms.classroom import Classroom
from mechanisms.progress import Progress

Priors = Mapping[str, float]


class Estimate(NamedTuple):
    """Posterior means with their 90% intervals."""

    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of_draws(cls, draws: np.ndarray) -> Self:
        """From draws shaped (chains, draws, quantities). Sorting in place is several times as fast as `np.quantile`."""
        ordered = draws.reshape(-1, draws.shape[2]).T.copy()
        ordered.sort()
        tail = len(ordered.T) // 20
        return cls(ordered.mean(axis=1, dtype=float), ordered[:, tail], ordered[:, -1 - tail])

    @classmethod
    def of_normal(cls, mean: np.ndarray, sd: np.ndarray) -> Self:
        return cls(mean, mean - Z90 * sd, mean + Z90 * sd)

    def times(self, factor: float) -> Self:
        return type(self)(*(factor * part for part in self))


@dataclass(frozen=True, eq=False)
class Posterior:
    """A model's answer, with one row for each of the classroom's submissions.

    Grades are in points, with covariance `diag(own) + factors @ factors.T`. A model need not treat unreviewed
    and staff-graded rows apart, nor keep to the scale: `Fit` sees to those.
    """

    mean: np.ndarray
    own: np.ndarray
    factors: np.ndarray | None = None
    """(rows, a few): how each grade moves with what the class has in common. None if nothing does."""
    staff_variance: np.ndarray | float = 0.0
    """The variance of a staff grade about the latent grade, in squared points."""
    draws: np.ndarray | None = None
    """Latent grades in points, (chains, draws, rows)."""
    reviewers: Mapping[str, Estimate] = field(default_factory=dict)
    """Per grader: `bias`, as a share of the scale's width, and any of `reliability` and `effort`, which are
    shown as given. Without `bias`, `Fit` measures each grader against the other reviews."""
    offsets: Estimate | None = None
    """Per assignment, peers less staff in points. If None, `Fit` measures it on the staff-graded rows."""
    converged: bool = True
    diagnostics: Mapping[str, float] = field(default_factory=dict)
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Model:
    name: str
    label: str
    summary: str
    infer: Callable[[Classroom, Priors | None, int, Progress], Posterior]
    """Called as `infer(classroom, priors, seed, progress)`, and only on a classroom that has a review."""
    caution: str = ""
    """What staff should know before they choose this model."""
