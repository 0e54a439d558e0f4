"""Released grades, staff overrides and appeals."""

from django.db import models
from django.urls import reverse

from grading.models.assignment import Assignment
from grading.models.course import Course, Member


class GradeKind(models.TextChoices):
    SUBMISSION = "submission"
    REVIEWING = "reviewing"


class GradeStatus(models.TextChoices):
    """Only a graded one has points, so none of the others can be taken for a zero."""

    GRADED = "graded"
    MISSING = "missing"
    EXCUSED = "excused"
    PENDING = "pending"


class AboutAGrade(models.Model):
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="%(class)ss")
    member = models.ForeignKey(Member, models.CASCADE, related_name="%(class)ss")
    kind = models.CharField(max_length=10, choices=GradeKind)

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(fields=["assignment", "member", "kind"], name="one_%(class)s_per_kind")
        ]

    @property
    def course(self) -> Course:
        return self.assignment.course


class Grade(AboutAGrade):
    """Frozen at release. Only staff accepting a proposed change rewrites it."""

    status = models.CharField(max_length=10, choices=GradeStatus)
    points = models.FloatField(null=True)
    # The figures that it came from, for the student's explanation.
    basis = models.JSONField()
    released_at = models.DateTimeField()


class Override(AboutAGrade):
    """Stands in for the grade until it is undone. No model ever sees it."""

    status = models.CharField(max_length=10, choices=GradeStatus)
    points = models.FloatField(null=True)
    reason = models.TextField(blank=True)
    set_at = models.DateTimeField(auto_now=True)


class Appeal(AboutAGrade):
    reason = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    response = models.TextField(blank=True)
    new_points = models.FloatField(null=True)
    decided_at = models.DateTimeField(null=True)

    def get_absolute_url(self) -> str:
        return reverse("appeal", args=[self.pk])
