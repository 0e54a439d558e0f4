"""Choices and validators that several models share."""

import math
import secrets
import zoneinfo

from django.core.exceptions import ValidationError

from mechanisms.allocation import ALLOCATORS
from mechanisms.metagrading import MECHANISMS
from mechanisms.models import MODELS
from mechanisms.selection import RULES

TIME_ZONES = frozenset(zoneinfo.available_timezones() - {"localtime", "Factory"})
MAX_POINTS = 1_000_000
MAX_COMMENT = 10_000
MAX_TEXT = 200_000


# Choices are functions, so that a new member of a registry needs no migration.
def time_zone_choices() -> list[tuple[str, str]]:
    return [(zone, zone.replace("_", " ")) for zone in sorted(TIME_ZONES)]


def model_choices() -> list[tuple[str, str]]:
    return MODELS.choices()


def rule_choices() -> list[tuple[str, str]]:
    return RULES.choices()


def mechanism_choices() -> list[tuple[str, str]]:
    return MECHANISMS.choices()


def allocator_choices() -> list[tuple[str, str]]:
    return ALLOCATORS.choices()


def new_label() -> str:
    """A short name for a submission that says nothing of who wrote it, or when."""
    return "".join(secrets.choice("BCDFGHJKMNPQRSTVWXZ23456789") for _ in range(7))


def new_token() -> str:
    return secrets.token_urlsafe(24)


def validate_points(value: float) -> None:
    if not math.isfinite(value) or abs(value) > MAX_POINTS:
        raise ValidationError(f"Enter a number no further than {MAX_POINTS:,} from zero.")
