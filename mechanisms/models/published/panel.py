"""Graders who share their priors, the peers or the staff, with all their reviews."""

from typing import Protocol

import numpy as np

from mechanisms.models.published.biases import Biases
from mechanisms.models.published.edges import Edges
from mechanisms.models.published.grades import Grades
from mechanisms.models.sampling.groups import Groups


class Precisions(Protocol):
    def of_reviews(self) -> np.ndarray: ...

    def of_graders(self) -> np.ndarray: ...

    def update(self, squares: np.ndarray, counted: np.ndarray | None, learning: bool) -> None: ...


class Panel:
    """Each report is N(grade + bias, 1 / precision)."""

    def __init__(self, edges: Edges, grades: Grades, biases: Biases, precisions: Precisions) -> None:
        self.grades, self.biases, self.precisions = grades, biases, precisions
        chains, rows = grades.value.shape
        self.submissions = Groups(edges.submission, rows, chains)
        self.of_pinned_work = np.flatnonzero(~grades.free[edges.submission])
        # PG_Z redraws these two at each sweep: the reports before rounding, and which were made with effort.
        self.reports = edges.score[None]
        self.counted: np.ndarray | None = None

    def weights(self) -> np.ndarray:
        precisions = self.precisions.of_reviews()
        return precisions if self.counted is None else precisions * self.counted

    def expected(self) -> np.ndarray:
        return self.submissions.spread(self.grades.value) + self.biases.of_reviews()

    def evidence(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each submission, the total precision and the precision-weighted sum of its reviews."""
        corrected = self.reports - self.biases.of_reviews()
        corrected *= weights
        return self.submissions.sum(weights), self.submissions.sum(corrected)

    def update(self, weights: np.ndarray, learning: bool) -> None:
        gaps = self.reports - self.submissions.spread(self.grades.value)
        self.biases.update(weights, gaps, learning)
        gaps -= self.biases.of_reviews()
        self.precisions.update(np.square(gaps, out=gaps), self.counted, learning)

    def resistance(self, reviews: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        """(p, h) such that expecting c more of these reviews adds h c - p c^2 / 2 to the log likelihood."""
        weights, errors = self.weights()[:, reviews], (self.reports - self.expected())[:, reviews]
        return weights.sum(axis=1, keepdims=True), (weights * errors).sum(axis=1, keepdims=True)
