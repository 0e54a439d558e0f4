"""Reading a course's log."""

from collections.abc import Iterator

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


def reconstruct(assignment: Assignment, student: Member) -> Iterator[tuple[Event, dict[str, Mark]]]:
    """Each entry, oldest first, with the grades that the student saw after it, by kind, from the log alone."""
    marks: dict[str, dict[str, Mark]] = {"grade released": {}, "overridden": {}}
    is_out = False
    for entry in events_behind(assignment, student):
        is_out |= entry.verb == "released"
        if entry.member_id == student.pk and entry.verb in marks:
            marks[entry.verb][entry.data["kind"]] = Mark(entry.data["status"], entry.data["points"])
        elif entry.member_id == student.pk and entry.verb == "override undone":
            marks["overridden"].pop(entry.data["kind"])
        yield entry, marks["grade released"] | marks["overridden"] if is_out else {}
