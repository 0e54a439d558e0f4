"""Following a class: its work, its reviews, who is behind and extensions."""

from typing import Any

from rest_framework import serializers

from grading import access, progress
from grading.actions import allocation, moderation, phases, submissions
from grading.actions.messages import remind
from grading.api.base import operation, route
from grading.api.students import OwnFileSerializer
from grading.api.supervision import JobSerializer
from grading.jobs import runner
from grading.models import Assignment, Extension, Job, Member, Review, Submission
from grading.supervision import open_claims
from grading.views.progress import student_of


class SubmissionSerializer(serializers.ModelSerializer):
    files = OwnFileSerializer(many=True, source="attachments", read_only=True)

    class Meta:
        model = Submission
        fields = [
            "id",
            "label",
            "authors",
            "text",
            "files",
            "submitted_at",
            "receipt",
            "is_final",
            "staff_only",
        ]
        read_only_fields = fields[:-1]
        extra_kwargs = {"staff_only": {"required": True}}
        validators: list[Any] = []


class ReviewSerializer(serializers.ModelSerializer):
    class Meta:
        model = Review
        exclude = ["draft", "version"]


class ModerationSerializer(serializers.Serializer):
    step = serializers.ChoiceField(moderation.STEPS)


class StuckSerializer(serializers.Serializer):
    member = serializers.IntegerField(source="member_id")
    name = serializers.CharField()
    section = serializers.CharField()
    problem = serializers.CharField()


class ProgressSerializer(serializers.Serializer):
    students = serializers.IntegerField()
    handed_in = serializers.IntegerField()
    reviews_assigned = serializers.IntegerField()
    reviews_done = serializers.IntegerField()
    allocation = JobSerializer(allow_null=True)
    allocation_notices = serializers.ListField(child=serializers.CharField())


class ReminderSerializer(serializers.Serializer):
    section = serializers.CharField(default="", allow_blank=True, write_only=True)
    reminded = serializers.IntegerField(read_only=True)


class ExtensionSerializer(serializers.ModelSerializer):
    class Meta:
        model = Extension
        fields = ["member", "submission_deadline", "review_deadline", "appeal_deadline"]
        read_only_fields = ["member"]


@operation(Assignment, access.STAFF, gives=ProgressSerializer)
def read_progress(member: Member, assignment: Assignment) -> dict[str, Any]:
    """Read how much has been handed in and reviewed."""
    allocating = {
        "allocation": runner.find("allocate", assignment.pk),
        "allocation_notices": assignment.allocation_notices,
    }
    return progress.tallies(assignment) | allocating


@operation(Assignment, access.STAFF, lists=StuckSerializer)
def list_stuck(member: Member, assignment: Assignment) -> Any:
    """List the students who are behind."""
    return progress.stuck_students(assignment)


@operation(Assignment, access.STAFF, takes=ReminderSerializer, gives=ReminderSerializer)
def send_reminders(member: Member, assignment: Assignment, section: str) -> dict[str, int]:
    """Remind the students who are behind."""
    return {"reminded": remind(member, assignment, section)}


@operation(Assignment, access.STAFF, gives=JobSerializer, status=202)
def allocate(member: Member, assignment: Assignment) -> Job:
    """Bring the allocation of reviewers up to date. It also happens by itself."""
    return allocation.request_allocation(member, assignment)


@operation(Assignment, access.STAFF, lists=SubmissionSerializer)
def list_submissions(member: Member, assignment: Assignment) -> Any:
    """List the work handed in."""
    return (
        assignment.submissions.filter(is_calibration=False)
        .prefetch_related("authors", "attachments")
        .order_by("pk")
    )


@operation(Submission, access.STAFF, gives=SubmissionSerializer)
def read_submission(member: Member, submission: Submission) -> Submission:
    """Read a submission."""
    return submission


@operation(Submission, access.STAFF, takes=SubmissionSerializer, gives=SubmissionSerializer)
def set_staff_only(member: Member, submission: Submission, staff_only: bool) -> Submission:
    """Take a submission out of peer review, or put it back."""
    return submissions.set_staff_only(member, submission, staff_only)


@operation(Assignment, access.STAFF, lists=ReviewSerializer)
def list_reviews(member: Member, assignment: Assignment) -> Any:
    """List who reviews what, with the reviews so far. Those of a submission that you hold are left out."""
    held = open_claims(assignment).filter(member=member).values("submission")
    return (
        Review.objects.filter(submission__assignment=assignment).exclude(submission__in=held).order_by("pk")
    )


@operation(Review, access.STAFF, takes=ModerationSerializer, gives=ReviewSerializer)
def moderate(member: Member, review: Review, step: str) -> Review:
    """Exclude, restore or reopen a review, or hide or show its comments."""
    return moderation.moderate(member, review, step)


@operation(Assignment, access.STAFF, lists=ExtensionSerializer)
def list_extensions(member: Member, assignment: Assignment) -> Any:
    """List the extensions."""
    return assignment.extensions.order_by("pk")


@operation(Assignment, access.STAFF, takes=ExtensionSerializer, gives=ExtensionSerializer)
def extend(member: Member, assignment: Assignment, student: int, **deadlines: Any) -> Extension:
    """Set a student's own deadlines. Null takes one back."""
    return phases.extend(member, assignment, student_of(assignment, student), **deadlines)


routes = [
    route("assignments/<int:pk>/progress", "progress", get=read_progress),
    route("assignments/<int:pk>/stuck", "stuck", get=list_stuck),
    route("assignments/<int:pk>/reminders", "reminders", post=send_reminders),
    route("assignments/<int:pk>/allocation", "allocation", post=allocate),
    route("assignments/<int:pk>/submissions", "submissions", get=list_submissions),
    route("submissions/<int:pk>", "submission", get=read_submission, put=set_staff_only),
    route("assignments/<int:pk>/reviews", "reviews", get=list_reviews),
    route("reviews/<int:pk>/moderation", "moderation", post=moderate),
    route("assignments/<int:pk>/extensions", "extensions", get=list_extensions),
    route("assignments/<int:pk>/students/<int:student>/extension", "extension", put=extend),
]
