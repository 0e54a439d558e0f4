"""The threads that let one process be a whole installation."""

import logging
import threading
import time
from datetime import timedelta

from celery import Celery

from grading.celery import QUEUES, app
from grading.jobs import computing, runner
from grading.tasks import tick

logger = logging.getLogger(__name__)

TICK_SECONDS = 5


def keep_ticking() -> None:
    while True:
        try:
            tick.apply_async(expires=3 * TICK_SECONDS)
        except Exception as error:
            logger.warning("The broker did not take a tick: %s", type(error).__name__)
        time.sleep(TICK_SECONDS)


def start_embedded_workers() -> None:
    computing.warm_up()
    # No other process has this broker, so whatever was running when it last stopped is dead.
    runner.revive(dead_after=timedelta(0))
    # Three solo workers a queue: daemon threads, unlike a thread pool's, never hold up Ctrl-C.
    for queue in QUEUES * 3:
        threading.Thread(target=_work, args=[queue], name=f"worker-{queue}", daemon=True).start()
    threading.Thread(target=keep_ticking, name="scheduler", daemon=True).start()


def _work(queue: str) -> None:
    # An app remembers one choice of queues, so each worker has an app of its own.
    own_app = Celery(set_as_current=False, config_source=app.conf)
    own_app.WorkController(pool_cls="solo", queues=[queue], without_gossip=True, without_mingle=True).start()
