"""The supervision loop: read the state, take a submission, grade it."""

from typing import Any

from rest_framework import serializers

from gradefiles import to_csv
from grading import access
from grading.actions import checks, estimates
from grading.api.answers import AnswersSerializer, Points
from grading.api.base import FILE, operation, route
from grading.exports import grades_table
from grading.jobs import runner
from grading.models import Assignment, Check, Claim, Course, Job, Member, Submission
from grading.supervision import Supervision, open_claims
from grading.views.base import csv_download


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ["state", "progress", "error"]


class CurvePointSerializer(serializers.Serializer):
    checks = serializers.IntegerField()
    uncertainty = serializers.FloatField()


class OffsetSerializer(serializers.Serializer):
    offset = serializers.FloatField(help_text="How far peers sit above staff, in points.")
    low = serializers.FloatField()
    high = serializers.FloatField()


class NextSerializer(serializers.Serializer):
    submission = serializers.IntegerField(source="submission.pk")
    label = serializers.CharField(source="submission.label")  # type: ignore[assignment]
    reason = serializers.CharField()


class StateSerializer(serializers.Serializer):
    revision = serializers.IntegerField(help_text="The course's revision, as its websocket announces it.")
    fit = JobSerializer(allow_null=True)
    is_current = serializers.BooleanField(help_text="Whether the last full fit saw every review and check.")
    converged = serializers.BooleanField(allow_null=True)
    notices = serializers.ListField(child=serializers.CharField())
    submissions = serializers.IntegerField()
    checks = serializers.IntegerField()
    ungraded = serializers.IntegerField()
    uncertainty = serializers.FloatField(allow_null=True)
    tolerance = serializers.FloatField()
    checks_needed = serializers.IntegerField(allow_null=True)
    curve = CurvePointSerializer(many=True)
    offset = OffsetSerializer(allow_null=True)
    next = NextSerializer(allow_null=True)


class EstimateSerializer(serializers.Serializer):
    submission = serializers.IntegerField(source="id")
    label = serializers.CharField()  # type: ignore[assignment]
    grade = serializers.FloatField(allow_null=True)
    sd = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    reviews = serializers.IntegerField()
    peer_mean = serializers.FloatField(allow_null=True)
    staff_graded = serializers.BooleanField()


class NewCheckSerializer(AnswersSerializer):
    score = Points(required=False, help_text="A total. Leave it out to grade by the rubric.")


class CheckSerializer(serializers.ModelSerializer):
    class Meta:
        model = Check
        fields = "__all__"


@operation(Assignment, access.STAFF, gives=StateSerializer)
def read_state(member: Member, assignment: Assignment) -> dict[str, Any]:
    """Read the class's uncertainty, the fit's state and what to check next."""
    job = runner.find("fit", assignment.course_id)
    supervision = Supervision(assignment)
    estimate = supervision.estimate
    return {
        "revision": assignment.course.revision,
        "fit": job,
        "is_current": supervision.is_current,
        "converged": estimate and estimate.converged,
        "notices": estimate.notices if estimate else [],
        "submissions": len(supervision.table),
        "checks": supervision.checks,
        "ungraded": supervision.ungraded,
        "uncertainty": supervision.uncertainty,
        "tolerance": assignment.target_uncertainty,
        "checks_needed": supervision.checks_needed,
        "curve": assignment.uncertainty_points.all(),
        "offset": estimate and estimate.offset,
        "next": supervision.suggestion(member),
    }


@operation(Assignment, access.STAFF, lists=EstimateSerializer)
def list_estimates(member: Member, assignment: Assignment) -> Any:
    """List each submission's grade and 90% interval, as they stand now. One that you hold is left out."""
    held = open_claims(assignment).filter(member=member).values_list("submission", flat=True)
    return Supervision(assignment).table.drop(list(held), errors="ignore").reset_index()


@operation(Assignment, access.STAFF, gives=FILE)
def export_estimates(member: Member, assignment: Assignment) -> Any:
    """Download the same as CSV, one row for each author."""
    return csv_download(to_csv(grades_table(assignment)), f"{assignment} grades")


@operation(Assignment, access.STAFF, gives=NextSerializer)
def claim_next(member: Member, assignment: Assignment) -> Claim | None:
    """Take the next submission to check.

    No colleague is offered it for two hours. Asking again gives the same one. 204 means that none is left.
    """
    return checks.claim_next(member, assignment)


@operation(Assignment, access.STAFF)
def give_back(member: Member, assignment: Assignment) -> None:
    """Give back the submission that you took."""
    checks.give_back(member, assignment)


@operation(Submission, access.STAFF, lists=CheckSerializer)
def list_checks(member: Member, submission: Submission) -> Any:
    """List a submission's staff grades."""
    return submission.checks.order_by("pk")


@operation(Submission, access.STAFF, takes=NewCheckSerializer, gives=CheckSerializer, status=201)
def check_submission(member: Member, submission: Submission, **values: Any) -> Check:
    """Give or replace your staff grade."""
    return checks.check_submission(member, submission, **values)


@operation(Check, access.STAFF)
def withdraw_check(member: Member, check: Check) -> None:
    """Withdraw a staff grade: your own or, as an instructor, anyone's."""
    checks.withdraw_check(member, check)


@operation(Course, access.STAFF)
def refit(member: Member, course: Course) -> None:
    """Fit the course again, as after a failure."""
    estimates.refit(member, course)


routes = [
    route("assignments/<int:pk>/supervision", "supervision", get=read_state),
    route("assignments/<int:pk>/estimates", "estimates", get=list_estimates),
    route("assignments/<int:pk>/estimates.csv", "estimates-csv", get=export_estimates),
    route("assignments/<int:pk>/claim", "claim", post=claim_next, delete=give_back),
    route("submissions/<int:pk>/checks", "checks", get=list_checks, post=check_submission),
    route("checks/<int:pk>", "check", delete=withdraw_check),
    route("courses/<int:pk>/refit", "refit", post=refit),
]
