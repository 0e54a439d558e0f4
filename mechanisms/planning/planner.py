"""Answers a question by simulating rounds of classes, so that a first answer comes early and then sharpens."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from mechanisms.errors import InputError
from mechanisms.planning import wording
from mechanisms.planning.allocations import OVERLAP, BudgetAllocation, real_allocations, with_rest_regraded
from mechanisms.planning.answer import Answer, Need, Option
from mechanisms.planning.dominance import first_order, second_order
from mechanisms.planning.goals import GOALS
from mechanisms.planning.question import Question
from mechanisms.planning.trials import Outcome, Trials, run_trials

MOST_PLANS = 7
MOST_SIMULATIONS = 2_000
Z95 = 1.96

_FEWEST_CLASSES, _MOST_CLASSES, _REVIEWS_IN_ALL = 24, 400, 48_000
_FEWEST_IN_A_ROUND, _REVIEWS_IN_FIRST_ROUND = 3, 5_000
_CURVE_POINTS = 13

Report = Callable[[float, Answer], None]
"""Called after each round, with the share done and the answer so far."""


def make_plan(
    question: Question, simulations: int | None = None, seed: int = 0, progress: Report | None = None
) -> Answer:
    """By default it simulates 100 classes of 120 students with 4 reviews each, or as much work at other sizes."""
    reviews = question.size.simulated(max(question.peer_reviews, question.students))
    if simulations is None:
        simulations = min(max(_REVIEWS_IN_ALL // reviews, _FEWEST_CLASSES), _MOST_CLASSES)
    if not _FEWEST_IN_A_ROUND <= simulations <= MOST_SIMULATIONS or seed < 0:
        raise InputError(
            f"The simulations must number from {_FEWEST_IN_A_ROUND} to {MOST_SIMULATIONS:,}, and the seed be 0 or more."
        )
    evidence = _Evidence(question)
    first = min(max(_REVIEWS_IN_FIRST_ROUND // reviews, _FEWEST_IN_A_ROUND), 20)
    while True:
        # Rounds grow, but only to an eighth of the work, so that a cancellation is soon noticed.
        count = min(max(first, min(evidence.classes // 2, simulations // 8)), simulations - evidence.classes)
        evidence.add(count, seed=seed * MOST_SIMULATIONS + evidence.classes)
        is_final = evidence.classes == simulations
        if progress or is_final:
            answer = evidence.answer(is_final)
            if progress:
                progress(evidence.classes / simulations, answer)
            if is_final:
                return answer


def margin(of_classes: np.ndarray) -> float:
    return float(Z95 * of_classes.std(ddof=1) / math.sqrt(len(of_classes)))


class _Evidence:
    """The rounds so far."""

    def __init__(self, question: Question) -> None:
        self.question, self.goal = question, GOALS[question.goal]
        self.rounds: list[Trials] = []
        self.classes = 0
        self._figures: dict[BudgetAllocation, np.ndarray] = {}
        self.for_budget = [] if question.budget is None else self._layouts(question.budget, MOST_PLANS)
        # The reverse question may need more hours than the budget has, and then more work can go to staff.
        wider = [] if question.target_error is None else self._layouts(question.submissions, MOST_PLANS - 2)
        self.layouts = sorted({*self.for_budget, *wider}, reverse=True)

    def add(self, count: int, seed: int) -> None:
        self.rounds.append(run_trials(self.question.course, self.question.size, self.layouts, count, seed))
        self.classes += count
        self._figures.clear()

    def answer(self, is_final: bool) -> Answer:
        question, target = self.question, self.question.target_error
        needed = None if target is None else self._need(target)
        if question.budget is not None:
            allocations = self._spending(question.budget, self.for_budget)
        else:
            assert needed
            allocations = self._spending(needed.staff_grades, self.layouts)
        instructor = question.width * np.concatenate([trials.instructor_errors for trials in self.rounds])
        best = min(map(self._of_classes, allocations), key=np.mean)
        plans = [self._option(allocation, best, instructor) for allocation in allocations]
        # Of plans that cannot be told apart, the first gives the most students their peers' feedback.
        limit = max(needed.target_error, needed.error) if needed and question.budget is None else math.inf
        recommended = next(
            place
            for place, plan in enumerate(plans)
            if plan.is_tied and self._error(allocations[place]) <= limit
        )
        alone = {goal.name: float(goal.of_classes(instructor).mean()) for goal in GOALS}
        answer = Answer(
            goal=question.goal,
            plans=plans,
            recommended=recommended,
            instructor=alone | {"hours": question.submissions * question.minutes / 60},
            needed=needed,
            curve=self._curve(plans[recommended].staff_grades),
            reserve=question.reserve,
            minutes=question.minutes,
            parameters="course" if question.course else "dissertation",
            simulations=self.classes,
            is_final=is_final,
        )
        return replace(
            answer, summary=wording.summary(question, answer), notes=wording.notes(question, answer)
        )

    def _layouts(self, staff_grades: int, most: int) -> list[int]:
        """Numbers of peer-graded submissions, evenly spread over the allocations if there are many."""
        question = self.question
        if question.staff_only is not None:
            return [min(question.submissions - question.staff_only, question.peer_reviews)]
        every = real_allocations(question.submissions, question.peer_reviews, staff_grades, question.students)
        places = np.unique(np.linspace(0, len(every) - 1, most).round().astype(int))
        return [every[place].peer_graded for place in places]

    def _allocation(self, layout: int, staff_grades: int) -> BudgetAllocation:
        return with_rest_regraded(self.question.submissions, layout, self.question.peer_reviews, staff_grades)

    def _least_budget(self, layout: int) -> int:
        overlap = min(OVERLAP, layout) if layout < self.layouts[0] else 0
        return self.question.submissions - layout + overlap

    def _spending(self, staff_grades: int, layouts: Sequence[int]) -> list[BudgetAllocation]:
        return [
            self._allocation(layout, staff_grades)
            for layout in layouts
            if self._least_budget(layout) <= staff_grades
        ]

    def _outcome(self, allocation: BudgetAllocation) -> Outcome:
        rounds = [trials.outcome(allocation) for trials in self.rounds]
        return Outcome(*map(np.concatenate, zip(*rounds, strict=True)))

    def _of_classes(self, allocation: BudgetAllocation) -> np.ndarray:
        if allocation not in self._figures:
            self._figures[allocation] = self.goal.of_classes(
                self.question.width * self._outcome(allocation).errors
            )
        return self._figures[allocation]

    def _error(self, allocation: BudgetAllocation) -> float:
        return float(self._of_classes(allocation).mean())

    def _best(self, staff_grades: int) -> BudgetAllocation:
        return min(self._spending(staff_grades, self.layouts), key=self._error)

    def _fewest_grades(self, target: float) -> int:
        """All the submissions, if even that is not enough."""
        budgets = range(self._least_budget(self.layouts[0]), self.question.submissions)
        return budgets.start + bisect_left(
            budgets, True, key=lambda grades: self._error(self._best(grades)) <= target
        )

    def _need(self, target: float) -> Need:
        best = self._best(self._fewest_grades(target))
        doubt, hours_for = margin(self._of_classes(best)), self.question.hours_for
        hours = hours_for(best.staff_grades)
        return Need(
            target_error=target,
            is_reached=self._error(best) <= target,
            error=self._error(best),
            staff_grades=best.staff_grades,
            staff_only=best.staff_only,
            hours=hours,
            hours_low=min(hours, hours_for(self._fewest_grades(target + doubt))),
            hours_high=max(hours, hours_for(self._fewest_grades(target - doubt))),
            cost=self._cost(hours),
        )

    def _curve(self, through: int) -> list[dict[str, float]]:
        spread = np.linspace(self._least_budget(self.layouts[0]), self.question.submissions, _CURVE_POINTS)
        return [
            {"hours": self.question.hours_for(grades), "error": self._error(self._best(grades))}
            for grades in sorted({*spread.round().astype(int).tolist(), through})
        ]

    def _cost(self, hours: float) -> float | None:
        return None if self.question.hourly_rate is None else hours * self.question.hourly_rate

    def _option(self, allocation: BudgetAllocation, best: np.ndarray, instructor: np.ndarray) -> Option:
        outcome, width = self._outcome(allocation), self.question.width
        errors, hours = width * outcome.errors, self.question.hours_for(allocation.staff_grades)
        average, worst = (GOALS[name].of_classes(errors) for name in ("average", "worst"))
        own, theirs = np.split(self.goal.of_classes(np.concatenate([errors, instructor])), 2)
        chance, behind = float(np.mean(own <= theirs)), self._of_classes(allocation) - best
        # Agresti and Coull's interval, which keeps a width when every class went the same way.
        adjusted = (chance * self.classes + 2) / (self.classes + 4)
        return Option(
            name=wording.name_of(allocation),
            **vars(allocation),
            peers_per_submission=allocation.peers_per_submission,
            staff_grades=allocation.staff_grades,
            hours=hours,
            cost=self._cost(hours),
            average=float(average.mean()),
            average_margin=margin(average),
            worst=float(worst.mean()),
            worst_margin=margin(worst),
            chance=chance,
            chance_margin=Z95 * math.sqrt(adjusted * (1 - adjusted) / (self.classes + 4)),
            chance_first_order=float(first_order(-(errors**2), -(instructor**2)).mean()),
            chance_second_order=float(second_order(-(errors**2), -(instructor**2)).mean()),
            check_gap=width * math.sqrt(np.mean(outcome.surprises**2)) if allocation.regraded else None,
            is_tied=bool(behind.mean() <= margin(behind)),
        )
