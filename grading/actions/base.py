"""The steps that all actions share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.models import Model

from grading import access, live
from grading.models import Assignment, Course, Event, Member, Submission


def begin_change(course: Course, quietly: bool = False) -> None:
    """Queues behind every other change to the course, until the transaction ends, and then tells its staff.

    Students act by the thousand at a deadline, so their changes are left `quietly` for browsers to ask about.
    """
    # The ORM would need three statements to lock the row, raise the revision and read it.
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE grading_course SET revision = revision + 1 WHERE id = %s RETURNING revision, inputs_revision",
            [course.pk],
        )
        if (revisions := cursor.fetchone()) is None:
            raise Course.DoesNotExist
    course.revision, course.inputs_revision = revisions
    if not quietly:
        live.send_on_commit(live.staff_of(course.pk), {"type": "changed", "revision": course.revision})


@contextmanager
def changing(thing: Any, quietly: bool = False) -> Iterator[None]:
    """One transaction on a course, or on something in one, which is read afresh under the course's lock."""
    with transaction.atomic():
        begin_change(thing.course, quietly)
        thing.refresh_from_db(
            fields=[field.attname for field in thing._meta.concrete_fields if not field.is_relation]
        )
        yield


@contextmanager
def acting(actor: Member, thing: Any, roles: access.Roles) -> Iterator[None]:
    """`changing`, for a member whose role must allow it."""
    access.require(actor, thing.course, roles)
    with changing(thing, quietly=not actor.is_staff):
        yield


def event(
    actor: Member | None,
    verb: str,
    about: Course | Assignment | Submission,
    member_id: int | None = None,
    **data: Any,
) -> Event:
    """An unsaved log entry. Without an actor, the service itself did it."""
    entry = Event(
        course=about.course, actor_id=actor.pk if actor else None, verb=verb, member_id=member_id, data=data
    )
    if isinstance(about, Submission):
        entry.submission_id, entry.assignment_id = about.pk, about.assignment_id
    elif isinstance(about, Assignment):
        entry.assignment_id = about.pk
    return entry


def log(actor: Member | None, verb: str, about: Course | Assignment | Submission, **data: Any) -> None:
    event(actor, verb, about, **data).save()


def apply(thing: Model, changes: Mapping[str, Any]) -> set[str]:
    """Sets, validates and saves fields. Returns the names of those that changed."""
    changed = {name for name, value in changes.items() if getattr(thing, name) != value}
    for name in changed:
        setattr(thing, name, changes[name])
    thing.full_clean()
    thing.save()
    return changed
