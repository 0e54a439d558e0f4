"""PG3's addition: a review's precision is theta_0 + theta_1 * s_v, where s_v is its grader's own grade."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mechanisms.classroom import Classroom
from mechanisms.models.published.biases import Biases
from mechanisms.models.published.edges import Edges, staff_grades
from mechanisms.models.published.grades import Grades
from mechanisms.models.published.hyperparameters import MEAN_GRADE, MEAN_GRADE_SD, Chains, Hyperparameter
from mechanisms.models.published.panel import Panel
from mechanisms.models.published.sampler import MakeBiases, Sampler, add
from mechanisms.models.sampling.groups import Groups
from mechanisms.models.sampling.steps import normal_step, slice_step, tilted_normal_step, total

LEAST_PRECISION = 1.0
"""The line would go below zero. It stops where a review's sd is the whole scale."""


def own_rows(classroom: Classroom, edges: Edges) -> tuple[np.ndarray, np.ndarray]:
    """For each review, the row of its grader's own work; and the assignment of each row.

    A grader who handed nothing in gets an extra row, whose grade is as unknown as that of unreviewed work.
    """
    grader, assignment, turn_of = edges.turns()
    submissions = pd.MultiIndex.from_arrays([classroom.assignment_of, classroom.authors])
    rows = submissions.get_indexer(pd.MultiIndex.from_arrays([assignment, classroom.graders[grader]]))
    absent = rows < 0
    rows[absent] = len(submissions) + np.arange(absent.sum())
    return rows[turn_of], np.concatenate([classroom.assignment_of, assignment[absent]])


class Competence:
    """The line from a grader's grade to the precision of their reviews."""

    def __init__(self, edges: Edges, own_row: np.ndarray, grades: Grades, chains: Chains) -> None:
        self.grades = grades
        self.owners = Groups(own_row, grades.value.shape[1], chains.count)
        self.graders = Groups(edges.grader, edges.graders, chains.count)
        self.fixed = (chains.fixed["theta_0"], chains.fixed["theta_1"]) if "theta_0" in chains.fixed else None
        self.typical = Hyperparameter("typical_precision", chains)
        self.slope = Hyperparameter("precision_slope", chains)

    def at(
        self, grade: np.ndarray, typical: np.ndarray | None = None, slope: np.ndarray | None = None
    ) -> np.ndarray:
        if self.fixed:
            theta_0, theta_1 = self.fixed
            return np.maximum(theta_0 + theta_1 * grade, LEAST_PRECISION)
        typical = self.typical.value if typical is None else typical
        gradient = typical * (self.slope.value if slope is None else slope)
        return np.maximum(typical - gradient * MEAN_GRADE + gradient * grade, LEAST_PRECISION)

    def of_reviews(self) -> np.ndarray:
        return self.owners.spread(self.at(self.grades.value))

    def of_graders(self) -> np.ndarray:
        return self.graders.sum(self.of_reviews()) / self.graders.counts

    def update(self, squares: np.ndarray, counted: np.ndarray | None, learning: bool) -> None:
        if self.fixed or not learning:
            return
        errors, grades = self.owners.sum(squares), self.grades.value

        def log_likelihood(typical: np.ndarray, slope: np.ndarray) -> np.ndarray:
            return total(_log_likelihood(self.at(grades, typical, slope), self.owners.counts, errors))

        self.typical.learn(lambda typical: log_likelihood(typical, self.slope.value))
        self.slope.learn(lambda slope: log_likelihood(self.typical.value, slope))

    def shifted(self, amount: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The typical precision and the slope that keep each precision as it is when all grades rise."""
        ratio = np.maximum(1 - self.slope.value * amount, 1e-12)
        return self.typical.value * ratio, self.slope.value / ratio

    def log_prior(self, typical: np.ndarray, slope: np.ndarray) -> np.ndarray:
        """As a density of (theta_0, theta_1), in which a shift is a translation."""
        free = np.log(typical)
        return self.typical.prior.log_density(free) + self.slope.prior.log_density(slope) - 2 * free


def _log_likelihood(precision: np.ndarray, count: np.ndarray | float, squares: np.ndarray) -> np.ndarray:
    return 0.5 * (count * np.log(precision) - precision * squares)


@dataclass(frozen=True)
class _Batch:
    """Rows none of which reviews another, so that they can move at once."""

    rows: np.ndarray
    received: np.ndarray
    receivers: Groups
    given: np.ndarray
    givers: Groups


def _batches(submission: np.ndarray, own_row: np.ndarray, free: np.ndarray, chains: int) -> list[_Batch]:
    """A greedy colouring of the review graph."""
    earlier: list[list[int]] = [[] for _ in free]
    pairs = np.sort([submission, own_row], axis=0)[:, free[submission] & free[own_row]]
    for first, second in pairs.T.tolist():
        earlier[second].append(first)
    colours: list[int] = []
    for neighbours in earlier:
        taken = {colours[neighbour] for neighbour in neighbours}
        colours.append(min(set(range(len(taken) + 1)) - taken))
    colour = np.where(free, colours, -1)

    def reviews_of(rows: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, Groups]:
        reviews = np.flatnonzero(colour[end] == colour[rows[0]])
        return reviews, Groups(np.searchsorted(rows, end[reviews]), len(rows), chains)

    members = (np.flatnonzero(colour == each) for each in np.unique(colour[free]))
    return [_Batch(rows, *reviews_of(rows, submission), *reviews_of(rows, own_row)) for rows in members]


class CompetenceSampler(Sampler):
    def __init__(self, classroom: Classroom, chains: Chains, biases: MakeBiases = Biases.per_grader) -> None:
        edges = Edges.of_peers(classroom)
        own_row, assignment_of = own_rows(classroom, edges)
        absent = len(assignment_of) - len(classroom.authors)
        grades = Grades(assignment_of, np.append(staff_grades(classroom), np.full(absent, np.nan)), chains)
        self.line = Competence(edges, own_row, grades, chains)
        super().__init__(grades, [Panel(edges, grades, biases(edges, chains), self.line)])
        self.batches = _batches(edges.submission, own_row, grades.free, chains.count)
        if absent:
            outsiders = len(np.unique(edges.grader[own_row >= len(classroom.authors)]))
            self.notices = (
                f"{outsiders:,} of {edges.graders:,} reviewers have no submission of their own in an "
                "assignment that they reviewed, so their reliability there rests on their reviews alone.",
            )
        # A first pass as PG1, since Metropolis steps are slow to come in from afar.
        precision, weighted_sum = self.peers.evidence(self.peers.weights())
        grades.learn(precision, weighted_sum)
        grades.draw(precision, weighted_sum, afresh=True)

    def step(self, learning: bool) -> None:
        corrected = self.peers.reports - self.peers.biases.of_reviews()
        prior_mean = self.grades.prior_mean()
        for batch in self.batches:
            self._update_batch(batch, corrected, prior_mean)
        if learning:
            self.grades.learn_from(self.grades.value, 0.0)
            self._learn_with_grades(corrected)
        self.peers.update(self.peers.weights(), learning)
        if learning or self.peers.biases.nodes.size == 1:
            self._shift_with_line()

    def _update_batch(self, batch: _Batch, corrected: np.ndarray, prior_mean: np.ndarray) -> None:
        """Propose from the reviews that a row received, and accept by how well its author reviewed."""
        grades, tau = self.grades.value, self.grades.tau.value
        weights = self.line.at(grades.take(self.line.owners.index[batch.received], axis=1))
        precision = batch.receivers.sum(weights) + tau
        weighted_sum = batch.receivers.sum(weights * corrected.take(batch.received, axis=1))
        mean = (weighted_sum + tau * prior_mean.take(batch.rows, axis=1)) / precision
        current = grades.take(batch.rows, axis=1)
        proposed = normal_step(self.rng, mean, precision, current - mean)
        reviewed = grades.take(self.peers.submissions.index[batch.given], axis=1)
        errors = batch.givers.sum((corrected.take(batch.given, axis=1) - reviewed) ** 2)
        before, after = _log_likelihood(
            self.line.at(np.stack([current, proposed])), batch.givers.counts, errors
        )
        accepted = before - after < self.rng.standard_exponential(current.shape)
        grades[:, batch.rows] = np.where(accepted, proposed, current)

    def _of_reviews(self, grades: np.ndarray, corrected: np.ndarray, precision: np.ndarray) -> np.ndarray:
        """For each row, the log likelihood of the reviews that its author gave."""
        errors = self.line.owners.sum((corrected - self.peers.submissions.spread(grades)) ** 2)
        return _log_likelihood(precision, self.line.owners.counts, errors)

    def _learn_with_grades(self, corrected: np.ndarray) -> None:
        """Move mu_s and tau_s with the grades in tow, which mixes when reviews say little of each grade."""
        grades = self.grades
        standardised = (grades.value - grades.prior_mean()) * np.sqrt(grades.tau.value)

        def towed(mu: np.ndarray, tau: np.ndarray) -> np.ndarray:
            return np.where(
                grades.free, grades.assignments.spread(mu) + standardised / np.sqrt(tau), grades.value
            )

        def log_likelihood(mu: np.ndarray, tau: np.ndarray) -> np.ndarray:
            value = towed(mu, tau)
            terms = self._of_reviews(value, corrected, self.line.at(value))
            gaps = grades.known - mu[:, grades.assignments.index[grades.pinned]]
            terms[:, grades.pinned] += _log_likelihood(tau, 1, gaps**2)
            return grades.assignments.sum(terms)

        grades.tau.learn(lambda tau: total(log_likelihood(grades.mu, tau)))
        if grades.mu_learnt:
            grades.mu = slice_step(
                self.rng,
                grades.mu,
                lambda mu: (
                    log_likelihood(mu, grades.tau.value) - 0.5 * ((mu - MEAN_GRADE) / MEAN_GRADE_SD) ** 2
                ),
                MEAN_GRADE_SD / np.sqrt(grades.assignments.counts + 1) * 4,
            )
        grades.value = towed(grades.mu, grades.tau.value)

    def _shift_with_line(self) -> None:
        """`Sampler.shift`, with a learnt line carried along so that the precisions stay as they are."""
        line, biases = self.line, self.peers.biases
        corrected = self.peers.reports - biases.of_reviews()

        def tilt(amount: np.ndarray) -> np.ndarray:
            grades, moved = self.grades.shifted(amount), line.shifted(amount)
            of_reviews = total(self._of_reviews(grades, corrected + amount, line.at(grades, *moved)))
            return of_reviews if line.fixed else of_reviews + line.log_prior(*moved)

        precision, pull = add([self.grades.resistance(), biases.resistance()])
        amount = tilted_normal_step(self.rng, np.zeros_like(pull), pull / precision, precision, tilt)
        self.grades.shift(amount)
        biases.value -= amount
        if not line.fixed:
            typical, slope = line.shifted(amount)
            line.typical.move_to(np.log(typical))
            line.slope.move_to(slope)
