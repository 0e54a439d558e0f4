"""Cookies that a browser keeps for a frame on another site, even with third-party cookies blocked."""

from collections.abc import Mapping
from http.cookies import Morsel
from typing import Any

from django.conf import settings
from django.http.response import HttpResponseBase


class _Partitioned(Morsel):
    """Python's cookies do not know the attribute."""

    def OutputString(self, attrs: Any = None) -> str:
        return f"{super().OutputString(attrs)}; Partitioned"


def keep(response: HttpResponseBase, name: str, value: str, path: str, seconds: int | None = None) -> None:
    """Without `seconds` it lasts until the browser closes."""
    options: dict[str, Any] = {"path": path, "httponly": True, "max_age": seconds}
    response.set_cookie(name, value, secure=True, samesite="None", **options)
    response.cookies[name].__class__ = _Partitioned
    if not settings.SESSION_COOKIE_SECURE:
        # On plain loopback, only some clients return a secure cookie.
        response.set_cookie(f"{name}_plain", value, samesite="Lax", **options)


def read(cookies: Mapping[str, str], name: str) -> str:
    return cookies.get(name) or ("" if settings.SESSION_COOKIE_SECURE else cookies.get(f"{name}_plain", ""))
