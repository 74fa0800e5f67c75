"""Decides which addresses a page may be fetched from, and which hosts may be named to a provider."""

import re
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from ipaddress import IPv4Network, IPv6Network, ip_network

import httpx

from search_failover.models.errors import PageBlocked, PageRefused
from search_failover.net.addresses import (
    FAKE_IP,
    Address,
    DnsCache,
    Resolver,
    is_public,
    leads_outside,
    literal_address,
    system_resolver,
)

__all__ = ["Allowed", "Guard", "Resolver", "Scope", "allow_entry", "is_listed", "system_resolver"]

AllowEntry = IPv4Network | IPv6Network | str
"""A range, or a host name in lower-case ASCII; with a dot in front, the name covers its subdomains too."""
Allowed = Sequence[AllowEntry]

LOOKUP_TIMEOUT_S = 5
# A proxy will find the name itself, and there may be no DNS here at all.
_PROXIED_LOOKUP_TIMEOUT_S = 1
_LOOPBACK_LOOKUP_TIMEOUT_S = 0.1
_HOST_NAME = re.compile(r"\.?([a-z0-9_-]{1,63}\.)*(?!\d+$)[a-z0-9_-]{1,63}")
_PRIVATE_NAME = re.compile(
    r"[^.]*|.*\.(localhost|localdomain|local|internal|intranet|private|lan|corp|home|home\.arpa|svc|consul)"
)


def allow_entry(value: object) -> AllowEntry:
    """Parse one entry of `network.allow`. The `ValueError` does not repeat the entry, which may be secret."""
    with suppress(ValueError):
        return ip_network(str(value))
    if isinstance(value, str):
        written = re.sub(r"^\*?\.", "", value)
        with suppress(httpx.InvalidURL):
            name = httpx.URL(scheme="http", host=written).raw_host.decode("ascii").removesuffix(".")
            entry = name if written == value else f".{name}"
            if _HOST_NAME.fullmatch(entry) and not literal_address(name):
                return entry
    raise ValueError("must be an address, a range or a host name, such as 10.0.0.0/8 or *.corp.example")


def is_listed(name: str, allow: Allowed) -> bool:
    """Whether `allow` lists the host by name, rather than by address."""
    name = name.rstrip(".")
    return any(
        name == entry or (entry.startswith(".") and f".{name}".endswith(entry))
        for entry in allow
        if isinstance(entry, str)
    )


class Scope(Enum):
    """Where a host is, as far as this machine can tell."""

    PUBLIC = auto()
    PRIVATE = auto()
    """It is on a private network or looks as if it were, or DNS failed and it could be."""
    UNRESOLVED = auto()
    """DNS here says that there is no such name. It may be an intranet's, with the VPN down."""


class Guard:
    """Protects against server-side request forgery, by judging a host's name and what it resolves to."""

    def __init__(self, resolver: Resolver) -> None:
        self.names = DnsCache(resolver)

    async def scope(self, host: str, allow: Allowed = ()) -> Scope:
        """Whether the host is on the public internet. Being in `allow` never makes a host public."""
        if literal := literal_address(host):
            return Scope.PUBLIC if is_public(literal) else Scope.PRIVATE
        if _looks_private(host) or is_listed(host, allow):
            return Scope.PRIVATE
        lookup = await self.names.look_up(host, LOOKUP_TIMEOUT_S)
        if lookup.no_such_name:
            return Scope.UNRESOLVED
        public = lookup.settled and all(map(leads_outside, lookup.addresses))
        return Scope.PUBLIC if public else Scope.PRIVATE

    async def is_allowed_private(self, host: str, allow: Allowed) -> bool:
        """Whether the host is one that `allow` opens up, by its name or by a private address."""
        if is_listed(host, allow):
            return True
        if all(isinstance(entry, str) for entry in allow):
            return False
        literal = literal_address(host)
        addresses = (
            (literal,) if literal else (await self.names.look_up(host, _PROXIED_LOOKUP_TIMEOUT_S)).addresses
        )
        return any(_in_ranges(address, allow) and not leads_outside(address) for address in addresses)

    async def is_loopback(self, host: str, *, resolve: bool = True) -> bool:
        """Whether the host is this machine. With `resolve`, DNS is given a moment to say so."""
        if literal := literal_address(host):
            return literal.is_loopback
        if f".{host}".rstrip(".").endswith(".localhost"):
            return True
        addresses = (await self.names.look_up(host, _LOOPBACK_LOOKUP_TIMEOUT_S)).addresses if resolve else ()
        return any(address.is_loopback for address in addresses)

    async def vet(self, scheme: str, host: str, allow: Allowed, *, proxied: bool) -> tuple[Address, ...]:
        """The addresses at which `host` may be fetched, or a refusal. Empty if the proxy is to resolve it."""
        if scheme not in ("http", "https"):
            raise PageRefused("only http and https addresses can be fetched")
        if literal := literal_address(host):
            if not is_public(literal) and not _in_ranges(literal, allow):
                raise _refusal(literal)
            return (literal,)
        listed = is_listed(host, allow)
        proxy_may_find = proxied and (listed or not _looks_private(host))
        timeout_s = _PROXIED_LOOKUP_TIMEOUT_S if proxy_may_find else LOOKUP_TIMEOUT_S
        lookup = await self.names.look_up(host, timeout_s)
        addresses = lookup.addresses if proxy_may_find else lookup.required()
        if listed:
            return addresses
        if allowed := tuple(address for address in addresses if _in_ranges(address, allow)):
            return allowed
        if private := [address for address in addresses if not leads_outside(address)]:
            raise _refusal(private[0])
        if scheme == "http" and not proxied and any(address in FAKE_IP for address in addresses):
            # Over https the certificate proves which host answered.
            raise PageBlocked("a fake-IP DNS answer cannot be trusted over http; use https or network.allow")
        return addresses


def _looks_private(name: str) -> bool:
    return bool(_PRIVATE_NAME.fullmatch(name.rstrip(".")))


def _in_ranges(address: Address, allow: Allowed) -> bool:
    return any(address in entry for entry in allow if not isinstance(entry, str))


def _refusal(address: Address) -> PageRefused:
    return PageRefused(f"{address} is a private address; to reach it, list it in network.allow")
