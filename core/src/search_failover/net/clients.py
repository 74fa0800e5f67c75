"""The httpx clients that engines use, the transport under them, and the translation of their errors."""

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
from importlib.metadata import PackageNotFoundError, metadata
from types import ModuleType
from typing import Any
from urllib.parse import quote

import h11
import httpx

from search_failover.models.errors import (
    EngineError,
    EngineTimeout,
    NetworkError,
    PageError,
    PageRefused,
    ServerError,
)
from search_failover.net.bodies import BodyLimit, DecodedBody, RawBody, is_chunked
from search_failover.net.connection import MalformedReply
from search_failover.net.extensions import HANDSHAKE
from search_failover.net.guard import Guard
from search_failover.net.pool import Pool, first_addresses
from search_failover.net.routes import NetworkSettings, Route, page_route, plain_route
from search_failover.net.trace import RequestTrace, start_trace
from search_failover.text.redaction import redacted_logger, without_keys
from search_failover.text.secrets import Secrecy, secrecy
from search_failover.version import __version__

log = redacted_logger(__name__)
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
    # These quote a header, which may hold a cookie or a key. An engine with its own client can raise them.
    (h11.RemoteProtocolError, "the reply is not valid HTTP"),
    (h11.LocalProtocolError, "the request has a header that cannot be sent"),
    (httpx.InvalidURL, "the site redirects to an invalid address"),
)
_DISTRIBUTIONS = ("search-failover-core", "search-failover")
_HOME_LABELS = ("homepage", "repository", "source")
_sending: ContextVar[bool] = ContextVar("sending", default=False)


class Clients:
    """The clients of one event loop, and the connections that they share."""

    def __init__(self, guard: Guard, clock: Callable[[], float] = time.time) -> None:
        self._guard = guard
        self._clock = clock
        self._pool = Pool(guard.names, clock)
        self._api: dict[object, httpx.AsyncClient] = {}
        logging.getLogger("httpx").addFilter(_filter_httpx_log)

    def warm_up(self) -> None:
        """Do slow first-time work now, so that it cannot delay a request that already has its rate slot."""
        user_agent(None)

    def api(self, network: NetworkSettings, limit: BodyLimit) -> httpx.AsyncClient:
        """The client for providers. It keeps no cookies, and follows no redirect, which would leak a key."""
        key = network.proxies, network.contact, limit
        if key not in self._api:
            self._api[key] = _ProviderClient(_Transport(self._pool, self._guard, network, limit), network)
        return self._api[key]

    def page(self, network: NetworkSettings) -> httpx.AsyncClient:
        """A new client for one page. The guard checks every redirect, and cookies end with the client."""
        transport = _PageTransport(self._pool, self._guard, network, LOCAL_PAGE)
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
        await self._pool.aclose()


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
            response = await super().send(request, **options)
        finally:
            _sending.reset(token)
        if response.is_closed:
            # httpx's stream refers back to its response, which would keep the body until a collection.
            response.stream = httpx.ByteStream(b"")
        return response


def _filter_httpx_log(record: logging.LogRecord) -> bool:
    """Keep our requests out of httpx's log, and redact our keys from the application's own."""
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
    """Sends a provider's request on the pool, or through curl if it asks for Chrome's handshake."""

    def __init__(self, pool: Pool, guard: Guard, network: NetworkSettings, limit: BodyLimit) -> None:
        self._pool = pool
        self._guard = guard
        self._network = network
        self._limit = limit

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        trace = start_trace()
        response = await self._send(request, plain_route(request.url, self._network), trace)
        response.stream = DecodedBody(response, self._limit, trace, is_page=False)
        return response

    async def _send(
        self, request: httpx.Request, route: Route, trace: RequestTrace, *, through_curl: bool = False
    ) -> httpx.Response:
        was_sent, as_chrome = trace.sent, HANDSHAKE in request.extensions
        response: httpx.Response
        if (as_chrome or through_curl) and (curl := _curl_module()):
            addresses = await first_addresses(route, self._guard.names)
            response = await curl.send(request, route, addresses, self._limit, trace, as_chrome=as_chrome)
        else:
            response = await self._pool.send(request, route, trace)
        if route.is_forwarded and response.status_code == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
            trace.sent = was_sent
            await response.aclose()
            raise httpx.ProxyError(f"the proxy answered {response.status_code}")
        trace.site_answered |= route.is_answer_from_server(response.status_code)
        return response


class _PageTransport(_Transport):
    """Sends a page's request past the guard, and forgives the server what a browser forgives."""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        trace = start_trace()
        self._network.policy.check(str(request.url))
        route = await page_route(request.url, self._network, self._guard)
        if trace.allow and not trace.allow(str(request.url)):
            raise PageRefused("the search may not request this address")
        try:
            response = await self._send(request, route, trace)
            await _check_framing(response)
        except MalformedReply:
            # curl's parser is more lenient than h11. A secret URL, though, may be good for only one use.
            repeatable = request.method == "GET" and secrecy(str(request.url)) is not Secrecy.SECRET
            if not (repeatable and _curl_module() and await trace.may_resend(request.method)):
                raise
            if trace.allow and not trace.allow(str(request.url)):
                raise
            response = await self._send(request, route, trace, through_curl=True)
        if response.has_redirect_location:
            await response.aclose()
            return _bare_redirect(response)
        response.stream = DecodedBody(response, self._limit, trace, is_page=True)
        return response


async def _check_framing(response: httpx.Response) -> None:
    """Raise `MalformedReply` for a page's faulty chunks while the request can still be repeated."""
    if response.status_code == httpx.codes.OK and is_chunked(response):
        assert isinstance(response.stream, RawBody)
        try:
            await response.stream.peek()
        except BaseException:
            await response.aclose()
            raise


def _bare_redirect(response: httpx.Response) -> httpx.Response:
    """The redirect without its body, which may be broken, or a second `Location`, which httpx would join."""
    headers = response.headers.raw
    locations = [header for header in headers if header[0].lower() == b"location"]
    others = [header for header in headers if header[0].lower() not in (b"location", b"content-encoding")]
    return httpx.Response(
        response.status_code, headers=[*others, locations[0]], extensions=response.extensions
    )


@cache
def _curl_module() -> ModuleType | None:
    """The `curl` module, or None if no engine has brought curl_cffi with it."""
    try:
        return import_module("search_failover.net.curl")
    except ImportError:
        log.warning("curl_cffi is not installed, so requests that need it are sent as ordinary ones")
        return None


def user_agent(contact: str | None) -> str:
    """Our `User-Agent`, with the user's contact or else the project's URL."""
    product = f"search-failover/{__version__}"
    contact = contact or _project_url()
    # A line break would end the header, and a parenthesis the comment.
    return f"{product} ({quote(contact, safe=' !#$%&*+,/:;<=>?@[]')})" if contact else product


@cache
def _project_url() -> str | None:
    urls: dict[str, str] = {}
    for distribution in _DISTRIBUTIONS:
        try:
            entries = metadata(distribution).get_all("Project-URL") or ()
        except PackageNotFoundError:
            continue
        urls |= {label.lower(): url.strip() for label, _, url in (it.partition(",") for it in entries)}
    return next((urls[label] for label in (*_HOME_LABELS, *urls) if label in urls), None)


def classify(error: BaseException) -> EngineError:
    """Translate whatever an engine raised into an `EngineError`, dropping messages that may hold a URL."""
    match error:
        case EngineError():
            return error
        case TimeoutError() | httpx.TimeoutException():
            return EngineTimeout("no complete reply in time")
        case httpx.TooManyRedirects():
            return PageRefused(f"more than {MAX_REDIRECTS} redirects")
        case httpx.DecodingError() | MalformedReply():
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
