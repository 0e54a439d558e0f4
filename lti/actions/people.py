"""Making members of the people that a launch or a roster names."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db.models import QuerySet
from django.utils import timezone

from grading.access import STAFF
from grading.actions.base import changing, log
from grading.actions.roster import roster_changed
from grading.models import Member, Role, User
from lti.claims import Person
from lti.models import Context, Enrolment, Family, Registration
from lti.roles import standing_role

AFFECT_ALLOCATION = {"role", "is_active", "section"}
REPORTED = ["name", "email", *AFFECT_ALLOCATION]
LEARNT = ["launch_role", "roster_role", "was_staff", "launched_at", "reported"]
BATCH = 500


def username_of(registration: Registration, subject: str) -> str:
    """It has no @, so no password account can have it."""
    return f"lti:{registration.slug}:{hashlib.sha256(subject.encode()).hexdigest()}"


def enrol_launched(context: Context, person: Person) -> Enrolment:
    """Needs the course's lock."""
    known = _enrolments(context).filter(
        member__user__username=username_of(context.registration, person.subject)
    )
    enrolment = known.first()
    is_new = enrolment is None
    enrolment = enrolment or _create(context, [person])[0]
    enrolment.launch_role, enrolment.launched_at = person.role or "", timezone.now()
    changed = _report(enrolment, person, is_active=True)
    enrolment.save()
    if changed or is_new:
        enrolment.member.save(update_fields=REPORTED)
        log(
            None, "member launched", context.course, member_id=enrolment.member_id, role=enrolment.member.role
        )
    if changed & AFFECT_ALLOCATION or is_new:
        roster_changed(context.course)
    return enrolment


def apply_roster(context: Context, people: Sequence[Person], asked_at: datetime) -> None:
    """Takes a complete roster. Whoever it lacks is dropped, unless they were never meant to be on it."""
    with changing(context.course):
        if not Context.objects.filter(pk=context.pk, course=context.course).update(
            roster_read_at=timezone.now(), roster_problem=""
        ):
            return
        listed = {person.subject: person for person in people}
        known = {enrolment.subject: enrolment for enrolment in _enrolments(context)}
        new = _create(context, [person for person in people if person.subject not in known], are_listed=True)
        changes: dict[Member, set[str]] = {}
        learnt = []
        for enrolment in [*known.values(), *new]:
            before = [getattr(enrolment, name) for name in LEARNT]
            is_older_news = enrolment.launched_at is not None and enrolment.launched_at > asked_at
            if person := listed.get(enrolment.subject):
                # Moodle lists a non-editing teacher as a learner, so there the launch knows better.
                is_moodle_staff = (
                    context.registration.family == Family.MOODLE and enrolment.launch_role in STAFF
                )
                if person.role != enrolment.roster_role and not (is_moodle_staff or is_older_news):
                    enrolment.launch_role = ""
                enrolment.roster_role = person.role or ""
                changes[enrolment.member] = _report(enrolment, person, is_active=True)
            elif not is_older_news and (enrolment.roster_role or enrolment.member.role == Role.STUDENT):
                changes[enrolment.member] = _report(
                    enrolment, Person(enrolment.subject, None), is_active=False
                )
            if before != [getattr(enrolment, name) for name in LEARNT]:
                learnt.append(enrolment)
        changed = [member for member, fields in changes.items() if fields]
        Enrolment.objects.bulk_update(learnt, LEARNT, batch_size=BATCH)
        Member.objects.bulk_update(changed, REPORTED, batch_size=BATCH)
        if new or changed:
            dropped = [member.pk for member in changed if not member.is_active]
            log(None, "roster synced", context.course, new=len(new), changed=len(changed), dropped=dropped)
        if new or any(fields & AFFECT_ALLOCATION for fields in changes.values()):
            roster_changed(context.course)


def _enrolments(context: Context) -> QuerySet[Enrolment]:
    return Enrolment.objects.filter(member__course=context.course).select_related("member")


def _report(enrolment: Enrolment, person: Person, is_active: bool) -> set[str]:
    """Passes on to the member what is news from the LMS. Returns the fields that changed."""
    enrolment.was_staff |= enrolment.launch_role in STAFF or enrolment.roster_role in STAFF
    role = standing_role(enrolment.launch_role, enrolment.roster_role, enrolment.was_staff)
    said = enrolment.reported | _said(person, role) | {"is_active": is_active}
    news = {name: value for name, value in said.items() if enrolment.reported.get(name) != value}
    changed = {name for name, value in news.items() if getattr(enrolment.member, name) != value}
    for name in changed:
        setattr(enrolment.member, name, news[name])
    enrolment.reported = said
    return changed


def _said(person: Person, role: str | None) -> dict[str, Any]:
    given = {"name": person.name, "email": person.email, "section": person.section, "role": role}
    return {name: value for name, value in given.items() if value}


def _create(context: Context, people: Sequence[Person], are_listed: bool = False) -> list[Enrolment]:
    """Never joins anyone to an account or a member that is already there: an email proves nothing."""
    if not people:
        return []
    names = {username_of(context.registration, person.subject): person for person in people}
    accounts = (
        User(username=name, name=_shown(person), password=UNUSABLE_PASSWORD_PREFIX)
        for name, person in names.items()
    )
    User.objects.bulk_create(accounts, batch_size=BATCH, ignore_conflicts=True)
    users = User.objects.in_bulk(list(names), field_name="username")
    taken = set(context.course.members.values_list("identifier", flat=True))
    enrolments = []
    for username, person in names.items():
        choices = (person.email.lower(), person.student_number, person.subject[:254], username)
        identifier = next(choice for choice in choices if choice and choice not in taken)
        taken.add(identifier)
        said = _said(person, person.role) | {"is_active": True}
        member = Member(
            course=context.course,
            user=users[username],
            identifier=identifier,
            **{"name": _shown(person)} | said,
        )
        enrolment = Enrolment(
            member=member, subject=person.subject, reported=said, was_staff=person.role in STAFF
        )
        enrolment.roster_role = (person.role or "") if are_listed else ""
        enrolments.append(enrolment)
    Member.objects.bulk_create([enrolment.member for enrolment in enrolments], batch_size=BATCH)
    return Enrolment.objects.bulk_create(enrolments, batch_size=BATCH)


def _shown(person: Person) -> str:
    return person.name or person.email[:200] or f"LMS user {person.subject[:8]}"
