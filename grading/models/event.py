"""The append-only log of a course."""

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from grading.models.course import Course


class Event(models.Model):
    """Holds ids and numbers, never a name or anyone's words. The database refuses to update a row."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="events")
    at = models.DateTimeField(auto_now_add=True)
    verb = models.CharField(max_length=50)
    # Plain numbers, so that deleting what they name leaves the log as it was.
    actor_id = models.BigIntegerField(null=True)
    assignment_id = models.BigIntegerField(null=True, db_index=True)
    submission_id = models.BigIntegerField(null=True, db_index=True)
    member_id = models.BigIntegerField(null=True, db_index=True)
    data = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    class Meta:
        ordering = ["pk"]
