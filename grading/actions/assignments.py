"""Creating, changing and deleting assignments."""

from typing import Any

from grading import access
from grading.actions.base import acting, apply, log
from grading.actions.estimates import inputs_changed
from grading.models import Assignment, Check, Course, Member, Review
from mechanisms.errors import InputError

READ_BY_FITS = {"scale_low", "scale_high", "model"}


def create_assignment(actor: Member, course: Course, **fields: Any) -> Assignment:
    with acting(actor, course, access.INSTRUCTORS):
        assignment = Assignment(course=course)
        apply(assignment, fields)
        log(actor, "assignment created", assignment)
    return assignment


def update_assignment(actor: Member, assignment: Assignment, **changes: Any) -> Assignment:
    """Starts a refit if the change matters to one."""
    with acting(actor, assignment, access.INSTRUCTORS):
        changed = apply(assignment, changes)
        for scores in (Review, Check):
            stored = scores.objects.filter(submission__assignment=assignment, score__isnull=False)
            if outside := stored.exclude(score__range=assignment.scale).values_list("score", flat=True)[:1]:
                raise InputError(f"A score of {outside[0]:g} has been given, and it would be off this scale.")
        log(actor, "assignment changed", assignment, fields=sorted(changed), model=assignment.model)
        if changed & READ_BY_FITS:
            inputs_changed(assignment.course)
    return assignment


def delete_assignment(actor: Member, assignment: Assignment) -> None:
    with acting(actor, assignment, access.INSTRUCTORS):
        log(actor, "assignment deleted", assignment)
        assignment.delete()
        inputs_changed(assignment.course)
