"""Settings that an installation refuses to start with."""

from typing import Any

from django.conf import settings
from django.core import checks

SHORTEST_SECRET = 50
SHORTEST_METRICS_TOKEN = 20


@checks.register(checks.Tags.security)
def refuse_unsafe_settings(**_: Any) -> list[checks.CheckMessage]:
    secret, url = settings.SECRET_KEY, settings.PUBLIC_URL
    faults = [
        (url and not url.startswith(("http://", "https://")), "SECONDMARK_URL must start with https://."),
        (
            settings.IS_PUBLIC and url.startswith("http://"),
            "SECONDMARK_URL must use https, or passwords and grades travel in the clear.",
        ),
        (
            settings.IS_PUBLIC and settings.DEMO,
            "The demo has no passwords, so it cannot have a public SECONDMARK_URL.",
        ),
        (
            len(secret) < SHORTEST_SECRET or len(set(secret)) < 8,
            f"SECONDMARK_SECRET_KEY must be at least {SHORTEST_SECRET} random characters. Unset it to have one made.",
        ),
        (
            0 < len(settings.METRICS_TOKEN) < SHORTEST_METRICS_TOKEN,
            f"SECONDMARK_METRICS_TOKEN must be at least {SHORTEST_METRICS_TOKEN} characters.",
        ),
        (
            settings.IS_PUBLIC and "*" in settings.TRUSTED_PROXIES,
            "SECONDMARK_TRUSTED_PROXIES must name addresses: with *, anyone could pose as another.",
        ),
        (bool(settings.MAIL_URL) and not url, "EMAIL_URL needs SECONDMARK_URL, for the links in the mail."),
    ]
    return [
        checks.Error(message, id=f"secondmark.E{number:03}")
        for number, (is_wrong, message) in enumerate(faults, 1)
        if is_wrong
    ]
