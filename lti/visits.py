"""Serves the whole site again under `/lti/in/<visit>/`, signed in by that launch alone.

Each tab thus has its own user, role and framing, and a password session in the same browser is never touched.
"""

import re
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.contrib.messages.storage.cookie import CookieStorage
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import get_script_prefix, set_script_prefix
from django.utils.crypto import salted_hmac

from grading.middleware import Handler
from lti import cookies
from lti.actions import launches
from lti.errors import Refusal
from lti.models import Visit
from lti.views.base import refuse

COOKIE = "lti_visit"
MESSAGES, NOTES = CookieStorage.cookie_name, "lti_notes"
ADDRESS = re.compile(r"/lti/in/([0-9a-f]{20})(/.*)", re.DOTALL)
# The ways into password accounts and other courses, and pages that belong outside a visit.
CLOSED = re.compile(
    r"/(login|join/|password/|account/(password|invite)|demo|lti/(?!courses/|assignments/|deliveries/))"
)
ENDED = "Open Secondmark again from your course. Whatever you had saved is safe."


def enter(handle: Handler) -> Handler:
    """Comes before sessions: it swaps the request's cookies for the visit's own."""

    def middleware(request: Any) -> HttpResponse:
        address = ADDRESS.fullmatch(request.path_info)
        if address is None:
            return handle(request)
        visit, secret = Visit.find(address[1]), cookies.read(request.COOKIES, COOKIE)
        request.visit, request.is_admitted = visit, bool(visit and visit.is_opened_by(secret))
        request.path_info = address[2]
        request.COOKIES = {
            settings.CSRF_COOKIE_NAME: salted_hmac("lti.csrf", secret, algorithm="sha256").hexdigest()[:32],
            MESSAGES: cookies.read(request.COOKIES, NOTES),
            "time_zone": request.COOKIES.get("time_zone") or (visit.time_zone if visit else ""),
        }
        outside = get_script_prefix()
        set_script_prefix(f"/lti/in/{address[1]}/")
        try:
            response = handle(request)
        finally:
            set_script_prefix(outside)
        notes = response.cookies.get(MESSAGES)
        response.cookies.clear()
        if visit and notes is not None:
            cookies.keep(response, NOTES, notes.value, visit.root, None if notes.value else 0)
        return response

    return middleware


def sign_in(handle: Handler) -> Handler:
    """Comes after authentication and the security policy."""

    def middleware(request: Any) -> HttpResponse:
        if not hasattr(request, "visit"):
            return handle(request)
        visit, path = request.visit, request.path_info
        registration = visit.context.registration if visit else None
        if not request.is_admitted:
            return refuse(request, Refusal(ENDED, "Your session has ended", 403), registration)
        request.user, request.frame_ancestors = visit.visitor(), visit.context.registration.frame_ancestors
        if path == "/logout" and request.method == "POST":
            return _sign_out(request)
        if CLOSED.match(path):
            return refuse(
                request, Refusal("That page is not part of your course.", "Nothing here", 404), registration
            )
        if visit.is_masquerade and request.method not in ("GET", "HEAD"):
            problem = "You are acting as someone else, so you can look but not change anything."
            return refuse(request, Refusal(problem, "Not allowed", 403), registration)
        return redirect("course", visit.context.course_id) if path == "/" else handle(request)

    return middleware


def _sign_out(request: Any) -> HttpResponse:
    if request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin":
        launches.end(request.visit)
    return redirect("home")


def in_templates(request: HttpRequest) -> dict[str, Any]:
    is_admitted = getattr(request, "is_admitted", False)
    return {"visit": request.visit if is_admitted else None}  # type: ignore[attr-defined]


def for_sockets(inner: Any) -> Any:
    """The same for a websocket, whose handshake carries the visit's cookie."""

    def visitor(slug: str, secret: str) -> Any:
        visit = Visit.find(slug)
        return visit.visitor() if visit and visit.is_opened_by(secret) else AnonymousUser()

    async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
        if address := ADDRESS.fullmatch(scope["path"]):
            user = await database_sync_to_async(visitor)(address[1], cookies.read(scope["cookies"], COOKIE))
            scope = scope | {"path": address[2], "user": user}
        await inner(scope, receive, send)

    return application
