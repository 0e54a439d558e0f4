"""`secondmark worker`"""

from argparse import ArgumentParser
from typing import Any

from celery.signals import worker_process_init
from django.conf import settings
from django.core.management import BaseCommand, CommandError

from grading.celery import QUEUES, app
from grading.jobs import computing


class Command(BaseCommand):
    help = "Run background work from Redis, in prefork Celery processes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queues", nargs="+", choices=QUEUES, default=QUEUES)
        parser.add_argument("--concurrency", type=int, default=4)

    def handle(self, *_: Any, queues: list[str], concurrency: int, **options: Any) -> None:
        if settings.EMBEDDED:
            raise CommandError(
                "Set REDIS_URL. Without it, `secondmark serve` does the background work itself."
            )
        if "fits" in queues:
            worker_process_init.connect(lambda **_: computing.warm_up(), weak=False)
        quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(
            ["--quiet", "worker", f"--queues={','.join(queues)}", f"--concurrency={concurrency}", *quiet]
        )
