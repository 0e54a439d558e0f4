"""Putting grades in the outbox, and what staff can do about those that stick."""

from collections.abc import Iterable
from typing import Any

from django.db.models import F, QuerySet
from django.utils import timezone

from grading import access
from grading.actions.base import acting, log
from grading.grades import scale_of, standing_grades
from grading.jobs import runner
from grading.models import Assignment, GradeKind, GradeStatus, Member
from lti.gradebook import same_column
from lti.models import Column, ColumnState, Context, Delivery, DeliveryState, Registration
from mechanisms.errors import InputError

JOB = "lti-passback"
STUCK = [DeliveryState.WAITING, DeliveryState.BLOCKED, DeliveryState.FAILED]
QUEUED = ["status", "points", "state", "reason", "version", "due_at", "attempts", "strikes", "may_overwrite"]


def share_of(delivery: Delivery) -> float | None:
    column = delivery.column
    maximum = scale_of(column.assignment, column.kind)[1]
    return None if delivery.points is None or maximum <= 0 else delivery.points / maximum


def why_blank(status: str) -> str:
    return f"This grade is {status}, so the LMS gets no score for it, and never a zero."


def queue_grades(assignment: Assignment, member_ids: Iterable[int] | None = None, **_: Any) -> None:
    """Runs in the transaction that changes the grades, so that neither is saved without the other."""
    context = Context.objects.filter(course=assignment.course_id).first()
    if context is None:
        return
    columns = {
        kind: Column.objects.get_or_create(assignment=assignment, kind=kind)[0] for kind in GradeKind.values
    }
    wanted = None if member_ids is None else set(member_ids)
    grades = standing_grades(assignment, wanted)
    rows = {
        (row.member_id, row.column.kind): row
        for column in columns.values()
        for row in column.deliveries.all()
    }
    queued = []
    for key in grades.keys() | {key for key in rows if wanted is None or key[0] in wanted}:
        grade = grades.get(key)
        status = grade.status if grade else GradeStatus.PENDING.value
        points = grade.points if grade and status == GradeStatus.GRADED else None
        row = rows.get(key) or Delivery(column=columns[key[1]], member_id=key[0])
        if (row.status, row.points) == (status, points):
            continue
        values = _afresh() | {"version": row.version + 1}
        if points is None and row.accepted_share is None and not row.unconfirmed_shares:
            values |= {"state": DeliveryState.WITHHELD, "reason": why_blank(status), "due_at": None}
        queued.append(Delivery(column=row.column, member_id=key[0], status=status, points=points, **values))
    Delivery.objects.bulk_create(
        queued,
        batch_size=2000,
        update_conflicts=True,
        unique_fields=["column", "member"],
        update_fields=QUEUED,
    )
    if queued:
        runner.request(JOB, context.registration_id, None)


def point_column(column: Column, url: str) -> None:
    """Needs the course's lock. A different column starts empty, so every grade goes again."""
    if column.url and not same_column(column.url, url):
        column.deliveries.update(accepted_share=None, unconfirmed_shares=[])
        _requeue(column.deliveries.exclude(state=DeliveryState.WITHHELD))
    column.url, column.state = url, ColumnState.FOUND
    column.save(update_fields=["url", "state"])


def retry(actor: Member, assignment: Assignment, only: Delivery | None = None) -> int:
    """Tries stuck grades again now, and reads the rest back. It overwrites no conflict."""
    with acting(actor, assignment, access.STAFF):
        if assignment.released_at is None:
            raise InputError("Grades go to the LMS when they are released.")
        queue_grades(assignment)
        assignment.lms_columns.filter(state=ColumnState.MISSING).update(state=ColumnState.UNKNOWN)
        assignment.lms_columns.update(check_at=timezone.now())
        rows = Delivery.objects.filter(column__assignment=assignment, state__in=STUCK)
        count = _requeue(rows.filter(pk=only.pk) if only else rows)
        log(actor, "passback retried", assignment, grades=count)
        _hurry(assignment)
    return count


def settle_conflict(actor: Member, delivery: Delivery, overwrite: bool) -> None:
    """Keeps the LMS's grade, or replaces it for as long as it is the one that staff were shown."""
    assignment = delivery.column.assignment
    with acting(actor, delivery, access.INSTRUCTORS):
        if delivery.state not in (DeliveryState.CONFLICT, DeliveryState.KEPT):
            raise InputError("This grade is no longer in conflict.")
        row = Delivery.objects.filter(pk=delivery.pk)
        if overwrite:
            _requeue(row, may_overwrite=True)
            _hurry(assignment)
        else:
            row.update(state=DeliveryState.KEPT, version=F("version") + 1)
        log(actor, "LMS conflict settled", assignment, member_id=delivery.member_id, overwrite=overwrite)


def _afresh() -> dict[str, Any]:
    counts = {"attempts": 0, "strikes": 0, "may_overwrite": False}
    return {"state": DeliveryState.WAITING, "reason": "", "due_at": timezone.now(), **counts}


def _requeue(rows: QuerySet[Delivery], **more: Any) -> int:
    return rows.update(**_afresh() | more, version=F("version") + 1)


def _hurry(assignment: Assignment) -> None:
    registration = Registration.objects.filter(contexts__course=assignment.course_id).first()
    if registration is None:
        raise InputError("This course is not connected to an LMS.")
    Registration.objects.filter(pk=registration.pk).update(resumes_at=timezone.now())
    runner.request(JOB, registration.pk, None)
