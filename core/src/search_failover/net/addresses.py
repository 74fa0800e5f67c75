"""What an IP address is: public, private, or something that a DNS answer made up."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

Address = IPv4Address | IPv6Address

FAKE_IP = IPv4Network("198.18.0.0/15")
"""Where proxies such as Clash take stand-in addresses from, for the names that they will resolve later."""
_FAKE_IPV6 = IPv6Network("fc00::/7")
_POISONED = IPv6Network("2001::/32")
# Python's own tables differ between versions on the first; Azure's platform address looks public.
_ALSO_PRIVATE = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_ENDS_IN_IPV4 = tuple(map(IPv6Network, ("::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")))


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


def leads_outside(answer: Address) -> bool:
    """Whether a DNS answer is a public address, or a stand-in for one."""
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
