"""The `secondmark` command."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from django.core.management import execute_from_command_line, find_commands

from grading.settings import offline


def offline_commands() -> set[str]:
    specs = [find_spec(f"{app}.management") for app in offline.INSTALLED_APPS]
    return {
        name
        for spec in specs
        if spec and spec.origin
        for name in find_commands(str(Path(spec.origin).parent))
    }


def main() -> None:
    is_offline = len(sys.argv) > 1 and sys.argv[1] in offline_commands()
    os.environ["DJANGO_SETTINGS_MODULE"] = f"grading.settings.{'offline' if is_offline else 'service'}"
    execute_from_command_line(["secondmark", *sys.argv[1:]])
