"""OIDC login and the launch. Platforms post here from their own sites, so state stands in for a CSRF token."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from lti import addresses, claims, configuration, cookies, id_tokens, visits
from lti.actions import launches
from lti.errors import Refusal
from lti.id_tokens import AGAIN
from lti.models import Login, Registration, Visit
from lti.models.launch import digest_of
from lti.views import linking
from lti.views.base import doorway, our_origin, refuse

PROBE = "lti_probe"
LOGIN_FIELDS = ("iss", "client_id", "login_hint", "lti_message_hint", "lti_storage_target")
LONGEST_HINT = 8000
PLATFORM_ERRORS = {
    "login_required": "Your LMS could not tell who you are. Sign in there, then open it again from your course.",
    "launch_no_longer_valid": f"This launch has been used already. {AGAIN}",
    "unauthorized_client": "Your LMS has Secondmark switched off. Ask its administrator to switch it on.",
}
NO_COOKIE = f"Your browser did not keep the cookie that this launch needs. {AGAIN} If that fails, allow cookies for this site."


def step(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """A view sets `request.registration` once it knows it, so that its platform may show a refusal."""

    @csrf_exempt
    @never_cache
    @wraps(view)
    def refusing(request: Any, **rest: Any) -> HttpResponse:
        try:
            return view(request, **rest)
        except Refusal as refusal:
            return refuse(request, refusal, getattr(request, "registration", None))

    return refusing


@step
def login(request: Any, slug: str = "") -> HttpResponse:
    """In a frame it first finds out whether cookies work, because the platform answers only once."""
    sent = request.POST or request.GET
    given = {name: sent[name] for name in LOGIN_FIELDS if name in sent}
    registration = request.registration = _registration(given, slug)
    if not given.get("login_hint") or any(len(value) > LONGEST_HINT for value in given.values()):
        raise Refusal(f"The LMS did not say who is launching. {AGAIN}")
    again = f"{request.path}?{urlencode(given)}"
    if request.headers.get("Sec-Fetch-Dest") not in ("iframe", "frame") or cookies.read(
        request.COOKIES, PROBE
    ):
        attempt, secret = launches.begin_login(registration)
        response = HttpResponseRedirect(_authentication_url(request, attempt, given))
        cookies.keep(
            response, _cookie_of(attempt), secret, reverse("lti-launch"), launches.LOGIN_LASTS.seconds
        )
        return response
    if "probed" not in sent:
        response = HttpResponseRedirect(f"{again}&probed=1")
        cookies.keep(response, PROBE, "1", reverse("lti-login"))
        return response
    storage = None
    if re.fullmatch(r"[\w-]{1,100}", target := given.get("lti_storage_target", "")):
        attempt, secret = launches.begin_login(registration, target)
        storage = _storage(attempt) | {"value": secret, "next": _authentication_url(request, attempt, given)}
    return doorway(
        request, "lti/no_cookies.html", registration, title="Open Secondmark", again=again, storage=storage
    )


@step
def launch(request: Any) -> HttpResponse:
    attempt = _answered_login(request)
    secret = cookies.read(request.COOKIES, _cookie_of(attempt))
    launches.spend(attempt, is_answered=False)
    if error := request.POST.get("error"):
        raise Refusal(PLATFORM_ERRORS.get(error, f"Your LMS turned the launch down. {AGAIN}"))
    if not attempt.storage_target and digest_of(secret) != attempt.secret_digest:
        raise Refusal(NO_COOKIE)
    verified = id_tokens.verify(attempt, request.POST.get("id_token", ""))
    message = claims.Launch(verified, our_origin(request))
    if attempt.storage_target:
        launches.hold(attempt, verified, message)
        context: dict[str, Any] = {
            "title": "Opening Secondmark",
            "state": attempt.state,
            "storage": _storage(attempt),
            "advice": AGAIN,
        }
        return doorway(request, "lti/confirm.html", attempt.registration, **context)
    response = _proceed(request, attempt.registration, message, has_cookies=True)
    cookies.keep(response, _cookie_of(attempt), "", reverse("lti-launch"), 0)
    return response


@step
def confirm(request: Any) -> HttpResponse:
    """The browser returns the secret that it had left with the platform."""
    attempt = _answered_login(request)
    _require_our_page(request)
    launches.spend(attempt, claims__isnull=False, secret_digest=digest_of(request.POST.get("secret", "")))
    message = claims.Launch(attempt.claims or {}, our_origin(request))
    return _proceed(request, attempt.registration, message, has_cookies=False)


@step
def window(request: Any) -> HttpResponse:
    """Moves a visit from a frame that has no cookies to a window of its own."""
    visit, ticket = _ticket(request)
    assignment = visit.context.course.assignments.filter(pk=visit.errand.get("assignment")).first()
    return _go_in(visit, launches.exchange(visit, ticket), assignment)


@step
def choose(request: Any) -> HttpResponse:
    visit, ticket = _ticket(request)
    if not visit.is_opened_by(ticket) or not linking.is_awaited(visit):
        raise Refusal(launches.SPENT)
    link = linking.choose(request, visit, ticket)
    if isinstance(link, HttpResponse):
        return link
    admission = launches.Admission(visit, ticket, link.assignment)
    if visit.errand["has_cookies"]:
        return _go_in(visit, launches.exchange(visit, ticket), link.assignment)
    return _offer_window(request, admission)


def _proceed(
    request: Any, registration: Registration, message: claims.Launch, has_cookies: bool
) -> HttpResponse:
    admission = launches.admit(registration, message)
    visit = admission.visit
    if linking.is_awaited(visit):
        launches.set_errand(visit, visit.errand | {"has_cookies": has_cookies})
        return linking.chooser(request, visit, admission.secret)
    if has_cookies:
        return _go_in(visit, admission.secret, admission.assignment)
    return _offer_window(request, admission)


def _offer_window(request: HttpRequest, admission: launches.Admission) -> HttpResponse:
    visit, assignment = admission.visit, admission.assignment
    launches.set_errand(visit, {"assignment": assignment and assignment.pk})
    context: dict[str, Any] = {
        "title": assignment or visit.context.course,
        "slug": visit.slug,
        "ticket": admission.secret,
    }
    return doorway(request, "lti/window.html", visit.context.registration, **context)


def _go_in(visit: Visit, secret: str, assignment: Any) -> HttpResponse:
    response = HttpResponseRedirect(
        visit.root + (assignment or visit.context.course).get_absolute_url()[1:], status=303
    )
    cookies.keep(response, visits.COOKIE, secret, visit.root)
    return response


def _registration(given: dict[str, str], slug: str) -> Registration:
    named = {"issuer": claims.identifier(given.get("iss"))}
    if "client_id" in given:
        named["client_id"] = claims.identifier(given["client_id"])
    found = Registration.objects.filter(is_active=True, **named, **({"slug": slug} if slug else {}))
    # At the shared address, a later registration never takes an earlier one's launches.
    candidates = list(found.order_by("is_dynamic", "pk"))
    if len({each.client_id for each in candidates}) != 1:
        raise Refusal(
            "This LMS is not registered with Secondmark, or is switched off. Please tell its administrator."
        )
    return candidates[0]


def _authentication_url(request: HttpRequest, attempt: Login, given: dict[str, str]) -> str:
    query: dict[str, str] = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": attempt.registration.client_id,
        "redirect_uri": configuration.endpoints(our_origin(request))["launch"],
        "state": attempt.state,
        "nonce": attempt.nonce,
        **{name: given[name] for name in ("login_hint", "lti_message_hint") if name in given},
    }
    address = attempt.registration.auth_url
    return f"{address}{'&' if '?' in address else '?'}{urlencode(query)}"


def _answered_login(request: Any) -> Login:
    attempt = launches.find_login(claims.identifier(request.POST.get("state")))
    if attempt is None:
        raise Refusal(PLATFORM_ERRORS.get(request.POST.get("error", ""), launches.SPENT))
    request.registration = attempt.registration
    return attempt


def _ticket(request: Any) -> tuple[Visit, str]:
    visit = Visit.find(claims.identifier(request.POST.get("visit")))
    if visit is None:
        raise Refusal(launches.SPENT)
    request.registration = visit.context.registration
    _require_our_page(request)
    return visit, request.POST.get("ticket", "")


def _require_our_page(request: HttpRequest) -> None:
    """Or another site could post its own ticket, and have the browser work in the wrong person's name."""
    if request.headers.get("Origin", our_origin(request)) != our_origin(request):
        raise Refusal(launches.SPENT)


def _cookie_of(attempt: Login) -> str:
    return f"lti_state_{attempt.state[:12]}"


def _storage(attempt: Login) -> dict[str, str]:
    origin = addresses.origin_of(attempt.registration.auth_url)
    return {"target": attempt.storage_target, "origin": origin, "key": _cookie_of(attempt)}
