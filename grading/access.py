"""Who may reach what. Pages, the API, sockets and actions all ask here."""

from collections.abc import Collection
from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import Http404
from django.shortcuts import get_object_or_404

from grading.models import Assignment, Course, Member, Phase, Role

Roles = Collection[str]
INSTRUCTORS: Roles = (Role.INSTRUCTOR,)
STAFF: Roles = (Role.INSTRUCTOR, Role.TA)
STUDENTS: Roles = (Role.STUDENT,)
PARTICIPANTS: Roles = (*STAFF, *STUDENTS)
EVERYONE: Roles = tuple(Role)

Thing = TypeVar("Thing", bound=Model)


def membership(user: Any, course_id: int) -> Member | None:
    if not user.is_authenticated:
        return None
    members = Member.objects.filter(user=user, user__is_active=True, course_id=course_id, is_active=True)
    member = members.first()
    # Someone who came from an LMS has only what that launch gave them.
    return user.confine(member) if member and hasattr(user, "confine") else member


def require(member: Member, course: Course, roles: Roles) -> None:
    if member.course_id != course.pk or not member.is_active or member.role not in roles:
        raise PermissionDenied("Your role in this course does not allow that.")


def fetch(user: Any, model: type[Thing], pk: int, roles: Roles) -> tuple[Member, Thing]:
    """Something in a course, and the user's place in that course. To outsiders it does not exist, nor a draft to students."""
    joins = _path_to_course(model)
    thing = get_object_or_404(model._default_manager.select_related(*joins) if joins else model, pk=pk)
    course = thing.course  # type: ignore[attr-defined]
    member = membership(user, course.pk) if course else None
    if member is None or (
        isinstance(thing, Assignment) and thing.phase == Phase.DRAFT and not member.is_staff
    ):
        raise Http404(f"No {model._meta.object_name} matches the given query.")
    member.course = course
    require(member, course, roles)
    return member, thing


def _path_to_course(model: type[Model]) -> list[str]:
    """The joins that bring the course along in the same query."""
    names = {field.name for field in model._meta.fields}
    paths = {
        "course": "course",
        "assignment": "assignment__course",
        "submission": "submission__assignment__course",
    }
    return [path for name, path in paths.items() if name in names][:1]
