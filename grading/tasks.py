"""The two Celery tasks. Both are safe to deliver twice."""

import logging
from typing import Any

from celery.signals import task_postrun, worker_ready
from django.conf import settings
from django.db import close_old_connections
from django.utils.module_loading import import_string

from grading.celery import app
from grading.jobs import runner

logger = logging.getLogger(__name__)


@app.task(name=runner.TASK_NAME)
def run_job(job_id: int) -> None:
    runner.run(job_id)


@app.task(name="secondmark.tick")
def tick() -> None:
    """Drives everything that time alone makes due."""
    for step in settings.TICK_STEPS:
        try:
            import_string(step)()
        except Exception:
            logger.exception("The tick step %s failed.", step)


@task_postrun.connect
def return_connections(**_: Any) -> None:
    close_old_connections()


@worker_ready.connect
def resume_work(**_: Any) -> None:
    tick.delay()
