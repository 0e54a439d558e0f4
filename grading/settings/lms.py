"""The settings that connecting to an LMS adds or changes."""

from typing import Any

import environ


def settings(env: environ.Env, base: dict[str, Any]) -> dict[str, Any]:
    return {}
