"""Our signing keys."""

import secrets
import time
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from lti.models import ToolKey

ALGORITHM = "RS256"
OVERLAP = timedelta(days=7)
# Moodle refuses a token from even three seconds in its future.
BACKDATE_SECONDS = 10
LIFE_SECONDS = 300


@dataclass(frozen=True, repr=False)
class Signer:
    kid: str
    key: Any

    def sign(self, claims: dict[str, Any]) -> str:
        now = int(time.time())
        times = {"iat": now - BACKDATE_SECONDS, "exp": now + LIFE_SECONDS}
        return jwt.encode(claims | times, self.key, ALGORITHM, headers={"kid": self.kid})


def signer() -> Signer:
    key = _current()
    return Signer(key.public_jwk["kid"], _opened(key.private_pem))


def published() -> QuerySet[ToolKey]:
    _current()
    return ToolKey.objects.filter(Q(published_until=None) | Q(published_until__gt=timezone.now()))


@transaction.atomic
def rotate(withdraw_old: bool = False) -> ToolKey:
    """Signs with a new key from now on. The old ones stay in the key set for a while, unless they have leaked."""
    if withdraw_old:
        ToolKey.objects.all().delete()
    ToolKey.objects.filter(published_until=None).update(published_until=timezone.now() + OVERLAP)
    return _create()


def _current() -> ToolKey:
    return ToolKey.objects.filter(published_until=None, sealed_with=_derived("name")).first() or _create()


def _create() -> ToolKey:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    numbers = jwt.algorithms.RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)
    pem = key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        serialization.BestAvailableEncryption(_derived("password").encode()),
    )
    public = {name: numbers[name] for name in ("kty", "n", "e")}
    return ToolKey.objects.create(
        public_jwk=public | {"kid": secrets.token_hex(8), "alg": ALGORITHM, "use": "sig"},
        private_pem=pem.decode(),
        sealed_with=_derived("name"),
    )


@lru_cache(maxsize=4)
def _opened(pem: str) -> Any:
    return serialization.load_pem_private_key(pem.encode(), _derived("password").encode())


def _derived(purpose: str) -> str:
    return salted_hmac("lti.keys", purpose, algorithm="sha256").hexdigest()
