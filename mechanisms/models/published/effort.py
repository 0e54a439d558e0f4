"""PG_Z's additions: rounded reports, effort, and staff as graders."""

from dataclasses import replace

import numpy as np
import scipy

from mechanisms.classroom import Classroom
from mechanisms.models.published.biases import Biases
from mechanisms.models.published.edges import Edges
from mechanisms.models.published.grades import Grades
from mechanisms.models.published.hyperparameters import (
    ROUNDED_MEAN_GRADE_SD,
    Chains,
    Hyperparameter,
    staff_priors,
)
from mechanisms.models.published.panel import Panel
from mechanisms.models.published.reliabilities import Reliabilities
from mechanisms.models.published.rounding import TINY, NormalOnInterval, rounding_intervals
from mechanisms.models.published.sampler import Sampler
from mechanisms.models.sampling.groups import Groups
from mechanisms.models.sampling.steps import LogDensity, slice_step, total

_NEARLY_CERTAIN = 1 - 1e-12
_STRETCH_WIDTH = 0.6


class RoundedPanel(Panel):
    precisions: Reliabilities

    def __init__(self, classroom: Classroom, edges: Edges, grades: Grades, chains: Chains) -> None:
        super().__init__(edges, grades, Biases.per_grader(edges, chains), Reliabilities(edges, chains))
        lower, upper = rounding_intervals(classroom, edges)
        self.middle, self.half_width = (lower + upper) / 2, (upper - lower) / 2

    def with_effort(self, grades: np.ndarray) -> NormalOnInterval:
        """What each report was before rounding, if it was made with effort."""
        expected = self.submissions.spread(grades) + self.biases.of_reviews()
        return NormalOnInterval(expected, self.precisions.of_reviews(), self.middle, self.half_width)


class LowEffort:
    """A report made without effort: N(mu_s, 1 / tau_l), or with probability epsilon uniform, then rounded.

    It is the same for all who gave one mark on one assignment, so it is worked out once for each such cell.
    """

    def __init__(self, edges: Edges, panel: RoundedPanel, chains: Chains) -> None:
        self.grades = panel.grades
        _, first, cell_of = np.unique(
            2 * edges.assignment + edges.score, return_index=True, return_inverse=True
        )
        self.cells = Groups(cell_of, len(first), chains.count)
        self.assignments = Groups(edges.assignment[first], self.grades.assignments.size, chains.count)
        self.middle, self.half_width = panel.middle[first], panel.half_width[first]
        self.uniform = np.minimum(self.middle + self.half_width, 1) - np.maximum(
            self.middle - self.half_width, 0
        )
        self.tau, self.epsilon = Hyperparameter("tau_l", chains), Hyperparameter("epsilon", chains)
        self.refresh()

    def chance(self, mu: np.ndarray, tau: np.ndarray, epsilon: np.ndarray) -> np.ndarray:
        normal = NormalOnInterval(self.assignments.spread(mu), tau, self.middle, self.half_width)
        return (1 - epsilon) * normal.mass + epsilon * self.uniform + TINY

    def refresh(self) -> None:
        self.of_reviews = self.cells.spread(self.chance(self.grades.mu, self.tau.value, self.epsilon.value))

    def learn(self, with_effort: np.ndarray, without: np.ndarray) -> None:
        """Given each report's chance of being made so with effort, and its chance of no effort."""

        def log_likelihood(tau: np.ndarray, epsilon: np.ndarray) -> np.ndarray:
            chance = self.cells.spread(self.chance(self.grades.mu, tau, epsilon))
            return total(np.log(with_effort + without * chance))

        if self.tau.learnt or self.epsilon.learnt:
            self.tau.learn(lambda tau: log_likelihood(tau, self.epsilon.value))
            self.epsilon.learn(lambda epsilon: log_likelihood(self.tau.value, epsilon))
            self.refresh()

    def log_likelihood(self, mu: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Of each assignment's mu_s, given how many reports in each cell were made without effort."""
        return self.assignments.sum(counts * np.log(self.chance(mu, self.tau.value, self.epsilon.value)))


class Efforts:
    """Each grader's probability of making an effort: e ~ Beta(alpha_e, beta_e)."""

    def __init__(self, edges: Edges, chains: Chains) -> None:
        self.rng = chains.rng
        self.graders = Groups(edges.grader, edges.graders, chains.count)
        self.alpha, self.beta = Hyperparameter("alpha_e", chains), Hyperparameter("beta_e", chains)
        self.value = self.rng.uniform(0.6, 0.95, (chains.count, edges.graders))

    def of_reviews(self) -> np.ndarray:
        return self.graders.spread(self.value)

    def update(self, counted: np.ndarray) -> None:
        made = self.graders.sum(counted)
        value = self.rng.beta(self.alpha.value + made, self.beta.value + (self.graders.counts - made))
        self.value = np.maximum(np.minimum(value, _NEARLY_CERTAIN), 1 - _NEARLY_CERTAIN)

    def learn(self, with_effort: np.ndarray, without: np.ndarray) -> None:
        """Given each report's chance either way, with the choice between the two summed out.

        A few reviews say little of one grader's effort, so the efforts would hold their prior where it is.
        Their odds therefore move in step with alpha_e / beta_e.
        """
        if not (self.alpha.learnt or self.beta.learnt):
            return
        odds_per_ratio = self.value / (1 - self.value) * self.beta.value / self.alpha.value
        advantage = with_effort - without

        def log_density(alpha: np.ndarray, beta: np.ndarray) -> np.ndarray:
            odds = odds_per_ratio * (alpha / beta)
            of_log_odds = alpha * total(np.log(odds)) - (alpha + beta) * total(np.log1p(odds))
            chance = without + advantage * self.graders.spread(odds / (1 + odds))
            of_reports = total(np.log(np.maximum(chance, TINY)))
            return of_log_odds - self.graders.size * scipy.special.betaln(alpha, beta) + of_reports

        self.alpha.learn(lambda alpha: log_density(alpha, self.beta.value))
        self.beta.learn(lambda beta: log_density(self.alpha.value, beta))
        odds = odds_per_ratio * (self.alpha.value / self.beta.value)
        self.value = np.minimum(odds / (1 + odds), _NEARLY_CERTAIN)


class EffortSampler(Sampler):
    """Draws what each report was before rounding, after which the model is PG1 on those made with effort."""

    peers: RoundedPanel

    def __init__(self, classroom: Classroom, chains: Chains) -> None:
        none_known = np.full(len(classroom.authors), np.nan)
        grades = Grades(classroom.assignment_of, none_known, chains, ROUNDED_MEAN_GRADE_SD)
        edges = Edges.of_peers(classroom)
        peers = RoundedPanel(classroom, edges, grades, chains)
        self.staff = []
        if len(classroom.staff_score):
            staff_chains = replace(chains, fixed=staff_priors(chains.fixed))
            self.staff.append(RoundedPanel(classroom, Edges.of_staff(classroom), grades, staff_chains))
        super().__init__(grades, [peers, *self.staff])
        self.start_near_reviews()
        self.efforts, self.low_effort = Efforts(edges, chains), LowEffort(edges, peers, chains)

    def traits(self) -> dict[str, np.ndarray]:
        return super().traits() | {"effort": self.efforts.value}

    def step(self, learning: bool) -> None:
        if learning:
            self._stretch_noise()
            self._stretch_all()
        counted = self._draw_peer_reports(learning)
        self.efforts.update(counted)
        for panel in self.staff:
            report = panel.with_effort(self.grades.value)
            panel.reports = report.quantile(report.mass * self.rng.random(report.mass.shape))
        if not self.grades.mu_learnt:
            self.update_all(learning)
            self._shift_panels(None)
        elif learning:
            lazy = self.low_effort.cells.sum(~counted)
            self.update_all(learning, lambda mu: self.low_effort.log_likelihood(mu, lazy))
            self._shift_panels(lambda by: total(self.low_effort.log_likelihood(self.grades.mu + by, lazy)))
            self.low_effort.refresh()
        else:
            self.update_all(learning)

    def _shift_panels(self, tilt: LogDensity | None) -> None:
        self.shift([self.peers], tilt)
        if self.staff:
            self.shift(self.panels, tilt)

    def _log_likelihood(self, expected: np.ndarray, precision: np.ndarray, lazy: np.ndarray) -> np.ndarray:
        """Of the peers' marks, with effort and the values before rounding integrated out."""
        mass = NormalOnInterval(expected, precision, self.peers.middle, self.peers.half_width).mass
        return total(np.log(lazy + self.efforts.of_reviews() * (mass - lazy) + TINY))

    def _stretch_noise(self) -> None:
        """Scale all reliabilities together, which the unrounded reports would otherwise hold in place."""
        reliabilities, lazy = self.peers.precisions, self.low_effort.of_reviews
        if reliabilities.fixed_beta is None:
            reliabilities.value = reliabilities.value / reliabilities.typical.value
            expected, relative = self.peers.expected(), reliabilities.of_reviews()
            reliabilities.typical.learn(
                lambda typical: self._log_likelihood(expected, relative * typical, lazy)
            )
            reliabilities.value *= reliabilities.typical.value

    def _stretch_all(self) -> None:
        """Stretch grades, biases and noise about the top of the scale.

        Where most marks are full marks, the class hardly says how far beyond the top they lie.
        """
        grades, peers, low = self.grades, self.peers, self.low_effort
        spreads = (grades.tau, peers.biases.tau_b, peers.precisions.typical)
        if not (grades.mu_learnt and peers.precisions.fixed_beta is None and all(s.learnt for s in spreads)):
            return
        expected, precision = peers.expected(), peers.precisions.of_reviews()

        def stretched(values: np.ndarray, log_factor: np.ndarray) -> np.ndarray:
            return 1 + (values - 1) * np.exp(log_factor)

        def log_density(by: np.ndarray) -> np.ndarray:
            mu = stretched(grades.mu, by)
            lazy = low.cells.spread(low.chance(mu, low.tau.value, low.epsilon.value))
            density = self._log_likelihood(stretched(expected, by), precision * np.exp(-2 * by), lazy)
            for panel in self.staff:
                density += total(np.log(panel.with_effort(stretched(grades.value, by)).mass + TINY))
            density += sum(spread.prior.log_density(spread.free - 2 * by) for spread in spreads)
            return density + total(by + grades.log_prior_of_means(mu))

        room = np.array([[(s.free - end) / 2 for end in s.prior.bounds] for s in spreads])
        bounds = room[:, 1].max(axis=0), room[:, 0].min(axis=0)
        by = slice_step(self.rng, np.zeros_like(grades.tau.value), log_density, _STRETCH_WIDTH, bounds)
        grades.value, grades.mu = stretched(grades.value, by), stretched(grades.mu, by)
        peers.biases.value *= np.exp(by)
        peers.precisions.value *= np.exp(-2 * by)
        for spread in spreads:
            spread.move_to(spread.free - 2 * by)
        low.refresh()

    def _draw_peer_reports(self, learning: bool) -> np.ndarray:
        report = self.peers.with_effort(self.grades.value)
        if learning:
            self.efforts.learn(report.mass, self.low_effort.of_reviews)
        effort = self.efforts.of_reviews()
        if learning:
            self.low_effort.learn(effort * report.mass, 1 - effort)
        # One uniform both picks effort, by falling within the report's mass, and places the report there.
        position = report.mass + self.low_effort.of_reviews * (1 / effort - 1)
        position *= self.rng.random(position.shape)
        self.peers.reports = report.quantile(position)
        self.peers.counted = counted = position <= report.mass
        return counted
