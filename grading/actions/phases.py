"""Moving assignments through their phases, by the clock or by hand."""

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from grading import access
from grading.actions.allocation import is_allocation_due
from grading.actions.base import acting, apply, changing, log
from grading.actions.estimates import inputs_changed
from grading.deadlines import Deadlines
from grading.jobs import runner
from grading.models import Assignment, Course, Extension, Member, Phase, ReviewState, Role, Submission
from grading.supervision import open_claims
from mechanisms.errors import InputError

NEXT_DATE: dict[str, str] = {
    Phase.DRAFT: "opens_at",
    Phase.SUBMITTING: "submission_deadline",
    Phase.REVIEWING: "review_deadline",
}


def advance_all() -> None:
    """The tick's step."""
    waiting = Q(phase__in=[Phase.SUBMITTING, Phase.REVIEWING, Phase.RELEASED]) | Q(
        phase=Phase.DRAFT, opens_at__lte=timezone.now()
    )
    unsettled = Assignment.objects.filter(submissions__is_final=False)
    for assignment in (
        Assignment.objects.filter(waiting | Q(pk__in=unsettled))
        .select_related("course")
        .prefetch_related("extensions")
    ):
        deadlines = Deadlines(assignment)
        if deadlines.phase() != assignment.phase:
            with changing(assignment):
                follow_the_clock(assignment)
        elif is_allocation_due(deadlines):
            runner.request("allocate", assignment.pk, assignment.course)


def follow_the_clock(assignment: Assignment) -> None:
    """Puts the assignment in the phase that is due. Needs the course's lock."""
    phase = Deadlines(assignment).phase()
    if phase == assignment.phase:
        return
    assignment.phase = phase
    assignment.save(update_fields=["phase"])
    log(None, "phase began", assignment, phase=phase)
    if phase in (Phase.REVIEWING, Phase.CHECKING):
        runner.request("allocate", assignment.pk, assignment.course)
        inputs_changed(assignment.course)


def advance_now(actor: Member, assignment: Assignment, phase: str) -> Assignment:
    """Ends `phase` early, grace and all. Naming the phase keeps a second click from ending the next one too."""
    with acting(actor, assignment, access.INSTRUCTORS):
        if phase != assignment.phase or phase not in NEXT_DATE:
            raise InputError(f"The assignment is in its {assignment.phase} phase, so nothing was changed.")
        date = (
            timezone.now()
            - timedelta(seconds=1)
            - (timedelta(0) if phase == Phase.DRAFT else assignment.grace)
        )
        changes = {}
        # Earlier dates give way, so that they stay in order.
        for field in reversed(list(NEXT_DATE.values())[: list(NEXT_DATE).index(phase) + 1]):
            changes[field] = date = min(date, getattr(assignment, field) or date)
            date -= timedelta(seconds=1)
        apply(assignment, changes)
        log(actor, "phase ended early", assignment, phase=phase)
        follow_the_clock(assignment)
    return assignment


def reallocate(course: Course) -> None:
    """For actions that change who may review whom."""
    for assignment in course.assignments.filter(phase=Phase.REVIEWING):
        runner.request("allocate", assignment.pk, course)


def extend(actor: Member, assignment: Assignment, student: Member, **deadlines: datetime | None) -> Extension:
    """Sets a student's own deadlines. Their work can be replaced again, unless someone has begun to grade it."""
    with acting(actor, assignment, access.STAFF):
        if student.course_id != assignment.course_id or student.role != Role.STUDENT:
            raise InputError("Only a student of this course can have an extension.")
        extension, _ = Extension.objects.update_or_create(
            assignment=assignment, member=student, defaults=deadlines
        )
        log(actor, "extension set", assignment, member_id=student.pk, **deadlines)
        if Deadlines(assignment).is_open(extension.submission_deadline):
            reopen_work(assignment, student.submissions.filter(assignment=assignment))
    return extension


def reopen_work(assignment: Assignment, work: QuerySet[Submission]) -> None:
    """Lets work be replaced again, unless someone has begun to grade it. Needs the course's lock."""
    untouched = (
        work.filter(checks=None)
        .exclude(claim__in=open_claims(assignment))
        .exclude(reviews__state__in=[ReviewState.STARTED, ReviewState.SUBMITTED])
    )
    if untouched.update(is_final=False):
        reallocate(assignment.course)
