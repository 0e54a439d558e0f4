"""Reading a course's log."""

from datetime import datetime

from django.db.models import Q, QuerySet

from grading.grades import Mark
from grading.models import Assignment, Event, Member


def events_behind(assignment: Assignment, student: Member) -> QuerySet[Event]:
    """Everything that bears on one student's grades: their own entries, their work's and the assignment's."""
    work = student.submissions.filter(assignment=assignment)
    theirs = (
        Q(member_id=student.pk)
        | Q(actor_id=student.pk)
        | Q(submission_id__in=work)
        | Q(member_id=None, submission_id=None)
    )
    return Event.objects.filter(theirs, assignment_id=assignment.pk)


def reconstruct(
    assignment: Assignment, student: Member, kind: str, at: datetime | None = None
) -> Mark | None:
    """The grade that the student saw at that time, or sees now, from the log alone."""
    entries = events_behind(assignment, student).filter(**({"at__lte": at} if at else {}))
    released, override, is_out = None, None, False
    for entry in entries:
        is_out |= entry.verb == "released"
        if entry.member_id != student.pk or entry.data.get("kind") != kind:
            continue
        if entry.verb == "grade released":
            released = Mark(entry.data["status"], entry.data["points"])
        elif entry.verb == "overridden":
            override = Mark(entry.data["status"], entry.data["points"])
        elif entry.verb == "override undone":
            override = None
    return (override or released) if is_out else None
