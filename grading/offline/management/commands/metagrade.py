from argparse import ArgumentParser
from typing import Any

from gradefiles import console
from grading.offline.base import OfflineCommand
from mechanisms.metagrading import DEFAULT_MECHANISM, MECHANISMS, metagrade_classroom
from mechanisms.metagrading.table import GRADE_COLUMNS


class Command(OfflineCommand):
    help = "Grade the reviewers, from 0 to 100, by how well their scores track the work."

    def add_arguments(self, parser: ArgumentParser) -> None:
        console.add_class_arguments(parser)
        console.add_choice(parser, "--mechanism", MECHANISMS, DEFAULT_MECHANISM)
        parser.add_argument(
            "--no-bias-correction",
            dest="bias_correction",
            action="store_false",
            help="count steady leniency or harshness as error",
        )
        parser.add_argument(
            "--details",
            action="store_true",
            help="add each reviewer's bias and consistency, and flags for constant or hedged scoring",
        )
        parser.add_argument("--out", metavar="FILE", help="write the table here, not to standard output")

    def handle(self, *args: Any, **options: Any) -> None:
        console.check_outputs([options["out"]], [options["reviews"], options["staff"]])
        reviews, staff = console.read_class(options)
        classroom = (staff or reviews).classroom
        with console.progress_bar("Grading reviewers") as progress:
            table = metagrade_classroom(
                classroom, options["mechanism"], options["bias_correction"], progress=progress
            )
        console.notify(classroom.notices)
        console.write_table(table if options["details"] else table[GRADE_COLUMNS], options["out"])
