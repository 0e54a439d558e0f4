"""`secondmark scheduler`"""

import contextlib
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from grading.jobs.hosting import keep_ticking


class Command(BaseCommand):
    help = "Prompt the workers every few seconds to do what has come due. Running two is harmless."

    def handle(self, *_: Any, **options: Any) -> None:
        if settings.EMBEDDED:
            raise CommandError("Set REDIS_URL. Without it, `secondmark serve` keeps time itself.")
        with contextlib.suppress(KeyboardInterrupt):
            keep_ticking()
