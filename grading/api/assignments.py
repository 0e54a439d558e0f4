"""Setting assignments up: settings, phases, rubrics and calibration samples."""

from typing import Any

from rest_framework import serializers

from grading import access, visibility
from grading.actions import assignments, calibration, phases
from grading.actions.rubrics import RubricEffect, effect_of, save_rubric
from grading.api.answers import AnswersSerializer, Points, WorkSerializer
from grading.api.base import operation, route
from grading.models import Assignment, Course, Member, Phase, Rubric, Submission


class AssignmentSerializer(serializers.ModelSerializer):
    class Meta:
        model = Assignment
        exclude = ["name_in_files", "allocated_at", "allocation_notices"]
        read_only_fields = ["course"]


class AdvanceSerializer(serializers.Serializer):
    phase = serializers.ChoiceField(
        Phase.choices, help_text="The phase to end, which must be the present one."
    )


class CopySerializer(serializers.Serializer):
    course = serializers.IntegerField(required=False, help_text="Another course that you teach.")


class LevelSerializer(serializers.Serializer):
    points = Points()
    label = serializers.RegexField(r"\A[^:\n]+\Z", max_length=200)  # type: ignore[assignment]
    description = serializers.RegexField(r"\A[^\n]*\Z", required=False, allow_blank=True, max_length=2000)


class CriterionSerializer(serializers.Serializer):
    key = serializers.SlugField(
        required=False, max_length=32, help_text="Keep it when rewording. Leave it out for a new criterion."
    )
    title = serializers.CharField(max_length=200)
    description = serializers.CharField(required=False, allow_blank=True, max_length=2000)
    points = Points(required=False, help_text="Needed only without levels.")
    levels = LevelSerializer(many=True, required=False)


class RubricSerializer(serializers.Serializer):
    version = serializers.IntegerField(read_only=True)
    criteria = CriterionSerializer(many=True)
    accept_effect = serializers.BooleanField(
        default=False, write_only=True, help_text="Needed if scores already given would change."
    )


class RubricEffectSerializer(serializers.Serializer):
    changes = serializers.ListField(child=serializers.CharField())
    scores = serializers.IntegerField(help_text="How many reviews and checks would be restated.")
    largest_shift = serializers.FloatField(help_text="As a share of the scale.")
    new_total = serializers.FloatField()


class NewSampleSerializer(WorkSerializer, AnswersSerializer):
    pass


class SampleSerializer(serializers.ModelSerializer):
    class Meta:
        model = Submission
        fields = ["id", "text"]


@operation(Course, access.EVERYONE, lists=AssignmentSerializer)
def list_assignments(member: Member, course: Course) -> Any:
    """List a course's assignments. Only staff see drafts."""
    return visibility.assignments(member)


@operation(Course, access.INSTRUCTORS, takes=AssignmentSerializer, gives=AssignmentSerializer, status=201)
def create_assignment(member: Member, course: Course, **fields: Any) -> Assignment:
    """Create an assignment."""
    return assignments.create_assignment(member, course, **fields)


@operation(Assignment, access.EVERYONE, gives=AssignmentSerializer)
def read_assignment(member: Member, assignment: Assignment) -> Assignment:
    """Read an assignment."""
    return assignment


@operation(Assignment, access.INSTRUCTORS, takes=AssignmentSerializer, gives=AssignmentSerializer)
def update_assignment(member: Member, assignment: Assignment, **changes: Any) -> Assignment:
    """Change an assignment."""
    return assignments.update_assignment(member, assignment, **changes)


@operation(Assignment, access.INSTRUCTORS)
def delete_assignment(member: Member, assignment: Assignment) -> None:
    """Delete an unreleased assignment and everything in it."""
    assignments.delete_assignment(member, assignment)


@operation(Assignment, access.INSTRUCTORS, takes=AdvanceSerializer, gives=AssignmentSerializer)
def advance(member: Member, assignment: Assignment, phase: str) -> Assignment:
    """Publish a draft, or end submitting or reviewing now."""
    return phases.advance_now(member, assignment, phase)


@operation(Assignment, access.INSTRUCTORS, takes=CopySerializer, gives=AssignmentSerializer, status=201)
def copy_assignment(member: Member, assignment: Assignment, course: int | None = None) -> Assignment:
    """Copy the settings, rubric and samples into a new draft."""
    into = None if course is None else access.fetch(member.user, Course, course, access.INSTRUCTORS)[0]
    return assignments.copy_assignment(member, assignment, into)


@operation(Assignment, access.EVERYONE, gives=RubricSerializer)
def read_rubric(member: Member, assignment: Assignment) -> Rubric | None:
    """Read the rubric. 204 means that the reviews come from a file."""
    return assignment.rubric


@operation(Assignment, access.INSTRUCTORS, takes=RubricSerializer, gives=RubricSerializer)
def replace_rubric(member: Member, assignment: Assignment, **values: Any) -> Rubric:
    """Save a new version of the rubric."""
    return save_rubric(member, assignment, **values)


@operation(Assignment, access.INSTRUCTORS, takes=RubricSerializer, gives=RubricEffectSerializer)
def preview_rubric(member: Member, assignment: Assignment, criteria: Any, **_: Any) -> RubricEffect:
    """See what a new rubric would do to the scores already given."""
    return effect_of(assignment, criteria)


@operation(Assignment, access.STAFF, lists=SampleSerializer)
def list_samples(member: Member, assignment: Assignment) -> Any:
    """List the calibration samples."""
    return assignment.submissions.filter(is_calibration=True).order_by("pk")


@operation(Assignment, access.STAFF, takes=NewSampleSerializer, gives=SampleSerializer, status=201)
def add_sample(member: Member, assignment: Assignment, **values: Any) -> Submission:
    """Add a calibration sample, with your grade and explanation."""
    return calibration.add_sample(member, assignment, **values)


@operation(Submission, access.STAFF)
def delete_sample(member: Member, sample: Submission) -> None:
    """Delete a calibration sample."""
    calibration.delete_sample(member, sample)


routes = [
    route("courses/<int:pk>/assignments", "assignments", get=list_assignments, post=create_assignment),
    route(
        "assignments/<int:pk>",
        "assignment",
        get=read_assignment,
        patch=update_assignment,
        delete=delete_assignment,
    ),
    route("assignments/<int:pk>/advance", "advance", post=advance),
    route("assignments/<int:pk>/copy", "copy", post=copy_assignment),
    route("assignments/<int:pk>/rubric", "rubric", get=read_rubric, put=replace_rubric),
    route("assignments/<int:pk>/rubric/effect", "rubric-effect", post=preview_rubric),
    route("assignments/<int:pk>/samples", "samples", get=list_samples, post=add_sample),
    route("samples/<int:pk>", "sample", delete=delete_sample),
]
