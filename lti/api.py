"""The roster and the outbox, for scripts."""

from typing import Any

from rest_framework import serializers

from grading import access
from grading.api.base import operation, route
from grading.models import Assignment, Course, Member
from lti import outbox
from lti.actions import deliveries
from lti.jobs import roster
from lti.models import Context, Delivery, DeliveryState
from lti.views.staff import context_of


class ConnectionSerializer(serializers.Serializer):
    platform = serializers.CharField(source="registration.name")
    context_id = serializers.CharField(source="identifier")
    roster_read_at = serializers.DateTimeField(allow_null=True)
    roster_problem = serializers.CharField()


class DeliverySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    member = serializers.IntegerField(source="member_id")
    kind = serializers.CharField()
    status = serializers.CharField()
    points = serializers.FloatField(allow_null=True)
    state = serializers.CharField(help_text=f"One of: {', '.join(DeliveryState.values)}.")
    reason = serializers.CharField()
    due_at = serializers.DateTimeField(allow_null=True, help_text="When it will be tried next.")


class SettlementSerializer(serializers.Serializer):
    overwrite = serializers.BooleanField(help_text="True sends our grade; false keeps the LMS's.")


@operation(Course, access.STAFF, gives=ConnectionSerializer)
def connection(member: Member, course: Course) -> Context:
    """The course's LMS, and how its roster was last read."""
    return context_of(course)


@operation(Course, access.STAFF)
def sync_roster(member: Member, course: Course) -> None:
    """Read the roster from the LMS now."""
    roster.sync_now(member, course)


@operation(Assignment, access.STAFF, lists=DeliverySerializer)
def list_deliveries(member: Member, assignment: Assignment) -> Any:
    """Each released grade's way to the LMS."""
    return outbox.deliveries(assignment)


@operation(Assignment, access.STAFF)
def retry(member: Member, assignment: Assignment) -> None:
    """Try stuck grades again, and read the LMS's gradebook back."""
    deliveries.retry(member, assignment)


@operation(Delivery, access.INSTRUCTORS, takes=SettlementSerializer)
def settle(member: Member, delivery: Delivery, overwrite: bool) -> None:
    """Settle a conflict with a grade that was edited in the LMS."""
    deliveries.settle_conflict(member, delivery, overwrite)


routes = [
    route("courses/<int:pk>", "lti-course", get=connection),
    route("courses/<int:pk>/sync", "lti-sync", post=sync_roster),
    route("assignments/<int:pk>/deliveries", "lti-deliveries", get=list_deliveries),
    route("assignments/<int:pk>/retry", "lti-retry", post=retry),
    route("deliveries/<int:pk>/settle", "lti-settle", post=settle),
]
