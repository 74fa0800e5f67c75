"""Decides which addresses a page may be fetched from, and which URLs may be told to a provider."""

import asyncio
import re
import socket
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from search_failover.errors import NetworkError, PageBlocked, PageRefused

Address = IPv4Address | IPv6Address
Allowed = Sequence[IPv4Network | IPv6Network]
Resolver = Callable[[str], Awaitable[Sequence[str]]]

LOOKUP_TIMEOUT_S = 5
_REMEMBER_S = 10
_FAKE_IP = IPv4Network("198.18.0.0/15")
# Python's own tables differ between versions on the first; Azure's platform address looks public.
_ALSO_PRIVATE = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_ENDS_IN_IPV4 = tuple(map(IPv6Network, ("::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")))
_PRIVATE_NAME = re.compile(
    r"[^.]*|.*\.(localhost|localdomain|local|internal|intranet|private|lan|corp|home|home\.arpa|svc|consul)"
)


async def system_resolver(name: str) -> list[str]:
    answers = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    return [str(answer[4][0]) for answer in answers]


def allow_entry(value: object) -> IPv4Network | IPv6Network:
    """One entry of `network.allow`, or a `ValueError` that does not repeat it."""
    try:
        return ip_network(str(value))
    except ValueError:
        raise ValueError("must be an address or a range, such as 10.0.0.0/8") from None


def literal_address(host: str) -> Address | None:
    """The address that `host` spells, in any of the forms a resolver takes, such as `0x7f.1`."""
    host = host.rstrip(".")
    with suppress(ValueError):
        return _unwrapped(ip_address(host))
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))
    return None


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    if isinstance(address, IPv4Address):
        special = address.is_multicast or any(address in network for network in _ALSO_PRIVATE)
        return address.is_global and not special
    if address.sixtofour:
        return is_public(address.sixtofour)
    return address in _GLOBAL_UNICAST and address.is_global and not address.teredo


class Guard:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._recent: dict[str, tuple[float, list[Address]]] = {}

    async def is_private(self, host: str) -> bool:
        """Whether the host is no business of a remote provider, whatever `network.allow` says."""
        if literal := literal_address(host):
            return not is_public(literal)
        if _PRIVATE_NAME.fullmatch(host.rstrip(".")):
            return True
        return any(
            not is_public(address) and address not in _FAKE_IP for address in await self._look_up(host)
        )

    async def vet(self, scheme: str, host: str, allow: Allowed, *, proxied: bool) -> list[Address]:
        """The addresses that may be dialled for `host`; none if a proxy is left to find it."""
        if scheme not in ("http", "https"):
            raise PageRefused("only http and https addresses can be fetched")
        literal = literal_address(host)
        addresses = [literal] if literal else await self._look_up(host)
        if listed := [address for address in addresses if any(address in network for network in allow)]:
            return listed
        if not addresses:
            if proxied and not _PRIVATE_NAME.fullmatch(host.rstrip(".")):
                return []
            raise NetworkError("DNS lookup failed")
        fake = [] if literal else [address for address in addresses if address in _FAKE_IP]
        for address in addresses:
            if not is_public(address) and address not in fake:
                raise PageRefused(f"{address} is a private address; to reach it, list it in network.allow")
        if fake and scheme == "http" and not proxied:
            # Over https the certificate proves which host answered.
            raise PageBlocked("a fake-IP DNS answer cannot be trusted over http; use https or network.allow")
        return addresses

    async def _look_up(self, name: str) -> list[Address]:
        """Remembered briefly, so that the privacy check and the connection judge the same answer."""
        now = time.monotonic()
        self._recent = {known: entry for known, entry in self._recent.items() if entry[0] > now}
        if name in self._recent:
            return self._recent[name][1]
        answers: Sequence[str] = ()
        with suppress(OSError, UnicodeError):
            async with asyncio.timeout(LOOKUP_TIMEOUT_S):
                answers = await self._resolver(name)
        unique = dict.fromkeys(map(ip_address, answers))
        addresses = sorted(unique, key=lambda address: address.version)
        self._recent[name] = (time.monotonic() + (_REMEMBER_S if addresses else 1), addresses)
        return addresses


def _unwrapped(address: Address) -> Address:
    if any(address in network for network in _ENDS_IN_IPV4):
        return IPv4Address(address.packed[-4:])
    return address
