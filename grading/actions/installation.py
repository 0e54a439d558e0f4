"""Keeping demo and real installations apart."""

from django.db import transaction

from grading.models import Installation, User
from mechanisms.errors import InputError


@transaction.atomic
def claim_installation(as_demo: bool) -> None:
    """The first start decides what a database is for. One that has accounts already is real."""
    installation, _ = Installation.objects.get_or_create(
        pk=1, defaults={"is_demo": as_demo and not User.objects.exists()}
    )
    if as_demo and not installation.is_demo:
        raise InputError(
            "This database is a real installation's, so it cannot hold the demo. Unset DATABASE_URL."
        )
    if installation.is_demo and not as_demo:
        raise InputError(
            "This database holds the demo, so it cannot serve real courses. Use another, or add --demo."
        )
