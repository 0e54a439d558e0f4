"""What staff see of the outbox."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Case, Count, F, Min, QuerySet, When
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily, Metric

from grading.models import Assignment
from lti.models import Delivery, DeliveryState

TONES: dict[str, str] = {
    DeliveryState.CONFLICT: "warning",
    DeliveryState.BLOCKED: "warning",
    DeliveryState.FAILED: "error",
    DeliveryState.WAITING: "info",
    DeliveryState.SENT: "good",
}


def deliveries(assignment: Assignment) -> QuerySet[Delivery]:
    """Those that need a person come first."""
    urgency = Case(*(When(state=state, then=rank) for rank, state in enumerate(DeliveryState.values)))
    rows = (
        Delivery.objects.filter(column__assignment=assignment)
        .select_related("member")
        .annotate(kind=F("column__kind"))
    )
    return rows.order_by(urgency, "member__name", "member", "-column__kind")


def tally(assignment: Assignment) -> list[dict[str, Any]]:
    counts = dict(
        Delivery.objects.filter(column__assignment=assignment).values_list("state").annotate(Count("pk"))
    )
    return [
        {"state": state.value, "label": state.label, "tone": TONES.get(state, ""), "count": counts[state]}
        for state in DeliveryState
        if state in counts
    ]


def metrics() -> Iterator[Metric]:
    counts = dict(Delivery.objects.values_list("state").annotate(Count("pk")))
    grades = GaugeMetricFamily(
        "secondmark_passback_grades", "Grades in the LMS outbox, by state.", labels=["state"]
    )
    for state in DeliveryState.values:
        grades.add_metric([state], counts.get(state, 0))
    yield grades
    stuck = counts.get(DeliveryState.BLOCKED, 0) + counts.get(DeliveryState.FAILED, 0)
    retried = Delivery.objects.filter(state=DeliveryState.WAITING, attempts__gt=0).count()
    yield GaugeMetricFamily(
        "secondmark_passback_failures", "Grades whose last attempt failed.", value=stuck + retried
    )
    now = timezone.now()
    oldest = Delivery.objects.filter(due_at__lt=now).aggregate(at=Min("due_at"))["at"] or now
    yield GaugeMetricFamily(
        "secondmark_passback_overdue_seconds",
        "How long the oldest due grade has waited.",
        value=(now - oldest).total_seconds(),
    )
