"""Registering platforms, and choosing their departments."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from grading.actions.base import apply
from grading.models import Course, Department, User
from lti import addresses, claims, configuration, keys
from lti.diagnosis import quotation
from lti.fetching import Fetcher, json_of
from lti.models import Deployment, Family, Registration, RegistrationInvitation
from mechanisms.errors import InputError

INVITATION_LASTS = timedelta(days=7)
USED = "This registration link has expired or has been used. Ask Secondmark's administrator for a new one."


def require_admin(user: User) -> None:
    if not user.is_superuser:
        raise PermissionDenied("Only an administrator of Secondmark can connect an LMS.")


def invite(department: Department | None = None) -> RegistrationInvitation:
    return RegistrationInvitation.objects.create(
        department=department, expires_at=timezone.now() + INVITATION_LASTS
    )


def withdraw(invitation: RegistrationInvitation) -> None:
    invitation.delete()


@transaction.atomic
def register(registration: Registration, deployments: Iterable[str] = (), **fields: Any) -> Registration:
    """Always a new row: a registration never replaces an earlier one."""
    apply(registration, fields)
    same = {name: getattr(registration, name) for name in ("issuer", "client_id", "jwks_url")}
    if Registration.objects.filter(**same).count() > 1:
        raise InputError("This LMS is registered already with that client ID.")
    _add_deployments(registration, deployments)
    return registration


@transaction.atomic
def update(registration: Registration, deployments: Iterable[str] = (), **changes: Any) -> Registration:
    """Forgets the keys and tokens of the old addresses, and moves courses to a new department."""
    changed = apply(registration, changes)
    if changed & {"jwks_url", "token_url", "token_audience", "client_id"}:
        apply(registration, {"grant": {}, "public_keys": {}})
    _add_deployments(registration, deployments)
    if "department" in changed:
        following = Course.objects.filter(lms__registration=registration, lms__deployment__department=None)
        following.update(department=registration.department)
    return registration


@transaction.atomic
def place_deployment(deployment: Deployment, department: Department | None) -> None:
    apply(deployment, {"department": department})
    Course.objects.filter(lms__deployment=deployment).update(department=deployment.department_id_in_force)


def register_dynamically(token: str, origin: str, config_url: str, bearer: str, site: str) -> Registration:
    """Takes the invitation before any fetch, and gives it back if the platform refuses."""
    invitation = RegistrationInvitation.valid().filter(token=token).first()
    if not invitation or not RegistrationInvitation.valid().filter(pk=invitation.pk).update(is_taken=True):
        raise InputError(USED)
    try:
        registration = Registration(department=invitation.department, is_dynamic=True)
        deployment = _negotiate(registration, origin, config_url, bearer, site)
        return register(registration, [deployment] if deployment else [])
    except (InputError, ValidationError):
        RegistrationInvitation.objects.filter(pk=invitation.pk).update(is_taken=False)
        raise


def _negotiate(registration: Registration, origin: str, config_url: str, bearer: str, site: str) -> str:
    """Fills the registration in. Returns the deployment's id, if the platform gives one."""
    if not (bearer.isascii() and bearer.isprintable()):
        raise InputError("The LMS's registration token is malformed.")
    headers = {"Authorization": f"Bearer {bearer}"} if bearer else {}
    keys.signer()
    with Fetcher() as fetcher:
        config = _accepted(fetcher.send("GET", config_url, headers))
        endpoint = _read_configuration(registration, config, config_url)
        registration.sites = addresses.origins_of([site, config_url, endpoint])
        login_url = f"{origin}/lti/login/{registration.slug}"
        request = configuration.registration_request(origin, login_url, registration.family)
        reply = _accepted(fetcher.send("POST", endpoint, headers, json=request))
    registration.client_id = claims.identifier(reply.get("client_id"))
    if not registration.client_id:
        raise InputError("The LMS did not give us a client ID.")
    # Canvas puts it at the top, and Moodle inside.
    deployment = claims.identifier(
        reply.get("deployment_id") or claims.part(reply, configuration.TOOL).get("deployment_id")
    )
    registration.accepts_new_deployments = not (deployment and registration.family == Family.MOODLE)
    return deployment


def _read_configuration(registration: Registration, config: dict[str, Any], config_url: str) -> str:
    product = claims.text(claims.part(config, configuration.PLATFORM).get("product_family_code")).lower()
    registration.family = next((family for family in Family if family in product), Family.OTHER)
    registration.issuer = claims.identifier(config.get("issuer"))
    registration.token_audience = claims.text(config.get("authorization_server"))
    registration.auth_url, registration.token_url, registration.jwks_url, endpoint = (
        str(addresses.parsed(config.get(name)))
        for name in ("authorization_endpoint", "token_endpoint", "jwks_uri", "registration_endpoint")
    )
    if registration.family == Family.CANVAS:
        # It names a bare host there, and takes its token URL as the audience.
        registration.token_audience = ""
    # Every Canvas has one of these issuers, wherever it is served from.
    is_canvas = registration.family == Family.CANVAS and registration.issuer in configuration.CANVAS_ISSUERS
    if not is_canvas and {addresses.origin_of(each) for each in (registration.issuer, endpoint)} != {
        addresses.origin_of(config_url)
    }:
        raise InputError("The LMS's configuration speaks for another site than the one that served it.")
    registration.name = addresses.parsed(endpoint).host[:200]
    return endpoint


def _accepted(response: Any) -> dict[str, Any]:
    if not response.is_success:
        raise InputError(f"The LMS refused ({response.status_code}): {quotation(response)}")
    return json_of(response, dict)


def _add_deployments(registration: Registration, identifiers: Iterable[str]) -> None:
    rows = [Deployment(registration=registration, identifier=each) for each in identifiers]
    Deployment.objects.bulk_create(rows, ignore_conflicts=True)
