from argparse import ArgumentParser
from typing import Any

from grading.offline.base import OfflineCommand
from simulations import plugins
from simulations.running.cluster import broker_url, celery_app
from simulations.running.local import worker_count


class Command(OfflineCommand):
    help = "Lend this machine's cores to `simulate --celery`, until stopped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url", metavar="URL", nargs="?", help="of Redis (default: REDIS_URL)")
        parser.add_argument("--workers", metavar="N", type=int, help="processes (default: one for each core)")
        parser.add_argument(
            "--plugin", metavar="FILE", action="append", help="as given to simulate; repeatable"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        concurrency = worker_count(options["workers"])
        for path in options["plugin"] or ():
            plugins.load(path)
        app = celery_app(broker_url(options["url"]))
        app.worker_main(
            [
                "worker",
                f"--concurrency={concurrency}",
                "--without-gossip",
                "--without-mingle",
                "--without-heartbeat",
            ]
        )
