"""Tags and filters available in every template."""

import math
from typing import Any

from django import template
from django.conf import settings
from django.template.context import Context
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from grading.views import base

register = template.Library()

# No HTML, and no images: loading one would tell its owner who is reading.
_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")


@register.filter
def points(value: Any, signed: str = "") -> str:
    """At most two decimals, and a dash for a blank."""
    if value is None or value == "" or math.isnan(value):
        return "–"
    return f"{round(value, 2) + 0.0:{'+' if signed else ''}.2f}".rstrip("0").rstrip(".").replace("-", "−")


@register.filter
def whole(value: float | None) -> str:
    return "–" if value is None or math.isnan(value) else f"{value:.0f}"


@register.filter
def percent(share: float | None, decimals: int = 0) -> str:
    return "–" if share is None or math.isnan(share) else f"{share:z.{decimals}%}".replace("-", "−")


@register.filter
def markdown(text: str) -> SafeString:
    return SafeString(_MARKDOWN.render(text))


@register.filter
def mark(grade: Any) -> str:
    """A grade's points, or else its status."""
    if not grade:
        return "–"
    status, value = (
        (grade["status"], grade["points"]) if isinstance(grade, dict) else (grade.status, grade.points)
    )
    return status.capitalize() if value is None else points(value)


@register.filter
def upto(count: int) -> range:
    return range(1, count + 1)


@register.simple_tag
def sends_mail() -> bool:
    return settings.SENDS_MAIL


@register.simple_tag
def is_demo() -> bool:
    return settings.DEMO


@register.simple_tag(takes_context=True)
def tab(context: Context, label: str, route: str, *arguments: Any, under: str = "") -> SafeString:
    """`under` names the routes of the pages that are reached from this tab."""
    address = reverse(route, args=arguments)
    is_current = context["request"].resolver_match.url_name in (route, *under.split())
    current = SafeString(' aria-current="page"' if is_current else "")
    return format_html('<a href="{}"{}>{}</a>', address, current, label)


@register.simple_tag(takes_context=True)
def sort_header(context: Context, label: str, key: str, classes: str = "") -> SafeString:
    """A column heading that sorts by `key`. The view puts the order in force in `sort`."""
    order = {key: "ascending", f"-{key}": "descending"}.get(context["sort"])
    query = context["request"].GET.copy()
    query["sort"] = f"-{key}" if order == "ascending" else key
    query.pop("page", None)
    return format_html(
        '<th scope="col" class="{}"{}><a id="sort-{}" href="?{}#table">{}</a></th>',
        classes,
        format_html(' aria-sort="{}"', order) if order else "",
        key,
        query.urlencode(),
        label,
    )


@register.inclusion_tag("parts/action.html", takes_context=True)
def action(
    context: Context,
    label: str,
    route: str,
    *arguments: Any,
    style: str = "",
    confirm: str = "",
    **fields: Any,
) -> dict[str, Any]:
    """A button that posts to a route."""
    return {
        "csrf_token": context.get("csrf_token"),
        "address": reverse(route, args=arguments),
        "label": label,
        "style": style,
        "confirm": confirm,
        "fields": fields,
    }


@register.simple_tag(takes_context=True)
def public_url(context: Context, path: str) -> str:
    return base.public_url(context["request"], path)
