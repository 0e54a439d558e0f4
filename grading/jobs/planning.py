"""The jobs that simulate a plan, measure how it turned out, and split a department's budget."""

from typing import Any

import numpy as np

from grading import live, plans
from grading.actions import budgets
from grading.actions.plans import store_answer
from grading.classroom import CourseScores
from grading.jobs.computing import compute
from grading.jobs.runner import Run
from grading.models import Assignment, Budget, Plan, Share
from mechanisms.errors import InputError
from mechanisms.planning.answer import Answer
from mechanisms.planning.department import MOST_ASSIGNMENTS, error_curves
from mechanisms.planning.planner import make_plan
from mechanisms.planning.realised import realised_gap
from mechanisms.planning.trials import Size


def simulate_plan(run: Run) -> None:
    """Stores each round's answer, and sends it to the course's staff."""
    plan = Plan.objects.select_related("assignment__course").filter(assignment=run.subject).first()
    if plan is None:
        return
    notes = _timing_notes(plan)

    def report(share_done: float, answer: Answer) -> None:
        stored = answer.as_dict() | {"notes": answer.notes + notes}
        run.progress(share_done)
        store_answer(run, plan, stored)
        message = {
            "type": "progress",
            "job": "plan",
            "subject": run.subject,
            "done": share_done,
            "answer": stored,
        }
        live.send_on_commit(live.staff_of(plan.course.pk), message)

    compute(make_plan, plans.question_from(plan.question), progress=report)


def _timing_notes(plan: Plan) -> list[str]:
    minutes, timing = plan.question["minutes"], plans.measured_timings([plan.course.pk]).get(plan.course.pk)
    if "minutes" in plan.entries:
        source = "as you entered"
    elif timing:
        source = f"the median of the {timing.checks:,} that were timed in this course"
    else:
        source = "which is an assumption: too few have been timed in this course"
    return [f"One grading takes {minutes:g} minutes, {source}."]


def measure_outcome(run: Run) -> dict[str, Any] | None:
    assignment = Assignment.objects.filter(pk=run.subject).first()
    if assignment is None:
        return None
    scores = CourseScores.of(assignment.course.assignments.all())
    classroom = scores.prepare()
    own = np.isin(
        scores.ids_of(classroom), list(assignment.submissions.graded().values_list("pk", flat=True))
    )
    checked = np.flatnonzero(own & (classroom.review_counts() > 0) & ~np.isnan(classroom.staff_means()))
    if not len(checked):
        raise InputError("No submission has both peer reviews and a staff grade to compare them with.")
    return compute(realised_gap, classroom, checked, assignment.model, progress=run.progress)


def split_budget(run: Run) -> None:
    budget = Budget.objects.filter(pk=run.subject).first()
    if budget is None:
        return
    assignments = list(budget.assignments().defer("instructions")[: MOST_ASSIGNMENTS + 1])
    if len(assignments) > MOST_ASSIGNMENTS:
        raise InputError(f"One budget can be split among at most {MOST_ASSIGNMENTS:,} assignments.")
    courses = {assignment.course_id for assignment in assignments}
    parameters, timings = plans.fitted_parameters(courses), plans.measured_timings(courses)
    sizes = plans.class_sizes(assignments)
    assignments = [assignment for assignment in assignments if sizes[assignment.pk][1] >= 2]
    classes = []
    for assignment in assignments:
        students, work = sizes[assignment.pk]
        size = Size(students, work, students * min(plans.reviews_each(assignment, students), work - 1))
        classes.append((size, parameters.get(assignment.course_id)))

    def report(share_done: float) -> None:
        run.progress(share_done)
        message = {"type": "progress", "job": budgets.JOB, "subject": budget.pk, "done": share_done}
        live.send_on_commit(budgets.audience(budget.pk), message)

    shares = [
        Share(
            budget=budget,
            assignment=assignment,
            minutes=timings[assignment.course_id].minutes
            if assignment.course_id in timings
            else budget.minutes,
            curve=curve,
            has_own_parameters=assignment.course_id in parameters,
        )
        for assignment, curve in zip(
            assignments, compute(error_curves, classes, progress=report), strict=True
        )
    ]
    budgets.store_shares(run, shares)
