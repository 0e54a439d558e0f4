"""What the operator's commands share."""

from argparse import ArgumentParser
from typing import Any
from zipfile import BadZipFile

from django.core.management import BaseCommand, CommandError
from django.db import OperationalError

from mechanisms.errors import InputError


class OperatorCommand(BaseCommand):
    """Gives a fault that the operator can mend as one line, without a traceback."""

    def execute(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().execute(*arguments, **options)
        except (InputError, OperationalError, OSError, BadZipFile) as error:
            raise CommandError(error) from error


def add_student_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("student", help="an email address, or an ID")
    parser.add_argument("--course", type=int, help="only in the course with this number, as in its address")
