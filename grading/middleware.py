"""What every request passes through."""

from collections.abc import Callable
from urllib.parse import unquote

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from grading.models.fields import TIME_ZONES

Handler = Callable[[HttpRequest], HttpResponse]


def viewer_time_zone(handle: Handler) -> Handler:
    """Shows and reads times in the zone that the viewer chose, or else their browser's."""

    def middleware(request: HttpRequest) -> HttpResponse:
        zone = getattr(request.user, "time_zone", "") or unquote(request.COOKIES.get("time_zone", ""))
        with timezone.override(zone if zone in TIME_ZONES else None):
            return handle(request)

    return middleware
