"""`secondmark backup`"""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tqdm import tqdm

from grading.management.base import OperatorCommand
from grading.operations.backups import back_up


class Command(OperatorCommand):
    help = (
        "Write the database, the uploaded files and the secret key to one ZIP file, while the service runs."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *_: Any, file: Path, **options: Any) -> None:
        with tqdm(desc="Backing up", unit=" parts", disable=None, leave=False) as bar:
            back_up(file, lambda _: bar.update())
        self.stdout.write(f"Wrote {file}.")
