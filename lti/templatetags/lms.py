from typing import Any

from django import template

from grading.models import Assignment
from lti import outbox

register = template.Library()


@register.simple_tag
def passback_tally(assignment: Assignment) -> list[dict[str, Any]]:
    return outbox.tally(assignment)


@register.filter
def tone(state: str) -> str:
    return outbox.TONES.get(state, "")
