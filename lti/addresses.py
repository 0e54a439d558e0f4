"""Which addresses we will use, when a platform or a caller supplies them."""

import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx
from django.conf import settings
from django.core.exceptions import ValidationError

from lti.errors import PlatformError, Remedy

HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:.]+")
NAT64 = ip_network("64:ff9b::/96")
ALLOW = "If it is your own LMS, the server's operator can list the host in SECONDMARK_LTI_PRIVATE_HOSTS."


def parsed(address: object) -> httpx.URL:
    """An HTTPS address, or a plain one on a host that the operator has named."""
    url = _web_url(address)
    if url is None:
        raise PlatformError("The LMS gave something that is not a web address.", Remedy.NONE)
    if url.scheme != "https" and url.host not in settings.LTI_PRIVATE_HOSTS:
        raise PlatformError(f"The address on {url.host} does not use HTTPS. {ALLOW}", Remedy.STAFF)
    return url


def validate_address(address: str) -> None:
    try:
        parsed(address)
    except PlatformError as error:
        raise ValidationError(str(error) if _web_url(address) else "Enter a full web address.") from error


def origin_of(address: object) -> str:
    """Safe to put in a header. Empty for anything but a web address."""
    url = _web_url(address)
    return f"{url.scheme}://{url.netloc.decode()}" if url else ""


def origins_of(addresses: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(origin_of, addresses))))


def resolve(url: httpx.URL) -> list[str]:
    """The host's IP addresses, if every one of them may be fetched from."""
    try:
        found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise PlatformError(f"The name {url.host} could not be looked up.", Remedy.WAIT) from error
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not all(is_allowed(url.host, address) for address in addresses):
        raise PlatformError(f"{url.host} is on a private network. {ALLOW}", Remedy.STAFF)
    return addresses


def is_allowed(host: str, address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        ip = ip.ipv4_mapped or ip.sixtofour or (IPv4Address(ip.packed[-4:]) if ip in NAT64 else ip)
    if ip.is_link_local or ip.is_multicast or ip.is_unspecified:
        return False
    is_public = ip.is_global and not ip.is_reserved and not getattr(ip, "is_site_local", False)
    return is_public or host in settings.LTI_PRIVATE_HOSTS


def _web_url(address: object) -> httpx.URL | None:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(address if isinstance(address, str) else "")
        is_web = url.scheme in ("http", "https") and 0 < (url.port or 1) < 65536
        if is_web and HOST.fullmatch(url.raw_host.decode()) and url.host and not url.userinfo:
            return url
    return None
