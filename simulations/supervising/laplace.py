"""The paper's five models, refitted for many classes at once and without sampling.

Given the precisions, the grades, the biases and the class's mean are jointly normal, and that posterior is
worked out exactly. The precisions are moved to their most probable values, under the samplers' own
hyperpriors, by MacKay's fixed-point updates. Everything is on a scale of 0 to 1, and the first axis is the class.
"""

from typing import NamedTuple

import numpy as np

from mechanisms.belief import Belief
from mechanisms.models.published.competence import LEAST_SHARE, own_rows
from mechanisms.models.published.edges import Edges
from mechanisms.models.published.hyperparameters import (
    HYPERPRIORS,
    MEAN_GRADE,
    MEAN_GRADE_SD,
    SHARED_BIAS_PRECISION,
)
from mechanisms.models.sampling.groups import Groups
from mechanisms.models.sampling.steps import total
from simulations.supervising.cohorts import Cohort

ROUNDS = (8, 3, 3, 2, 2, 2, 2, 2, 2, 1)
"""Updates of the precisions after 0, 1, 2, ... checks. Each starts from the last, and later checks move them little."""

_SHAPE = np.exp(HYPERPRIORS["alpha_tau"].centre)
_SLOPE_PRIOR = HYPERPRIORS["precision_slope"]
_SLOPES = np.linspace(*_SLOPE_PRIOR.bounds, 11)[1::2, None]


class Form(NamedTuple):
    shared_bias: bool
    reliability: str
    """`own` to each grader, `shared` by all, or following the grader's `grade`."""


FORMS = {
    "pg1": Form(False, "own"),
    "pg1-st": Form(False, "shared"),
    "pg1-stb": Form(True, "shared"),
    "pg3": Form(False, "grade"),
    "pg3-sb": Form(True, "grade"),
}


class LaplaceFits:
    def __init__(self, cohort: Cohort, model: str) -> None:
        graph, (count, size) = cohort.graph, cohort.truth.shape
        self.form = FORMS[model]
        self.low, self.width = graph.low[0], graph.high[0] - graph.low[0]
        self.scores, self.truth = ((part - self.low) / self.width for part in (cohort.scores, cohort.truth))
        edges = Edges.of_peers(graph)
        self.submissions = Groups(edges.submission, size, count)
        self.graders = Groups(edges.grader, edges.graders, count)
        shared = Groups(np.zeros_like(edges.grader), 1, count)
        self.biases = shared if self.form.shared_bias else self.graders
        own_row = own_rows(graph, edges)[0][np.unique(edges.grader, return_index=True)[1]]
        self.authors = np.flatnonzero(own_row < size)
        self.own_row = own_row[self.authors]

        self.tau_s, self.tau_b, self.typical = (
            np.full((count, 1), np.exp(HYPERPRIORS[name].centre))
            for name in ("tau_s", "tau_b", "typical_precision")
        )
        if self.form.shared_bias:
            self.tau_b[:] = SHARED_BIAS_PRECISION
        self.relative = np.ones((count, edges.graders))
        self.lean = np.zeros((count, size))
        """PG3's pull on each grade, from how well its author reviewed."""
        self._ends = np.full(size, graph.low[0]), np.full(size, graph.high[0])

    def refit(self, checked: np.ndarray) -> np.ndarray:
        """The grades in points, once these are known: in every class none at first, and one more at each call."""
        self.checked = checked.copy()
        for _ in range(ROUNDS[min(checked[0].sum(), len(ROUNDS) - 1)]):
            self._solve()
        return self.low + self.width * self.mean

    def beliefs(self, places: np.ndarray) -> list[Belief]:
        """With the whole covariance as factors."""
        size = self.truth.shape[1]
        factors = np.zeros((len(places), size, self.open.shape[1]))
        factors[np.arange(len(places))[:, None], self.open[places]] = self.width * np.linalg.cholesky(
            self.covariance[places]
        )
        grades, nothing = self.low + self.width * self.mean, np.zeros(size)
        return [
            Belief(grades[place], nothing, loadings, nothing, self.checked[place], *self._ends)
            for place, loadings in zip(places, factors, strict=True)
        ]

    def _solve(self) -> None:
        """The effects, which are the biases and then the class's mean, are independent given the grades. So
        they are eliminated first, and the only matrix to invert is over the open grades."""
        count, size = self.truth.shape
        self.open = np.nonzero(~self.checked)[1].reshape(count, -1)
        left, effects, of_class = self.open.shape[1], self.biases.size + 1, np.arange(count)[:, None]
        known = self.truth * self.checked
        weights = self.graders.spread(self.typical * self.relative)
        pulls = weights * (self.scores - self.submissions.spread(known))

        # Reviews of checked work go to a spare last row.
        row = self.submissions.spread(np.where(self.checked, left, np.cumsum(~self.checked, axis=1) - 1))
        cell = ((of_class * (left + 1) + row) * effects + self.biases.index).ravel()
        padded = np.bincount(cell, weights.ravel(), count * (left + 1) * effects).reshape(count, -1, effects)
        coupling = padded[:, :left]
        coupling[:, :, -1] = -self.tau_s
        of_effects = np.hstack([self.biases.sum(weights) + self.tau_b, size * self.tau_s + MEAN_GRADE_SD**-2])
        on_mean = self.tau_s * total(known) - total(self.lean) + MEAN_GRADE * MEAN_GRADE_SD**-2
        alone = np.hstack([self.biases.sum(pulls), on_mean]) / of_effects

        share = coupling / of_effects[:, None]
        precision, diagonal = -share @ coupling.mT, np.arange(left)
        precision[:, diagonal, diagonal] += self.submissions.sum(weights)[of_class, self.open] + self.tau_s
        self.covariance = np.linalg.inv(precision)
        on_grades = (self.submissions.sum(pulls) + self.lean)[of_class, self.open]
        grades = np.vecdot(self.covariance, (on_grades - np.vecdot(coupling, alone[:, None]))[:, None])
        effect = alone - (grades[:, None] @ share)[:, 0]
        # From here `coupling` is the covariance of grades and effects, negated.
        np.matmul(self.covariance, share, out=coupling)
        padded[:, left] = 0
        effect_variance = 1 / of_effects + np.einsum("cge,cge->ce", coupling, share)

        self.mean, variance = known, np.zeros_like(known)
        self.mean[of_class, self.open] = grades
        variance[of_class, self.open] = self.covariance[:, diagonal, diagonal]
        lead = self.mean - effect[:, -1:]
        lead_doubt = total(variance) + size * effect_variance[:, -1:] + 2 * total(coupling[:, :, -1])
        self.tau_s = _most_probable("tau_s", self.tau_s, size, total(lead**2), lead_doubt)
        if not self.form.shared_bias:
            squares, doubt = total(effect[:, :-1] ** 2), total(effect_variance[:, :-1])
            self.tau_b = _most_probable("tau_b", self.tau_b, effects - 1, squares, doubt)
        errors = self.scores - self.submissions.spread(self.mean) - self.biases.spread(effect)
        doubt = self.submissions.spread(variance) + self.biases.spread(effect_variance)
        doubt -= 2 * padded.take(cell).reshape(doubt.shape)
        self._learn_reliabilities(self.graders.sum(errors**2), self.graders.sum(doubt), lead)

    def _learn_reliabilities(self, squares: np.ndarray, doubt: np.ndarray, lead: np.ndarray) -> None:
        """From each grader's squared errors at the posterior mean, and the posterior's variance of them."""
        counts, before = self.graders.counts, self.typical
        weighted = total(self.relative * squares), total(self.relative * doubt)
        self.typical = _most_probable("typical_precision", before, counts.sum(), *weighted)
        if self.form.reliability == "own":
            freedom = counts - before * self.relative * doubt
            self.relative = (_SHAPE + freedom / 2) / (_SHAPE + self.typical * squares / 2)
        elif self.form.reliability == "grade":
            ahead = lead[:, self.own_row]
            counts, errors = counts[self.authors], (before * (squares + doubt))[:, self.authors]
            lines = np.maximum(1 + _SLOPES * ahead[:, None], LEAST_SHARE)
            fit = (np.log(lines) @ counts - np.vecdot(lines, errors[:, None])) / 2
            fit += _SLOPE_PRIOR.log_density(_SLOPES.T)
            chance = np.exp(fit - fit.max(axis=1, keepdims=True))
            slope = chance @ _SLOPES / total(chance)
            self.relative[:, self.authors] = line = np.maximum(1 + slope * ahead, LEAST_SHARE)
            self.lean[:, self.own_row] = (line > LEAST_SHARE) * slope * (counts / line - errors) / 2


def _most_probable(
    name: str, precision: np.ndarray, count: int, squares: np.ndarray, doubt: np.ndarray
) -> np.ndarray:
    """A better precision for `count` values, whose posterior means and variances give `squares` and `doubt`."""
    prior, freedom, free = HYPERPRIORS[name], count - precision * doubt, np.log(precision)
    for _ in range(2):
        misfit = np.exp(free) * squares
        slope = (freedom - misfit) / 2 - (free - prior.centre) / prior.spread**2
        free = free + np.minimum(slope / (misfit / 2 + prior.spread**-2), 1)
    return np.exp(free.clip(*prior.bounds))
