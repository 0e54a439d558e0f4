"""How each model does on the course's own staff grades."""

from rest_framework import serializers

from grading import access
from grading.actions import estimates
from grading.api.base import operation, route
from grading.api.supervision import JobSerializer
from grading.jobs import runner
from grading.models import Assignment, Job, Member


class EvidenceSerializer(JobSerializer):
    result = serializers.JSONField(
        allow_null=True, help_text="`models` and `replay` hold the rows that the `evidence` command prints."
    )

    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "result"]


@operation(Assignment, access.STAFF, gives=EvidenceSerializer, status=202)
def request_evidence(member: Member, assignment: Assignment) -> Job:
    """Start cross-validating every model on the staff grades so far, and replaying the course."""
    return estimates.request_evidence(member, assignment)


@operation(Assignment, access.STAFF, gives=EvidenceSerializer)
def read_evidence(member: Member, assignment: Assignment) -> Job | None:
    """Read the latest evidence. 204 means that none was asked for."""
    return runner.find("evidence", assignment.pk)


routes = [route("assignments/<int:pk>/evidence", "evidence", get=read_evidence, post=request_evidence)]
