"""Handing in."""

from collections.abc import Sequence

from django.core.files import File

from grading import access
from grading.actions import attachments, phases
from grading.actions.base import acting, log
from grading.deadlines import Deadlines
from grading.jobs import runner
from grading.models import Assignment, Authorship, Member, Phase, ReviewState, Role, Submission, WorkFormat
from mechanisms.errors import InputError


def team_of(student: Member, assignment: Assignment, submission: Submission | None) -> list[int]:
    """Everyone whom the student hands in for: the authors of their submission and any of their group still without one."""
    team = set(submission.authorships.values_list("member", flat=True)) if submission else {student.pk}
    if assignment.is_group_work and student.group:
        group = student.course.members.filter(group=student.group, role=Role.STUDENT, is_active=True)
        team |= set(group.exclude(authorships__assignment=assignment).values_list("pk", flat=True))
    return sorted(team)


def may_submit(student: Member, deadlines: Deadlines, submission: Submission | None) -> bool:
    if submission and submission.is_final:
        return False
    return deadlines.takes_work(
        team_of(student, deadlines.assignment, submission), is_first=submission is None
    )


def submit(
    actor: Member,
    assignment: Assignment,
    text: str = "",
    files: Sequence[File] = (),
    keep: Sequence[int] = (),
    replaces: str | None = None,
) -> Submission:
    """Hands in, or replaces, the work of the actor or their group.

    `replaces` is the receipt that the actor last saw, if known, so that a teammate's newer work is not lost.
    """
    access.require(actor, assignment.course, access.STUDENTS)
    if files and assignment.work_format == WorkFormat.TEXT:
        raise InputError("This assignment takes text only.")
    if text.strip() and assignment.work_format == WorkFormat.FILES:
        raise InputError("This assignment takes files only.")
    with attachments.stored(files) as stored, acting(actor, assignment, access.STUDENTS):
        deadlines = Deadlines(assignment)
        submission = actor.submissions.filter(assignment=assignment).first()
        if not may_submit(actor, deadlines, submission):
            raise InputError(
                "This assignment is not taking work from you now. Ask the course staff for an extension."
            )
        if submission and replaces is not None and replaces != submission.receipt:
            raise InputError(
                "A teammate or another tab has handed in since you opened this page. Submit again to replace that."
            )
        team = team_of(actor, assignment, submission)
        if submission:
            submission.reviews.filter(state=ReviewState.BROKEN).delete()
        submission = submission or Submission(assignment=assignment, is_final=False)
        submission.submitted_at = deadlines.now
        attachments.fill(submission, text, stored, keep)
        authors = [Authorship(assignment=assignment, submission=submission, member_id=pk) for pk in team]
        Authorship.objects.bulk_create(authors, ignore_conflicts=True)
        log(actor, "submitted", submission, receipt=submission.receipt)
        if assignment.phase != Phase.SUBMITTING:
            runner.request("allocate", assignment.pk, assignment.course)
    return submission


def set_staff_only(actor: Member, submission: Submission, staff_only: bool) -> Submission:
    """Takes work out of peer review, or puts it back. Reviews already begun stay."""
    with acting(actor, submission, access.STAFF):
        submission.staff_only = staff_only
        submission.save(update_fields=["staff_only"])
        log(actor, "kept for staff" if staff_only else "returned to peers", submission)
        phases.reallocate(submission.course)
    return submission
