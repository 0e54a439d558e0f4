"""What the planner answers. Errors are in points, and each `_margin` is half of a 95% interval of the simulation."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Option:
    name: str
    peer_graded: int
    regraded: int
    staff_only: int
    peers_per_submission: int
    peer_reviews: int
    staff_grades: int
    hours: float
    """With the reserve."""
    cost: float | None
    average: float
    average_margin: float
    worst: float
    worst_margin: float
    chance: float
    """That a class is graded at least as well, by the goal's measure, as if one instructor graded it all."""
    chance_margin: float
    chance_first_order: float
    chance_second_order: float
    """That it dominates the instructor in squared error."""
    check_gap: float | None
    """The typical gap between a check and the grade estimated without it: what can be measured afterwards."""
    is_tied: bool
    """Whether the simulation cannot tell it from the best."""


@dataclass(frozen=True)
class Need:
    """The fewest staff grades that reach an error or, if none do, those that come nearest."""

    target_error: float
    is_reached: bool
    error: float
    staff_grades: int
    staff_only: int
    hours: float
    hours_low: float
    hours_high: float
    """What it would take if the error were lower or higher by the simulation's margin."""
    cost: float | None


@dataclass(frozen=True)
class Answer:
    goal: str
    plans: list[Option]
    recommended: int
    """A place in `plans`."""
    instructor: dict[str, float]
    """`average`, `worst` and `hours` if one instructor graded everything."""
    needed: Need | None
    curve: list[dict[str, float]]
    """The least `error` at each number of `hours`, by the goal's measure."""
    reserve: int
    minutes: float
    parameters: str
    """`course` or `dissertation`."""
    simulations: int
    is_final: bool
    summary: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)
