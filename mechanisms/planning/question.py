"""What is asked of the planner, checked, and turned from money or hours into staff grades."""

import math
from dataclasses import dataclass

from mechanisms.classroom import Scale, check_scale
from mechanisms.classroom.sheet import counted
from mechanisms.errors import InputError
from mechanisms.planning.allocations import check_feasible
from mechanisms.planning.assumptions import CourseParameters
from mechanisms.planning.goals import DEFAULT_GOAL, GOALS
from mechanisms.planning.trials import Size

MOST_STUDENTS = 100_000
MOST_REVIEWS_EACH = 20
MOST_STUDENTS_PER_SUBMISSION = 20
MOST_MINUTES = 600
LARGEST_AMOUNT = 1e9
DEFAULT_MINUTES = 10.0
APPEALS_PERCENT, UNREVIEWED_PERCENT = 5.0, 2.0


def grades_in(hours: float, minutes: float) -> int:
    """Whole gradings. The hair's breadth is for hours that were themselves worked out from gradings."""
    return math.floor(60 * hours / minutes + 1e-9)


def reserve_for(
    submissions: int, percents: tuple[float, float] = (APPEALS_PERCENT, UNREVIEWED_PERCENT)
) -> int:
    """Gradings kept back for appeals, and for work that its reviewers fail to review."""
    return sum(math.ceil(submissions * percent / 100 - 1e-9) for percent in percents)


@dataclass(frozen=True)
class Question:
    """The budget is one of `staff_grades`, `hours` and `money`. With none, `target_error` decides it."""

    students: int
    peer_reviews: int
    submissions: int
    staff_grades: int | None = None
    """For the plan itself: no reserve is taken from these."""
    hours: float | None = None
    money: float | None = None
    hourly_rate: float | None = None
    minutes: float = DEFAULT_MINUTES
    goal: str = DEFAULT_GOAL
    target_error: float | None = None
    """In points, by the goal's measure."""
    scale: Scale = (0, 10)
    appeals_percent: float = APPEALS_PERCENT
    unreviewed_percent: float = UNREVIEWED_PERCENT
    staff_only: int | None = None
    """How many submissions staff grade alone, where it is too late to choose."""
    course: CourseParameters | None = None

    def __post_init__(self) -> None:
        GOALS[self.goal]
        check_scale(self.scale)
        self._check_class()
        self._check_budget()

    @property
    def size(self) -> Size:
        return Size(self.students, self.submissions, self.peer_reviews)

    @property
    def width(self) -> float:
        return self.scale[1] - self.scale[0]

    @property
    def reserve(self) -> int:
        percents = self.appeals_percent, self.unreviewed_percent
        return 0 if self.staff_grades is not None else reserve_for(self.submissions, percents)

    @property
    def budget_hours(self) -> float | None:
        return self.money / self.hourly_rate if self.money is not None and self.hourly_rate else self.hours

    @property
    def budget(self) -> int | None:
        """The staff grades that a plan may use."""
        hours = self.budget_hours
        return self.staff_grades if hours is None else grades_in(hours, self.minutes) - self.reserve

    def hours_for(self, staff_grades: int) -> float:
        """With the reserve."""
        return (staff_grades + self.reserve) * self.minutes / 60

    def _check_class(self) -> None:
        _within("The number of students", self.students, 2, MOST_STUDENTS)
        fewest = max(2, math.ceil(self.students / MOST_STUDENTS_PER_SUBMISSION))
        _within("The number of submissions", self.submissions, fewest, self.students)
        _within("The number of peer reviews", self.peer_reviews, 2, MOST_REVIEWS_EACH * self.students)
        _within("The number that staff grade alone", self.staff_only or 0, 0, self.submissions - 2)
        others = self.submissions - (self.staff_only or 0) - 1
        if self.peer_reviews > self.students * others:
            raise InputError(
                f"Each student has only {counted(others, 'other submission')} to review, so this class can "
                f"give at most {self.students * others:,} peer reviews, not {self.peer_reviews:,}."
            )

    def _check_budget(self) -> None:
        _within("The minutes for one grading", self.minutes, 0.1, MOST_MINUTES)
        _within("The percentage of appeals", self.appeals_percent, 0, 100)
        _within("The percentage of unreviewed work", self.unreviewed_percent, 0, 100)
        amounts = {"staff grades": self.staff_grades, "staff hours": self.hours, "money": self.money}
        for name, amount in (amounts | {"error to reach": self.target_error}).items():
            _within(f"The {name}", amount or 0, 0, LARGEST_AMOUNT)
        _within("The hourly rate", 1 if self.hourly_rate is None else self.hourly_rate, 0.01, LARGEST_AMOUNT)
        if len(given := [name for name, amount in amounts.items() if amount is not None]) > 1:
            raise InputError(f"Give the budget in one way, not as both {given[0]} and {given[1]}.")
        if not given and self.target_error is None:
            raise InputError("Give a budget, or an error to reach.")
        if self.money is not None and self.hourly_rate is None:
            raise InputError("A budget in money needs the hourly rate.")
        alone = max(self.submissions - self.peer_reviews, self.staff_only or 0)
        if (hours := self.budget_hours) is not None and (self.budget or 0) < alone:
            needs = [f"{counted(self.reserve, 'grading')} kept back for appeals and unreviewed work"] * bool(
                self.reserve
            )
            needs += [f"{counted(alone, 'submission')} that no peer will review"] * bool(alone)
            raise InputError(
                f"At {self.minutes:g} minutes each, {hours:.4g} hours pay for "
                f"{counted(grades_in(hours, self.minutes), 'grading')}. That does not cover the "
                f"{' and the '.join(needs)}. It takes at least {math.ceil(100 * self.hours_for(alone)) / 100:g} hours."
            )
        if self.staff_grades is not None:
            check_feasible(self.submissions, self.peer_reviews, self.staff_grades)
        if self.staff_grades is not None and self.staff_grades < alone:
            raise InputError(f"Staff already have {counted(alone, 'submission')} to grade alone.")


def _within(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise InputError(f"{name} must be from {least:,.10g} to {most:,.10g}, not {value:,.10g}.")
