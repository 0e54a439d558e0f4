"""What a plan assumes about a class: the dissertation's hyperparameters, or a course's own."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mechanisms.belief import Z90
from mechanisms.classroom import Classroom
from mechanisms.fit import Fit
from mechanisms.planning.world import World

ENOUGH_REVIEWS, ENOUGH_SECOND_MARKS = 30, 10
MARKS_PER_SCALE = 50
"""A course is simulated on marks so fine and far from any end that rounding is left to its fitted noise."""

_RELIABILITY_SHAPE = 5  # The middle of the calibrated model's range.
_LEAST_SD = 0.02
_LEAST_OFFSET_SD = 0.03  # However well earlier offsets are known, the next assignment has its own.


@dataclass(frozen=True)
class CourseParameters:
    """Standard deviations, as shares of the scale, with the numbers of grades that they were fitted to.

    A peer reports quality, plus their bias, plus noise. The true grade is quality, plus what all of its
    reviewers miss (`shared_sd`), plus the assignment's offset. A staff grade is the true grade plus noise.
    """

    quality_sd: float
    bias_sd: float
    noise_sd: float
    shared_sd: float
    offset_sd: float
    staff_sd: float
    reviews: int
    staff_grades: int
    second_marks: int = 0
    """Staff grades of work that had one already."""

    @classmethod
    def of(cls, classroom: Classroom, fit: Fit) -> Self | None:
        """None if there are few reviews, or the model does not tell peers' errors from staff's."""
        reviewers, belief = fit.reviewers, fit.belief
        reviewed = classroom.review_counts() > 0
        width = belief.scale_high - belief.scale_low
        if len(classroom.review_score) < ENOUGH_REVIEWS or "reliability" not in reviewers:
            return None
        if not (staff_variance := np.mean((belief.staff_variance / width**2)[reviewed])) > 0:
            return None

        unit = width[0] if fit.bias_unit == "points" else 1
        bias_doubt = (reviewers["bias_high"] - reviewers["bias_low"]) / (2 * Z90)
        bias_variance = (reviewers["bias"].var(ddof=0) + np.mean(bias_doubt**2)) / unit**2
        shape = _RELIABILITY_SHAPE
        noise_variance = shape / (shape - 1) / reviewers["reliability"].mean() / unit**2
        assignment = classroom.assignment_of[classroom.review_submission]
        scores = classroom.review_score / width[classroom.review_submission]
        level = np.bincount(assignment, scores) / np.bincount(assignment).clip(1)
        quality_variance = np.var(scores - level[assignment]) - bias_variance - noise_variance
        offsets = fit.offsets[["offset", "low", "high"]].div(classroom.high - classroom.low, axis=0).dropna()
        offset_doubt = (offsets["high"] - offsets["low"]) / (2 * Z90)
        offset_variance = offsets["offset"].var(ddof=0) + np.mean(offset_doubt**2) + _LEAST_OFFSET_SD**2
        *misfit, repeats = _split_misfit(classroom, staff_variance)
        variances = [quality_variance, bias_variance, noise_variance, offset_variance, *misfit]
        quality, bias, noise, offset, shared, staff = np.sqrt(np.maximum(variances, _LEAST_SD**2)).tolist()
        checks = int((belief.checked & reviewed).sum())
        return cls(quality, bias, noise, shared, offset, staff, len(classroom.review_score), checks, repeats)

    @property
    def knows_staff_error(self) -> bool:
        """If not, only the sum of the shared and the staff's variance is known, and the two are given as equal."""
        return self.second_marks >= ENOUGH_SECOND_MARKS

    @property
    def world(self) -> World:
        """The peers alone, as PG_Z. Their lapses are in the fitted noise, so they always make an effort."""
        return World(
            top=10 * MARKS_PER_SCALE,
            mu_s=5 * MARKS_PER_SCALE,
            tau_s=(MARKS_PER_SCALE * self.quality_sd) ** -2,
            alpha_tau=_RELIABILITY_SHAPE,
            beta_tau=(_RELIABILITY_SHAPE - 1) * (MARKS_PER_SCALE * self.noise_sd) ** 2,
            tau_b=(MARKS_PER_SCALE * self.bias_sd) ** -2,
            alpha_e=1e4,
            beta_e=1,
        )


def _split_misfit(classroom: Classroom, staff_variance: float) -> tuple[float, float, int]:
    """What peers cannot predict of a staff grade: the work's part, the marker's, and the second marks seen.

    The calibrated model takes the parts to be equal. Work that two markers graded measures the marker's.
    """
    rows = classroom.staff_submission
    markers = np.bincount(rows)
    per_marker = float(np.mean(1 / markers[markers > 0])) if len(rows) else 1.0
    half, repeats = staff_variance / per_marker, len(rows) - int(np.count_nonzero(markers))
    if repeats < ENOUGH_SECOND_MARKS:
        return half, half, repeats
    width = (classroom.high - classroom.low)[classroom.assignment_of[rows]]
    gaps = (classroom.staff_score - classroom.staff_means()[rows]) / width
    marker = float(gaps @ gaps) / repeats
    return half + (half - marker) * per_marker, marker, repeats
