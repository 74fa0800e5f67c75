"""Builds every httpx client, and translates every httpx error."""

import socket
import ssl
from http.cookiejar import Cookie, CookieJar

import anyio
import httpx

from search_failover.errors import (
    EngineError,
    EngineTimeout,
    NetworkError,
    PageError,
    PageRefused,
    ServerError,
)
from search_failover.net.bodies import BodyLimit
from search_failover.net.connections import Connections
from search_failover.net.guard import Address, Allowed, Guard, literal_address
from search_failover.net.journey import journey_begun
from search_failover.net.proxies import Proxies
from search_failover.net.settings import NetworkSettings
from search_failover.version import __version__

MAX_REDIRECTS = 10
API_REPLY = BodyLimit(2_000_000, ServerError)
REMOTE_PAGE = BodyLimit(20_000_000, PageError)
LOCAL_PAGE = BodyLimit(20_000_000, PageRefused)
_HEADERS = {"User-Agent": f"search-failover/{__version__}", "Accept-Encoding": "gzip"}
_NEXT_ADDRESS_AFTER_S = 2.0
_CAUSES = (
    (socket.gaierror, "DNS lookup failed"),
    (ssl.SSLCertVerificationError, "the TLS certificate was not accepted"),
    (ssl.SSLError, "the TLS handshake failed"),
    (ConnectionRefusedError, "connection refused"),
    (ConnectionResetError, "connection reset"),
)


class Clients:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._connections = Connections()
        self._api: dict[tuple[Proxies, BodyLimit], httpx.AsyncClient] = {}
        self._warm = False

    def warm_up(self) -> None:
        """Do httpx's lazy imports now: after a rate slot is taken, they would crowd the next request."""
        if not self._warm:
            self._warm = True
            self._connections.new("http")
            anyio.current_time()

    def api(self, network: NetworkSettings, limit: BodyLimit) -> httpx.AsyncClient:
        """For providers. It follows no redirect, which would forward the key, and keeps no cookies."""
        proxies = network.proxies
        if (proxies, limit) not in self._api:
            self._api[proxies, limit] = httpx.AsyncClient(
                transport=_ApiTransport(self._connections, proxies, limit),
                cookies=_NoCookies(),
                headers=_HEADERS,
                timeout=None,
                trust_env=False,
            )
        return self._api[proxies, limit]

    def page(self, network: NetworkSettings) -> httpx.AsyncClient:
        """For one page: every hop is vetted, and cookies last only through its redirects."""
        return httpx.AsyncClient(
            transport=_PageTransport(self._connections, network.proxies, self._guard, network.allow),
            cookies=_SendableCookies(),
            follow_redirects=True,
            max_redirects=MAX_REDIRECTS,
            headers=_HEADERS,
            timeout=None,
            trust_env=False,
        )

    async def aclose(self) -> None:
        await self._connections.aclose()


class _NoCookies(CookieJar):
    def extract_cookies(self, response: object, request: object) -> None:
        """Keep none."""


class _SendableCookies(CookieJar):
    def set_cookie(self, cookie: Cookie) -> None:
        # httpx can only send ASCII back.
        if f"{cookie.name}{cookie.value}".isascii():
            super().set_cookie(cookie)


class _ApiTransport(httpx.AsyncBaseTransport):
    def __init__(self, connections: Connections, proxies: Proxies, limit: BodyLimit) -> None:
        self._connections = connections
        self._proxies = proxies
        self._limit = limit

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        journey_begun()
        url = request.url
        proxy = self._proxies.route(url.scheme, url.host, url.port)
        return await self._connections.send(request, proxy, self._limit)


class _PageTransport(httpx.AsyncBaseTransport):
    def __init__(self, connections: Connections, proxies: Proxies, guard: Guard, allow: Allowed) -> None:
        self._connections = connections
        self._proxies = proxies
        self._guard = guard
        self._allow = allow

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        journey_begun()
        url = request.url
        if not 0 < (url.port or 1) < 65536:
            raise PageError("the site redirects to an invalid address")
        host = url.raw_host.decode("ascii")
        proxy = self._proxies.route(url.scheme, host, url.port)
        addresses = await self._guard.vet(url.scheme, host, self._allow, proxied=bool(proxy))
        if proxy and not any(address.is_loopback for address in addresses):
            return await self._connections.send(request, proxy, LOCAL_PAGE)
        try:
            return await self._dial(request, addresses[0], hurry=len(addresses) > 1)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            return await self._dial_again(request, addresses[1:] or addresses)

    async def _dial_again(self, request: httpx.Request, addresses: list[Address]) -> httpx.Response:
        import stamina  # slow to import, and rarely needed

        retries = stamina.retry_context(
            on=(httpx.ConnectError, httpx.ConnectTimeout),
            attempts=len(addresses),
            wait_initial=0,
            wait_jitter=0,
        )
        async for retry in retries:
            with retry:
                return await self._dial(request, addresses[retry.num - 1], hurry=retry.num < len(addresses))
        raise AssertionError("stamina re-raises the last failure")

    async def _dial(self, request: httpx.Request, address: Address, *, hurry: bool) -> httpx.Response:
        """Connect to the vetted address itself; the Host header and the certificate keep the name."""
        host = request.url.raw_host.decode("ascii")
        pinned = httpx.Request(
            request.method,
            request.url.copy_with(host=str(address)),
            headers=request.headers,
            stream=request.stream,
            extensions={
                "sni_hostname": None if literal_address(host) else host,
                "timeout": {"connect": _NEXT_ADDRESS_AFTER_S if hurry else None},
            },
        )
        return await self._connections.send(pinned, None, LOCAL_PAGE)


def classify(error: BaseException) -> EngineError:
    """Whatever an engine raised, as an error class. Few of httpx's messages are kept: some hold the URL."""
    match error:
        case EngineError():
            return error
        case TimeoutError() | httpx.TimeoutException():
            return EngineTimeout("no complete reply in time")
        case httpx.TooManyRedirects():
            return PageRefused(f"more than {MAX_REDIRECTS} redirects")
        case httpx.DecodingError():
            return ServerError(f"invalid_response: {error}")
        case httpx.TransportError() | OSError():
            return NetworkError(_cause(error) or str(error) or type(error).__name__)
        case _:
            return ServerError(f"invalid_response ({type(error).__name__})")


def _cause(error: BaseException | None) -> str | None:
    while error is not None:
        for kind, words in _CAUSES:
            if isinstance(error, kind):
                return words
        grouped = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else None
        error = grouped or error.__cause__ or error.__context__
    return None
