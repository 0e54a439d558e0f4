"""A classroom as the calibrated model sees it.

Scores are measured from their assignment's peer mean, in units of the class's own spread, so that one set of
priors serves every scale.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mechanisms.classroom import Classroom
from mechanisms.models.averages import group_means, review_variance, scale_widths
from mechanisms.models.calibrated.features import MEAN, review_features
from mechanisms.models.calibrated.priors import ClassPrior, ScaleUse, SpreadPrior

_USUAL_SPREAD = SpreadPrior(0.15, 2)  # Of peer scores, as a share of the scale.
_AT_AN_END = 0.001  # As a share of the scale.
_MISFIT_RANGE = 2.0  # The misfit follows the mean review this many units each way, and no further.


@dataclass(frozen=True, eq=False)
class Design:
    graders: int
    assignments: int
    prior: ClassPrior
    unit: float
    """The standard unit, as a share of the scale."""

    # Per review.
    review_submission: np.ndarray
    review_grader: np.ndarray
    review_score: np.ndarray

    # Per submission. A standardised score `x` is `origin + points * x` in points.
    assignment_of: np.ndarray
    origin: np.ndarray
    points: np.ndarray
    features: np.ndarray
    misfit_scale: np.ndarray
    """The variance of the misfit here, against that of a typical submission."""

    # Per submission that has both reviews and a staff grade, in order.
    checked: np.ndarray
    staff_score: np.ndarray
    markers: np.ndarray

    @classmethod
    def of(cls, classroom: Classroom) -> Self:
        rows, assignment_of = classroom.review_submission, classroom.assignment_of
        low, width = classroom.low[assignment_of], scale_widths(classroom)
        position = (classroom.review_score - low[rows]) / width[rows]
        level, sizes = group_means(assignment_of[rows], position, len(classroom.assignments))
        gaps = position - level[assignment_of[rows]]
        usual, weight = _USUAL_SPREAD
        freedom = len(gaps) - np.count_nonzero(sizes)
        unit = float(np.sqrt((gaps @ gaps + weight * usual**2) / (freedom + weight)))
        origin, points = low + width * np.nan_to_num(level, nan=0.5)[assignment_of], width * unit

        features = review_features(classroom, gaps / unit, points)
        counts = classroom.review_counts()
        among_means = np.sum((unit * features[:, MEAN]) ** 2)
        from_noise = review_variance(classroom) * np.sum(1 / counts[counts > 0])
        use = ScaleUse(
            unit=unit,
            at_top=float(np.mean(position > 1 - _AT_AN_END)),
            at_bottom=float(np.mean(position < _AT_AN_END)),
            noise=float(from_noise / max(among_means, from_noise)),
            submissions=int(np.count_nonzero(counts)),
            reviews=len(rows),
        )
        prior = ClassPrior.given(use, features.shape[1])

        markers = np.bincount(classroom.staff_submission, minlength=len(origin))
        # Work that no peer saw, such as a zero for handing in nothing, says nothing about peers.
        checked = np.flatnonzero((markers > 0) & (counts > 0))
        return cls(
            graders=len(classroom.graders),
            assignments=len(classroom.assignments),
            prior=prior,
            unit=unit,
            review_submission=rows,
            review_grader=classroom.review_grader,
            review_score=gaps / unit,
            assignment_of=assignment_of,
            origin=origin,
            points=points,
            features=features,
            misfit_scale=np.exp(-prior.misfit_growth * features[:, MEAN].clip(-_MISFIT_RANGE, _MISFIT_RANGE)),
            checked=checked,
            staff_score=((classroom.staff_means() - origin) / points)[checked],
            markers=markers[checked],
        )

    @property
    def staff_scale(self) -> np.ndarray:
        """The variance of each staff score, in misfits. Half is the marker's own, and averages out."""
        return self.misfit_scale[self.checked] * (1 + 1 / self.markers) / 2


def blocks(assignment_of: np.ndarray) -> list[tuple[int, slice]]:
    """Each assignment that occurs in the sorted codes, with its rows."""
    present, starts, sizes = np.unique(assignment_of, return_index=True, return_counts=True)
    return [(int(code), slice(at, at + size)) for code, at, size in zip(present, starts, sizes, strict=True)]
