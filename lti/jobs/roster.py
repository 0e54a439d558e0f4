"""Reading a course's roster through Names and Role Provisioning."""

import html
from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from grading import access
from grading.actions.base import acting, changing
from grading.jobs import runner
from grading.models import Assignment, Course, Job, Member
from lti import claims
from lti.actions.people import apply_roster
from lti.claims import Person
from lti.errors import PlatformError, Remedy
from lti.models import Context, Family
from lti.services import ROSTER, Connection
from mechanisms.errors import InputError

JOB = "lti-roster"
MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
MOST_PEOPLE = 100_000
NOT_OFFERED = "The LMS does not share this course's roster, so people are added as they open Secondmark."


def request_sync(context: Context, unless_within: timedelta = timedelta(0)) -> Job | None:
    now = timezone.now()
    stale = Q(roster_asked_at=None) | Q(roster_asked_at__lte=now - unless_within)
    if not Context.objects.filter(stale, pk=context.pk).exclude(roster_url="").update(roster_asked_at=now):
        return None
    return runner.request(JOB, context.course_id, context.course)


def sync_now(actor: Member, course: Course) -> None:
    with acting(actor, course, access.STAFF):
        context = Context.objects.filter(course=course).first()
        if context is None or not context.roster_url:
            raise InputError(NOT_OFFERED)
        request_sync(context)


def sync_roster(run: runner.Run) -> None:
    _sync(run.subject)


def sync_before_allocation(assignment: Assignment, **_: Any) -> None:
    _sync(assignment.course_id)


def _sync(course_id: int) -> None:
    """Changes nobody unless every page arrives and makes sense."""
    connected = Context.objects.filter(course=course_id, registration__is_active=True).exclude(roster_url="")
    for context in connected.select_related("registration", "course"):
        asked_at = timezone.now()
        try:
            with Connection(context.registration) as connection:
                people = _read(connection, context)
        except PlatformError as error:
            with changing(context.course):
                connected.update(roster_problem=str(error))
        else:
            apply_roster(context, people, asked_at)


def _read(connection: Connection, context: Context) -> list[Person]:
    # No role filter: Moodle drops it from the second page on. No link filter: it hides some students.
    people: dict[str, Person] = {}
    for page in connection.pages(ROSTER, context.roster_url, MEDIA_TYPE, dict):
        rows, about = page.get("members"), claims.identifier(claims.part(page, "context").get("id"))
        if (
            not isinstance(rows, list)
            or not all(map(_is_sound, rows))
            or about not in ("", context.identifier)
        ):
            raise PlatformError("The roster could not be understood.", Remedy.NONE)
        for row in rows:
            if context.registration.family == Family.MOODLE:
                row |= {
                    name: html.unescape(claims.text(row.get(name)))
                    for name in ("name", "given_name", "family_name", "email")
                }
            person = Person.read(
                claims.identifier(row["user_id"]), row["roles"], row, row.get("lis_person_sourcedid")
            )
            if person.role and row.get("status", "Active") == "Active":
                people[person.subject] = person
        if len(people) > MOST_PEOPLE:
            raise PlatformError(f"The roster has more than {MOST_PEOPLE:,} people.", Remedy.NONE)
    if not people:
        raise PlatformError("The LMS listed nobody, so nobody was dropped.", Remedy.NONE)
    return list(people.values())


def _is_sound(row: Any) -> bool:
    return (
        isinstance(row, dict)
        and bool(claims.identifier(row.get("user_id")))
        and isinstance(row.get("roles"), list)
    )
