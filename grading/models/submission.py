"""A piece of work, its authors and its files."""

import uuid

from django.db import models
from django.urls import reverse

from grading.models.assignment import Assignment
from grading.models.course import Course, Member, Role
from grading.models.fields import new_label


class SubmissionQuerySet(models.QuerySet["Submission"]):
    def graded(self) -> "SubmissionQuerySet":
        """The work that needs a grade: not calibration samples, nor that of people who are no longer students."""
        enrolled = Authorship.objects.filter(
            submission=models.OuterRef("pk"), member__is_active=True, member__role=Role.STUDENT
        )
        return self.filter(models.Exists(enrolled))


class Submission(models.Model):
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="submissions")
    label = models.CharField(max_length=254, default=new_label)
    authors = models.ManyToManyField(Member, through="Authorship", related_name="submissions")
    # The group that may replace it. Some of its authors may have moved to others.
    group = models.CharField(max_length=200, blank=True)
    text = models.TextField(blank=True)
    submitted_at = models.DateTimeField(null=True)
    # A digest of the text and files, by which an author can show what they handed in.
    receipt = models.CharField(max_length=64, blank=True)
    # Until its deadline has passed it can be replaced, so nobody reviews or checks it.
    is_final = models.BooleanField(default=True)
    # A sample with a staff grade, on which students practise. It has no authors.
    is_calibration = models.BooleanField(default=False)
    staff_only = models.BooleanField(default=False)

    objects = SubmissionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "label"], name="one_label_per_assignment")
        ]
        indexes = [
            models.Index(fields=["id"], condition=models.Q(is_calibration=True), name="calibration_samples")
        ]

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return reverse("submission", args=[self.pk])

    @property
    def course(self) -> Course:
        return self.assignment.course


class Authorship(models.Model):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="authorships")
    member = models.ForeignKey(Member, models.CASCADE, related_name="authorships")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="authorships")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "member"], name="one_submission_per_author")
        ]


def random_path(attachment: "Attachment", name: str) -> str:
    key = uuid.uuid4().hex
    return f"{key[:2]}/{key}"


class Attachment(models.Model):
    """Authors and staff get the original. Reviewers get the copy without its name and metadata."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="attachments")
    name = models.CharField(max_length=255)
    original = models.FileField(upload_to=random_path)
    anonymous = models.FileField(upload_to=random_path)
    size = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    extension = models.CharField(max_length=20)
    content_type = models.CharField(max_length=100)
    kind = models.CharField(max_length=10)
    pages = models.PositiveIntegerField()
    text = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    @property
    def course(self) -> Course:
        return self.submission.course
