"""`secondmark export_student`"""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from grading.management.base import OperatorCommand, add_student_arguments
from grading.operations.personal_data import export, find_student


class Command(OperatorCommand):
    help = "Write one student's data and files to a ZIP file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_student_arguments(parser)
        parser.add_argument("--out", type=Path, required=True)

    def handle(self, *_: Any, student: str, course: int | None, out: Path, **options: Any) -> None:
        export(find_student(student, course), out)
        self.stdout.write(f"Wrote {out}.")
