"""All that a student does. Every answer is built by `visibility`."""

from typing import Any

from rest_framework import serializers

from grading import access, files, visibility
from grading.actions import appeals, calibration, reviews, submissions
from grading.api.answers import AnonymousWorkSerializer, AnswersSerializer, FeedbackSerializer, WorkSerializer
from grading.api.base import FILE, operation, route
from grading.deadlines import Deadlines
from grading.models import Assignment, Attachment, GradeKind, GradeStatus, Member, Phase, Review, ReviewState
from grading.models.fields import MAX_COMMENT
from grading.models.review import REPORTED
from grading.overview import overview_for
from grading.visibility import Seen


class HandInSerializer(WorkSerializer):
    keep = serializers.ListField(
        child=serializers.IntegerField(max_value=2**63 - 1, min_value=1),
        required=False,
        help_text="Ids of earlier files to keep.",
    )
    replaces = serializers.CharField(
        required=False,
        allow_blank=True,
        help_text="The receipt that you last saw, to guard a teammate's newer work.",
    )


class OwnFileSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    size = serializers.IntegerField()


class ReceiptSerializer(serializers.Serializer):
    receipt = serializers.CharField()
    submitted_at = serializers.DateTimeField()
    is_late = serializers.BooleanField()
    authors = serializers.ListField(child=serializers.CharField())
    text = serializers.CharField()
    files = OwnFileSerializer(many=True)


class ReviewSummarySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    state = serializers.ChoiceField(ReviewState.choices)
    score = serializers.FloatField(allow_null=True)
    is_extra = serializers.BooleanField()
    is_excluded = serializers.BooleanField()
    is_open = serializers.BooleanField()


class OwnReviewSerializer(ReviewSummarySerializer):
    is_practice = serializers.BooleanField()
    version = serializers.IntegerField()
    has_draft = serializers.BooleanField()
    answers = AnswersSerializer()
    work = AnonymousWorkSerializer()
    staff_answers = FeedbackSerializer(many=True)


class ReviewAnswersSerializer(AnswersSerializer):
    version = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=2**31 - 1,
        help_text="The version that you last read, to guard a newer save.",
    )


class ReportSerializer(serializers.Serializer):
    problem = serializers.ChoiceField([state.value for state in REPORTED])
    details = serializers.CharField(default="", allow_blank=True, max_length=2000)


class RatingSerializer(serializers.Serializer):
    is_helpful = serializers.BooleanField()


class NewAppealSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(GradeKind.choices)
    reason = serializers.CharField(max_length=MAX_COMMENT)


class OwnAppealSerializer(serializers.Serializer):
    reason = serializers.CharField()
    response = serializers.CharField()
    decided_at = serializers.DateTimeField(allow_null=True)


class OwnGradeSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(GradeKind.choices)
    status = serializers.ChoiceField(GradeStatus.choices)
    points = serializers.FloatField(allow_null=True)
    out_of = serializers.FloatField()
    explanation = serializers.ListField(child=serializers.CharField())
    appeal = OwnAppealSerializer(allow_null=True)
    appeal_until = serializers.DateTimeField(allow_null=True)


class PracticeSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    is_done = serializers.BooleanField()


class MessageSerializer(serializers.Serializer):
    text = serializers.CharField()
    created_at = serializers.DateTimeField()


class OverviewSerializer(serializers.Serializer):
    phase = serializers.ChoiceField(Phase.choices)
    submission_deadline = serializers.DateTimeField(allow_null=True)
    review_deadline = serializers.DateTimeField(allow_null=True)
    may_submit = serializers.BooleanField()
    submission = ReceiptSerializer(allow_null=True)
    reviews = ReviewSummarySerializer(many=True)
    samples = PracticeSerializer(many=True)
    grades = OwnGradeSerializer(many=True)
    feedback = FeedbackSerializer(many=True)
    messages = MessageSerializer(many=True)


@operation(Assignment, access.STUDENTS, gives=OverviewSerializer)
def read_overview(member: Member, assignment: Assignment) -> Seen:
    """Read your deadlines, work, reviews to do and, once released, grades and feedback."""
    return overview_for(member, assignment)


@operation(Assignment, access.STUDENTS, takes=HandInSerializer, gives=ReceiptSerializer, status=201)
def hand_in(member: Member, assignment: Assignment, **work: Any) -> Seen:
    """Hand in or replace your work, or your group's."""
    return visibility.receipt(submissions.submit(member, assignment, **work), Deadlines(assignment))


@operation(Attachment, access.PARTICIPANTS, gives=FILE)
def download_original(member: Member, attachment: Attachment) -> Any:
    """Download a file as it was handed in. Only its authors and staff can."""
    visibility.require_author_or_staff(member, attachment)
    return files.original(attachment)


@operation(Assignment, access.STUDENTS, gives=OwnReviewSerializer)
def practise(member: Member, assignment: Assignment, number: int) -> Seen:
    """Open your practice review of a calibration sample."""
    return visibility.own_review(calibration.practise(member, assignment, number))


@operation(Review, access.STUDENTS, gives=OwnReviewSerializer)
def open_review(member: Member, review: Review) -> Seen:
    """Open one of your reviews, with the work."""
    reviews.open_review(member, review)
    return visibility.own_review(review)


@operation(Review, access.STUDENTS, gives=FILE)
def download_for_review(member: Member, review: Review, number: int) -> Any:
    """Download the anonymous copy of a file that you are reviewing."""
    reviews.open_review(member, review)
    return files.anonymous(review.submission, number)


@operation(Review, access.STUDENTS, takes=ReviewAnswersSerializer, gives=OwnReviewSerializer)
def save_draft(member: Member, review: Review, **values: Any) -> Seen:
    """Save unfinished answers."""
    return visibility.own_review(reviews.save_draft(member, review, **values))


@operation(Review, access.STUDENTS, takes=ReviewAnswersSerializer, gives=OwnReviewSerializer)
def submit_review(member: Member, review: Review, **values: Any) -> Seen:
    """Submit the review, or submit it again."""
    return visibility.own_review(reviews.submit_review(member, review, **values))


@operation(Review, access.STUDENTS, takes=ReportSerializer)
def report(member: Member, review: Review, **values: Any) -> None:
    """Report a broken file or a conflict, and get other work."""
    reviews.report(member, review, **values)


@operation(Assignment, access.STUDENTS, takes=RatingSerializer)
def rate_feedback(member: Member, assignment: Assignment, **values: Any) -> None:
    """Say whether a peer's feedback was useful."""
    reviews.rate_feedback(member, assignment, **values)


@operation(Assignment, access.STUDENTS, takes=NewAppealSerializer, gives=OwnAppealSerializer, status=201)
def appeal(member: Member, assignment: Assignment, **values: Any) -> Any:
    """Appeal one of your two grades."""
    return appeals.appeal(member, assignment, **values)


routes = [
    route("assignments/<int:pk>/mine", "mine", get=read_overview),
    route("assignments/<int:pk>/mine/submission", "hand-in", post=hand_in),
    route("assignments/<int:pk>/mine/practice/<int:number>", "practise", post=practise),
    route("assignments/<int:pk>/mine/feedback/<int:number>", "rate", put=rate_feedback),
    route("assignments/<int:pk>/mine/appeals", "appeal-file", post=appeal),
    route("attachments/<int:pk>", "attachment", get=download_original),
    route("reviews/<int:pk>", "review", get=open_review, put=submit_review),
    route("reviews/<int:pk>/draft", "review-draft", put=save_draft),
    route("reviews/<int:pk>/report", "review-report", post=report),
    route("reviews/<int:pk>/files/<int:number>", "review-file", get=download_for_review),
]
