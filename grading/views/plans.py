"""An assignment's plan: the question, the answer as it sharpens, and how the plan in force is doing."""

from typing import Any

import numpy as np
import pandas as pd
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse

from grading import access, budgets, plans
from grading.actions import plans as actions
from grading.charts import Chart
from grading.forms.planning import ChoiceForm, PlanForm
from grading.jobs import runner
from grading.models import Assignment, Plan
from grading.views.base import Request, button_of, form_page, page_of, posted, values_of
from mechanisms.planning.goals import GOALS


@page_of(Assignment, access.STAFF)
def plan_page(request: Request, assignment: Assignment) -> HttpResponse:
    if request.method == "POST" and not request.member.is_instructor:
        raise PermissionDenied("Only an instructor can plan.")
    job, outcome = runner.find("plan", assignment.pk), runner.find("plan-outcome", assignment.pk)
    plan = Plan.objects.filter(assignment=assignment).first()
    answer, allowed = plan.answer if plan else None, budgets.allowance(assignment)
    defaults = actions.defaults_for(assignment, allowed)

    def ask(**entries: Any) -> None:
        actions.ask(request.member, assignment, **entries)

    return form_page(
        request,
        PlanForm(**posted(request), initial=plan.entries if plan else {}, defaults=defaults),
        ask,
        "planning/plan.html",
        title="Plan",
        assignment=assignment,
        may_plan=request.member.is_instructor and not assignment.released_at,
        allowance=allowed,
        plan=plan,
        job=job,
        outcome=outcome,
        standing=plans.standing(assignment),
        line=allowed.own if allowed else budgets.line_of(assignment),
        answer=answer,
        **(_drawn(answer) if answer else {}),
    )


@button_of(Assignment, access.INSTRUCTORS)
def cancel(request: Request, assignment: Assignment) -> None:
    actions.cancel(request.member, assignment)


@button_of(Assignment, access.INSTRUCTORS)
def apply(request: Request, assignment: Assignment) -> None:
    actions.apply_plan(request.member, assignment, **values_of(ChoiceForm(request.POST)))
    messages.success(request, "The plan is in force.")


@button_of(Assignment, access.INSTRUCTORS)
def withdraw(request: Request, assignment: Assignment) -> None:
    actions.withdraw(request.member, assignment)


def _drawn(answer: dict[str, Any]) -> dict[str, Any]:
    goal, recommended = answer["goal"], answer["plans"][answer["recommended"]]
    options, curve = pd.DataFrame(answer["plans"]), pd.DataFrame(answer["curve"])
    alone, measure = answer["instructor"][goal], GOALS[goal].measure
    low, high = (options[goal] + sign * options[f"{goal}_margin"] for sign in (-1, 1))
    pad = max(options["staff_only"].max(), 10) / 20
    alternatives = Chart(
        f"The {measure} under each plan. The table has the same figures.",
        x_range=(-pad, options["staff_only"].max() + pad),
        y_range=_around(*low, *high, alone),
        x_label="Submissions that staff grade alone",
    )
    alternatives.line("target", "One instructor grades all", alternatives.x_range, (alone, alone))
    alternatives.ranges("interval", "Simulation error", options["staff_only"], low, high)
    alternatives.dots("estimate", "A plan", options["staff_only"], options[goal])
    alternatives.dots("now", "Recommended", [recommended["staff_only"]], [recommended[goal]])

    by_hours = Chart(
        f"The {measure} goes from {curve['error'].iloc[0]:.2f} points with {curve['hours'].iloc[0]:.1f} hours "
        f"to {curve['error'].iloc[-1]:.2f} with {curve['hours'].iloc[-1]:.1f}.",
        x_range=(0, curve["hours"].max()),
        y_range=_around(*curve["error"], alone),
        x_label="Staff hours, with the reserve",
    )
    by_hours.line("target", "One instructor grades all", by_hours.x_range, (alone, alone))
    by_hours.line("curve", "The best plan", curve["hours"], curve["error"])
    by_hours.dots("now", "Recommended", [recommended["hours"]], [recommended[goal]])
    return {
        "recommended": recommended,
        "measure": measure,
        "alternatives": alternatives,
        "by_hours": by_hours,
    }


def _around(*values: float) -> tuple[float, float]:
    """At least a tenth of their size each way, so that a trifling difference looks like one."""
    room = max(0.15 * np.ptp(values), 0.1 * max(values))
    return max(min(values) - room, 0), max(values) + room
