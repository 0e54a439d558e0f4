"""Background work. The row is the job; a broker message is only a prompt to look at it."""

from django.db import models

from grading.models.course import Course


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


PENDING = (JobState.QUEUED, JobState.RUNNING)


class Job(models.Model):
    kind = models.CharField(max_length=30)
    # The id of what the job is about; its kind says of which table.
    subject = models.PositiveBigIntegerField()
    course = models.ForeignKey(Course, models.CASCADE, null=True, related_name="jobs")
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=JobState, default=JobState.QUEUED, db_index=True)
    # Requests that arrive during a run raise this, and are served by one more run.
    requests = models.PositiveBigIntegerField(default=0)
    # Whether any request since the last run began is one that someone is waiting for.
    is_urgent = models.BooleanField(default=False)
    # Names the run that holds the job, so that a run given up for dead can write nothing.
    run = models.PositiveBigIntegerField(default=0)
    deaths = models.PositiveSmallIntegerField(default=0)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    result = models.JSONField(null=True)
    # How long the last run took.
    seconds = models.FloatField(null=True)
    queued_at = models.DateTimeField()
    heartbeat_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "subject"], name="one_job_per_subject")]

    @property
    def is_pending(self) -> bool:
        return self.state in PENDING
