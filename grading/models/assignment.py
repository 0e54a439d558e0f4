"""An assignment: its schedule, its rubric and how it is graded."""

from datetime import timedelta
from functools import cached_property

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from grading.models.course import Course, Member
from grading.models.fields import MAX_TEXT, allocator_choices, model_choices, rule_choices, validate_points
from mechanisms.allocation import DEFAULT_ALLOCATOR
from mechanisms.models import DEFAULT_MODEL
from mechanisms.selection import DEFAULT_RULE, RANDOM_SHARE

DEFAULT_TOLERANCE_SHARE = 0.1


class Phase(models.TextChoices):
    DRAFT = "draft"
    SUBMITTING = "submitting"
    REVIEWING = "reviewing"
    CHECKING = "checking"
    RELEASED = "released"
    CLOSED = "closed"


class WorkFormat(models.TextChoices):
    EITHER = "either", "Text, files or both"
    TEXT = "text", "Text only"
    FILES = "files", "Files only"


class Assignment(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="assignments")
    title = models.CharField(max_length=200)
    collects_work = models.BooleanField(
        default=False, help_text="Students submit and review here. Otherwise its reviews come from a file."
    )
    phase = models.CharField(max_length=12, choices=Phase, default=Phase.CHECKING, editable=False)
    # What uploaded files call this assignment, so that later files find it again.
    name_in_files = models.CharField(max_length=254, blank=True, editable=False)
    scale_low = models.FloatField("lowest score", default=0, validators=[validate_points])
    scale_high = models.FloatField("highest score", default=10, validators=[validate_points])

    instructions = models.TextField(
        blank=True, validators=[MaxLengthValidator(MAX_TEXT)], help_text="Markdown works."
    )
    work_format = models.CharField(
        "students hand in", max_length=10, choices=WorkFormat, default=WorkFormat.EITHER
    )
    is_group_work = models.BooleanField("one submission for each group", default=False)

    opens_at = models.DateTimeField(
        "opens", null=True, blank=True, help_text="Empty keeps it a draft until you publish it."
    )
    submission_deadline = models.DateTimeField(null=True, blank=True)
    review_deadline = models.DateTimeField(null=True, blank=True)
    appeal_deadline = models.DateTimeField(
        null=True,
        blank=True,
        help_text="Empty means a week after release. Students always get at least three days.",
    )
    grace_minutes = models.PositiveIntegerField(
        "grace period, in minutes", default=15, validators=[MaxValueValidator(10_080)]
    )
    accepts_late = models.BooleanField("accept late work while reviewing is open", default=True)

    reviews_per_student = models.PositiveSmallIntegerField(
        default=4, validators=[MinValueValidator(1), MaxValueValidator(20)]
    )
    allocator = models.CharField(
        "how reviewers are chosen", max_length=30, choices=allocator_choices, default=DEFAULT_ALLOCATOR
    )
    within_sections = models.BooleanField("students review only their own section", default=False)
    allocated_at = models.DateTimeField(null=True, editable=False)
    allocation_notices = models.JSONField(default=list, editable=False, blank=True)

    model = models.CharField("grading model", max_length=30, choices=model_choices, default=DEFAULT_MODEL)
    rule = models.CharField("selection rule", max_length=30, choices=rule_choices, default=DEFAULT_RULE)
    random_share = models.FloatField(
        "share of checks drawn at random",
        default=RANDOM_SHARE,
        validators=[validate_points, MinValueValidator(0), MaxValueValidator(1)],
        help_text="Random checks catch a class that agrees on the wrong grade.",
    )
    tolerance = models.FloatField(
        null=True,
        blank=True,
        validators=[validate_points, MinValueValidator(0)],
        help_text="The typical error, in points, at which staff can stop checking. Empty means a tenth of the scale.",
    )
    released_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("assignment", args=[self.pk])

    def clean(self) -> None:
        if self.scale_low >= self.scale_high:
            raise ValidationError({"scale_high": "The highest score must be above the lowest."})
        is_scheduled = self.collects_work and (self.opens_at or self.phase != Phase.DRAFT)
        if is_scheduled and not (self.submission_deadline and self.review_deadline):
            raise ValidationError("Set the submission and review deadlines before the assignment opens.")
        dates = [
            date
            for date in (self.opens_at, self.submission_deadline, self.review_deadline, self.appeal_deadline)
            if date
        ]
        if dates != sorted(set(dates)):
            raise ValidationError(
                "The dates must come in order: opening, then submission, review and appeal deadlines."
            )

    @property
    def scale(self) -> tuple[float, float]:
        return self.scale_low, self.scale_high

    @property
    def width(self) -> float:
        return self.scale_high - self.scale_low

    @property
    def grace(self) -> timedelta:
        return timedelta(minutes=self.grace_minutes)

    @property
    def target_uncertainty(self) -> float:
        return DEFAULT_TOLERANCE_SHARE * self.width if self.tolerance is None else self.tolerance

    @cached_property
    def rubric(self) -> "Rubric | None":
        return self.rubrics.order_by("version").last()


class Rubric(models.Model):
    """One version, never changed once saved. `grading.rubrics` describes its criteria."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="rubrics")
    version = models.PositiveIntegerField()
    criteria = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "version"], name="one_rubric_per_version")
        ]


class Extension(models.Model):
    """One student's later deadlines. A group has the latest of its members' submission deadlines."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="extensions")
    member = models.ForeignKey(Member, models.CASCADE, related_name="extensions")
    submission_deadline = models.DateTimeField(null=True, blank=True)
    review_deadline = models.DateTimeField(null=True, blank=True)
    appeal_deadline = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "member"], name="one_extension_per_student")
        ]
