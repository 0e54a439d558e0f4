"""Prometheus metrics. They are read from the database, so any web process answers for all."""

from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.db.models import Count, Max, Min
from django.utils import timezone
from django.utils.module_loading import import_string
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from grading.celery import QUEUES
from grading.models import Job, JobState


class Everything(Collector):
    def collect(self) -> Iterator[Metric]:
        for source in settings.METRIC_SOURCES:
            yield from import_string(source)()


def exposition() -> bytes:
    return generate_latest(Everything())


def job_metrics() -> Iterator[Metric]:
    now = timezone.now()
    age = GaugeMetricFamily(
        "secondmark_queue_age_seconds", "How long the oldest queued job has waited.", labels=["queue"]
    )
    oldest = dict(Job.objects.filter(state=JobState.QUEUED).values_list("kind").annotate(Min("queued_at")))
    for queue in QUEUES:
        since = [
            queued_at for kind, queued_at in oldest.items() if settings.JOB_KINDS[kind]["queue"] == queue
        ]
        age.add_metric([queue], (now - min(since, default=now)).total_seconds())
    yield age

    jobs = GaugeMetricFamily("secondmark_jobs", "Jobs by kind and state.", labels=["kind", "state"])
    for kind, state, count in Job.objects.values_list("kind", "state").annotate(Count("pk")):
        jobs.add_metric([kind, state], count)
    yield jobs

    fits = Job.objects.filter(kind="fit", heartbeat_at__gt=now - timedelta(hours=1))
    slowest = fits.aggregate(seconds=Max("seconds"))["seconds"] or 0
    yield GaugeMetricFamily(
        "secondmark_fit_seconds", "The slowest of the courses' latest fits in the past hour.", value=slowest
    )
