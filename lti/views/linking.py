"""Choosing or creating the assignment that an activity opens. These pages need no cookie."""

import secrets
from typing import Any

from django.http import HttpResponse

from grading import access
from grading.grades import SUBMISSION
from grading.models import Member
from lti import addresses, claims, configuration, keys
from lti.actions import launches, links
from lti.claims import DEEP_LINKING, LTI
from lti.errors import Refusal
from lti.forms import ChoiceForm
from lti.models import Family, Link, Visit
from lti.views.base import doorway, our_origin


def is_awaited(visit: Visit) -> bool:
    return "linking" in visit.errand or "identifier" in visit.errand


def chooser(request: Any, visit: Visit, ticket: str, form: ChoiceForm | None = None) -> HttpResponse:
    linking = visit.errand.get("linking")
    if linking and "ltiResourceLink" not in str(linking.get("accept_types", "ltiResourceLink")):
        raise Refusal("An assignment cannot go here. Add Secondmark as an assignment or an activity instead.")
    title = visit.errand.get("title") or claims.text((linking or {}).get("title"), 200)
    # Moodle offers our own name when the teacher has typed none.
    form = form or _form(visit, initial={"title": "" if title == configuration.NAME else title})
    context: dict[str, Any] = {
        "form": form,
        "slug": visit.slug,
        "ticket": ticket,
        "is_deep_link": bool(linking),
    }
    return doorway(
        request, "lti/choose.html", visit.context.registration, title="Choose an assignment", **context
    )


def choose(request: Any, visit: Visit, ticket: str) -> Link | HttpResponse:
    """The link, for an activity that exists already. Otherwise the next page."""
    if "cancel" in request.POST and "linking" in visit.errand:
        return _answer(request, visit, [])
    form = _form(visit, data=request.POST)
    if not form.is_valid():
        return chooser(request, visit, ticket, form)
    activity = {name: visit.errand[name] for name in ("identifier", "line_item_url") if name in visit.errand}
    link = links.make_link(_member(visit), visit.context, **form.cleaned_data, **activity)
    return link if activity else _answer(request, visit, [_content_item(request, link)])


def _member(visit: Visit) -> Member:
    member = access.membership(visit.visitor(), visit.context.course_id)
    if member is None or not member.is_staff or visit.is_masquerade:
        raise Refusal("Only the course's own staff can add an assignment.", "Not allowed", 403)
    return member


def _form(visit: Visit, **options: Any) -> ChoiceForm:
    return ChoiceForm(course=visit.context.course, may_create=_member(visit).is_instructor, **options)


def _content_item(request: Any, link: Link) -> dict[str, Any]:
    """It has no `text`, which Canvas would write over the teacher's description."""
    assignment, family = link.assignment, link.context.registration.family
    item: dict[str, Any] = {
        "type": "ltiResourceLink",
        "title": assignment.title,
        "custom": {claims.LINK_PARAMETER: link.token},
        "lineItem": {"scoreMaximum": assignment.scale_high, "resourceId": link.token, "tag": SUBMISSION},
    }
    # Given an address, Moodle finds the tool by it, and may find another registration of ours.
    if family != Family.MOODLE:
        item["url"] = configuration.endpoints(our_origin(request))["launch"]
    if family == Family.CANVAS:
        item["https://canvas.instructure.com/lti/preserveExistingAssignmentName"] = True
    return item


def _answer(request: Any, visit: Visit, items: list[dict[str, Any]]) -> HttpResponse:
    registration, linking = visit.context.registration, visit.errand["linking"]
    message = {
        "iss": registration.client_id,
        "aud": registration.issuer,
        "nonce": secrets.token_hex(16),
        f"{LTI}deployment_id": visit.errand["deployment"],
        f"{LTI}message_type": "LtiDeepLinkingResponse",
        f"{LTI}version": claims.VERSION,
        f"{DEEP_LINKING}content_items": items,
    }
    if "data" in linking:
        message[f"{DEEP_LINKING}data"] = linking["data"]
    launches.end(visit)
    address = linking["deep_link_return_url"]
    request.form_targets = addresses.origins_of([address, *registration.frame_ancestors])
    context: dict[str, Any] = {
        "title": "Adding it to your course",
        "address": address,
        "jwt": keys.signer().sign(message),
    }
    return doorway(request, "lti/answer.html", registration, **context)
