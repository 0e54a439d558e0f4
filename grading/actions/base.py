"""The steps that all actions share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import Model

from grading import access, live
from grading.models import Assignment, Course, Event, Member, Submission


def lock(course: Course) -> None:
    """Queues behind every other change to the course, until the transaction ends."""
    locked = Course.objects.select_for_update(no_key=True).filter(pk=course.pk)
    course.revision, course.inputs_revision = locked.values_list("revision", "inputs_revision").get()


def announce(course: Course, quietly: bool = False) -> None:
    """Tells the course's staff, on commit, that there is something new. Needs the lock.

    Students act by the thousand at a deadline, so their changes are left `quietly` for browsers to ask about.
    """
    course.revision += 1
    Course.objects.filter(pk=course.pk).update(revision=course.revision)
    if not quietly:
        live.send_on_commit(live.staff_of(course.pk), {"type": "changed", "revision": course.revision})


@contextmanager
def changing(thing: Any, quietly: bool = False) -> Iterator[None]:
    """One transaction on a course, or on something in one, which is read afresh under the course's lock."""
    course = thing.course
    with transaction.atomic():
        lock(course)
        thing.refresh_from_db(
            fields=[field.attname for field in thing._meta.concrete_fields if not field.is_relation]
        )
        yield
        announce(course, quietly)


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
