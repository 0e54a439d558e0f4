"""The Gibbs sweep."""

from collections.abc import Callable, Sequence

import numpy as np

from mechanisms.classroom import Classroom
from mechanisms.models.published.biases import Biases
from mechanisms.models.published.edges import Edges, staff_grades
from mechanisms.models.published.grades import Grades
from mechanisms.models.published.hyperparameters import TUNING_SWEEPS, Chains
from mechanisms.models.published.panel import Panel, Precisions
from mechanisms.models.published.reliabilities import Reliabilities
from mechanisms.models.sampling.steps import LogDensity, normal_step, tilted_normal_step

MakeBiases = Callable[[Edges, Chains], Biases]

# Hyperparameters cost several sweeps to update and move grades little, once they have been found.
_LEARN_EVERY = 5
# So many biases average out, and leave the class's level little room to move.
_MANY_BIASES = 200


class Sampler:
    def __init__(self, grades: Grades, panels: Sequence[Panel]) -> None:
        """The first panel is the peers'."""
        self.rng, self.grades, self.panels, self.peers = grades.rng, grades, panels, panels[0]
        self.notices: tuple[str, ...] = ()
        self._sweeps = 0

    def start_near_reviews(self) -> None:
        """A first pass as PG1, for samplers that are slow to come in from afar."""
        precision, weighted_sum = self.peers.evidence(self.peers.weights())
        self.grades.learn(precision, weighted_sum)
        self.grades.draw(precision, weighted_sum, afresh=True)

    def sweep(self) -> None:
        self.step(learning=self._sweeps < TUNING_SWEEPS or self._sweeps % _LEARN_EVERY == 0)
        self._sweeps += 1

    def traits(self) -> dict[str, np.ndarray]:
        """Of each peer."""
        return {"bias": self.peers.biases.of_graders(), "reliability": self.peers.precisions.of_graders()}

    def step(self, learning: bool) -> None:
        self.update_all(learning)
        if learning or self.peers.biases.nodes.size < _MANY_BIASES:
            self.shift(self.panels)

    def update_all(self, learning: bool, mean_tilt: LogDensity | None = None) -> None:
        weights = [panel.weights() for panel in self.panels]
        precision, weighted_sum = add([p.evidence(w) for p, w in zip(self.panels, weights, strict=True)])
        afresh = learning and self.grades.learn(precision, weighted_sum, mean_tilt)
        self.grades.draw(precision, weighted_sum, afresh)
        for panel, panel_weights in zip(self.panels, weights, strict=True):
            panel.update(panel_weights, learning)

    def shift(self, moving: Sequence[Panel], tilt: LogDensity | None = None) -> None:
        """Raise the grades and lower these panels' biases by one amount, drawn from its conditional.

        Reviews cannot tell a good class from a generous one, so other steps only creep along this line.
        """
        parts = [self.grades.resistance(), *(panel.biases.resistance() for panel in moving)]
        for panel in self.panels:
            if panel not in moving:
                parts.append(panel.resistance(slice(None)))
            elif len(panel.of_pinned_work):
                precision, pull = panel.resistance(panel.of_pinned_work)
                parts.append((precision, -pull))
        precision, pull = add(parts)
        mean = pull / precision
        if tilt is None:
            amount = normal_step(self.rng, mean, precision, gap=-mean)
        else:
            amount = tilted_normal_step(self.rng, np.zeros_like(mean), mean, precision, tilt)
        self.grades.shift(amount)
        for panel in moving:
            panel.biases.value -= amount


def add(parts: Sequence[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    first, second = parts[0]
    for part in parts[1:]:
        first, second = first + part[0], second + part[1]
    return first, second


def gaussian_sampler(
    classroom: Classroom,
    chains: Chains,
    biases: MakeBiases = Biases.per_grader,
    reliabilities: Callable[[Edges, Chains], Precisions] = Reliabilities,
) -> Sampler:
    """For the models in which reports are exact and a staff grade is the true grade."""
    edges = Edges.of_peers(classroom)
    grades = Grades(classroom.assignment_of, staff_grades(classroom), chains)
    return Sampler(grades, [Panel(edges, grades, biases(edges, chains), reliabilities(edges, chains))])
