"""Finding or making a gradebook column, and reading one back."""

from datetime import timedelta
from typing import Any

from django.db.models import F
from django.utils import timezone

from grading.actions.base import changing
from grading.grades import REVIEWING_SCALE, SUBMISSION
from lti import claims, gradebook
from lti.actions.deliveries import point_column, share_of
from lti.diagnosis import sentence
from lti.errors import PlatformError, Remedy
from lti.gradebook import Result, same_column
from lti.jobs.attempts import conflict, delivered
from lti.models import Column, ColumnState, Context, Delivery, DeliveryState
from lti.services import Connection

CHECK_EVERY = timedelta(days=1)
CHECK_FOR = timedelta(days=60)
CHECK_AGAIN_AFTER = timedelta(minutes=2)
SETTLED = [DeliveryState.SENT, DeliveryState.CONFLICT, DeliveryState.KEPT]


def line_item(column: Column, resource_id: str) -> dict[str, Any]:
    """It names no activity: Canvas would hide a second column of one, and Moodle would stop naming the first."""
    assignment = column.assignment
    return {
        "label": assignment.title + ("" if column.kind == SUBMISSION else " (reviewing)"),
        # Gradebooks add points up, so reviewing out of 100 would swamp work out of 10.
        "scoreMaximum": assignment.scale_high if assignment.scale_high > 0 else REVIEWING_SCALE[1],
        "resourceId": resource_id,
        "tag": column.kind,
    }


def locate(connection: Connection, column: Column) -> None:
    """Looks before it creates, since asking twice makes two columns."""
    assignment = column.assignment
    context = Context.objects.get(course=assignment.course_id)
    if not context.line_items_url:
        problem = "{lms} does not offer its gradebook to Secondmark. Its administrator can allow that."
        raise PlatformError(sentence(problem, connection.lms), Remedy.STAFF)
    links = list(assignment.lms_links.all())
    wanted = line_item(
        column, links[-1].token if links else f"secondmark-{context.registration.slug}-{assignment.pk}"
    )
    names = [wanted["resourceId"], *(link.token for link in links)]
    activities = [link.identifier for link in links if link.identifier]
    others = (
        Column.objects.filter(assignment__course=assignment.course_id).exclude(pk=column.pk).exclude(url="")
    )
    taken = list(others.values_list("url", flat=True))

    def fitness(item: dict[str, Any]) -> tuple[bool, ...]:
        activity = claims.identifier(item.get("resourceLinkId"))
        is_named = item.get("resourceId") in names and item.get("tag") == column.kind
        return (
            bool(column.url) and same_column(item["id"], column.url),
            column.kind == SUBMISSION and activity in activities,
            # A duplicated activity has its original's names.
            is_named and not (activity and activities) and item.get("label") == wanted["label"],
            is_named and not (activity and activities),
        )

    items = gradebook.line_items(connection, context.line_items_url)
    free = [item for item in items if not any(same_column(item["id"], url) for url in taken)]
    best = max((item for item in free if any(fitness(item))), key=fitness, default=None)
    url = (
        claims.text(best["id"])
        if best
        else gradebook.create_line_item(connection, context.line_items_url, wanted)
    )
    with changing(assignment.course):
        point_column(column, url)


def read_back(connection: Connection, column: Column) -> None:
    """Shows what a 200 does not: an override that stayed, a capped score, or a teacher's later edit."""
    now = timezone.now()
    is_recent = (column.assignment.released_at or now) > now - CHECK_FOR
    outcome: dict[str, Any] = {"check_at": now + CHECK_EVERY if is_recent else None}
    settled = column.deliveries.filter(state__in=SETTLED, member__is_active=True, member__lms__isnull=False)
    deliveries, held = [], {}
    try:
        if column.state == ColumnState.UNKNOWN and settled.exists():
            locate(connection, column)
        if rows := list(settled.annotate(subject=F("member__lms__subject"))):
            held, deliveries = gradebook.results(connection, column.url), rows
            outcome |= {"checked_at": now, "state": ColumnState.FOUND}
    except PlatformError as error:
        if error.may_pass and is_recent:
            outcome["check_at"] = now + CHECK_AGAIN_AFTER
        if error.status == 404:
            outcome["state"] = ColumnState.MISSING
    with changing(column.assignment.course):
        if not Column.objects.filter(pk=column.pk, url=column.url).update(**outcome):
            return
        for delivery in deliveries:
            if news := _news(connection, delivery, held.get(delivery.subject, Result())):
                Delivery.objects.filter(pk=delivery.pk, version=delivery.version).update(**news)


def _news(connection: Connection, delivery: Delivery, held: Result) -> dict[str, Any]:
    share, is_sent = share_of(delivery), delivery.state == DeliveryState.SENT
    if held.equals(share):
        return {} if is_sent else delivered(delivery) | {"accepted_share": share}
    if not is_sent and held.equals(delivery.their_share):
        return {}
    if not is_sent and held.equals(delivery.accepted_share):
        # The teacher has undone the edit.
        return {"state": DeliveryState.WAITING, "reason": "", "due_at": timezone.now()}
    return conflict(connection, delivery, held)
