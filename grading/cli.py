"""The `secondmark` command."""

import os
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from textwrap import shorten

import django
from django.core.management import execute_from_command_line, find_commands, get_commands, load_command_class

from grading.settings import offline


def offline_commands() -> set[str]:
    specs = [find_spec(f"{app}.management") for app in offline.INSTALLED_APPS]
    folders = [str(Path(spec.origin).parent) for spec in specs if spec and spec.origin]
    return {name for folder in folders for name in find_commands(folder)}


def list_commands() -> None:
    """Ours alone. Django's own work too, but would bury them."""
    django.setup()
    print("Usage: secondmark COMMAND [--help]\n")
    for name, app in sorted(get_commands().items()):
        if app.startswith(("grading", "lti")):
            print(
                f"  {name:<19}{shorten(load_command_class(app, name).help.split('. ')[0].rstrip('.'), 110)}"
            )


def main() -> None:
    command, *options = sys.argv[1:] or ["help"]
    settings = "offline" if command in offline_commands() else "service"
    os.environ["DJANGO_SETTINGS_MODULE"] = f"grading.settings.{settings}"
    if command == "serve" and "--demo" in options:
        os.environ["SECONDMARK_DEMO"] = "1"
    if command in ("version", "--version"):
        print(version("secondmark"))
    elif command in ("help", "--help", "-h") and not options:
        list_commands()
    else:
        execute_from_command_line(["secondmark", command, *options])
