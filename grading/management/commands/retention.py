"""`secondmark retention`"""

from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError, call_command

from grading.actions.erasure import delete_course, idle_courses
from grading.management.base import OperatorCommand

DAYS = range(30, 36_501)


class Command(OperatorCommand):
    help = "Delete the courses that nobody has used for a given time, with their files and their students' accounts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--days", type=int, required=True)
        parser.add_argument("--yes", action="store_true", help="really delete; without it, only list")

    def handle(self, *_: Any, days: int, yes: bool, **options: Any) -> None:
        if days not in DAYS:
            raise CommandError(f"--days must be from {DAYS[0]} to {DAYS[-1]}.")
        for course in idle_courses(days):
            self.stdout.write(
                f"{'Deleting' if yes else 'With --yes, this would delete'} {course} (course {course.pk})."
            )
            if yes:
                delete_course(course)
        if yes:
            call_command("clearsessions")
