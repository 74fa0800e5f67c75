"""The way to a server: to which addresses, or through which proxy."""

from base64 import b64encode
from typing import NamedTuple

import httpx

from search_failover.models.errors import PageError
from search_failover.net.addresses import Address
from search_failover.net.guard import Guard
from search_failover.net.settings import NetworkSettings

_USUAL_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}


class Route(NamedTuple):
    """Requests may share a connection only if their routes are equal."""

    scheme: str
    host: str
    port: int
    proxy: httpx.URL | None = None
    vetted: tuple[Address, ...] = ()
    """If there are any, nothing else is dialled."""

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
    """Unguarded, as for a provider, whose address comes from its engine or from the user."""
    if url.scheme not in ("http", "https"):
        raise httpx.UnsupportedProtocol("the address must begin with http:// or https://")
    return _route(url, network)


async def page_route(url: httpx.URL, network: NetworkSettings, guard: Guard) -> Route:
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
