"""Sends one request through curl, for Chrome's handshake or for a server that bends HTTP's syntax.

curl is left as little as possible to do: it resolves no name, follows no redirect, reads no proxy variable,
keeps no cookie and decodes nothing. All of that stays with the code that does it for every other request.
"""

import asyncio
import re
import ssl
import warnings
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence

import httpx
from curl_cffi import AsyncCurl, Curl, CurlECode, CurlError, CurlHttpVersion, CurlInfo, CurlOpt, ffi
from curl_cffi.curl import CURL_WRITEFUNC_ERROR, CURLINFO_HEADER_OUT, CURLINFO_TEXT
from curl_cffi.requests.impersonate import DEFAULT_CHROME

from search_failover.net.addresses import Address
from search_failover.net.bodies import BodyLimit, RawBody
from search_failover.net.connection import named_certificates
from search_failover.net.routes import Route
from search_failover.net.trace import RequestTrace

_LEFT_TO_CURL = {b"connection", b"host", b"content-length"}
_LEFT_TO_CHROME = {*_LEFT_TO_CURL, b"user-agent", b"accept", b"accept-encoding"}
_CHROME_ENCODINGS = "gzip, deflate, br, zstd"
_USE_SYSTEM_STORE = 1 << 4  # CURLSSLOPT_NATIVE_CA
_STATUS_LINE = re.compile(rb"(HTTP/[\d.]++)\s++(\d{3})")
_HEADER_NAME = re.compile(rb"[!-~]++")
_FAILURES = {
    CurlECode.COULDNT_CONNECT: "the connection failed",
    CurlECode.SSL_CONNECT_ERROR: "the TLS handshake failed",
    CurlECode.PEER_FAILED_VERIFICATION: "the TLS certificate was not accepted",
    CurlECode.SSL_CACERT_BADFILE: "no certificates can be read from SSL_CERT_FILE",
    CurlECode.PROXY: "the proxy could not connect",
    CurlECode.WEIRD_SERVER_REPLY: "the reply is not valid HTTP",
    CurlECode.UNSUPPORTED_PROTOCOL: "the reply is not valid HTTP",
    CurlECode.BAD_CONTENT_ENCODING: "the reply is not valid HTTP",
    CurlECode.WRITE_ERROR: "the reply is not valid HTTP",
    CurlECode.PARTIAL_FILE: "the server hung up before the end of its reply",
    CurlECode.GOT_NOTHING: "the server hung up without answering",
}


async def send(
    request: httpx.Request,
    route: Route,
    addresses: Sequence[Address],
    limit: BodyLimit,
    trace: RequestTrace,
    *,
    as_chrome: bool,
) -> httpx.Response:
    """Send the request to one of `addresses`, and return the response with its body unread and undecoded."""
    await request.aread()
    options = _request_options(request, as_chrome) | _route_options(route, addresses)
    curl = Curl()
    if as_chrome:
        curl.impersonate(DEFAULT_CHROME)
    for option, value in options.items():
        curl.setopt(option, value)
    transfer = _Transfer(curl, limit, trace, request.extensions.get("timeout", {}).get("read"))
    try:
        return await transfer.response()
    except BaseException:
        await transfer.aclose()
        raise


def _request_options(request: httpx.Request, as_chrome: bool) -> dict[CurlOpt, object]:
    left_out = _LEFT_TO_CHROME if as_chrome else _LEFT_TO_CURL
    headers = [(name, value) for name, value in request.headers.raw if name.lower() not in left_out]
    if any(byte in name + value for name, value in headers for byte in b"\r\n\0"):
        raise httpx.LocalProtocolError("the request has a header that cannot be sent")
    options: dict[CurlOpt, object] = {
        CurlOpt.URL: str(request.url.copy_with(userinfo=b"", fragment=None)),
        CurlOpt.HTTPHEADER: [*(name + b": " + value for name, value in headers), b"Expect:"],
        CurlOpt.HTTP_CONTENT_DECODING: 0,
    }
    if as_chrome:
        options[CurlOpt.ACCEPT_ENCODING] = _CHROME_ENCODINGS
    else:
        options[CurlOpt.HTTP_VERSION] = CurlHttpVersion.V1_1
    if request.method == "HEAD":
        options[CurlOpt.NOBODY] = 1
    elif request.method != "GET":
        options[CurlOpt.CUSTOMREQUEST] = request.method
        options[CurlOpt.POSTFIELDS] = request.content
        options[CurlOpt.POSTFIELDSIZE] = len(request.content)
    return options


def _route_options(route: Route, addresses: Sequence[Address]) -> dict[CurlOpt, object]:
    _, port = route.first_hop
    spelled = ",".join(f"[{address}]" if address.version == 6 else str(address) for address in addresses)
    proxy = route.proxy and route.proxy.copy_with(port=port)
    if proxy and proxy.scheme == "socks5":
        proxy = proxy.copy_with(scheme="socks5h")  # or curl would resolve the name here
    options: dict[CurlOpt, object] = {
        # For any host, since curl might read the URL's host otherwise than the guard did.
        CurlOpt.RESOLVE: [f"*:{port}:{spelled}"],
        CurlOpt.PROXY: str(proxy or ""),
        CurlOpt.NOPROXY: "",
        CurlOpt.SUPPRESS_CONNECT_HEADERS: 1,
    }
    file, folder = named_certificates()
    if file or folder:
        options |= dict.fromkeys((CurlOpt.CAINFO, CurlOpt.PROXY_CAINFO), file or ffi.NULL)
    else:
        folder = ssl.get_default_verify_paths().capath
        options |= dict.fromkeys((CurlOpt.SSL_OPTIONS, CurlOpt.PROXY_SSL_OPTIONS), _USE_SYSTEM_STORE)
    if folder:
        options |= dict.fromkeys((CurlOpt.CAPATH, CurlOpt.PROXY_CAPATH), folder)
    return options


class _Transfer(RawBody):
    """One request and its body, in a curl handle that shares no connection or DNS answer with another."""

    def __init__(
        self, curl: Curl, limit: BodyLimit, trace: RequestTrace, read_timeout_s: float | None
    ) -> None:
        self._curl = curl
        self._limit = limit
        self._trace = trace
        self._read_timeout_s = read_timeout_s
        self._status = 0
        self._version = b""
        self._headers: list[tuple[bytes, bytes]] = []
        self._has_head = False
        self._chunks: deque[bytes] = deque()
        self._size = 0
        self._has_surplus = False
        self._progress = asyncio.Event()
        self._closed = False
        curl.setopt(CurlOpt.HEADERFUNCTION, self._on_head_line)
        curl.setopt(CurlOpt.WRITEFUNCTION, self._on_chunk)
        curl.setopt(CurlOpt.DEBUGFUNCTION, self._on_traffic)
        curl.setopt(CurlOpt.VERBOSE, 1)
        with warnings.catch_warnings(action="ignore"):  # On Windows it says that it starts a thread.
            self._runner = AsyncCurl()
        self._done: asyncio.Future[None] = self._runner.add_handle(curl)
        self._done.add_done_callback(lambda _: self._progress.set())

    async def response(self) -> httpx.Response:
        if not await self._until(lambda: self._has_head):
            raise httpx.RemoteProtocolError(_FAILURES[CurlECode.GOT_NOTHING])
        return httpx.Response(
            self._status, headers=self._headers, stream=self, extensions={"http_version": self._version}
        )

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while await self._until(lambda: bool(self._chunks)):
            yield self._chunks.popleft()

    async def has_surplus(self) -> bool:
        return self._has_surplus

    async def aclose(self) -> None:
        if not self._closed:
            self._closed = True
            # In a task of its own, because curl_cffi swallows a cancellation that comes while it closes.
            await asyncio.shield(self._shut_down())

    async def _shut_down(self) -> None:
        if self._done.done():
            self._done.exception()  # Read, so that asyncio does not report it.
        else:
            self._runner.remove_handle(self._curl)
        try:
            await self._runner.close()  # type: ignore[no-untyped-call]
        finally:
            self._curl.close()

    async def _until(self, ready: Callable[[], bool]) -> bool:
        """Wait until `ready()`. Return False if the transfer finishes first, and raise if it fails."""
        while not ready():
            if self._done.done():
                self._raise_failure()
                return False
            self._progress.clear()
            try:
                await asyncio.wait_for(self._progress.wait(), self._read_timeout_s)
            except TimeoutError:
                raise httpx.ReadTimeout("the server fell silent") from None
        return True

    def _raise_failure(self) -> None:
        self._limit.check(self._size)
        try:
            self._done.result()
        except CurlError as error:
            # curl's own message may hold the URL or the proxy.
            tunnel_status = self._curl.getinfo(CurlInfo.HTTP_CONNECTCODE)
            if isinstance(tunnel_status, int) and tunnel_status >= 300:
                raise httpx.ProxyError(f"the proxy answered {tunnel_status}") from None
            code = CurlECode(error.code)
            raise httpx.NetworkError(_FAILURES.get(code, f"the connection broke ({code.name})")) from None

    def _on_traffic(self, kind: int, data: bytes) -> None:
        if kind == CURLINFO_HEADER_OUT and not data.startswith(b"CONNECT "):
            self._trace.sent = True
        elif kind == CURLINFO_TEXT and data.startswith(b"Excess found"):
            self._has_surplus = True  # curl reports it only in its log.

    def _on_head_line(self, line: bytes) -> int:
        if self._has_head:
            pass  # a trailer
        elif line.upper().startswith(b"HTTP/"):
            if not (start := _STATUS_LINE.match(line.upper())):
                return CURL_WRITEFUNC_ERROR
            self._version, self._status, self._headers = start[1], int(start[2]), []
        elif line.strip():
            name, _, value = line.partition(b":")
            # Browsers ignore a header with an invalid name, and Python 3.15's cookie jar raises on one.
            if _HEADER_NAME.fullmatch(name := name.strip()):
                self._headers.append((name, value.strip()))
        elif self._status >= 200:
            self._has_head = True
            self._progress.set()
        return len(line)

    def _on_chunk(self, chunk: bytes) -> int:
        """Queue a piece of the body. curl does not wait for the reader, so the limit is enforced here too."""
        self._size += len(chunk)
        if self._size > self._limit.bytes:
            return CURL_WRITEFUNC_ERROR
        if chunk:
            self._chunks.append(chunk)
            self._progress.set()
        return len(chunk)
