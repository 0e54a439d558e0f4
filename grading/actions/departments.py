"""What site admins do with departments."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from grading.actions import budgets
from grading.actions.accounts import INVITATION_LASTS
from grading.actions.base import apply, changing, log
from grading.budgets import budget_of
from grading.models import Course, Department, Invitation, Share, User
from mechanisms.errors import InputError


@transaction.atomic
def create_department(admin: User, name: str) -> Department:
    require_site_admin(admin)
    department = Department()
    apply(department, {"name": name})
    return department


def add_admin(admin: User, department: Department, email: str) -> User:
    require_site_admin(admin)
    user = User.objects.filter(username=User.normalize_username(email), is_active=True).first()
    if user is None:
        raise InputError("Nobody signs in with that address. Send them an invitation link instead.")
    department.admins.add(user)
    return user


def remove_admin(admin: User, department: Department, user_id: int) -> None:
    require_site_admin(admin)
    department.admins.remove(*department.admins.filter(pk=user_id))


def invite_admin(admin: User, department: Department) -> Invitation:
    require_site_admin(admin)
    return Invitation.objects.create(department=department, expires_at=timezone.now() + INVITATION_LASTS)


def revoke_invitation(admin: User, department: Department, invitation_id: int) -> None:
    require_site_admin(admin)
    department.invitations.filter(pk=invitation_id).delete()


def place_course(admin: User, course: Course, department: Department | None) -> None:
    """Moves a course into a department, or out of any, and has the budgets on both sides split again."""
    require_site_admin(admin)
    before = budget_of(course)
    with changing(course):
        course.department = department
        course.save(update_fields=["department"])
        shares = Share.objects.filter(assignment__course=course)
        shares.exclude(budget__department=department.pk if department else 0).delete()
        log(None, "department changed", course, department=department and department.pk)
    for budget in {before, budget_of(course)}:
        if budget:
            budgets.split_again(admin, budget)


def require_site_admin(user: User) -> None:
    if not user.is_superuser:
        raise PermissionDenied("Only a site administrator can do that.")
