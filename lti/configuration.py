"""How we describe ourselves to a platform."""

from typing import Any

import httpx
from django.templatetags.static import static

from lti.claims import DEEP_LINK, RESOURCE_LINK
from lti.models import Family
from lti.services import SCOPES

NAME = "Secondmark"
DESCRIPTION = "Peer review, with grades that staff can trust and check."
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
PLATFORM = "https://purl.imsglobal.org/spec/lti-platform-configuration"
CANVAS_ISSUERS = [f"https://canvas.{part}instructure.com" for part in ("", "beta.", "test.")]
VARIABLES = {"context_history": "$Context.id.history", "time_zone": "$Person.address.timezone"}
CANVAS_VARIABLES = VARIABLES | {
    "masquerader": "$Canvas.masqueradingUser.id",
    "sections": "$com.instructure.User.sectionNames",
}
CANVAS_PLACEMENTS = {
    "assignment_selection": DEEP_LINK,
    "link_selection": DEEP_LINK,
    "course_navigation": RESOURCE_LINK,
}


def endpoints(origin: str) -> dict[str, str]:
    return {name: f"{origin}/lti/{name}" for name in ("login", "launch", "jwks")}


def canvas_json(origin: str, login_url: str) -> dict[str, Any]:
    ours = endpoints(origin)
    placements = [
        {"placement": placement, "message_type": message, "target_link_uri": ours["launch"], "text": NAME}
        | ({"selection_width": 760, "selection_height": 620} if message == DEEP_LINK else {})
        for placement, message in CANVAS_PLACEMENTS.items()
    ]
    extension = {
        "platform": "canvas.instructure.com",
        "domain": httpx.URL(origin).netloc.decode(),
        "privacy_level": "public",
        "settings": {"text": NAME, "icon_url": _icon(origin), "placements": placements},
    }
    return {
        "title": NAME,
        "description": DESCRIPTION,
        "oidc_initiation_url": login_url,
        "target_link_uri": ours["launch"],
        "public_jwk_url": ours["jwks"],
        "scopes": list(SCOPES),
        "custom_fields": CANVAS_VARIABLES,
        "extensions": [extension],
    }


def registration_request(origin: str, login_url: str, family: str) -> dict[str, Any]:
    ours = endpoints(origin)
    tool: dict[str, Any] = {
        "domain": httpx.URL(origin).netloc.decode(),
        "description": DESCRIPTION,
        "target_link_uri": ours["launch"],
        # Moodle withholds names and addresses unless they are listed here.
        "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
        "custom_parameters": VARIABLES,
        "messages": [{"type": DEEP_LINK, "target_link_uri": ours["launch"], "label": NAME}],
    }
    if family == Family.CANVAS:
        tool |= {
            "https://canvas.instructure.com/lti/privacy_level": "public",
            "custom_parameters": CANVAS_VARIABLES,
            "messages": [
                {"type": message, "target_link_uri": ours["launch"], "label": NAME, "placements": [placement]}
                for placement, message in CANVAS_PLACEMENTS.items()
            ],
        }
    return {
        "application_type": "web",
        "client_name": NAME,
        "logo_uri": _icon(origin),
        "grant_types": ["client_credentials", "implicit"],
        "response_types": ["id_token"],
        "token_endpoint_auth_method": "private_key_jwt",
        "initiate_login_uri": login_url,
        "redirect_uris": [ours["launch"]],
        "jwks_uri": ours["jwks"],
        "scope": " ".join(SCOPES),
        TOOL: tool,
    }


def _icon(origin: str) -> str:
    return origin + static("grading/icon.svg")
