"""A table that staff have uploaded and not yet confirmed."""

from django.db import models
from django.urls import reverse

from grading.models.assignment import Assignment
from grading.models.course import Course


class UploadKind(models.TextChoices):
    REVIEWS = "reviews", "Peer reviews"
    STAFF = "staff", "Staff grades"
    ROSTER = "roster", "Roster"


class Upload(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="uploads")
    assignment = models.ForeignKey(Assignment, models.CASCADE, null=True, related_name="uploads")
    kind = models.CharField(max_length=10, choices=UploadKind)
    file_name = models.CharField(max_length=255)
    content = models.BinaryField()
    # Our column names, and the file's header for each, where staff chose them.
    columns = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("upload-preview", args=[self.pk])
