"""Telling members things, on their page and by mail."""

from collections.abc import Iterable

from django.conf import settings
from django.urls import get_script_prefix

from grading import access
from grading.actions.base import acting, log
from grading.jobs import runner
from grading.models import Assignment, Course, Member, Message
from grading.progress import stuck_students


def tell(assignment: Assignment, member_ids: Iterable[int], text: str) -> None:
    path = assignment.get_absolute_url()
    post(
        assignment.course,
        [Message(member_id=pk, assignment=assignment, text=text, path=path) for pk in member_ids],
    )


def post(course: Course, messages: list[Message]) -> None:
    for message in messages:
        message.awaits_mail = settings.SENDS_MAIL
        message.path = message.path.replace(get_script_prefix(), "/", 1)
    if Message.objects.bulk_create(messages, batch_size=2000) and settings.SENDS_MAIL:
        runner.request("mail", course.pk, course)


def remind(actor: Member, assignment: Assignment, section: str = "") -> int:
    """Tells each student who is behind what they still owe. Returns how many were told."""
    with acting(actor, assignment, access.STAFF):
        stuck = stuck_students(assignment, section)
        path = assignment.get_absolute_url()
        reminders = [
            Message(
                member_id=row.member_id, assignment=assignment, text=f"A reminder: {row.reminder}", path=path
            )
            for row in stuck
        ]
        post(assignment.course, reminders)
        log(actor, "reminded", assignment, students=len(stuck))
    return len(stuck)
