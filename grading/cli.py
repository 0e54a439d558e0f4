"""The `secondmark` command."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from django.core.management import execute_from_command_line, find_commands

from grading.settings import offline


def offline_commands() -> set[str]:
    specs = [find_spec(f"{app}.management") for app in offline.INSTALLED_APPS]
    folders = [str(Path(spec.origin).parent) for spec in specs if spec and spec.origin]
    return {name for folder in folders for name in find_commands(folder)}


def main() -> None:
    command, *options = sys.argv[1:] or ["help"]
    settings = "offline" if command in offline_commands() else "service"
    os.environ["DJANGO_SETTINGS_MODULE"] = f"grading.settings.{settings}"
    if command == "serve" and "--demo" in options:
        os.environ["SECONDMARK_DEMO"] = "1"
    execute_from_command_line(["secondmark", command, *options])
