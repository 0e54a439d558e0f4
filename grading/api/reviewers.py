"""Reviewers' grades, and the mechanism that gives them."""

from typing import Any

from rest_framework import serializers

from grading import access
from grading.actions import reviewers
from grading.api.answers import Points
from grading.api.base import operation, route
from grading.api.supervision import JobSerializer
from grading.jobs import runner
from grading.models import Course, Job, Member, User
from grading.reviewers import model_traits, reviewers_table
from mechanisms.metagrading import MECHANISMS


class ReviewerSerializer(serializers.Serializer):
    member = serializers.IntegerField(source="id")
    identifier = serializers.CharField()
    grade = serializers.FloatField(
        allow_null=True, help_text="Completion and quality together, over the term."
    )
    completed = serializers.IntegerField()
    assigned = serializers.IntegerField()
    meta_grade = serializers.FloatField(allow_null=True)
    override = serializers.FloatField(allow_null=True)
    score = serializers.FloatField(allow_null=True, help_text="The mechanism's raw score.")
    bias = serializers.FloatField(allow_null=True)
    consistency = serializers.FloatField(allow_null=True)
    constant = serializers.BooleanField()
    hedged = serializers.BooleanField()
    rated = serializers.IntegerField()
    helpful = serializers.IntegerField()


class MechanismSerializer(serializers.Serializer):
    name = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    summary = serializers.CharField()


class MechanismChoiceSerializer(serializers.Serializer):
    mechanism = serializers.ChoiceField(MECHANISMS.choices())
    bias_correction = serializers.BooleanField(default=True)


class MechanismPreviewSerializer(JobSerializer):
    result = serializers.JSONField(allow_null=True, help_text="The choice, and `meta_grades` by identifier.")

    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "result"]


class QualitySerializer(serializers.Serializer):
    quality = Points(allow_null=True)


class TraitSerializer(serializers.Serializer):
    name = serializers.CharField()
    value = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)


class TraitsSerializer(serializers.Serializer):
    model = serializers.CharField()
    bias_unit = serializers.CharField()
    traits = TraitSerializer(many=True)


@operation(lists=MechanismSerializer)
def list_mechanisms(user: User) -> Any:
    """List the mechanisms, with their strengths and weaknesses."""
    return list(MECHANISMS)


@operation(Course, access.STAFF, lists=ReviewerSerializer)
def list_reviewers(member: Member, course: Course) -> Any:
    """List the reviewers, pooled over the term."""
    return reviewers_table(course).sort_values("id")


@operation(
    Course, access.INSTRUCTORS, takes=MechanismChoiceSerializer, gives=MechanismPreviewSerializer, status=202
)
def start_preview(member: Member, course: Course, **choice: Any) -> Job:
    """Start working out what a mechanism would give."""
    return reviewers.preview_mechanism(member, course, **choice)


@operation(Course, access.INSTRUCTORS, gives=MechanismPreviewSerializer)
def read_preview(member: Member, course: Course) -> Job | None:
    """Read the preview. 204 means that there is none."""
    return runner.find("metagrade-preview", course.pk)


@operation(Course, access.INSTRUCTORS, takes=MechanismChoiceSerializer, gives=MechanismChoiceSerializer)
def choose_mechanism(member: Member, course: Course, **choice: Any) -> Course:
    """Apply a mechanism to the course."""
    return reviewers.choose_mechanism(member, course, **choice)


@operation(Member, access.INSTRUCTORS, takes=QualitySerializer)
def override_quality(member: Member, reviewer: Member, quality: float | None) -> None:
    """Override a reviewer's meta-grade, or undo that with null."""
    reviewers.override_quality(member, reviewer, quality)


@operation(Member, access.STAFF, gives=TraitsSerializer)
def read_traits(member: Member, reviewer: Member) -> Any:
    """Read a reviewer's bias, reliability and effort, as the grading model estimates them."""
    return model_traits(reviewer) or None


routes = [
    route("mechanisms", "mechanisms", get=list_mechanisms),
    route("courses/<int:pk>/reviewers", "reviewers", get=list_reviewers),
    route("courses/<int:pk>/mechanism", "mechanism", put=choose_mechanism),
    route("courses/<int:pk>/mechanism/preview", "mechanism-preview", get=read_preview, post=start_preview),
    route("members/<int:pk>/quality", "quality", put=override_quality),
    route("members/<int:pk>/traits", "traits", get=read_traits),
]
