"""The planner's answer in plain words, the same on a page, in the API and at the command line."""

import math

from mechanisms.classroom.sheet import counted
from mechanisms.planning.allocations import OVERLAP, BudgetAllocation
from mechanisms.planning.answer import Answer, Need, Option
from mechanisms.planning.goals import GOALS
from mechanisms.planning.question import Question


def name_of(allocation: BudgetAllocation) -> str:
    if not allocation.staff_only:
        return "Trust but verify" if allocation.regraded else "Peers alone"
    return "Divide and conquer" if allocation.regraded <= OVERLAP else "A mix"


def described(plan: Option) -> str:
    about = "about " * bool(plan.peer_reviews % plan.peer_graded)
    peers = f"{about}{counted(plan.peers_per_submission, 'peer review')}"
    if not plan.staff_only:
        checks = (
            f"staff check the {plan.regraded:,} that need it most" if plan.regraded else "staff check none"
        )
        return f"Every submission gets {peers}, and {checks}."
    checks = f", and staff check {plan.regraded:,} of those to learn how peers differ from them" * bool(
        plan.regraded
    )
    return (
        f"Staff alone grade {counted(plan.staff_only, 'submission')}, drawn at random. "
        f"The other {plan.peer_graded:,} get {peers} each{checks}."
    )


def summary(question: Question, answer: Answer) -> list[str]:
    plan, measure = answer.plans[answer.recommended], GOALS[answer.goal].measure
    kept = f", with {counted(answer.reserve, 'grading')} kept back for appeals and unreviewed work" * bool(
        answer.reserve
    )
    lines = [
        f"{described(plan)} That takes {_hours(plan.hours, plan.cost)}{kept}.",
        f"A typical grade will be about {_points(plan.average, question)} points from the one it deserves, and one "
        f"in twenty more than {_points(plan.worst, question)}. One instructor grading everything would take "
        f"{_hours(answer.instructor['hours'])} for {_points(answer.instructor['average'], question)} and "
        f"{_points(answer.instructor['worst'], question)}.",
        f"The chance that this plan's {measure} is at least as good as that instructor's is {plan.chance:.0%} "
        f"(± {plan.chance_margin:.0%}).",
    ]
    if (tied := sum(each.is_tied for each in answer.plans)) > 1:
        which = (
            f"The {tied} plans" if tied == len(answer.plans) else f"{tied} of the {len(answer.plans)} plans"
        )
        lines.append(
            f"{which} cannot be told apart: they differ by less than the simulation's own error. "
            "This one gives the most students feedback from their peers."
        )
    return [_in_reverse(question, answer.needed, measure), *lines] if answer.needed else lines


def notes(question: Question, answer: Answer) -> list[str]:
    if course := question.course:
        lines = [
            f"These figures use this course's own parameters, fitted to {counted(course.reviews, 'peer review')} "
            f"and {counted(course.staff_grades, 'staff check')}."
        ]
        if not course.knows_staff_error:
            lines.append(
                "Too little work has been graded by two staff members to measure their own error. It is taken to "
                "be about half of what peers cannot predict, and the chances allow for that doubt."
            )
        if course.staff_grades < 2 * OVERLAP:
            lines.append("With so few checks, how far peers differ from staff is still mostly an assumption.")
    else:
        lines = [
            "These figures use the parameters of Burrell's dissertation, stretched from its scale of 0 to 5, not "
            "this course's own. There, peers are right on average and a staff grade is weighed together with "
            "theirs. Secondmark releases a staff grade as it is given, so take the figures as a guide."
        ]
    lines.append(
        f"They come from {answer.simulations:,} simulated classes. Each ± is the simulation's own error (95%)."
    )
    if question.staff_only is not None:
        lines.append("Reviewing has begun, so only the number of checks is left to plan.")
    if question.size.shrinkage < 1:
        lines.append(
            f"The classes had {question.size.simulated(question.students):,} students, with the budget in "
            "proportion. In your larger class luck counts for less, so the chances lie further from 50%."
        )
    if question.budget is not None and question.budget > question.submissions:
        lines.append(f"The budget has {counted(question.budget - question.submissions, 'grading')} to spare.")
    if answer.plans[answer.recommended].regraded < min(OVERLAP, question.submissions):
        lines.append(
            f"With under {OVERLAP} checks, a class whose peers are all generous or all harsh may go unnoticed."
        )
    return lines


def _in_reverse(question: Question, need: Need, measure: str) -> str:
    if not need.is_reached:
        return (
            f"No number of hours brings the {measure} down to {need.target_error:g} points. With staff grading "
            f"everything, in {_hours(need.hours, need.cost)}, it is {_points(need.error, question)}."
        )
    return (
        f"Bringing the {measure} down to {need.target_error:g} points takes at least {_hours(need.hours, need.cost)}. "
        f"The simulation's error puts that between {need.hours_low:,.1f} and {need.hours_high:,.1f}."
    )


def _points(value: float, question: Question) -> str:
    """To a thousandth of the scale."""
    return f"{value:,.{max(0, 3 - round(math.log10(question.width)))}f}"


def _hours(hours: float, cost: float | None = None) -> str:
    return f"{hours:,.1f} staff hours" + ("" if cost is None else f" (costing {cost:,.2f})")
