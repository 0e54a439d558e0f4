"""Creating and changing courses."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction

from grading import access
from grading.actions.base import acting, apply, log
from grading.budgets import budget_of
from grading.models import Course, Member, Role, User
from mechanisms.errors import InputError


@transaction.atomic
def create_course(user: User, **fields: Any) -> Course:
    """The creator becomes its instructor."""
    if not user.may_create_courses:
        raise PermissionDenied("Ask your Secondmark administrator for the right to create courses.")
    course = Course()
    apply(course, fields)
    log(enrol(user, course, Role.INSTRUCTOR), "course created", course)
    return course


def update_course(actor: Member, course: Course, **changes: Any) -> Course:
    with acting(actor, course, access.INSTRUCTORS):
        if changes.get("term", course.term).casefold() != course.term.casefold() and budget_of(course):
            raise InputError(
                "The department's budget covers this course by its term, so the term cannot change."
            )
        log(actor, "course changed", course, fields=sorted(apply(course, changes)))
    return course


def enrol(user: User, course: Course, role: str) -> Member:
    """For actions that have already decided that the user belongs in the course."""
    return Member.objects.create(
        course=course, user=user, role=role, identifier=user.username, name=user.name, email=user.email
    )
