"""Units on Celery workers, over Redis. Only JSON crosses it: a worker runs no code but its own.

A run keeps its job under a key that lapses unless renewed, so workers drop the units of a run that has gone.
Answers come back on a list. Units that a dead worker or a restart of Redis lost are sent again.
"""

import json
import os
import time
import uuid
from collections.abc import Generator, Mapping
from itertools import islice
from typing import Any

import redis
from celery import Celery, Task, shared_task
from kombu.exceptions import OperationalError
from redis.backoff import ConstantBackoff
from redis.retry import Retry

from gradefiles.console import notify
from mechanisms.errors import InputError
from simulations.experiment import Study, Unit
from simulations.experiments import EXPERIMENTS
from simulations.plugins import LOADED
from simulations.running.folder import code_digest, versions
from simulations.running.job import Job, unpack_class
from simulations.settings import choose

QUEUE = "simulations"
PATIENCE_SECONDS = (
    30.0  # of silence, before units that no queue holds are taken for lost; it doubles each time
)
_LEASE_SECONDS = 60
_OUTAGE_SECONDS = 30
_HINT_SECONDS = 10
_IN_FLIGHT = 1000


def broker_url(given: str | None) -> str:
    url = given or os.environ.get("REDIS_URL")
    if not url:
        raise InputError(
            "Celery workers need Redis. Give its address, such as redis://HOST:6379/0, or set REDIS_URL."
        )
    try:
        with redis.Redis.from_url(url, socket_timeout=5, socket_connect_timeout=5) as client:
            client.ping()
    except (ValueError, redis.RedisError) as error:
        raise InputError(f"Redis cannot be reached. {error}") from None
    return url


def celery_app(url: str) -> Celery:
    """Apart from the service's, which needs its database. They can share a Redis."""
    code_digest()  # of the code as it is loaded, not as it may be on disk later
    app = Celery("simulations", set_as_current=False, fixups=[])
    app.conf.update(
        broker_url=url,
        # A run resends lost units itself. An acknowledgement that Redis dies under would block a worker for good.
        broker_transport_options={"ack_emulation": False},
        broker_connection_max_retries=None,
        task_default_queue=QUEUE,
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
    )
    return app


def on_celery(job: Job, units: Mapping[int, Unit], url: str) -> Generator[tuple[int, str], None, None]:
    """Each unit's number and rows, as it finishes."""
    key = f"simulations:{uuid.uuid4().hex}"
    order = json.dumps(
        {**job.identity(), "versions": versions(), "code": code_digest(), "class": job.packed_class}
    )
    try:
        with _client(url) as client, celery_app(url) as app:
            try:
                yield from _gather(client, app, key, order, units)
            finally:
                with redis.Redis.from_url(url, socket_timeout=5, socket_connect_timeout=5) as once:
                    once.delete(key, f"{key}:answers")
    except (redis.RedisError, OperationalError) as error:
        raise InputError(f"Redis was lost. The same command resumes. {error}") from None


def _gather(
    client: Any, app: Celery, key: str, order: str, units: Mapping[int, Unit]
) -> Generator[tuple[int, str], None, None]:
    unsent, awaited = iter(units), set[int]()
    patience, heard, is_hinted = PATIENCE_SECONDS, time.monotonic(), False
    while True:
        due = list(islice(unsent, _IN_FLIGHT - len(awaited)))
        if not due and not awaited:
            return
        silence = time.monotonic() - heard
        if not client.expire(key, _LEASE_SECONDS):
            client.set(key, order, ex=_LEASE_SECONDS)
            due += awaited
        elif silence > patience and not client.llen(QUEUE):
            due, patience, heard = [*due, *awaited], 2 * patience, time.monotonic()
        elif silence > _HINT_SECONDS and not is_hinted and client.llen(QUEUE) >= len(awaited):
            notify(["No worker is taking units. Start one with: secondmark simulation_worker"])
            is_hinted = True
        for number in due:
            app.send_task(perform.name, (key, number, dict(units[number])))
        awaited.update(due)
        if popped := client.blpop([f"{key}:answers"], timeout=1):
            answer, heard = json.loads(popped[1]), time.monotonic()
            if "error" in answer:
                raise InputError(answer["error"])
            if answer["number"] in awaited:
                awaited.remove(answer["number"])
                yield answer["number"], answer["rows"]


@shared_task(bind=True, name="simulations.perform")
def perform(task: Task, key: str, number: int, unit: Unit) -> None:
    with _client(task.app.conf.broker_url) as client:

        def answer(**facts: Any) -> None:
            answers = f"{key}:answers"
            client.pipeline().rpush(answers, json.dumps(facts)).expire(answers, _LEASE_SECONDS).execute()

        if order := client.get(key):
            try:
                rows = _job(json.loads(order)).perform(unit)
            except Exception as error:
                cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
                answer(error=f"The worker {task.request.hostname} failed. {cause}")
                raise
            answer(number=number, rows=rows)


def _job(order: dict[str, Any]) -> Job:
    """Refuses a job whose results could differ here."""
    for name, version in versions().items():
        if name not in ("python", "matplotlib") and version != order["versions"][name]:
            raise InputError(f"It has {name} {version}, and the command has {order['versions'][name]}.")
    if order["code"] != code_digest():
        raise InputError("Its copy of Secondmark differs from the command's. Update it, and start it again.")
    if set(order["plugins"]) - {plugin.digest for plugin in LOADED.values()}:
        raise InputError(
            "It lacks this run's plug-ins, or has another version. Start it with the same --plugin."
        )
    experiment = EXPERIMENTS[order["experiment"]]
    classroom = unpack_class(order["class"]) if order["class"] else None
    return Job(experiment, Study(choose(experiment.settings, order["settings"]), order["seed"], classroom))


def _client(url: str) -> Any:
    retry = Retry(ConstantBackoff(1), _OUTAGE_SECONDS)
    return redis.Redis.from_url(url, socket_timeout=10, socket_connect_timeout=5, retry=retry)
