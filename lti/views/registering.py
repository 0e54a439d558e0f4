"""What a platform reads in order to trust us, and Dynamic Registration."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_safe

from grading.views.base import reasons
from lti import addresses, claims, configuration, keys
from lti.actions import registrations
from lti.errors import Refusal
from lti.models import Registration, RegistrationInvitation
from lti.views.base import doorway, our_origin, refuse
from mechanisms.errors import InputError


@require_safe
@never_cache
def key_set(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"keys": [key.public_jwk for key in keys.published()]})


@require_safe
def canvas_json(request: HttpRequest) -> HttpResponse:
    origin = our_origin(request)
    login_url = configuration.endpoints(origin)["login"]
    if slug := request.GET.get("registration"):
        login_url += f"/{get_object_or_404(Registration, slug=claims.identifier(slug)).slug}"
    return JsonResponse(configuration.canvas_json(origin, login_url))


@require_GET
def register(request: Any, token: str) -> HttpResponse:
    config_url, site = request.GET.get("openid_configuration", ""), request.headers.get("Referer", "")
    if not RegistrationInvitation.valid().filter(token=token).exists():
        return refuse(request, Refusal(registrations.USED, "This link no longer works", 404), None)
    if not config_url:
        advice = "Give this address to your LMS as the tool's registration URL. It does nothing in a browser."
        return refuse(request, Refusal(advice, "Paste this link into your LMS", 200), None)
    try:
        bearer = request.GET.get("registration_token", "")
        registration = registrations.register_dynamically(
            token, our_origin(request), config_url, bearer, site
        )
    except (InputError, ValidationError) as error:
        advice = f"{' '.join(reasons(error))} Nothing was registered here."
        response = refuse(request, Refusal(advice, "The registration did not finish"), None)
        # The invitation's holder may see why, though their platform is not registered.
        request.frame_ancestors = addresses.origins_of([site, config_url])
        return response
    response = doorway(
        request, "lti/registered.html", registration, title="Secondmark is registered", platform=registration
    )
    # Opened as a pop-up, it has to be able to tell its opener that it has finished.
    response["Cross-Origin-Opener-Policy"] = "unsafe-none"
    return response
