"""What a verified launch says, read with no trust in its shape."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from grading.models.fields import TIME_ZONES
from lti import addresses
from lti.errors import Refusal
from lti.roles import role_of

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
AGS = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
NRPS = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
VERSION = "1.3.0"
RESOURCE_LINK, DEEP_LINK = "LtiResourceLinkRequest", "LtiDeepLinkingRequest"
LINK_PARAMETER = "secondmark_link"
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def text(value: Any, most: int = 2000) -> str:
    return UNSTORABLE.sub("", value).strip()[:most] if isinstance(value, str) else ""


def identifier(value: Any) -> str:
    """An id is never shortened or tidied, which could make two people one. Moodle sends some as numbers."""
    value = str(value) if type(value) is int else value
    return value if isinstance(value, str) and len(value) <= 255 and not UNSTORABLE.search(value) else ""


def part(claims: dict[str, Any], name: str) -> dict[str, Any]:
    value = claims.get(name)
    return value if isinstance(value, dict) else {}


@dataclass(frozen=True)
class Person:
    """From a launch or a roster. Whatever the LMS withholds is empty."""

    subject: str
    role: str | None
    name: str = ""
    email: str = ""
    student_number: str = ""
    section: str = ""

    @classmethod
    def read(
        cls, subject: str, roles: list[Any], fields: dict[str, Any], number: Any, section: str = ""
    ) -> "Person":
        name = (
            text(fields.get("name")) or f"{text(fields.get('given_name'))} {text(fields.get('family_name'))}"
        )
        email = text(fields.get("email"), 254)
        try:
            validate_email(email)
        except ValidationError:
            email = ""
        return cls(subject, role_of(map(text, roles)), text(name, 200), email, text(number, 254), section)


class Launch:
    """Refuses claims that lack what LTI requires, or that we cannot work without."""

    def __init__(self, claims: dict[str, Any], our_origin: str) -> None:
        self.claims = claims
        self.is_deep_link = claims.get(f"{LTI}message_type") == DEEP_LINK
        self.deployment = identifier(claims.get(f"{LTI}deployment_id"))
        context, link = part(claims, f"{LTI}context"), part(claims, f"{LTI}resource_link")
        self.context, self.link = identifier(context.get("id")), identifier(link.get("id"))
        self.course_title = (
            text(context.get("title"), 200) or text(context.get("label"), 200) or "Untitled course"
        )
        self.link_title = text(link.get("title"), 200)
        self.linking = part(claims, f"{DEEP_LINKING}deep_linking_settings")
        self.roster_url = text(part(claims, NRPS).get("context_memberships_url"))
        self.line_items_url = text(part(claims, AGS).get("lineitems"))
        self.line_item_url = text(part(claims, AGS).get("lineitem"))
        self._check(our_origin)
        number = part(claims, f"{LTI}lis").get("person_sourcedid")
        number = "" if text(number).startswith("$") else number
        self.person = Person.read(
            identifier(claims["sub"]), claims[f"{LTI}roles"], claims, number, self._section()
        )

    def custom(self, name: str) -> str:
        """A variable that the platform does not know arrives as its own name."""
        value = part(self.claims, f"{LTI}custom").get(name)
        value = text(str(value) if type(value) is int else value, 20_000)
        return "" if value.startswith("$") else value

    @property
    def copied_from(self) -> list[str]:
        """The ids of the courses that this one was copied from, nearest first."""
        return [each for each in self.custom("context_history").split(",") if each not in ("", "truncated")]

    @property
    def time_zone(self) -> str:
        return self.custom("time_zone") if self.custom("time_zone") in TIME_ZONES else ""

    @property
    def sites(self) -> list[str]:
        """Where the platform says that its own pages are."""
        back = part(self.claims, f"{LTI}launch_presentation").get("return_url")
        return addresses.origins_of([back, self.linking.get("deep_link_return_url")])

    def _section(self) -> str:
        with suppress(ValueError, TypeError, RecursionError):
            return text(", ".join(sorted(json.loads(self.custom("sections")))), 200)
        return ""

    def _check(self, our_origin: str) -> None:
        claims = self.claims
        target = claims.get(f"{LTI}target_link_uri", our_origin if self.is_deep_link else None)
        sound = {
            "LTI version": claims.get(f"{LTI}version") == VERSION,
            "message type": claims.get(f"{LTI}message_type") in (RESOURCE_LINK, DEEP_LINK),
            "deployment": self.deployment,
            "list of roles": isinstance(claims.get(f"{LTI}roles"), list),
            "target address": addresses.origin_of(target) == our_origin,
            "resource link": self.is_deep_link or self.link,
            "return address": not self.is_deep_link
            or addresses.origin_of(self.linking.get("deep_link_return_url")),
        }
        for name, is_sound in sound.items():
            if not is_sound:
                raise Refusal(
                    f"The launch's {name} is missing or wrong. Ask the LMS's administrator to check the tool."
                )
        if not identifier(claims.get("sub")):
            raise Refusal(
                "Sign in to your LMS, then open the assignment again.", "You are not signed in", 403
            )
        if not self.context:
            raise Refusal("Secondmark works inside a course. Open it from one of your courses.")
