"""Asking for fits and keeping their results."""

from django.db.models import F

from grading import access
from grading.actions.base import acting, changing, log
from grading.jobs import runner
from grading.models import Assignment, Course, Estimate, Job, Member, UncertaintyPoint
from grading.supervision import Supervision


def inputs_changed(course: Course, at_once: bool = True) -> None:
    """For actions that change what a fit reads. Unless `at_once`, the next tick starts the fit."""
    Course.objects.filter(pk=course.pk).update(inputs_revision=F("inputs_revision") + 1)
    course.inputs_revision += 1
    if at_once:
        runner.request("fit", course.pk, course)
    runner.request_soon(["metagrade"] if at_once else ["fit", "metagrade"], course)


def refit(actor: Member, course: Course) -> None:
    with acting(actor, course, access.STAFF):
        runner.request("fit", course.pk, course)
        runner.request("metagrade", course.pk, course)


def request_evidence(actor: Member, assignment: Assignment) -> Job:
    with acting(actor, assignment, access.STAFF):
        return runner.request("evidence", assignment.pk, assignment.course)


def store_estimates(course: Course, inputs_revision: int, estimates: list[Estimate]) -> None:
    """Replaces the course's estimates, unless they come from newer inputs than these."""
    with changing(course):
        stored = Estimate.objects.filter(assignment__course=course)
        if stored.filter(inputs_revision__gt=inputs_revision).exists():
            return
        stored.delete()
        assignments = {assignment.pk: assignment for assignment in course.assignments.all()}
        for estimate in Estimate.objects.bulk_create(e for e in estimates if e.assignment_id in assignments):
            record_uncertainty(assignments[estimate.assignment_id])
        models = {estimate.assignment_id: estimate.model for estimate in estimates}
        log(None, "fitted", course, inputs_revision=inputs_revision, models=models)


def record_uncertainty(assignment: Assignment) -> None:
    """Puts the present uncertainty on the assignment's curve."""
    supervision = Supervision(assignment)
    assignment.uncertainty_points.filter(checks__gte=supervision.checks).delete()
    if supervision.uncertainty is not None:
        UncertaintyPoint.objects.create(
            assignment=assignment, checks=supervision.checks, uncertainty=supervision.uncertainty
        )
