"""The result of fitting a model to a class, the same in form for every model."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from mechanisms.belief import Belief
from mechanisms.classroom import Classroom
from mechanisms.models.averages import observed_biases, observed_offsets
from mechanisms.models.base import Posterior

NOT_CONVERGED = "The fit did not converge, so its grades and intervals may be off. Check them before release."


@dataclass(frozen=True, eq=False)
class Fit:
    model: str
    grades: pd.DataFrame
    """assignment, author, grade, sd, low, high (90%), reviews, staff_graded"""
    draws: np.ndarray | None
    """Latent grades, (chains, draws, rows of `grades`). None unless the model is sampled."""
    reviewers: pd.DataFrame
    """grader, reviews, then bias and any of reliability and effort, each with its _low and _high"""
    bias_unit: Literal["points", "share"]
    """Biases are a share of the scale's width when the assignments' scales differ."""
    offsets: pd.DataFrame
    """assignment, offset, low, high: how far peers sit above staff, in points"""
    belief: Belief
    converged: bool
    notices: tuple[str, ...]
    diagnostics: dict[str, float]

    @classmethod
    def of(cls, model: str, classroom: Classroom, posterior: Posterior) -> Self:
        reviews = classroom.review_counts()
        belief = _belief(classroom, posterior, reviewed=reviews > 0)
        grades = {
            "assignment": classroom.assignments[classroom.assignment_of],
            "author": classroom.authors,
            **belief.table()._asdict(),
            "reviews": reviews,
            "staff_graded": belief.checked,
        }
        widths = np.unique(classroom.high - classroom.low)
        in_points = len(widths) == 1
        offset, low, high = posterior.offsets or observed_offsets(classroom)
        notices = posterior.notices or (() if posterior.converged else (NOT_CONVERGED,))
        return cls(
            model=model,
            grades=pd.DataFrame(grades),
            draws=posterior.draws,
            reviewers=_reviewers(classroom, posterior, bias_factor=widths[0] if in_points else 1),
            bias_unit="points" if in_points else "share",
            offsets=pd.DataFrame(
                {"assignment": classroom.assignments, "offset": offset, "low": low, "high": high}
            ),
            belief=belief,
            converged=posterior.converged,
            notices=classroom.notices + notices,
            diagnostics=dict(posterior.diagnostics),
        )


def _belief(classroom: Classroom, posterior: Posterior, reviewed: np.ndarray) -> Belief:
    staff_grade = classroom.staff_means()
    checked = ~np.isnan(staff_grade)
    estimated = reviewed & ~checked
    factors = np.zeros((len(checked), 0)) if posterior.factors is None else posterior.factors
    return Belief(
        mean=np.where(estimated, posterior.mean, staff_grade),
        own=np.where(estimated, posterior.own, 0.0),
        factors=np.where(estimated[:, None], factors, 0.0),
        staff_variance=np.full(len(checked), posterior.staff_variance, dtype=float),
        checked=checked,
        scale_low=classroom.low[classroom.assignment_of],
        scale_high=classroom.high[classroom.assignment_of],
    )


def _reviewers(classroom: Classroom, posterior: Posterior, bias_factor: float) -> pd.DataFrame:
    traits = dict(posterior.reviewers)
    bias = traits.pop("bias", None) or observed_biases(classroom)
    columns = {
        "grader": classroom.graders,
        "reviews": np.bincount(classroom.review_grader, minlength=len(classroom.graders)),
    }
    for name, trait in {"bias": bias.times(bias_factor), **traits}.items():
        columns |= {name: trait.mean, f"{name}_low": trait.low, f"{name}_high": trait.high}
    return pd.DataFrame(columns)
