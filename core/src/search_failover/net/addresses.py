"""Resolves host names, and tells public IP addresses from private and made-up ones."""

import asyncio
import os
import socket
import threading
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from math import inf

from search_failover.models.errors import NetworkError

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Awaitable[Sequence[str]]]

FAKE_IP = IPv4Network("198.18.0.0/15")
"""The range from which proxies such as Clash give out placeholders for names that they resolve later."""
_FAKE_IPV6 = IPv6Network("fc00::/7")
_POISONED = IPv6Network("2001::/32")
# Python's own tables differ between versions on the first; Azure's platform address looks public.
_ALSO_PRIVATE = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_ENDS_IN_IPV4 = tuple(map(IPv6Network, ("::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")))

_MOST_THREADS = 512
_REMEMBER_S = 10
_REMEMBER_FAILURE_S = 1
# An injected resolver may raise an error with no number.
_NO_SUCH_NAME = (None, socket.EAI_NONAME, getattr(socket, "EAI_NODATA", None))
_running: dict[str, Future[list[str]]] = {}
if hasattr(os, "register_at_fork"):
    # A forked child has none of the threads that would finish these.
    os.register_at_fork(after_in_child=_running.clear)


def literal_address(host: str) -> Address | None:
    """The address that `host` spells, in any of the forms a resolver takes, such as `0x7f.1`."""
    host = host.rstrip(".")
    with suppress(ValueError):
        return _unwrapped(ip_address(host))
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))
    return None


def is_public(address: Address) -> bool:
    """Whether the address is on the public internet."""
    address = _unwrapped(address)
    if isinstance(address, IPv4Address):
        special = address.is_multicast or any(address in network for network in _ALSO_PRIVATE)
        return address.is_global and not special
    if address.sixtofour:
        return is_public(address.sixtofour)
    return address in _GLOBAL_UNICAST and address.is_global and not address.teredo


def leads_outside(answer: Address) -> bool:
    """Whether a DNS answer is a public address, or a fake-IP placeholder for one."""
    return answer in FAKE_IP or is_public(answer)


def believable(answers: Iterable[str]) -> tuple[Address, ...]:
    """A name's addresses, IPv4 first, without those that fake-IP or poisoned DNS adds."""
    addresses = sorted(dict.fromkeys(map(ip_address, answers)), key=lambda address: address.version)
    if all(address in _POISONED for address in addresses):
        return ()
    if any(map(leads_outside, addresses)):
        return tuple(it for it in addresses if it not in _FAKE_IPV6 and it not in _POISONED)
    return tuple(addresses)


def _unwrapped(address: Address) -> Address:
    if any(address in network for network in _ENDS_IN_IPV4):
        return IPv4Address(address.packed[-4:])
    return address


async def system_resolver(name: str) -> list[str]:
    """Resolve a name through the operating system.

    `getaddrinfo` cannot be interrupted, so each name gets a daemon thread, and one that hangs delays neither
    other look-ups nor the exit.
    """
    if (answers := _running.get(name)) is None:
        if len(_running) >= _MOST_THREADS:
            raise socket.gaierror(socket.EAI_AGAIN, "too many look-ups are waiting")
        answers = _running[name] = Future()
        answers.set_running_or_notify_cancel()  # so that a caller who gives up cancels nobody else
        try:
            threading.Thread(target=_resolve, args=(name, answers), name="dns", daemon=True).start()
        except RuntimeError:
            _running.pop(name, None)
            raise socket.gaierror(socket.EAI_AGAIN, "no thread is left for the look-up") from None
    return await asyncio.wrap_future(answers)


def _resolve(name: str, answers: Future[list[str]]) -> None:
    try:
        try:
            found = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
        finally:
            _running.pop(name, None)
    except Exception as error:
        answers.set_exception(error)
    else:
        answers.set_result([str(entry[4][0]) for entry in found])


@dataclass(frozen=True, slots=True)
class Lookup:
    """What DNS said about one name."""

    addresses: tuple[Address, ...] = ()
    settled: bool = True
    """False after a timeout or a temporary failure, when the name may yet stand for anything."""
    gave_up_after_s: float = inf
    no_such_name: bool = False

    @property
    def timed_out(self) -> bool:
        return self.gave_up_after_s < inf

    def required(self) -> tuple[Address, ...]:
        """The addresses, or a `NetworkError` if there are none."""
        if not self.addresses:
            raise NetworkError("DNS lookup timed out" if self.timed_out else "DNS lookup failed")
        return self.addresses


class DnsCache:
    """A short-lived cache of look-ups, so that the privacy check and the connection judge the same answer."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._recent: dict[str, tuple[float, Lookup]] = {}

    async def look_up(self, name: str, timeout_s: float = inf) -> Lookup:
        expires, known = self._recent.get(name, (-inf, Lookup()))
        if expires > time.monotonic() and known.gave_up_after_s >= timeout_s:
            return known
        lookup = await self._ask(name, timeout_s)
        now = time.monotonic()
        self._recent = {other: entry for other, entry in self._recent.items() if entry[0] > now}
        keep_s = _REMEMBER_S if lookup.addresses or lookup.timed_out else _REMEMBER_FAILURE_S
        self._recent[name] = (now + keep_s, lookup)
        return lookup

    async def _ask(self, name: str, timeout_s: float) -> Lookup:
        try:
            async with asyncio.timeout(timeout_s if timeout_s < inf else None) as timer:
                answers = await self._resolver(name)
                return Lookup(believable(answers), no_such_name=not answers)
        except TimeoutError:
            return Lookup(settled=False, gave_up_after_s=timeout_s if timer.expired() else inf)
        except OSError as error:
            return Lookup(no_such_name=True) if error.errno in _NO_SUCH_NAME else Lookup(settled=False)
        except UnicodeError:
            return Lookup(no_such_name=True)
