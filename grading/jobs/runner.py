"""Queues, claims, finishes and revives jobs. `settings.JOB_KINDS` names each kind's queue and handler."""

import logging
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from grading import live
from grading.actions.base import begin_change
from grading.celery import app
from grading.models import Course, Job, JobState
from grading.models.job import PENDING
from mechanisms.errors import InputError

logger = logging.getLogger(__name__)

TASK_NAME = "secondmark.run_job"
HEARTBEAT_SECONDS = 2
DEAD_AFTER = timedelta(seconds=15)
PROMPT_AGAIN_AFTER = timedelta(seconds=5)
MOST_DEATHS = 3
PROGRESS_SECONDS = 0.3


class Superseded(Exception):
    """The job was cancelled, or given to another run."""


class Run:
    """One attempt at a job, as its handler sees it."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.subject = job.subject
        self._reported_at = time.monotonic()

    def held(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, run=self.job.run, state=JobState.RUNNING)

    def progress(self, share_done: float) -> None:
        """Shows progress to open browsers, and stops a run that no longer holds its job."""
        if time.monotonic() - self._reported_at < PROGRESS_SECONDS:
            return
        self._reported_at = time.monotonic()
        if not self.held().update(progress=share_done):
            raise Superseded
        if self.job.course_id:
            message = {"type": "progress", "job": self.job.kind, "subject": self.subject, "done": share_done}
            live.send_on_commit(live.staff_of(self.job.course_id), message)

    @contextmanager
    def heartbeat(self) -> Iterator[None]:
        stopped = threading.Event()

        def beat() -> None:
            while not stopped.wait(HEARTBEAT_SECONDS):
                try:
                    self.held().update(heartbeat_at=timezone.now())
                except DatabaseError:
                    logger.warning("Job %s missed a heartbeat.", self.job.pk)
                finally:
                    connection.close()

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            stopped.set()


def find(kind: str, subject: int) -> Job | None:
    return Job.objects.filter(kind=kind, subject=subject).defer("result").first()


def request_soon(kinds: Collection[str], course: Course) -> None:
    """Asks for runs on a course at the next tick, so that a stream of changes shares them."""
    pending = Job.objects.filter(kind__in=kinds, subject=course.pk, state__in=PENDING)
    if pending.update(requests=F("requests") + 1) < len(kinds):
        for kind in kinds:
            request(kind, course.pk, course, at_once=False)


@transaction.atomic
def request(
    kind: str, subject: int, course: Course | None, arguments: Any = None, at_once: bool = True
) -> Job:
    """Asks for a run. Any number of requests during a run lead to one more."""
    now = timezone.now()
    job, is_new = (
        Job.objects.select_for_update()
        .defer("result")
        .get_or_create(
            kind=kind, subject=subject, defaults={"course": course, "queued_at": now, "heartbeat_at": now}
        )
    )
    if is_new or not job.is_pending:
        job.state, job.progress, job.error, job.deaths = JobState.QUEUED, 0, "", 0
        job.queued_at = job.heartbeat_at = now
    job.requests += 1
    job.arguments = arguments or {}
    job.is_urgent |= at_once
    job.save()
    if at_once and job.state == JobState.QUEUED:
        _prompt(job)
    return job


def cancel(kind: str, subject: int) -> None:
    pending = Job.objects.filter(kind=kind, subject=subject, state__in=PENDING)
    pending.update(state=JobState.CANCELLED)


def run(job_id: int) -> None:
    with transaction.atomic():
        queued = Job.objects.filter(pk=job_id, state=JobState.QUEUED)
        if not queued.update(
            state=JobState.RUNNING, run=F("run") + 1, is_urgent=False, progress=0, heartbeat_at=timezone.now()
        ):
            return
        attempt = Run(Job.objects.defer("result").get(pk=job_id))
    began = time.monotonic()
    try:
        with attempt.heartbeat():
            result = import_string(settings.JOB_KINDS[attempt.job.kind]["handler"])(attempt)
    except Superseded:
        return
    except InputError as error:
        _finish(attempt, state=JobState.FAILED, error=str(error))
    except DatabaseError:
        raise  # The heartbeat stops, so the tick runs the job again once the database is back.
    except Exception as error:
        logger.exception("Job %s (%s) failed.", job_id, attempt.job.kind)
        cause = f"An unexpected error ({type(error).__name__}) stopped it. The server's log has the details."
        _finish(attempt, state=JobState.FAILED, error=cause)
    else:
        _finish(
            attempt,
            state=JobState.DONE,
            progress=1,
            result=result,
            deaths=0,
            seconds=time.monotonic() - began,
        )


def run_queued() -> None:
    """Does the workers' job here and now, for callers that cannot go on without the results."""
    while (
        job_id := Job.objects.filter(state=JobState.QUEUED)
        .order_by("pk")
        .values_list("pk", flat=True)
        .first()
    ):
        run(job_id)


def revive(dead_after: timedelta = DEAD_AFTER) -> None:
    """Requeues jobs whose worker died, and prompts again for those whose message was lost."""
    now = timezone.now()
    for job in Job.objects.filter(state=JobState.RUNNING, heartbeat_at__lte=now - dead_after):
        if job.deaths + 1 < MOST_DEATHS:
            _finish(Run(job), state=JobState.QUEUED, deaths=job.deaths + 1)
        else:
            cause = f"Its worker stopped {MOST_DEATHS} times in a row. The server may be short of memory."
            _finish(Run(job), state=JobState.FAILED, error=cause)
    waiting = Job.objects.filter(
        state=JobState.QUEUED, heartbeat_at__lte=now - min(dead_after, PROMPT_AGAIN_AFTER)
    )
    for job in waiting:
        waiting.filter(pk=job.pk).update(heartbeat_at=now)
        _prompt(job)


@transaction.atomic
def _finish(attempt: Run, **outcome: Any) -> None:
    job = attempt.job
    # Actions lock the course before the job; the same order here rules out a deadlock.
    course = Course.objects.filter(pk=job.course_id).first() if job.course_id else None
    if course:
        begin_change(course)
    current = attempt.held().select_for_update().defer("result").first()
    if current is None:
        return
    if current.requests != job.requests:
        outcome |= {"state": JobState.QUEUED, "error": "", "progress": 0, "queued_at": timezone.now()}
    attempt.held().update(heartbeat_at=timezone.now(), **outcome)
    if outcome["state"] == JobState.QUEUED and (current.is_urgent or outcome.get("deaths")):
        _prompt(job)
    if announcer := settings.JOB_KINDS[job.kind].get("announce"):
        transaction.on_commit(lambda: import_string(announcer)(job.subject), robust=True)


def _prompt(job: Job) -> None:
    queue = settings.JOB_KINDS[job.kind]["queue"]
    transaction.on_commit(
        lambda: app.send_task(TASK_NAME, [job.pk], queue=queue, ignore_result=True), robust=True
    )
