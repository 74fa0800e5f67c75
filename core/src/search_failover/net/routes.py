"""The user's network settings, and the route that they give a URL: to which addresses, or by which proxy."""

import re
import urllib.request
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import ip_address, ip_network
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx

from search_failover.models.errors import NetworkError, PageError
from search_failover.net.addresses import Address
from search_failover.net.guard import Allowed, Guard
from search_failover.net.policy import Policy
from search_failover.text.variables import variable

_USUAL_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}
_DOTLESS = "<local>"
# What Windows and macOS exempt from their proxy by default.
_LOCAL_NETWORK = (_DOTLESS, ".local", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16")


def proxy_url(value: str) -> str:
    """Normalize a proxy's address. No scheme means http, and `socks://` means SOCKS 5."""
    scheme, _, rest = value.strip().rpartition("://")
    scheme = {"": "http", "socks": "socks5"}.get(scheme.lower(), scheme.lower())
    with suppress(ValueError):
        parts = urlsplit(f"{scheme}://{rest}")
        if scheme in ("http", "https", "socks5", "socks5h") and parts.hostname and parts.port != 0:
            return f"{scheme}://{rest}"
    raise ValueError("must be an http://, https:// or socks5:// address")


@dataclass(frozen=True, slots=True)
class Proxies:
    """The proxy for each scheme, and the hosts that bypass it. httpx crashes on common NO_PROXY entries."""

    http: str = ""
    https: str = ""
    bypass: tuple[str, ...] = ()

    @classmethod
    def of(cls, configured: str | None, environ: Mapping[str, str]) -> "Proxies":
        def either_case(name: str) -> str:
            return variable(environ, name) or variable(environ, name.lower())

        http = configured or either_case("HTTP_PROXY") or either_case("ALL_PROXY")
        https = configured or either_case("HTTPS_PROXY") or either_case("ALL_PROXY")
        bypass = tuple(filter(None, re.split(r"[,;\s]+", either_case("NO_PROXY").lower())))
        if not http and not https and (system := _system_proxies()):
            return cls(system.get("http", ""), system.get("https", ""), (*bypass, *_LOCAL_NETWORK))
        return cls(http, https, bypass)

    def __repr__(self) -> str:
        return f"Proxies({self.shown})"

    @property
    def shown(self) -> str | None:
        """The proxy, without its credentials."""
        return re.sub(r"(^|(?<=://))(?!\w+://).*@", "***@", self.https or self.http) or None

    def route(self, scheme: str, host: str, port: int | None) -> str | None:
        """The proxy for this server, or None to connect directly."""
        proxy = self.https if scheme == "https" else self.http
        if not proxy or _goes_direct(host, port or (443 if scheme == "https" else 80), self.bypass):
            return None
        try:
            return proxy_url(proxy)
        except ValueError as error:
            # Going direct instead would show the traffic to the network that the user is avoiding.
            raise NetworkError(f"the proxy variable {error}") from None


def _system_proxies() -> dict[str, str]:
    """The proxy in the system's settings. `getproxies` would read `os.environ` in their place."""
    for reader in ("getproxies_registry", "getproxies_macosx_sysconf"):
        if read := getattr(urllib.request, reader, None):
            # Windows does not say which SOCKS it means, and Python guesses the older.
            return {scheme: url.replace("socks4://", "socks5://") for scheme, url in read().items()}
    return {}


@lru_cache(maxsize=256)
def _goes_direct(host: str, port: int, bypass: tuple[str, ...]) -> bool:
    return any(_covers(entry, host, port) for entry in ("localhost", "127.0.0.0/8", "::1", *bypass))


def _covers(entry: str, host: str, port: int) -> bool:
    if entry == _DOTLESS:
        return "." not in host and ":" not in host
    if with_port := re.fullmatch(r"(\[.*\]|[^:]*):(\d+)", entry):
        return with_port[2] == str(port) and _covers(with_port[1], host, port)
    with suppress(ValueError):
        return ip_address(host) in ip_network(re.sub(r"[\[\]]", "", entry), strict=False)
    return entry == "*" or f".{host}".endswith(f".{entry.lstrip('*.')}")


@dataclass(frozen=True, slots=True)
class NetworkSettings:
    """The config's `network` section and the proxy variables, as the clients need them."""

    proxies: Proxies
    allow: Allowed = ()
    contact: str | None = None
    """An address or URL at which a site's owner can reach the user."""
    policy: Policy = field(default_factory=Policy)


class Route(NamedTuple):
    """The way to one server. Requests may share a connection only if their routes are equal."""

    scheme: str
    host: str
    port: int
    proxy: httpx.URL | None = None
    vetted: tuple[Address, ...] = ()
    """The addresses that the guard approved. If there are any, no other is connected to."""

    @property
    def origin(self) -> tuple[str, str, int]:
        return self.scheme, self.host, self.port

    @property
    def first_hop(self) -> tuple[str, int]:
        return _endpoint(self.proxy) if self.proxy else (self.host, self.port)

    @property
    def is_forwarded(self) -> bool:
        """Whether the proxy reads each request and sends it on, rather than opening a tunnel."""
        return self.scheme == "http" and self.proxy is not None and self.proxy.scheme in ("http", "https")

    def is_answer_from_server(self, status: int) -> bool:
        """Whether a reply is the server's own. A forwarding proxy makes up a 5xx when it cannot connect."""
        return not self.is_forwarded or (status < 500 and status != httpx.codes.PROXY_AUTHENTICATION_REQUIRED)

    @property
    def proxy_headers(self) -> list[tuple[bytes, bytes]]:
        if not self.proxy or not self.proxy.userinfo:
            return []
        credentials = f"{self.proxy.username}:{self.proxy.password}".encode()
        return [(b"Proxy-Authorization", b"Basic " + b64encode(credentials))]


def plain_route(url: httpx.URL, network: NetworkSettings) -> Route:
    """The route to a provider. It is not guarded, because its address comes from the engine or the user."""
    if url.scheme not in ("http", "https"):
        raise httpx.UnsupportedProtocol("the address must begin with http:// or https://")
    return _route(url, network)


async def page_route(url: httpx.URL, network: NetworkSettings, guard: Guard) -> Route:
    """The route to a page, or the guard's refusal."""
    route = _route(url, network)
    if not 0 < route.port < 65536:
        raise PageError("the site redirects to an invalid address")
    vetted = await guard.vet(route.scheme, route.host, network.allow, proxied=bool(route.proxy))
    if route.proxy and not any(address.is_loopback for address in vetted):
        return route
    return route._replace(proxy=None, vetted=vetted)


def _route(url: httpx.URL, network: NetworkSettings) -> Route:
    host, port = _endpoint(url)
    proxy = network.proxies.route(url.scheme, host, port)
    return Route(url.scheme, host, port, httpx.URL(proxy) if proxy else None)


def _endpoint(url: httpx.URL) -> tuple[str, int]:
    return url.raw_host.decode("ascii"), _USUAL_PORTS.get(url.scheme, 80) if url.port is None else url.port
