"""How a platform's courses, people and activities map to ours."""

from django.db import models

from grading.models import Assignment, Course, Member, Role
from lti.models.registration import Deployment, Registration, new_slug


class Context(models.Model):
    """A course in the LMS. Reinstalling makes a new deployment, so that is no part of its key."""

    registration = models.ForeignKey(Registration, models.CASCADE, related_name="contexts")
    identifier = models.CharField(max_length=255)
    deployment = models.ForeignKey(Deployment, models.CASCADE, related_name="contexts")
    course = models.OneToOneField(Course, models.CASCADE, related_name="lms")
    # The courses that it stood for before it was reset for a new term.
    earlier_course_ids = models.JSONField(default=list)
    roster_url = models.TextField(blank=True)
    line_items_url = models.TextField(blank=True)
    roster_asked_at = models.DateTimeField(null=True)
    roster_read_at = models.DateTimeField(null=True)
    roster_problem = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["registration", "identifier"], name="one_lti_context")]


class Enrolment(models.Model):
    """What the LMS has said of a member. Moodle's launch and roster can disagree, so both roles are kept."""

    member = models.OneToOneField(Member, models.CASCADE, related_name="lms")
    subject = models.CharField(max_length=255)
    launch_role = models.CharField(max_length=20, choices=Role, blank=True)
    roster_role = models.CharField(max_length=20, choices=Role, blank=True)
    was_staff = models.BooleanField(default=False)
    launched_at = models.DateTimeField(null=True)
    # The member's fields as the LMS last gave them. Staff's own edits stand until the LMS says something new.
    reported = models.JSONField(default=dict)


class Link(models.Model):
    """An activity in the LMS that opens an assignment."""

    context = models.ForeignKey(Context, models.CASCADE, related_name="links")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="lms_links")
    # Kept by the LMS as a custom parameter, and so by every copy of the activity.
    token = models.CharField(max_length=20, default=new_slug, db_index=True)
    # The resource link's id. Empty until its first launch.
    identifier = models.CharField(max_length=255, blank=True)
    title = models.CharField(max_length=200, blank=True)
    line_item_url = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["context", "identifier"], condition=~models.Q(identifier=""), name="one_lti_link"
            )
        ]
