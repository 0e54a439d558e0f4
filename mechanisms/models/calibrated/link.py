"""The regression from what peers saw to what staff give, with each assignment drawn toward the course."""

from dataclasses import dataclass

import numpy as np

from mechanisms.models.calibrated.design import Design, blocks
from mechanisms.models.calibrated.features import OFFSET


@dataclass(frozen=True, eq=False)
class LinkPosterior:
    """In each chain, assignment a's coefficients are `mean[a] + course_root[a] @ x + own_root[a] @ x_a`,
    where `x` and `x_a` are standard normal."""

    mean: np.ndarray
    course_root: np.ndarray
    own_root: np.ndarray

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        chains, assignments, features = self.mean.shape
        noise = rng.standard_normal((chains, 1 + assignments, features, 1))
        return self.mean + (self.course_root @ noise[:, :1] + self.own_root @ noise[:, 1:])[..., 0]


class Link:
    """Works on the staff-graded rows. Coefficients are shaped (chains, assignments, features)."""

    def __init__(self, design: Design) -> None:
        self._features = design.features[design.checked]
        self._blocks = blocks(design.assignment_of[design.checked])
        self._shape = (design.assignments, design.features.shape[1])
        self._prior_mean = design.prior.link_mean
        self._prior_prediction = self._features @ design.prior.link_mean
        self._course_precision = np.linalg.inv(design.prior.course_covariance)
        self._own_precision = np.linalg.inv(design.prior.assignment_covariance)
        together = design.assignments * design.prior.course_covariance + design.prior.assignment_covariance
        self._offset_precision = np.linalg.inv(together)[OFFSET]

    def posterior(self, targets: np.ndarray, weights: np.ndarray) -> LinkPosterior:
        """Given `targets ~ N(features @ coefficients, 1 / weights)`, both shaped (chains, rows).

        The course's coefficients are solved for with the assignments' integrated out, so the cost is linear
        in the number of assignments.
        """
        score = np.zeros((len(targets), *self._shape, 1))
        gram = np.zeros((len(targets), *self._shape, self._shape[1]))
        surprise = (targets - self._prior_prediction)[..., None]
        for assignment, rows in self._blocks:
            weighted = self._features[rows].T * weights[:, None, rows]
            gram[:, assignment] = weighted @ self._features[rows]
            score[:, assignment] = weighted @ surprise[:, rows]

        own = np.linalg.inv(self._own_precision + gram)
        pull = own @ self._own_precision  # How far an assignment follows the course.
        course = np.linalg.inv(self._course_precision + (gram @ pull).sum(axis=1, keepdims=True))
        course_mean = course @ (pull.mT @ score).sum(axis=1, keepdims=True)
        mean = self._prior_mean + (pull @ course_mean + own @ score)[..., 0]
        return LinkPosterior(mean, pull @ np.linalg.cholesky(course), np.linalg.cholesky(own))

    def prior_on_lowering_offsets(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The prior's normal on an amount taken off every offset: its mean times precision, and precision."""
        evidence = (coefficients - self._prior_mean).sum(axis=1) @ self._offset_precision
        return evidence[:, None], self._shape[0] * self._offset_precision[OFFSET]

    def predict(self, coefficients: np.ndarray) -> np.ndarray:
        prediction = np.empty((len(coefficients), len(self._features)))
        for assignment, rows in self._blocks:
            prediction[:, rows] = coefficients[:, assignment] @ self._features[rows].T
        return prediction
