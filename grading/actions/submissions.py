"""Handing in."""

from collections.abc import Sequence

from django.core.files import File

from grading import access
from grading.actions import attachments, phases
from grading.actions.base import acting, log
from grading.deadlines import Deadlines
from grading.jobs import runner
from grading.models import Assignment, Authorship, Member, Phase, ReviewState, Submission, WorkFormat
from grading.teams import follow_groups, group_of, receipts, team_of, works_to_replace
from mechanisms.errors import InputError


def may_submit(deadlines: Deadlines, works: Sequence[Submission], team: list[int]) -> bool:
    return not any(work.is_final for work in works) and deadlines.takes_work(team, is_first=not works)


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
        works = works_to_replace(actor, assignment)
        team = team_of(actor, assignment, works)
        if not may_submit(deadlines, works, team):
            raise InputError(
                "This assignment is not taking work from you now. Ask the course staff for an extension."
            )
        if works and replaces is not None and replaces != receipts(works):
            raise InputError(
                "A teammate or another tab has handed in since you opened this page. Submit again to replace that."
            )
        submission = works[0] if works else Submission(assignment=assignment, is_final=False)
        if works:
            submission.reviews.filter(state=ReviewState.BROKEN).delete()
        submission.submitted_at, submission.group = deadlines.now, group_of(actor, assignment)
        attachments.fill(submission, text, stored, keep)
        if assignment.is_group_work:
            _leave_other_work(submission, team)
        authors = [Authorship(assignment=assignment, submission=submission, member_id=pk) for pk in team]
        Authorship.objects.bulk_create(authors, ignore_conflicts=True)
        log(actor, "submitted", submission, receipt=submission.receipt)
        if assignment.phase != Phase.SUBMITTING:
            runner.request("allocate", assignment.pk, assignment.course)
    return submission


def _leave_other_work(submission: Submission, team: list[int]) -> None:
    left = submission.assignment.authorships.filter(member__in=team).exclude(submission=submission)
    earlier = list(left.values_list("submission", flat=True))
    left.delete()
    if earlier:
        Submission.objects.filter(pk__in=earlier, authors=None).delete()
        follow_groups(submission.assignment)


def set_staff_only(actor: Member, submission: Submission, staff_only: bool) -> Submission:
    """Takes work out of peer review, or puts it back. Reviews already begun stay."""
    with acting(actor, submission, access.STAFF):
        submission.staff_only = staff_only
        submission.save(update_fields=["staff_only"])
        log(actor, "kept for staff" if staff_only else "returned to peers", submission)
        phases.reallocate(submission.course)
    return submission
