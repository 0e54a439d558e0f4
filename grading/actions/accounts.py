"""Invitations, accounts and API tokens."""

import secrets
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from grading import access
from grading.actions.base import acting, changing, log
from grading.actions.courses import enrol
from grading.models import ApiToken, Course, Invitation, Member, Role, User
from mechanisms.errors import InputError

INVITATION_LASTS = timedelta(days=30)


def invite_to_course(actor: Member, course: Course, role: str) -> Invitation:
    with acting(actor, course, access.INSTRUCTORS):
        log(actor, "invited", course, role=role)
        return _invitation(course=course, role=role)


def revoke_invitation(actor: Member, invitation: Invitation) -> None:
    with acting(actor, invitation, access.INSTRUCTORS):
        invitation.delete()


def invite_instructor(admin: User) -> Invitation:
    if not admin.is_superuser:
        raise PermissionDenied("Only an administrator can let someone create courses.")
    return _invitation(role=Role.INSTRUCTOR)


@transaction.atomic
def invite_first_admin() -> Invitation | None:
    """The way into an installation that has no administrator yet."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return Invitation.valid().filter(makes_admin=True).first() or _invitation(
        role=Role.INSTRUCTOR, makes_admin=True
    )


@transaction.atomic
def accept_invitation(user: User, invitation: Invitation) -> None:
    """Saves the user if they are new, and uses the invitation up unless a class shares it."""
    if not Invitation.valid().select_for_update().filter(pk=invitation.pk).first():
        raise InputError("This link has expired or has been used. Ask for a new one.")
    if invitation.course is None and invitation.department is None:
        user.can_create_courses = True
        user.is_superuser |= invitation.makes_admin
    user.save()
    if invitation.department is not None:
        invitation.department.admins.add(user)
    if invitation.course is not None:
        _join(user, invitation.course, invitation)
    if not invitation.is_shared:
        invitation.delete()


def update_profile(user: User, name: str, time_zone: str) -> None:
    user.name, user.time_zone = name, time_zone
    user.save(update_fields=["name", "time_zone"])


def create_token(user: User, label: str) -> str:
    """Returns the key, which cannot be shown again."""
    key = secrets.token_urlsafe(32)
    ApiToken.objects.create(user=user, label=label, digest=ApiToken.digest_of(key))
    return key


def revoke_token(user: User, token_id: int) -> None:
    user.api_tokens.filter(pk=token_id).delete()


def _join(user: User, course: Course, invitation: Invitation) -> None:
    with changing(course):
        if member := course.members.filter(user=user).first():
            if not member.is_active:
                raise InputError("You were removed from this course. Ask its instructor to add you again.")
            if not invitation.is_shared:
                raise InputError("You are in this course already, so the link was left for someone else.")
            return
        if member := invitation.member:
            if member.user_id or not member.is_active:
                raise InputError("This link no longer works. Ask the instructor for a new one.")
            member.user, member.name, member.email = (
                user,
                member.name or user.name,
                member.email or user.email,
            )
            member.save()
            log(member, "joined", course, member_id=member.pk, role=member.role)
            return
        # Nobody has confirmed the address, so it cannot prove who a listed person is.
        if course.members.filter(
            Q(identifier__iexact=user.username) | Q(email__iexact=user.username)
        ).exists():
            raise InputError("This course already lists that address. Ask its instructor for your own link.")
        member = enrol(user, course, invitation.role)
        log(member, "joined", course, member_id=member.pk, role=member.role)


def _invitation(**fields: object) -> Invitation:
    return Invitation.objects.create(expires_at=timezone.now() + INVITATION_LASTS, **fields)
