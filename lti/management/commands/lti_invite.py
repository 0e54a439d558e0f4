"""`secondmark lti_invite`"""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from grading.models import Department
from lti.actions import registrations


class Command(BaseCommand):
    help = "Print a link with which one Canvas or Moodle can register Secondmark."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--department", help="the name of the department that its courses will belong to")

    def handle(self, *_: Any, department: str | None, **options: Any) -> None:
        found = Department.objects.filter(name=department).first()
        if department and found is None:
            raise CommandError(f"There is no department called {department}.")
        if not settings.PUBLIC_URL:
            self.stderr.write(
                "SECONDMARK_URL is not set, so put the server's address in front of this.", style_func=str
            )
        self.stdout.write(settings.PUBLIC_URL + registrations.invite(found).get_absolute_url())
