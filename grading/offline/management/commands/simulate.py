from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from gradefiles import console
from grading.offline.base import OfflineCommand
from mechanisms.errors import InputError
from simulations.experiments import EXPERIMENTS
from simulations.running.local import on_cores, worker_count
from simulations.running.options import add_options, job_from, listing
from simulations.running.run import Workers, run


class Command(OfflineCommand):
    help = "Run an experiment on peer assessment, and write its results, figures and manifest to a folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--list", action="store_true", help="describe the experiments")
        experiments = parser.add_subparsers(
            dest="experiment", metavar="EXPERIMENT", help="one of those below; add --help for its settings"
        )
        parser.epilog = listing().replace("%(", "%%(")
        for one in EXPERIMENTS:
            description = f"{one.summary} ({one.source})"
            add_options(experiments.add_parser(one.name, description=description, allow_abbrev=False), one)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["list"]:
            console.write_text(listing())
            return
        if not options["experiment"]:
            raise InputError(f"Name an experiment: {', '.join(EXPERIMENTS.names())}.")
        job = job_from(EXPERIMENTS[options["experiment"]], options)
        run(job, Path(options["out"]), _workers(options), fresh=options["fresh"])


def _workers(options: dict[str, Any]) -> Workers:
    if options["celery"] is None:
        return partial(on_cores, workers=worker_count(options["workers"]))
    from simulations.running.cluster import broker_url, on_celery

    return partial(on_celery, url=broker_url(options["celery"]))
