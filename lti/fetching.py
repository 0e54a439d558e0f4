"""HTTP to a platform: only to checked addresses, with no redirect, and within limits of time and size."""

import ssl
import threading
import time
from functools import cache
from typing import Any, Self

import httpx
from django.conf import settings

from lti import addresses
from lti.errors import PlatformError, Remedy

LARGEST_REPLY = 20_000_000
HEADERS = {"User-Agent": "Secondmark (LTI 1.3)", "Accept": "application/json", "Accept-Encoding": "identity"}


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class Fetcher:
    """Looks each host up once and connects to what it checked, so a name cannot change its answer in between."""

    def __init__(self) -> None:
        self._routes: dict[str, tuple[httpx.HTTPTransport, list[str]]] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for transport, _addresses in self._routes.values():
            transport.close()

    def send(
        self, method: str, address: str, headers: dict[str, str] | None = None, **body: Any
    ) -> httpx.Response:
        url = addresses.parsed(address)
        transport, ips = self._route(url)
        seconds = settings.LTI_TIMEOUT
        options = {"sni_hostname": url.raw_host.decode(), "timeout": httpx.Timeout(seconds).as_dict()}
        headers = HEADERS | {"Host": url.netloc.decode()} | (headers or {})
        problem = "could not be reached"
        for ip in ips:
            request = httpx.Request(
                method, url.copy_with(host=ip), headers=headers, extensions=options, **body
            )
            try:
                return _read(transport.handle_request(request), time.monotonic() + 3 * seconds)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                if "CERTIFICATE" in str(error):
                    problem = "has a certificate that could not be verified"
            except httpx.TimeoutException:
                problem = "did not answer in time"
                break
            except httpx.TransportError:
                problem = "broke off the connection"
                break
        # Raised apart from httpx's error, whose text can quote a header.
        raise PlatformError(f"{url.host} {problem}.", Remedy.WAIT)

    def _route(self, url: httpx.URL) -> tuple[httpx.HTTPTransport, list[str]]:
        # A pool for each host, or two names on one IP address would share a connection verified for one.
        with self._lock:
            if url.host not in self._routes:
                ips = addresses.resolve(url)
                self._routes[url.host] = httpx.HTTPTransport(verify=_tls()), ips
            return self._routes[url.host]


def _read(response: httpx.Response, deadline: float) -> httpx.Response:
    content = bytearray()
    try:
        for chunk in response.iter_raw():
            content += chunk
            if len(content) > LARGEST_REPLY:
                raise PlatformError("The LMS's reply was too large to read.", Remedy.NONE)
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("too slow")
    finally:
        response.close()
    kept = [
        (name, value) for name, value in response.headers.raw if name.lower() in (b"link", b"retry-after")
    ]
    return httpx.Response(
        response.status_code, headers=kept, content=bytes(content), extensions=response.extensions
    )


def json_of(response: httpx.Response, shape: type) -> Any:
    try:
        value = response.json()
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, shape):
        raise PlatformError("The LMS's reply could not be understood.", Remedy.TRY_A_FEW_TIMES)
    return value
