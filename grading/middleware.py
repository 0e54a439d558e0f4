"""What every request passes through."""

from collections.abc import Callable
from urllib.parse import unquote

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from grading.models.fields import TIME_ZONES

POLICY = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'"

Handler = Callable[[HttpRequest], HttpResponse]


def viewer_time_zone(handle: Handler) -> Handler:
    """Shows and reads times in the zone that the viewer chose, or else their browser's."""

    def middleware(request: HttpRequest) -> HttpResponse:
        zone = getattr(request.user, "time_zone", "") or unquote(request.COOKIES.get("time_zone", ""))
        with timezone.override(zone if zone in TIME_ZONES else None):
            return handle(request)

    return middleware


def security_policy(handle: Handler) -> Handler:
    """No inline script or style, nothing from another site, and no framing.

    A request may widen that by listing origins in `frame_ancestors` and `form_targets`.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        response = handle(request)
        ancestors = " ".join(getattr(request, "frame_ancestors", ())) or "'none'"
        targets = " ".join(["'self'", *getattr(request, "form_targets", ())])
        response.setdefault(
            "Content-Security-Policy", f"{POLICY}; form-action {targets}; frame-ancestors {ancestors}"
        )
        response.setdefault("Permissions-Policy", "camera=(), microphone=(), geolocation=()")
        if ancestors == "'none'":
            response.setdefault("X-Frame-Options", "DENY")
        return response

    return middleware
