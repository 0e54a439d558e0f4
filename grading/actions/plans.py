"""Asking the planner, and putting one of its plans in force."""

import hashlib
import math
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.db import transaction

from grading import access, budgets, plans
from grading.actions.base import acting, changing, log
from grading.jobs import runner
from grading.models import Assignment, Budget, Job, Member, Phase, Plan
from mechanisms.classroom.sheet import counted
from mechanisms.errors import InputError
from mechanisms.planning.question import APPEALS_PERCENT, DEFAULT_MINUTES, UNREVIEWED_PERCENT, Question

ROUNDING_HOURS = 1e-6


def ask(actor: Member, assignment: Assignment, **entries: Any) -> Plan:
    """Starts the simulation. An entry that is None or absent is taken from the course and its department."""
    with acting(actor, assignment, access.INSTRUCTORS):
        _refuse_if_released(assignment)
        entries = {name: value for name, value in entries.items() if value is not None}
        question = question_for(assignment, **entries)
        plan = Plan.objects.filter(assignment=assignment).first() or Plan(assignment=assignment)
        plan.entries, plan.question, plan.answer, plan.asked = entries, asdict(question), None, plan.asked + 1
        plan.save()
        runner.cancel("plan", assignment.pk)
        runner.request("plan", assignment.pk, assignment.course)
    return plan


def defaults_for(assignment: Assignment, allowed: budgets.Allowance | None) -> dict[str, Any]:
    """What the course and its department supply for the entries that are left out, and its `submissions`."""
    students, submissions = plans.class_sizes([assignment])[assignment.pk]
    timing = plans.measured_timings([assignment.course_id]).get(assignment.course_id)
    return {
        "students": students or None,
        "submissions": submissions,
        "reviews_per_student": plans.reviews_each(assignment, students),
        "minutes": timing.minutes if timing else allowed.budget.minutes if allowed else DEFAULT_MINUTES,
        "hours": allowed.suggested if allowed else None,
        "hourly_rate": allowed.budget.hourly_rate if allowed else None,
        "appeals_percent": APPEALS_PERCENT,
        "unreviewed_percent": UNREVIEWED_PERCENT,
    }


def question_for(assignment: Assignment, **entries: Any) -> Question:
    """More hours than the course's share may be asked about. It is applying such a plan that is refused."""
    allowed = budgets.allowance(assignment)
    defaults = defaults_for(assignment, allowed)
    if entries.keys() & {"hours", "money", "target_error"}:
        defaults["hours"] = None
    elif allowed and not allowed.most:
        _refuse_beyond_share(allowed, math.inf)
    values = defaults | entries
    if not (students := values["students"]):
        raise InputError("The course has no students yet. Say how many you expect.")
    # Groups are taken to be as large in the class that is expected as in the one that is enrolled.
    values["submissions"] = round(students * (defaults["submissions"] or 1) / (defaults["students"] or 1))
    reviews = values.pop("reviews_per_student")
    if "reviews_per_student" not in entries:
        reviews = min(reviews, values["submissions"] - 1)
    return Question(
        **values,
        peer_reviews=students * reviews,
        scale=assignment.scale,
        staff_only=plans.settled_staff_only(assignment),
        course=plans.fitted_parameters([assignment.course_id]).get(assignment.course_id),
    )


def cancel(actor: Member, assignment: Assignment) -> None:
    """The answer so far stays, and can be applied."""
    with acting(actor, assignment, access.INSTRUCTORS):
        runner.cancel("plan", assignment.pk)


def store_answer(run: runner.Run, plan: Plan, answer: dict[str, Any]) -> None:
    with changing(plan.assignment):
        if not run.held().exists() or not Plan.objects.filter(pk=plan.pk, asked=plan.asked).update(
            answer=answer
        ):
            raise runner.Superseded


def apply_plan(
    actor: Member, assignment: Assignment, choice: int | None = None, asked: int | None = None
) -> Plan:
    """Puts one of the answer's plans in force, by default the recommended one, in place of any other.

    It sets the reviews per student, has reviewers reallocated if they have been assigned, and limits the queue.
    """
    with transaction.atomic():
        # Before the course's lock, and until the end, so that a split cannot take the same hours.
        if budget := budgets.budget_of(assignment.course):
            Budget.objects.select_for_update(no_key=True).filter(pk=budget.pk).first()
        with acting(actor, assignment, access.INSTRUCTORS):
            _refuse_if_released(assignment)
            plan = Plan.objects.filter(assignment=assignment).first()
            if plan is None or plan.answer is None:
                raise InputError("There is no plan to apply yet.")
            if asked is not None and asked != plan.asked:
                raise InputError(
                    "The planner has been asked something else since you looked. Look again first."
                )
            choice = plan.answer["recommended"] if choice is None else choice
            if not 0 <= choice < len(plan.answer["plans"]):
                raise InputError(f"Choose a plan from 0 to {len(plan.answer['plans']) - 1}.")
            chosen = plan.answer["plans"][choice]
            _refuse_beyond_share(budgets.allowance(assignment), chosen["hours"])
            _lay_out(plan, assignment, chosen)
            plan.applied = chosen | {name: plan.answer[name] for name in ("minutes", "parameters", "reserve")}
            plan.applied_hours = chosen["hours"]
            plan.save()
            log(
                actor,
                "plan applied",
                assignment,
                **{name: chosen[name] for name in ("staff_only", "regraded", "hours")},
            )
            set_aside_for_staff(assignment)
    return plan


def withdraw(actor: Member, assignment: Assignment) -> None:
    """Frees the queue and the hours. Work drawn for staff goes back to peers only if no review has begun."""
    with acting(actor, assignment, access.INSTRUCTORS):
        _refuse_if_released(assignment)
        if plan := Plan.objects.filter(assignment=assignment, applied__isnull=False).first():
            if plans.settled_staff_only(assignment) is None:
                _return_to_peers(plan, assignment)
            plan.applied, plan.applied_hours = None, 0
            plan.save()
            log(actor, "plan withdrawn", assignment)


def set_aside_for_staff(assignment: Assignment) -> None:
    """Draws the plan's share of submissions for staff alone, once, as reviewing opens. Needs the course's lock."""
    waiting = Plan.objects.filter(assignment=assignment, applied__isnull=False, drawn__isnull=True)
    if (
        assignment.phase != Phase.REVIEWING
        or not (plan := waiting.defer("answer").first())
        or not plan.applied
    ):
        return
    work = dict(assignment.submissions.graded().filter(is_final=True).values_list("pk", "staff_only"))
    if not work:
        return
    planned = plan.applied["staff_only"]
    in_proportion = round(len(work) * planned / (planned + plan.applied["peer_graded"]))
    # A larger class than was planned for gets no more staff grades, and every student needs enough to review.
    count = min(planned, in_proportion, len(work) - assignment.reviews_per_student - 1) - sum(work.values())
    lottery = sorted(
        (pk for pk, is_taken in work.items() if not is_taken),
        key=lambda pk: hashlib.sha256(f"{settings.SECRET_KEY} staff only {pk}".encode()).digest(),
    )
    plan.drawn = lottery[: max(count, 0)]
    plan.save(update_fields=["drawn"])
    if assignment.submissions.filter(pk__in=plan.drawn).update(staff_only=True):
        log(None, "drawn for staff", assignment, submissions=plan.drawn)


def measure_outcome(assignment: Assignment) -> Job | None:
    """For the action that releases grades."""
    if Plan.objects.filter(assignment=assignment, applied__isnull=False).exists():
        return runner.request("plan-outcome", assignment.pk, assignment.course)
    return None


def _lay_out(plan: Plan, assignment: Assignment, chosen: dict[str, Any]) -> None:
    """The part of a plan that concerns peers, which can change only until the first review begins."""
    if tuple(plan.question["scale"]) != assignment.scale:
        raise InputError("The assignment's scale has changed since this was planned. Plan again.")
    reviews = plan.question["peer_reviews"] // plan.question["students"]
    settled = plans.settled_staff_only(assignment)
    if settled is None:
        _return_to_peers(plan, assignment)
        assignment.reviews_per_student = reviews
        assignment.save(update_fields=["reviews_per_student"])
    elif chosen["staff_only"] != settled:
        raise InputError(
            f"Reviewing has begun, with {counted(settled, 'submission')} kept for staff alone, and that can no "
            "longer change. Plan again for the checks."
        )
    elif assignment.collects_work and reviews > assignment.reviews_per_student:
        raise InputError(
            f"Reviewing has begun with {counted(assignment.reviews_per_student, 'review')} for each student, "
            f"and this plan counts on {reviews}. Plan again with that number."
        )
    else:
        plan.drawn = plan.drawn or []


def _return_to_peers(plan: Plan, assignment: Assignment) -> None:
    assignment.submissions.filter(pk__in=plan.drawn or []).update(staff_only=False)
    plan.drawn = None
    if assignment.phase == Phase.REVIEWING:
        runner.request("allocate", assignment.pk, assignment.course)


def _refuse_beyond_share(allowed: budgets.Allowance | None, hours: float) -> None:
    if allowed is None or hours <= allowed.most + ROUNDING_HOURS:
        return
    if not allowed.course_hours:
        raise InputError(
            f"This course has no share of the {allowed.budget} budget yet. Ask your department's admin for one."
        )
    raise InputError(
        f"That takes more than the {allowed.most:,.2f} hours that are left of this course's share. "
        "Plan with fewer hours, or ask your department's admin for more."
    )


def _refuse_if_released(assignment: Assignment) -> None:
    if assignment.released_at:
        raise InputError("These grades have been released, so their plan can no longer change.")
