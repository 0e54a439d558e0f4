"""One student's data, to hand over."""

import json
import shutil
import zipfile
from pathlib import Path
from typing import Any

from django.db.models import Q

from grading import visibility
from grading.deadlines import Deadlines
from grading.models import Attachment, Event, Member, ReviewerScore, Role
from mechanisms.errors import InputError

REVIEW_FIELDS = (
    "state",
    "score",
    "criterion_scores",
    "criterion_comments",
    "comment",
    "draft",
    "report",
    "submitted_at",
    "is_excluded",
)


def find_student(who: str, course: int | None) -> list[Member]:
    """An email address finds a student in every course. An ID is unique only within one."""
    students = Member.objects.filter(role=Role.STUDENT, **({"course": course} if course else {}))
    found = list(students.filter(Q(email__iexact=who) | Q(user__username=who.lower())) if who else [])
    if not found:
        found = list(students.filter(identifier=who))
        if len(found) > 1:
            raise InputError(
                f"That ID is in the courses {', '.join(str(each.course_id) for each in found)}. Choose one with --course."
            )
    if not found:
        raise InputError("No student has that email address or ID.")
    return found


def export(memberships: list[Member], path: Path) -> None:
    """A ZIP of `data.json` and their files. It names no reviewer of theirs, and nobody whom they reviewed."""
    path.touch(mode=0o600)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "data.json", json.dumps([_in_course(member) for member in memberships], indent=2, default=str)
        )
        for attachment in Attachment.objects.filter(submission__authors__in=memberships):
            with (
                attachment.original.open() as file,
                archive.open(f"files/{attachment.pk}-{attachment.name}", "w") as copy,
            ):
                shutil.copyfileobj(file, copy)


def _in_course(member: Member) -> dict[str, Any]:
    user = member.user
    return {
        "course": member.course.title,
        "account": user
        and {
            name: getattr(user, name) for name in ("name", "email", "time_zone", "date_joined", "last_login")
        },
        "person": {
            name: getattr(member, name)
            for name in (
                "identifier",
                "name",
                "email",
                "section",
                "group",
                "lms_ids",
                "is_active",
                "quality_override",
            )
        },
        "as_reviewer": ReviewerScore.objects.filter(member=member).values().first(),
        "assignments": [
            _in_assignment(member, Deadlines(assignment)) for assignment in visibility.assignments(member)
        ],
        "log": list(
            Event.objects.filter(Q(actor_id=member.pk) | Q(member_id=member.pk)).values(
                "at", "verb", "assignment_id"
            )
        ),
    }


def _in_assignment(member: Member, deadlines: Deadlines) -> dict[str, Any]:
    assignment = deadlines.assignment
    submission = visibility.own_submission(member, assignment)
    return {
        "id": assignment.pk,
        "title": assignment.title,
        "extension": member.extensions.filter(assignment=assignment).values().first(),
        "submission": submission and visibility.receipt(submission, deadlines),
        "reviews_written": list(
            member.reviews.filter(submission__assignment=assignment).values(*REVIEW_FIELDS)
        ),
        "grades": visibility.grades(member, deadlines),
        "feedback": visibility.feedback(member, assignment),
        "messages": list(member.messages.filter(assignment=assignment).values("text", "created_at")),
    }
