"""What the pages on the way in share."""

import logging
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from grading.views.base import public_url
from lti import addresses
from lti.errors import Refusal
from lti.models import Registration

logger = logging.getLogger(__name__)


def our_origin(request: HttpRequest) -> str:
    return addresses.origin_of(public_url(request, "/"))


def doorway(
    request: Any, template: str, registration: Registration | None, status: int = 200, **context: Any
) -> HttpResponse:
    """A page that the platform may frame, and that so shows nothing of a password session."""
    request.frame_ancestors = registration.frame_ancestors if registration else _framing_platform(request)
    page = {"user": AnonymousUser(), "messages": (), "is_doorway": True, **context}
    response = render(request, template, page, status=status)
    response["Cache-Control"] = "no-store"
    return response


def refuse(request: HttpRequest, refusal: Refusal, registration: Registration | None) -> HttpResponse:
    if refusal.status == 400:
        logger.warning(
            "A launch was refused (registration %s): %s", registration and registration.pk, refusal
        )
    return doorway(
        request, "lti/refusal.html", registration, refusal.status, title=refusal.title, advice=str(refusal)
    )


def _framing_platform(request: HttpRequest) -> list[str]:
    """When the request names no registration: the registered site that it came from, or else the first few."""
    sites = [site for each in Registration.objects.filter(is_active=True) for site in each.frame_ancestors]
    referrer = addresses.origin_of(request.headers.get("Referer"))
    return list(dict.fromkeys([*([referrer] if referrer in sites else []), *sites]))[:30]
