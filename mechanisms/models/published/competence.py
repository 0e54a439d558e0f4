"""PG3's addition: a review's precision is theta_0 + theta_1 * s_v, where s_v is its grader's own grade."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mechanisms.classroom import Classroom
from mechanisms.models.published.biases import Biases
from mechanisms.models.published.edges import Edges, staff_grades
from mechanisms.models.published.grades import Grades
from mechanisms.models.published.hyperparameters import Chains, Hyperparameter
from mechanisms.models.published.panel import Panel
from mechanisms.models.published.sampler import MakeBiases, Sampler, add
from mechanisms.models.sampling.groups import Groups
from mechanisms.models.sampling.steps import normal_step, slice_step, tilted_normal_step, total

LEAST_PRECISION = 1.0
"""A line would go below zero. One that the user fixed stops where a review's sd is the whole scale."""

LEAST_SHARE = 0.25
"""A learnt line stops at this share of the typical precision, or it would serve to discard outliers."""

_ROUGH_PRECISION = 15  # What one score tells of mu_s, to size a bracket.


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
    """The line from a grader's grade to the precision of their reviews.

    A learnt line is the typical precision times 1 + slope * (s_v - mu_s). Hung on any fixed grade instead,
    its prior would pull the whole class's level towards wherever the line fits best.
    """

    def __init__(self, edges: Edges, own_row: np.ndarray, grades: Grades, chains: Chains) -> None:
        self.grades = grades
        self.owners = Groups(own_row, grades.value.shape[1], chains.count)
        self.graders = Groups(edges.grader, edges.graders, chains.count)
        self.fixed = (chains.fixed["theta_0"], chains.fixed["theta_1"]) if "theta_0" in chains.fixed else None
        self.typical = Hyperparameter("typical_precision", chains)
        self.slope = Hyperparameter("precision_slope", chains)

    def gradient(self) -> np.ndarray | float:
        return self.fixed[1] if self.fixed else self.typical.value * self.slope.value

    def at(self, grade: np.ndarray, mu: np.ndarray) -> np.ndarray:
        if self.fixed:
            return np.maximum(self.fixed[0] + self.fixed[1] * grade, LEAST_PRECISION)
        return _learnt_line(self.typical.value, self.slope.value, grade - mu)

    def of_reviews(self) -> np.ndarray:
        return self.owners.spread(self.at(self.grades.value, self.grades.prior_mean()))

    def of_graders(self) -> np.ndarray:
        return self.graders.sum(self.of_reviews()) / self.graders.counts

    def update(self, squares: np.ndarray, counted: np.ndarray | None, learning: bool) -> None:
        if self.fixed or not learning:
            return
        errors, lead = self.owners.sum(squares), self.grades.value - self.grades.prior_mean()

        def log_likelihood(typical: np.ndarray, slope: np.ndarray) -> np.ndarray:
            return total(_log_likelihood(_learnt_line(typical, slope, lead), self.owners.counts, errors))

        self.typical.learn(lambda typical: log_likelihood(typical, self.slope.value))
        self.slope.learn(lambda slope: log_likelihood(self.typical.value, slope))


def _learnt_line(typical: np.ndarray, slope: np.ndarray, lead: np.ndarray) -> np.ndarray:
    return typical * np.maximum(1 + slope * lead, LEAST_SHARE)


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
        scores = np.bincount(
            np.append(edges.assignment, assignment_of[grades.pinned]), minlength=grades.assignments.size
        )
        self._mu_bracket = 6 / np.sqrt(grades.mu_precision + _ROUGH_PRECISION * scores)
        if absent:
            outsiders = len(np.unique(edges.grader[own_row >= len(classroom.authors)]))
            self.notices = (
                f"{outsiders:,} of {edges.graders:,} reviewers have no submission of their own in an "
                "assignment that they reviewed, so their reliability there rests on their reviews alone.",
            )
        self.start_near_reviews()

    def step(self, learning: bool) -> None:
        corrected = self.peers.reports - self.peers.biases.of_reviews()
        prior_mean = self.grades.prior_mean()
        for batch in self.batches:
            self._update_batch(batch, corrected, prior_mean)
        if learning:
            self._learn_from_grades(corrected)
            self._learn_with_grades(corrected)
        self.peers.update(self.peers.weights(), learning)
        if learning or self.peers.biases.nodes.size == 1:
            self._shift_level()

    def _update_batch(self, batch: _Batch, corrected: np.ndarray, prior_mean: np.ndarray) -> None:
        """Propose from the reviews that a row received, and accept by how well its author reviewed."""
        grades, tau, line = self.grades.value, self.grades.tau.value, self.line
        reviewers = line.owners.index[batch.received]
        weights = line.at(grades.take(reviewers, axis=1), prior_mean.take(reviewers, axis=1))
        current, mu = grades.take(batch.rows, axis=1), prior_mean.take(batch.rows, axis=1)
        precision = batch.receivers.sum(weights) + tau
        weighted_sum = batch.receivers.sum(weights * corrected.take(batch.received, axis=1)) + tau * mu
        reviewed = grades.take(self.peers.submissions.index[batch.given], axis=1)
        errors = batch.givers.sum((corrected.take(batch.given, axis=1) - reviewed) ** 2)
        # The proposal leans the way the author's reviewing points. How far is random, since the line bends.
        lean = 0.5 * line.gradient() * (batch.givers.counts / line.at(weighted_sum / precision, mu) - errors)
        lean *= self.rng.random(lean.shape)
        both = np.stack([current, normal_step(self.rng, (weighted_sum + lean) / precision, precision)])
        before, after = _log_likelihood(line.at(both, mu), batch.givers.counts, errors) - lean * both
        accepted = before - after < self.rng.standard_exponential(current.shape)
        grades[:, batch.rows] = np.where(accepted, both[1], current)

    def _of_reviews(self, grades: np.ndarray, mu: np.ndarray, corrected: np.ndarray) -> np.ndarray:
        """For each row, the log likelihood of the reviews that its author gave."""
        errors = self.line.owners.sum((corrected - self.peers.submissions.spread(grades)) ** 2)
        precision = self.line.at(grades, self.grades.assignments.spread(mu))
        return _log_likelihood(precision, self.line.owners.counts, errors)

    def _learn_from_grades(self, corrected: np.ndarray) -> None:
        grades = self.grades
        grades.learn_from(
            grades.value,
            0.0,
            lambda mu: grades.assignments.sum(self._of_reviews(grades.value, mu, corrected)),
        )

    def _learn_with_grades(self, corrected: np.ndarray) -> None:
        """Move mu_s and tau_s with the grades in tow, which mixes when reviews say little of each grade."""
        grades = self.grades
        standardised = (grades.value - grades.prior_mean()) * np.sqrt(grades.tau.value)

        def towed(mu: np.ndarray, tau: np.ndarray) -> np.ndarray:
            return np.where(
                grades.free, grades.assignments.spread(mu) + standardised / np.sqrt(tau), grades.value
            )

        def log_likelihood(mu: np.ndarray, tau: np.ndarray) -> np.ndarray:
            terms = self._of_reviews(towed(mu, tau), mu, corrected)
            gaps = grades.known - mu[:, grades.assignments.index[grades.pinned]]
            terms[:, grades.pinned] += _log_likelihood(tau, 1, gaps**2)
            return grades.assignments.sum(terms)

        grades.tau.learn(lambda tau: total(log_likelihood(grades.mu, tau)))
        if grades.mu_learnt:
            grades.mu = slice_step(
                self.rng,
                grades.mu,
                lambda mu: log_likelihood(mu, grades.tau.value) + grades.log_prior_of_means(mu),
                self._mu_bracket,
            )
        grades.value = towed(grades.mu, grades.tau.value)

    def _shift_level(self) -> None:
        """`Sampler.shift`, allowing for the precisions that change with the grades."""
        grades, biases = self.grades, self.peers.biases
        corrected = self.peers.reports - biases.of_reviews()

        def tilt(amount: np.ndarray) -> np.ndarray:
            mu = grades.mu + amount if grades.mu_learnt else grades.mu
            return total(self._of_reviews(grades.shifted(amount), mu, corrected + amount))

        precision, pull = add([grades.resistance(), biases.resistance()])
        amount = tilted_normal_step(self.rng, np.zeros_like(pull), pull / precision, precision, tilt)
        grades.shift(amount)
        biases.value -= amount
