"""`secondmark lti_rotate_keys`"""

from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from lti import keys


class Command(BaseCommand):
    help = f"Sign with a new LTI key. The old ones stay published for {keys.OVERLAP.days} days."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--withdraw-old", action="store_true", help="stop publishing the old keys now")

    def handle(self, *_: Any, withdraw_old: bool, **options: Any) -> None:
        self.stdout.write(f"Now signing with the key {keys.rotate(withdraw_old).public_jwk['kid']}.")
