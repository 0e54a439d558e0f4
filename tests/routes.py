"""Every address that the service has, filled in for one course."""

import re

from django.urls import URLResolver, get_resolver


def all_routes(patterns=None, prefix=""):
    """Each route's template, such as `api/courses/<pk>`, with the methods to try on it."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(pattern.pattern))
        if isinstance(pattern, URLResolver):
            yield from all_routes(pattern.url_patterns, route)
        elif view := getattr(pattern.callback, "cls", None):
            yield (
                route,
                [method for method in ("get", "post", "put", "patch", "delete") if hasattr(view, method)],
            )
        else:
            yield route, ["get", "post"]


def filled(route, ids, **values):
    """`ids` gives the `pk` for each first word of an address, such as `courses`."""
    values = {"number": 1, "page": 1, "kind": "submission", "lms": "canvas", **values}
    noun = route.removeprefix("api/").partition("/")[0]
    return "/" + re.sub(
        r"<(\w+)>", lambda name: str(ids[noun] if name[1] == "pk" else values[name[1]]), route
    )
