from argparse import ArgumentParser
from typing import Any

from gradefiles import console
from grading.offline.base import OfflineCommand
from mechanisms.classroom.sheet import counted
from mechanisms.estimate import fit_classroom
from mechanisms.models import DEFAULT_MODEL, MODELS


class Command(OfflineCommand):
    help = "Turn peer reviews, and any staff grades, into grades with 90% intervals."

    def add_arguments(self, parser: ArgumentParser) -> None:
        console.add_class_arguments(parser)
        console.add_choice(parser, "--model", MODELS, DEFAULT_MODEL)
        parser.add_argument(
            "--seed", metavar="N", type=int, default=0, help="the same seed gives the same grades"
        )
        parser.add_argument("--out", metavar="FILE", help="write the grades here, not to standard output")
        parser.add_argument("--reviewers-out", metavar="FILE", help="also write each reviewer's bias here")

    def handle(self, *args: Any, **options: Any) -> None:
        console.check_outputs(
            [options["out"], options["reviewers_out"]], [options["reviews"], options["staff"]]
        )
        reviews, staff = console.read_class(options)
        with console.progress_bar("Grading") as progress:
            classroom = (staff or reviews).classroom
            fit = fit_classroom(classroom, options["model"], seed=options["seed"], progress=progress)

        console.notify(fit.notices)
        if ungraded := int(fit.grades["grade"].isna().sum()):
            console.notify(
                [f"Left for staff, with no review and so no grade: {counted(ungraded, 'submission')}."]
            )
        if options["reviewers_out"]:
            if fit.bias_unit == "share":
                console.notify(["The scales differ, so reviewers' biases are shares of a scale's width."])
            console.write_table(fit.reviewers, options["reviewers_out"])
        console.write_table(fit.grades, options["out"])
