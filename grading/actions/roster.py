"""Who is in a course, with their sections, groups and conflicts."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.utils import timezone

from grading import access
from grading.actions import phases
from grading.actions.accounts import INVITATION_LASTS
from grading.actions.base import acting, apply, log
from grading.actions.estimates import inputs_changed
from grading.actions.messages import post
from grading.models import Authorship, Conflict, Course, Invitation, Member, Message, Phase, Role, Upload
from grading.rosters import ROSTER_FIELDS, RosterImport
from grading.teams import follow_groups
from mechanisms.errors import InputError


def add_member(actor: Member, course: Course, **fields: Any) -> Member:
    with acting(actor, course, access.INSTRUCTORS):
        if course.members.filter(identifier=fields.get("identifier")).exists():
            raise InputError("Someone in this course has that ID already.")
        member = Member(course=course)
        apply(member, fields)
        log(actor, "member added", course, member_id=member.pk, role=member.role)
        roster_changed(course)
    return member


def update_member(actor: Member, member: Member, **changes: Any) -> Member:
    """Dropping a student keeps their work and reviews, and passes on the reviews that they had not finished."""
    with acting(actor, member, access.INSTRUCTORS):
        if member.pk == actor.pk and (
            changes.get("role", actor.role) != actor.role or changes.get("is_active") is False
        ):
            raise InputError(
                "Only another instructor can change your own role, so that a course always has one."
            )
        changed = apply(member, changes)
        log(
            actor,
            "member changed",
            member.course,
            member_id=member.pk,
            fields=sorted(changed),
            role=member.role,
        )
        roster_changed(member.course)
    return member


def import_roster(actor: Member, upload: Upload, drop_absent: bool = False) -> RosterImport:
    reading = RosterImport(upload)
    with acting(actor, upload.course, access.INSTRUCTORS):
        if not Upload.objects.filter(pk=upload.pk).delete()[0]:
            raise InputError("This file has been imported already.")
        plan = reading.plan
        Member.objects.bulk_create(plan.new, batch_size=2000)
        Member.objects.bulk_update(plan.changed, [*ROSTER_FIELDS, "lms_ids", "is_active"], batch_size=200)
        dropped = [member.pk for member in plan.absent] if drop_absent else []
        Member.objects.filter(pk__in=dropped).update(is_active=False)
        log(
            actor,
            "roster imported",
            upload.course,
            new=len(plan.new),
            changed=len(plan.changed),
            dropped=dropped,
        )
        roster_changed(upload.course)
    return reading


def roster_changed(course: Course) -> None:
    """Adds newcomers to their group's open work, and mends allocations. Needs the course's lock."""
    for assignment in course.assignments.filter(is_group_work=True).exclude(phase=Phase.CLOSED):
        follow_groups(assignment)
        # Work that others may have begun to review keeps its authors, or a reviewer could become one.
        work = dict(
            assignment.submissions.filter(is_final=False).exclude(group="").values_list("group", "pk")
        )
        students = course.members.filter(role=Role.STUDENT, is_active=True, group__in=list(work))
        Authorship.objects.bulk_create(
            Authorship(assignment=assignment, member=student, submission_id=work[student.group])
            for student in students.exclude(authorships__assignment=assignment)
        )
    phases.reallocate(course)
    inputs_changed(course, at_once=False)


def personal_invitations(
    actor: Member, course: Course, members: Iterable[Member] | None = None, by_mail: bool = False
) -> list[Invitation]:
    """A link for each listed person who has no account yet. A link that is still good is kept."""
    with acting(actor, course, access.INSTRUCTORS):
        if by_mail and not settings.SENDS_MAIL:
            raise InputError("This server sends no mail. Download the links and pass them on.")
        waiting = course.members.filter(user=None, is_active=True)
        if members is not None:
            waiting = waiting.filter(pk__in=[member.pk for member in members])
        expires_at = timezone.now() + INVITATION_LASTS
        links = Invitation.objects.filter(member__in=waiting)
        links.filter(expires_at__lte=timezone.now()).delete()
        Invitation.objects.bulk_create(
            (
                Invitation(course=course, member=member, role=member.role, expires_at=expires_at)
                for member in waiting.filter(invitation=None)
            ),
            batch_size=2000,
        )
        invitations = list(links.select_related("member").order_by("member__identifier"))
        if by_mail:
            text = f"You are invited to {course}. This link is yours alone:"
            post(
                course,
                [
                    Message(member=link.member, text=text, path=link.get_absolute_url())
                    for link in invitations
                    if link.member
                ],
            )
        log(actor, "invited personally", course, people=len(invitations))
    return invitations


def declare_conflict(actor: Member, student: Member, other: str) -> Conflict:
    """`other` is the second student's ID or email."""
    with acting(actor, student, access.STAFF):
        others = student.course.members.exclude(pk=student.pk)
        second = others.filter(identifier=other).first() or others.filter(email__iexact=other).first()
        if second is None:
            raise InputError("Nobody else in this course has that ID or email.")
        log(actor, "conflict declared", student.course, member_id=student.pk, other=second.pk)
        phases.reallocate(student.course)
        return record_conflict(student, second)


def record_conflict(one: Member, other: Member) -> Conflict:
    first, second = sorted((one.pk, other.pk))
    return Conflict.objects.get_or_create(first_id=first, second_id=second)[0]


def remove_conflict(actor: Member, conflict: Conflict) -> None:
    with acting(actor, conflict, access.STAFF):
        log(actor, "conflict removed", conflict.course, member_id=conflict.first_id, other=conflict.second_id)
        conflict.delete()
