"""One semester, simulated or real, scored by every mechanism under comparison."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gradefiles.console import notify
from mechanisms.errors import InputError
from mechanisms.metagrading import DISSERTATION, MECHANISMS, Options, Reports
from mechanisms.metagrading.pairing import PUBLISHED_FLOOR
from simulations.agents import Semester, simulate_semester
from simulations.experiment import Study, Unit, batches
from simulations.peers.settings import Scoring

MOST_PAIRS = 10_000_000
_PAIRS_IN_A_UNIT = 600_000  # about a second's work for the usual mechanisms
_LEAST_CLUSTER = 4
_DECIMALS = 12


class Variant(NamedTuple):
    mechanism: str
    bias_correction: bool


def variants(settings: Scoring) -> list[Variant]:
    return [
        Variant(name, corrected)
        for name in settings.mechanisms
        for corrected in (settings.bias_correction if MECHANISMS[name].corrects_bias else (False,))
    ]


@dataclass(frozen=True)
class Scorer:
    """A variant with its luck fixed, so that two scorings differ only by the reports."""

    variant: Variant
    options: Options

    @classmethod
    def of(cls, variant: Variant, settings: Scoring, priors: Mapping[str, float], seed: int) -> "Scorer":
        told = priors if settings.known_prior else {}
        return cls(
            variant, Options(variant.bias_correction, told, settings.as_published, seed, settings.biased)
        )

    def __call__(self, reports: Reports) -> np.ndarray:
        # Rounded, so that the order of a sum cannot part students who earned the same.
        return np.round(MECHANISMS[self.variant.mechanism].scores(reports, self.options), _DECIMALS)

    def bounded(self, reports: Reports) -> np.ndarray:
        """Before it takes a correlation, the dissertation's program puts a floor under each total."""
        return np.maximum(self(reports), PUBLISHED_FLOOR / np.maximum(reports.by_grader.counts, 1))


def simulated_units(
    settings: Scoring, students: int, semesters: int, sweep: list[tuple[int, int, int]]
) -> list[Unit]:
    """`sweep` has, for each point, its x, its number of assignments and how often a semester is scored."""
    reviews = settings.reviews_per_student
    pairs = students * reviews * (reviews - 1) // 2
    if (most := pairs * max(assignments for _, assignments, _ in sweep)) > MOST_PAIRS:
        raise InputError(
            f"A semester of this size has {most:,} pairs of reviews of one submission; the limit is {MOST_PAIRS:,}."
        )
    simulate_semester(np.random.default_rng(0), students, 1, reviews)  # refuses an impossible class
    if left_out := [name for name in settings.mechanisms if not _is_possible(name, settings, students)]:
        cause = (
            f"{', '.join(left_out)} needs clusters: {_LEAST_CLUSTER} or more reviews per student, "
            "and a number of students that is a multiple of that"
        )
        if len(left_out) == len(settings.mechanisms):
            raise InputError(f"{cause}.")
        notify([f"{cause}. It is left out."])
    return [
        {"x": x, **batch}
        for x, assignments, scorings in sweep
        for batch in batches(
            semesters, max(_PAIRS_IN_A_UNIT // (max(pairs, 600) * assignments * scorings), 1)
        )
    ]


def simulated(
    study: Study[Any], unit: Unit, assignments: int, active: int | None = None
) -> Iterator[tuple[int, Semester, list[Scorer]]]:
    """Each of the unit's semesters with its number and scorers; again in clusters, for those that need them.

    A semester depends on its x and number alone. So mechanisms are compared on the same semesters, and neither
    adding one nor adding semesters changes what the others saw.
    """
    settings = study.settings
    chosen = [one for one in variants(settings) if _is_possible(one.mechanism, settings, settings.students)]
    for number in range(unit["first"], unit["first"] + unit["count"]):
        for clustered in (False, True):
            if alike := [one for one in chosen if MECHANISMS[one.mechanism].needs_clusters == clustered]:
                rng = study.rng("semester", unit["x"], number, clustered)
                semester = simulate_semester(
                    rng,
                    settings.students,
                    assignments,
                    settings.reviews_per_student,
                    biased=settings.biased,
                    active=active,
                    clustered=clustered,
                )
                seed = int(rng.integers(2**63))
                yield number, semester, [Scorer.of(one, settings, DISSERTATION, seed) for one in alike]


def _is_possible(mechanism: str, settings: Scoring, students: int) -> bool:
    size = settings.reviews_per_student
    return not MECHANISMS[mechanism].needs_clusters or (size >= _LEAST_CLUSTER and students % size == 0)
