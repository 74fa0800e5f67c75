"""Builds every httpx client, and translates every httpx error."""

import logging
import socket
import ssl
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from contextvars import ContextVar
from functools import cache, lru_cache
from http.cookiejar import Cookie, CookieJar
from importlib import import_module
from types import ModuleType
from typing import Any

import httpx

from search_failover.models.errors import (
    EngineError,
    EngineTimeout,
    NetworkError,
    PageError,
    PageRefused,
    ServerError,
)
from search_failover.net.bodies import BodyLimit, BoundedBody
from search_failover.net.connections import Connections
from search_failover.net.dialling import first_addresses
from search_failover.net.extensions import HANDSHAKE
from search_failover.net.guard import Guard
from search_failover.net.identity import user_agent
from search_failover.net.routes import page_route, plain_route
from search_failover.net.settings import NetworkSettings
from search_failover.net.trace import start_trace
from search_failover.text.redaction import without_keys

MAX_REDIRECTS = 10
API_REPLY = BodyLimit(2_000_000, ServerError)
REMOTE_PAGE = BodyLimit(20_000_000, PageError)
LOCAL_PAGE = BodyLimit(20_000_000, PageRefused)
_CAUSES = (
    (socket.gaierror, "DNS lookup failed"),
    (ssl.SSLCertVerificationError, "the TLS certificate was not accepted"),
    (ssl.SSLError, "the TLS handshake failed"),
    (ConnectionRefusedError, "connection refused"),
    (ConnectionResetError, "connection reset"),
)
_sending: ContextVar[bool] = ContextVar("sending", default=False)


class Clients:
    """The clients of one event loop, and the connections that they share."""

    def __init__(self, guard: Guard, clock: Callable[[], float] = time.time) -> None:
        self._guard = guard
        self._clock = clock
        self._connections = Connections(guard.names, clock)
        self._api: dict[object, httpx.AsyncClient] = {}
        logging.getLogger("httpx").addFilter(_filter_httpx_log)

    def warm_up(self) -> None:
        """Do slow first-time work now: after a rate slot is taken, it would crowd the next request."""
        user_agent(None)

    def api(self, network: NetworkSettings, limit: BodyLimit) -> httpx.AsyncClient:
        """For providers. It follows no redirect, which would forward the key, and keeps no cookies."""
        key = network.proxies, network.contact, limit
        if key not in self._api:
            transport = _Transport(self._connections, self._guard, network, limit, guarded=False)
            self._api[key] = _ProviderClient(transport, network)
        return self._api[key]

    def page(self, network: NetworkSettings) -> httpx.AsyncClient:
        """For one page: every hop is vetted, and cookies last only through its redirects."""
        transport = _Transport(self._connections, self._guard, network, LOCAL_PAGE, guarded=True)
        return _Client(transport, network, cookies=_SendableCookies(), follow_redirects=True)

    def guarded_proxy(self, network: NetworkSettings, page_url: str) -> AbstractAsyncContextManager[str]:
        """An HTTP proxy on loopback for one load of the page in a browser; yields the proxy's URL.

        It takes no credentials, and keeps those of the user's own proxy to itself. Entering raises what a
        fetch of `page_url` would get from the guard. A connection that is refused later is just closed, so
        the browser reports a network error. Leaving closes every connection, and raises a `PageError` if
        the page passed the limit on bytes.

        The browser must send everything here: Chromium needs `--proxy-bypass-list=<-loopback>`, and WebRTC
        kept off UDP.
        """
        from search_failover.net.guarded_proxy import serve_page_load

        return serve_page_load(page_url, network, self._guard, self._clock)

    async def aclose(self) -> None:
        await self._connections.aclose()


class _Client(httpx.AsyncClient):
    """A client whose requests stay out of httpx's log, which gives each URL whole."""

    def __init__(self, transport: "_Transport", network: NetworkSettings, **options: Any) -> None:
        super().__init__(
            transport=transport,
            headers={"User-Agent": user_agent(network.contact), "Accept-Encoding": "gzip"},
            max_redirects=MAX_REDIRECTS,
            timeout=None,
            trust_env=False,
            **options,
        )

    async def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        token = _sending.set(True)
        try:
            return await super().send(request, **options)
        finally:
            _sending.reset(token)


def _filter_httpx_log(record: logging.LogRecord) -> bool:
    """Drops our own requests. The application's stay as they are, unless one shows a key of ours."""
    if _sending.get():
        return False
    message = record.getMessage()
    if (redacted := without_keys(message)) != message:
        record.msg, record.args = redacted, None
    return True


class _NoCookies(httpx.Cookies):
    def extract_cookies(self, response: httpx.Response) -> None:
        """Keep none, and save the time of looking."""

    def __bool__(self) -> bool:
        return False


class _ProviderClient(_Client):
    cookies: Any = _NoCookies()

    def build_request(self, method: str, url: httpx.URL | str, **options: Any) -> httpx.Request:
        return super().build_request(method, _parsed(url) if isinstance(url, str) else url, **options)


# A provider is asked at the same few addresses, and httpx parses slowly.
_parsed = lru_cache(maxsize=64)(httpx.URL)


class _SendableCookies(CookieJar):
    def set_cookie(self, cookie: Cookie) -> None:
        # httpx can only send ASCII back.
        if f"{cookie.name}{cookie.value}".isascii():
            super().set_cookie(cookie)


class _Transport(httpx.AsyncBaseTransport):
    def __init__(
        self,
        connections: Connections,
        guard: Guard,
        network: NetworkSettings,
        limit: BodyLimit,
        *,
        guarded: bool,
    ) -> None:
        self._connections = connections
        self._guard = guard
        self._network = network
        self._limit = limit
        self._guarded = guarded

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        trace = start_trace()
        if self._guarded:
            route = await page_route(request.url, self._network, self._guard)
        else:
            route = plain_route(request.url, self._network)
        was_sent = trace.sent
        response: httpx.Response
        if HANDSHAKE in request.extensions and (handshake := _handshake_module()):
            addresses = await first_addresses(route, self._guard.names)
            response = await handshake.send_as_chrome(request, route, addresses, self._limit, trace)
        else:
            response = await self._connections.send(request, route, trace)
        if route.is_forwarded and response.status_code == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
            trace.sent = was_sent
            await response.aclose()
            raise httpx.ProxyError(f"the proxy answered {response.status_code}")
        trace.site_answered |= route.is_answer_from_server(response.status_code)
        response.stream = BoundedBody(response, self._limit, trace)
        return response


@cache
def _handshake_module() -> ModuleType | None:
    """None on a platform for which curl_cffi has no wheel."""
    try:
        return import_module("search_failover.net.handshake")
    except ImportError:
        return None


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
