"""`secondmark erase_student`"""

from argparse import ArgumentParser
from typing import Any

from grading.actions.erasure import erase_student
from grading.management.base import OperatorCommand, add_student_arguments
from grading.operations.personal_data import find_student


class Command(OperatorCommand):
    help = "Erase one student's name, work, comments, grades and account. Classmates keep their grades."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_student_arguments(parser)
        parser.add_argument("--yes", action="store_true", help="really erase; without it, only list")

    def handle(self, *_: Any, student: str, course: int | None, yes: bool, **options: Any) -> None:
        for member in find_student(student, course):
            verb = "Erasing" if yes else "With --yes, this would erase"
            self.stdout.write(f"{verb} {member} from {member.course} (course {member.course_id}).")
            if yes:
                erase_student(member)
