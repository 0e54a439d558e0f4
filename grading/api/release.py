"""Release, overrides, appeals and a grade's history."""

from typing import Any

from rest_framework import serializers

from grading import access, history
from grading.actions import appeals, release
from grading.api.answers import Points
from grading.api.base import operation, route
from grading.api.courses import EventSerializer
from grading.models import Appeal, Assignment, GradeKind, GradeStatus, Member, Override
from grading.models.fields import MAX_COMMENT
from grading.release import Release
from grading.views.progress import student_of


class ReadinessSerializer(serializers.Serializer):
    released_at = serializers.DateTimeField(source="assignment.released_at", allow_null=True)
    seen = serializers.IntegerField(
        source="assignment.course.inputs_revision", help_text="Send it back to release exactly what you read."
    )
    obstacles = serializers.ListField(child=serializers.CharField())
    doubts = serializers.ListField(child=serializers.CharField())


class ReleaseSerializer(serializers.Serializer):
    knowingly = serializers.BooleanField(default=False, help_text="Release in spite of the doubts.")
    seen = serializers.IntegerField(required=False)


class MarkSerializer(serializers.Serializer):
    status = serializers.ChoiceField(GradeStatus.choices)
    points = serializers.FloatField(allow_null=True)


class HistorySerializer(serializers.Serializer):
    entry = EventSerializer()
    grades = serializers.DictField(
        child=MarkSerializer(),
        help_text="What the student saw after it, by kind, worked out from the log alone.",
    )


class GradeKeySerializer(serializers.Serializer):
    member = serializers.IntegerField()
    kind = serializers.ChoiceField(GradeKind.choices)


class GradeSerializer(GradeKeySerializer):
    standing = MarkSerializer(
        allow_null=True, help_text="What the student sees: the override, or else the released grade."
    )
    released = MarkSerializer(allow_null=True)
    override = MarkSerializer(allow_null=True)
    proposed = MarkSerializer(help_text="What the evidence gives now.")
    is_changed = serializers.BooleanField(
        help_text="Whether the proposal differs enough to be offered as a change."
    )


class AcceptSerializer(serializers.Serializer):
    grades = GradeKeySerializer(
        many=True, required=False, write_only=True, help_text="Leave out to accept all."
    )
    seen = serializers.IntegerField(required=False, write_only=True)
    accepted = serializers.IntegerField(read_only=True)


class OverrideSerializer(serializers.ModelSerializer):
    points = Points(required=False, allow_null=True)

    class Meta:
        model = Override
        fields = ["id", "member", "kind", "status", "points", "reason"]
        read_only_fields = ["member"]
        extra_kwargs = {"reason": {"max_length": MAX_COMMENT}}


class AppealSerializer(serializers.ModelSerializer):
    new_points = Points(required=False, allow_null=True)

    class Meta:
        model = Appeal
        fields = ["id", "member", "kind", "reason", "created_at", "decided_at", "response", "new_points"]
        read_only_fields = fields[:-2]
        extra_kwargs = {"response": {"required": True, "allow_blank": False, "max_length": MAX_COMMENT}}


@operation(Assignment, access.STAFF, gives=ReadinessSerializer)
def read_readiness(member: Member, assignment: Assignment) -> Release:
    """Read what stands in the way of release."""
    return Release(assignment)


@operation(Assignment, access.INSTRUCTORS, takes=ReleaseSerializer)
def release_grades(member: Member, assignment: Assignment, **values: Any) -> None:
    """Release and freeze the grades."""
    release.release(member, assignment, **values)


@operation(Assignment, access.STAFF, lists=GradeSerializer)
def list_grades(member: Member, assignment: Assignment) -> list[dict[str, Any]]:
    """List each student's two grades: as proposed, as released and as overridden."""
    state = Release(assignment)
    changed = {change.key for change in state.changes}
    standing = state.released | state.overrides if assignment.released_at else {}
    return [
        {
            "member": key[0],
            "kind": key[1],
            "standing": standing.get(key),
            "released": state.released.get(key),
            "override": state.overrides.get(key),
            "proposed": proposed,
            "is_changed": key in changed,
        }
        for key, proposed in state.proposal.marks.items()
    ]


@operation(Assignment, access.INSTRUCTORS, takes=AcceptSerializer, gives=AcceptSerializer)
def accept_changes(
    member: Member, assignment: Assignment, grades: Any = None, seen: int | None = None
) -> dict[str, int]:
    """Accept changes proposed since the release."""
    keys = None if grades is None else {(grade["member"], grade["kind"]) for grade in grades}
    return {"accepted": release.accept_changes(member, assignment, keys, seen)}


@operation(Assignment, access.STAFF, lists=OverrideSerializer)
def list_overrides(member: Member, assignment: Assignment) -> Any:
    """List the overrides."""
    return assignment.overrides.order_by("pk")


@operation(Assignment, access.INSTRUCTORS, takes=OverrideSerializer, gives=OverrideSerializer, status=201)
def override(member: Member, assignment: Assignment, student: int, **values: Any) -> Override:
    """Override or excuse one of a student's grades."""
    return release.override(member, assignment, student_of(assignment, student), **values)


@operation(Override, access.INSTRUCTORS)
def undo_override(member: Member, override: Override) -> None:
    """Undo an override."""
    release.undo_override(member, override)


@operation(Assignment, access.STAFF, lists=HistorySerializer)
def list_history(member: Member, assignment: Assignment, student: int) -> Any:
    """Read the log entries behind a student's grades, oldest first."""
    steps = history.reconstruct(assignment, student_of(assignment, student))
    return [{"entry": entry, "grades": grades} for entry, grades in steps]


@operation(Assignment, access.STAFF, lists=AppealSerializer)
def list_appeals(member: Member, assignment: Assignment) -> Any:
    """List the appeals."""
    return assignment.appeals.order_by("pk")


@operation(Appeal, access.STAFF, takes=AppealSerializer, gives=AppealSerializer)
def decide_appeal(member: Member, appeal: Appeal, **decision: Any) -> Appeal:
    """Decide an appeal. Without `new_points` the grade stands."""
    return appeals.decide(member, appeal, **decision)


routes = [
    route("assignments/<int:pk>/release", "release", get=read_readiness, post=release_grades),
    route("assignments/<int:pk>/grades", "grades", get=list_grades),
    route("assignments/<int:pk>/grades/accept", "accept-changes", post=accept_changes),
    route("assignments/<int:pk>/overrides", "overrides", get=list_overrides),
    route("assignments/<int:pk>/students/<int:student>/overrides", "override-set", post=override),
    route("overrides/<int:pk>", "override", delete=undo_override),
    route("assignments/<int:pk>/students/<int:student>/history", "history", get=list_history),
    route("assignments/<int:pk>/appeals", "appeals", get=list_appeals),
    route("appeals/<int:pk>/decision", "decision", post=decide_appeal),
]
