"""The outbox."""

from django.db import models

from grading.models import Assignment, Course, GradeKind, Member


class ColumnState(models.TextChoices):
    UNKNOWN = "unknown"
    FOUND = "found"
    MISSING = "missing"


class Column(models.Model):
    """A line item in the LMS's gradebook."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="lms_columns")
    kind = models.CharField(max_length=10, choices=GradeKind)
    url = models.TextField(blank=True)
    state = models.CharField(max_length=10, choices=ColumnState, default=ColumnState.UNKNOWN)
    # When to read it back next, and when that last worked.
    check_at = models.DateTimeField(null=True, db_index=True)
    checked_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "kind"], name="one_lti_column_per_kind")]


class DeliveryState(models.TextChoices):
    """In the order in which staff should look at them."""

    CONFLICT = "conflict"
    BLOCKED = "blocked", "Needs you"
    FAILED = "failed"
    WAITING = "waiting"
    KEPT = "kept", "LMS grade kept"
    WITHHELD = "withheld", "Nothing to send"
    SENT = "sent"


class Delivery(models.Model):
    """One student's grade in one column. Shares are fractions of the maximum, and None is a blank."""

    column = models.ForeignKey(Column, models.CASCADE, related_name="deliveries")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    status = models.CharField(max_length=10)
    points = models.FloatField(null=True)
    state = models.CharField(max_length=10, choices=DeliveryState)
    reason = models.TextField(blank=True)
    # Rises when the grade changes or staff step in, so that an attempt begun earlier cannot settle it.
    version = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(null=True, db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    strikes = models.PositiveIntegerField(default=0)
    stamped_at = models.DateTimeField(null=True)
    # The share that the LMS last took from us, and those that we may have sent since without hearing back.
    accepted_share = models.FloatField(null=True)
    unconfirmed_shares = models.JSONField(default=list)
    # In a conflict: what the LMS has instead, and whether staff have chosen to replace just that.
    their_share = models.FloatField(null=True)
    may_overwrite = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["column", "member"], name="one_lti_delivery_per_member")
        ]

    @property
    def course(self) -> Course:
        return self.column.assignment.course
