"""`secondmark restore`"""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tqdm import tqdm

from grading.management.base import OperatorCommand
from grading.operations.backups import restore


class Command(OperatorCommand):
    help = "Fill a new installation, on SQLite or PostgreSQL, from a backup."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *_: Any, file: Path, **options: Any) -> None:
        with tqdm(desc="Restoring", unit=" parts", disable=None, leave=False) as bar:
            restore(file, lambda _: bar.update())
        self.stdout.write(f"Restored {file}.")
