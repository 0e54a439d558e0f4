"""The tick's steps."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from grading.actions.base import changing
from grading.jobs import runner
from grading.models import Job, JobState
from lti.actions.deliveries import JOB
from lti.actions.launches import LOGIN_LASTS
from lti.jobs.roster import request_sync
from lti.models import Column, Context, Delivery, Login, Registration, RegistrationInvitation, ToolKey, Visit

DAILY = timedelta(days=1)
ROSTERS_AT_ONCE = 2
# A course that nobody has opened for this long is over.
DORMANT_AFTER = timedelta(days=120)
KEEP_ENDED = timedelta(days=2)


def resume_passback() -> None:
    now, path = timezone.now(), "assignment__course__lms__registration"
    sending = Delivery.objects.filter(due_at__lte=now).values(f"column__{path}")
    checking = Column.objects.filter(check_at__lte=now).values(path)
    busy = Job.objects.filter(kind=JOB, state__in=[JobState.QUEUED, JobState.RUNNING]).values("subject")
    due = Registration.objects.filter(
        Q(pk__in=sending) | Q(pk__in=checking), is_active=True, resumes_at__lte=now
    )
    for registration in due.exclude(pk__in=busy).values_list("pk", flat=True):
        runner.request(JOB, registration, None)


def sync_rosters_daily() -> None:
    now = timezone.now()
    stale = Context.objects.filter(Q(roster_asked_at=None) | Q(roster_asked_at__lte=now - DAILY))
    for context in stale.filter(registration__is_active=True).exclude(roster_url="")[:ROSTERS_AT_ONCE]:
        if context.course.members.filter(lms__launched_at__gt=now - DORMANT_AFTER).exists():
            with changing(context.course):
                request_sync(context, unless_within=DAILY)
        else:
            stale.filter(pk=context.pk).update(roster_asked_at=now)


def forget_the_expired() -> None:
    now = timezone.now()
    for rows in (
        Login.objects.filter(created_at__lt=now - 6 * LOGIN_LASTS),
        Visit.objects.filter(expires_at__lt=now - KEEP_ENDED),
        RegistrationInvitation.objects.filter(expires_at__lt=now),
        ToolKey.objects.filter(published_until__lt=now),
    ):
        # Looking first spares SQLite a write lock on every tick.
        if rows.exists():
            rows.delete()
