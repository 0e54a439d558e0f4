"""Authorised calls to a platform's services."""

import random
import re
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import httpx

from lti import addresses, keys
from lti.diagnosis import explain, quotation, sentence
from lti.errors import PlatformError, Remedy
from lti.fetching import Fetcher, json_of
from lti.models import Registration

AGS_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
LINE_ITEMS, RESULTS, SCORES = (AGS_SCOPE + name for name in ("lineitem", "result.readonly", "score"))
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
SCOPES = {
    LINE_ITEMS: "manage gradebook columns",
    RESULTS: "read grades, without which we could overwrite a teacher's",
    SCORES: "send grades",
    ROSTER: "read the roster",
}
TRIES = 4
PATIENCE_SECONDS = 10
LONGEST_PAUSE = 2
RENEW_EARLY_SECONDS = 60
MOST_PAGES = 2000

Result = TypeVar("Result")


class Connection(Fetcher):
    """Safe to share between threads, which never touch the database through it."""

    def __init__(self, registration: Registration) -> None:
        super().__init__()
        self.registration, self.lms = registration, registration.lms
        self._signer = keys.signer()
        self._grant = dict(registration.grant)
        self._granting = threading.Lock()

    def __exit__(self, *details: object) -> None:
        super().__exit__(*details)
        self.share_tokens()

    def share_tokens(self) -> None:
        if self._grant != self.registration.grant:
            self.registration.grant = dict(self._grant)
            Registration.objects.filter(pk=self.registration.pk).update(grant=self.registration.grant)

    def post(self, scope: str, address: str, media_type: str, body: dict[str, Any]) -> httpx.Response:
        """Sent once: the caller must look before it tries again."""
        return self._call(scope, "POST", address, {"Content-Type": media_type, "Accept": "*/*"}, json=body)

    def pages(self, scope: str, address: str, media_type: str, shape: type) -> Iterator[Any]:
        """Every page, or an error. The token follows no link to another site."""
        origin, seen = addresses.origin_of(address), set[str]()
        while address:
            if address in seen or len(seen) >= MOST_PAGES or addresses.origin_of(address) != origin:
                raise PlatformError(
                    sentence("{lms} gave a list whose pages do not end well.", self.lms), Remedy.NONE
                )
            seen.add(address)
            response = _patiently(self._call, scope, "GET", address, {"Accept": media_type})
            yield json_of(response, shape)
            following = re.search(r"<([^>]*)>[^,<]*?rel=\W?next\b", response.headers.get("link", ""))
            address = following[1] if following else ""

    def _call(
        self, scope: str, method: str, address: str, headers: dict[str, str], **body: Any
    ) -> httpx.Response:
        token = ""
        for _ in range(2):
            token = self._token(scope, rejected=token)
            response = self.send(method, address, headers | {"Authorization": f"Bearer {token}"}, **body)
            if response.status_code != 401:
                break
        if not response.is_success:
            raise explain(response, self.lms)
        return response

    def _token(self, scope: str, rejected: str) -> str:
        # A token for each scope: Canvas refuses a whole request for one scope that its admin has removed.
        with self._granting:
            token, expires = self._grant.get(scope, ("", 0))
            if token == rejected or expires < time.time():
                token, _ = self._grant[scope] = _patiently(self._ask_for_token, scope)
            return token

    def _ask_for_token(self, scope: str) -> list[Any]:
        registration = self.registration
        assertion = {
            "iss": registration.client_id,
            "sub": registration.client_id,
            "aud": registration.token_audience or registration.token_url,
            "jti": secrets.token_hex(16),
        }
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": self._signer.sign(assertion),
            "scope": scope,
        }
        response = self.send("POST", registration.token_url, data=form)
        if not response.is_success and (error := explain(response, self.lms)).may_pass:
            raise PlatformError(
                sentence("{lms} could not give us access just now.", self.lms),
                Remedy.WAIT,
                0,
                error.retry_after,
            )
        reply = json_of(response, dict) if response.is_success else {}
        if "invalid_scope" in response.text or scope not in str(reply.get("scope", scope)).split():
            problem = "{lms} does not let Secondmark " + SCOPES[scope] + ". Its administrator can allow that."
            raise PlatformError(sentence(problem, self.lms), Remedy.STAFF)
        token, life = reply.get("access_token"), reply.get("expires_in")
        if not isinstance(token, str) or not re.fullmatch(r"[!-~]+", token):
            problem = "{lms} did not accept Secondmark's signature. Its administrator should check that it can fetch our keys."
            said = "" if response.is_success else f" It said: {quotation(response)}"
            raise PlatformError(sentence(problem, self.lms) + said, Remedy.STAFF)
        seconds = life if type(life) is int and 0 < life < 86_400 else 3600
        return [token, time.time() + max(seconds - RENEW_EARLY_SECONDS, seconds / 2)]


def _patiently(call: Callable[..., Result], *arguments: Any) -> Result:
    """Rides out a hiccup in a call that is safe to repeat."""
    attempt, ends = 0, time.monotonic() + PATIENCE_SECONDS
    while True:
        attempt += 1
        try:
            return call(*arguments)
        except PlatformError as error:
            is_hiccup = error.may_pass and error.retry_after <= LONGEST_PAUSE and not error.was_retried
            if not is_hiccup or attempt == TRIES or time.monotonic() > ends:
                error.was_retried = True
                raise
            time.sleep(error.retry_after or random.uniform(0.01, 0.02) * 3**attempt)
