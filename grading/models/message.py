"""Something that a member is told."""

from django.db import models

from grading.models.assignment import Assignment
from grading.models.course import Member


class Message(models.Model):
    """Shown on the assignment's page, and mailed too where mail is set up."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="messages")
    assignment = models.ForeignKey(Assignment, models.CASCADE, null=True, related_name="messages")
    text = models.TextField()
    path = models.CharField(max_length=200)
    awaits_mail = models.BooleanField(db_index=True)
    created_at = models.DateTimeField(auto_now_add=True)
