"""Graders' biases: b ~ N(0, 1 / tau_b), and in PG2 a step of N(0, 1 / tau_w) at each later assignment.

All three kinds are sets of random walks. A bias that lasts is a walk that never takes a step.
"""

from dataclasses import replace
from itertools import pairwise
from typing import Self

import numpy as np

from mechanisms.models.published.edges import Edges
from mechanisms.models.published.hyperparameters import SHARED_BIAS_PRECISION, Chains, Hyperparameter
from mechanisms.models.sampling.groups import Groups
from mechanisms.models.sampling.steps import normal_step, total


class Biases:
    def __init__(
        self, node_of: np.ndarray, parents: np.ndarray, steps: np.ndarray, ends: list[int], chains: Chains
    ) -> None:
        """Nodes are sorted by their depth in their walk, and each depth stops at one of `ends`.

        `node_of` is each review's node; `steps` counts the assignments since a node's parent or, for the
        first node of a walk, since the course began.
        """
        self.rng = chains.rng
        self.nodes = Groups(node_of, len(steps), chains.count)
        self.parents, self.steps = parents, steps
        self.roots, *self.later = (slice(*pair) for pair in pairwise([0, *ends]))
        self.walks = bool(steps.any())
        self.tau_b, self.tau_w = Hyperparameter("tau_b", chains), Hyperparameter("tau_w", chains)
        self.value = 0.05 * self.rng.standard_normal((chains.count, len(steps)))
        self.latest: np.ndarray | slice = slice(None)

    @classmethod
    def per_grader(cls, edges: Edges, chains: Chains) -> Self:
        none = np.zeros(edges.graders, dtype=int)
        return cls(edges.grader, none, none, [edges.graders], chains)

    @classmethod
    def shared(cls, edges: Edges, chains: Chains) -> Self:
        chains = replace(chains, fixed={"tau_b": SHARED_BIAS_PRECISION, **chains.fixed})
        return cls.per_grader(replace(edges, grader=np.zeros_like(edges.grader)), chains)

    @classmethod
    def drifting(cls, edges: Edges, chains: Chains) -> Self:
        grader, assignment, turn_of = edges.turns()
        turn = np.arange(len(grader))
        depth = turn - np.searchsorted(grader, grader)
        steps = np.where(depth > 0, assignment - assignment[turn - 1], assignment)
        order = np.argsort(depth, kind="stable")
        node = np.argsort(order)
        biases = cls(
            node[turn_of], node[order - 1], steps[order], np.bincount(depth).cumsum().tolist(), chains
        )
        biases.latest = node[np.bincount(grader).cumsum() - 1]
        return biases

    def of_reviews(self) -> np.ndarray:
        return self.nodes.spread(self.value)

    def of_graders(self) -> np.ndarray:
        """At each grader's latest assignment. One column if all share it."""
        return self.value[:, self.latest]

    def update(self, weights: np.ndarray, gaps: np.ndarray, learning: bool) -> None:
        """Draw whole walks at once, given each review's precision and its distance from the grade."""
        evidence = self.nodes.sum(weights), self.nodes.sum(weights * gaps)
        afresh = learning and (self.tau_b.learnt or (self.walks and self.tau_w.learnt))
        if afresh:
            self.tau_b.learn(lambda tau_b: self._log_likelihood(*evidence, tau_b, self.tau_w.value))
            if self.walks:
                self.tau_w.learn(lambda tau_w: self._log_likelihood(*evidence, self.tau_b.value, tau_w))
        variance = self._variance(self.tau_b.value, self.tau_w.value)
        precision, weighted_sum = self._filter(*evidence, variance)
        precision = precision + 1 / variance
        mean = weighted_sum / precision
        old, new = self.value, np.empty_like(self.value)
        for level in (self.roots, *self.later):
            centre, gap = mean[:, level], old[:, level] - mean[:, level]
            if level is not self.roots:
                inherited = 1 / (variance[:, level] * precision[:, level])
                centre = centre + inherited * new[:, self.parents[level]]
                gap -= inherited * old[:, self.parents[level]]
            new[:, level] = normal_step(self.rng, centre, precision[:, level], None if afresh else gap)
        self.value = new

    def resistance(self) -> tuple[np.ndarray, np.ndarray]:
        """(p, h) such that lowering every bias by c adds h c - p c^2 / 2 to the log prior."""
        starts = self.value[:, self.roots]
        precision = 1 / self._variance(self.tau_b.value, self.tau_w.value)[:, self.roots]
        return total(precision) * (starts.shape[1] / precision.shape[1]), total(precision * starts)

    def _variance(self, tau_b: np.ndarray, tau_w: np.ndarray) -> np.ndarray:
        """Of each node about its parent. One column if all are alike."""
        if not self.walks:
            return 1 / tau_b
        variance = self.steps / tau_w
        variance[:, self.roots] += 1 / tau_b
        return variance

    def _filter(
        self, precision: np.ndarray, weighted_sum: np.ndarray, variance: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Add to each node's evidence that of the nodes after it."""
        if self.later:
            precision, weighted_sum = precision.copy(), weighted_sum.copy()
        for level in reversed(self.later):
            kept = 1 / (1 + variance[:, level] * precision[:, level])
            precision[:, self.parents[level]] += kept * precision[:, level]
            weighted_sum[:, self.parents[level]] += kept * weighted_sum[:, level]
        return precision, weighted_sum

    def _log_likelihood(
        self, precision: np.ndarray, weighted_sum: np.ndarray, tau_b: np.ndarray, tau_w: np.ndarray
    ) -> np.ndarray:
        """With the biases integrated out."""
        variance = self._variance(tau_b, tau_w)
        precision, weighted_sum = self._filter(precision, weighted_sum, variance)
        inflation = 1 + variance * precision
        return 0.5 * total(weighted_sum**2 * variance / inflation - np.log(inflation))
