"""Verifying that a launch was signed by its platform, for us, just now."""

import time
from contextlib import suppress
from datetime import timedelta
from typing import Any

import jwt
from django.db.models import Q
from django.utils import timezone

from lti.diagnosis import explain
from lti.errors import PlatformError, Refusal
from lti.fetching import Fetcher, json_of
from lti.keys import ALGORITHM
from lti.models import Login, Registration

LEEWAY = timedelta(seconds=60)
LONGEST_TOKEN = 100_000
KEYS_FRESH_FOR = timedelta(hours=1)
KEYS_USABLE_FOR = timedelta(days=1)
ASK_AT_MOST_EVERY = timedelta(seconds=5)
MOST_KEYS = 50
AGAIN = "Open it again from your course."
PROBLEMS: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: "has expired",
    jwt.ImmatureSignatureError: "is dated in the future, so a server's clock is wrong",
    jwt.InvalidAudienceError: "was meant for another tool",
    jwt.InvalidIssuerError: "came from another LMS",
    jwt.InvalidAlgorithmError: f"was not signed with {ALGORITHM}",
    jwt.InvalidSignatureError: "has a wrong signature",
    jwt.MissingRequiredClaimError: "is incomplete",
}


def verify(login: Login, token: str) -> dict[str, Any]:
    registration = login.registration
    try:
        header = jwt.get_unverified_header(token if len(token) <= LONGEST_TOKEN else "")
        if header.get("alg") != ALGORITHM:
            raise jwt.InvalidAlgorithmError
        claims = jwt.decode(
            token,
            _public_key(registration, header.get("kid", "")),
            algorithms=[ALGORITHM],
            audience=registration.client_id,
            issuer=[registration.issuer],
            leeway=LEEWAY,
            options={"require": ["iss", "aud", "exp", "iat", "nonce"], "verify_sub": False},
        )
    except (jwt.PyJWTError, TypeError, ValueError) as error:
        if isinstance(error, Refusal):
            raise
        raise Refusal(f"The launch {PROBLEMS.get(type(error), 'could not be read')}. {AGAIN}") from None
    ours = registration.client_id
    if claims["aud"] not in (ours, [ours]) or claims.get("azp", ours) != ours:
        raise Refusal(f"The launch was meant for another tool. {AGAIN}")
    if claims["nonce"] != login.nonce or int(claims["iat"]) < (login.created_at - LEEWAY).timestamp() - 1:
        raise Refusal(f"The launch answers an earlier request. {AGAIN}")
    return claims


def _public_key(registration: Registration, kid: str) -> Any:
    if _cached(registration, kid, KEYS_FRESH_FOR) is None:
        try:
            _refresh_keys(registration)
        except PlatformError as error:
            if _cached(registration, kid, KEYS_USABLE_FOR) is None:
                raise Refusal(f"We could not get the LMS's keys. {error} Try again in a minute.") from None
    if (key := _cached(registration, kid, KEYS_USABLE_FOR)) is None:
        raise Refusal(f"The launch was signed with a key that the LMS has not published. {AGAIN}")
    return jwt.PyJWK({name: key.get(name) for name in ("kty", "n", "e")}, ALGORITHM)


def _cached(registration: Registration, kid: str, age: timedelta) -> dict[str, Any] | None:
    is_recent = registration.keys_fetched_at and registration.keys_fetched_at > timezone.now() - age
    return registration.public_keys.get(kid) if is_recent else None


def _refresh_keys(registration: Registration) -> None:
    """One request fetches, however many launches or made-up key ids arrive. The others wait for it."""
    now, row = timezone.now(), Registration.objects.filter(pk=registration.pk)
    if row.filter(Q(keys_asked_at=None) | Q(keys_asked_at__lt=now - ASK_AT_MOST_EVERY)).update(
        keys_asked_at=now
    ):
        row.update(public_keys=_fetch_keys(registration), keys_fetched_at=timezone.now())
    while True:
        registration.refresh_from_db(fields=["public_keys", "keys_asked_at", "keys_fetched_at"])
        asked, fetched = registration.keys_asked_at or now, registration.keys_fetched_at
        if (fetched and fetched >= asked) or timezone.now() > min(asked, now) + ASK_AT_MOST_EVERY:
            return
        time.sleep(0.1)


def _fetch_keys(registration: Registration) -> dict[str, Any]:
    with Fetcher() as fetcher:
        response = fetcher.send("GET", registration.jwks_url)
    if not response.is_success:
        raise explain(response, registration.lms)
    listed, keys = json_of(response, dict).get("keys"), {}
    for key in listed[:MOST_KEYS] if isinstance(listed, list) else []:
        with suppress(AttributeError):
            if key.get("kty") == "RSA" and key.get("use", "sig") == "sig":
                keys[str(key.get("kid", ""))] = key
    return keys
