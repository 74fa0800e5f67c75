"""Opens connections along a route, and keeps idle ones for reuse.

httpx's own pool lets one provider's hang use up the connections of all, and rescans every connection on every
request. Here a request takes the newest idle connection on its route, or opens one.
"""

import asyncio
import socket
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from typing import NamedTuple

import httpx
from aiohappyeyeballs import AddrInfoType, start_connection

from search_failover.net.addresses import Address, DnsCache, literal_address
from search_failover.net.bodies import RawBody
from search_failover.net.connection import Connection, MalformedReply, Stream, tls_context
from search_failover.net.routes import Route
from search_failover.net.trace import RequestTrace

IDLE_S = 90
_MOST_IDLE = 256
# A connection that died while idle breaks within a round trip. A later break is the server's failure.
_FOUND_DEAD_WITHIN_S = 2
_NEXT_ADDRESS_AFTER_S = 0.25
_SOCKS = 5
_NO_PASSWORD, _PASSWORD = 0, 2
_CONNECT = 1
_IPV4, _NAME, _IPV6 = 1, 3, 4


class _Idle(NamedTuple):
    """An idle connection's route, and since when by two clocks: the loop's stops while a laptop sleeps."""

    route: Route
    loop_time: float
    wall_time: float


class Pool:
    """Sends requests on kept-alive connections, one request at a time on each."""

    def __init__(self, dns: DnsCache, clock: Callable[[], float]) -> None:
        self._dns = dns
        self._clock = clock
        self._most_idle = spare_files(_MOST_IDLE)
        # In both, the connection that has been idle longest comes first.
        self._idle: dict[Connection, _Idle] = {}
        self._by_route: dict[Route, list[Connection]] = {}
        self._reaper: asyncio.TimerHandle | None = None
        self._closed = False

    async def send(self, request: httpx.Request, route: Route, trace: RequestTrace) -> httpx.Response:
        """Send the request, and return the response with its body unread and undecoded."""
        await request.aread()
        if not (kept := self._take(route)):
            return await self._exchange(await self._open(request, route), request, route, trace)
        outcome = await self._reuse(kept, request, route, trace)
        if isinstance(outcome, httpx.Response):
            return outcome
        # The first copy may have arrived, so a second must be allowed, and counted.
        fresh = await self._open(request, route)
        try:
            if not await trace.may_resend(request.method):
                raise outcome
        except BaseException:
            fresh.close()
            raise
        return await self._exchange(fresh, request, route, trace)

    async def _open(self, request: httpx.Request, route: Route) -> Connection:
        try:
            async with asyncio.timeout(request.extensions.get("timeout", {}).get("connect")):
                return Connection(await dial(route, self._dns))
        except TimeoutError:
            raise httpx.ConnectTimeout("no connection in time") from None

    async def aclose(self) -> None:
        self._closed = True
        if self._reaper:
            self._reaper.cancel()
        for connection in list(self._idle):
            self._drop(connection)
        await asyncio.sleep(0)  # asyncio closes sockets in its next round

    async def _reuse(
        self, connection: Connection, request: httpx.Request, route: Route, trace: RequestTrace
    ) -> httpx.Response | BaseException:
        """The response, or the error if it looks as if the connection had died while idle."""
        now = asyncio.get_running_loop().time
        began = now()
        try:
            return await self._exchange(connection, request, route, trace)
        except BaseException as error:
            if connection.heard:
                raise
            # Whatever killed this connection probably killed the others that were idle with it.
            for other in list(self._by_route.get(route, ())):
                if self._idle[other].loop_time <= began:
                    self._drop(other)
            broke = isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError)
            if not broke or now() - began > _FOUND_DEAD_WITHIN_S:
                raise
            return error

    async def _exchange(
        self, connection: Connection, request: httpx.Request, route: Route, trace: RequestTrace
    ) -> httpx.Response:
        target, headers = request.url.raw_path, request.headers.raw
        if route.is_forwarded:
            target, headers = b"http://" + request.url.netloc + target, headers + route.proxy_headers
        connection.read_timeout_s = request.extensions.get("timeout", {}).get("read")
        was_sent, trace.sent = trace.sent, True
        try:
            await connection.send(request.method.encode(), target, headers, request.content)
            head = await connection.head()
        except BaseException as error:
            connection.close()
            if isinstance(error, httpx.LocalProtocolError):
                trace.sent = was_sent
            raise
        trace.sent = True  # A parallel request that could not be written may have reset it.
        return httpx.Response(
            head.status_code,
            headers=head.headers.raw_items(),
            stream=_Body(connection, partial(self._give_back, connection, route)),
            extensions={"http_version": b"HTTP/" + head.http_version, "reason_phrase": head.reason},
        )

    def _take(self, route: Route) -> Connection | None:
        while waiting := self._by_route.get(route):
            connection = waiting[-1]
            if connection.is_reusable and self._idle_s(connection) < IDLE_S:
                self._forget(connection)
                return connection
            self._drop(connection)
        return None

    def _give_back(self, connection: Connection, route: Route) -> None:
        connection.skip_received()
        if self._closed or not connection.is_reusable:
            connection.close()
            return
        loop = asyncio.get_running_loop()
        self._idle[connection] = _Idle(route, loop.time(), self._clock())
        self._by_route.setdefault(route, []).append(connection)
        if len(self._idle) > self._most_idle:
            self._drop(next(iter(self._idle)))
        self._reaper = self._reaper or loop.call_later(IDLE_S / 3, self._reap)

    def _reap(self) -> None:
        for connection in list(self._idle):
            if self._idle_s(connection) >= IDLE_S:
                self._drop(connection)
        self._reaper = asyncio.get_running_loop().call_later(IDLE_S / 3, self._reap) if self._idle else None

    def _idle_s(self, connection: Connection) -> float:
        idle = self._idle[connection]
        return max(asyncio.get_running_loop().time() - idle.loop_time, self._clock() - idle.wall_time)

    def _forget(self, connection: Connection) -> None:
        route = self._idle.pop(connection).route
        self._by_route[route].remove(connection)
        if not self._by_route[route]:
            del self._by_route[route]

    def _drop(self, connection: Connection) -> None:
        self._forget(connection)
        connection.close()


class _Body(RawBody):
    """A body on a connection, which goes back to the pool when the body is closed."""

    def __init__(self, connection: Connection, release: Callable[[], None]) -> None:
        self._connection = connection
        self._release: Callable[[], None] | None = release

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._connection.body()

    async def peek(self) -> None:
        await self._connection.peek_body()

    async def has_surplus(self) -> bool:
        return await self._connection.has_surplus()

    async def aclose(self) -> None:
        release, self._release = self._release, None
        if release:
            release()


def spare_files(wanted: int) -> int:
    """How many of the `wanted` sockets one purpose may hold: up to a quarter of the open-file limit."""
    if sys.platform == "win32":
        return wanted
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return wanted if limit == resource.RLIM_INFINITY else min(wanted, limit // 4)


async def first_addresses(route: Route, dns: DnsCache) -> Sequence[Address]:
    """Where the TCP connection goes: to the vetted addresses, the proxy or the provider."""
    host, _ = route.first_hop
    if route.vetted:
        return route.vetted
    with suppress(ValueError):
        return [ip_address(host)]
    return (await dns.look_up(host)).required()


async def dial(route: Route, dns: DnsCache, *, tunnel: bool = False) -> Stream:
    """Open a stream that is ready for a request. With `tunnel`, it leads to the server and has no TLS yet."""
    host, port = route.first_hop
    try:
        stream = await _connect(await first_addresses(route, dns), port)
        try:
            if route.proxy and route.proxy.scheme == "https":
                await stream.start_tls(tls_context(), host)
            if route.proxy and route.proxy.scheme.startswith("socks"):
                await _socks_tunnel(stream, route, route.proxy)
            elif route.proxy and (tunnel or not route.is_forwarded):
                await _http_tunnel(stream, route)
            if route.scheme == "https" and not tunnel:
                await stream.start_tls(tls_context(), route.host)
        except BaseException:
            stream.close()
            raise
    except (OSError, UnicodeError, OverflowError) as error:
        raise httpx.ConnectError(getattr(error, "strerror", None) or "the connection failed") from error
    return stream


async def _connect(addresses: Sequence[Address], port: int) -> Stream:
    candidates: list[AddrInfoType] = [
        (socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (str(address), port))
        if address.version == 4
        # The event loop on Windows takes an IPv6 address only with its flow and scope.
        else (socket.AF_INET6, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (str(address), port, 0, 0))
        for address in addresses
    ]
    connected = await start_connection(candidates, happy_eyeballs_delay=_NEXT_ADDRESS_AFTER_S)
    _, stream = await asyncio.get_running_loop().create_connection(Stream, sock=connected)
    return stream


async def _http_tunnel(stream: Stream, route: Route) -> None:
    host = f"[{route.host}]" if ":" in route.host else route.host
    target = f"{host}:{route.port}".encode()
    connection = Connection(stream)
    await connection.send(b"CONNECT", target, [(b"Host", target), *route.proxy_headers])
    try:
        status = (await connection.head()).status_code
    except MalformedReply:
        raise httpx.ProxyError("the proxy does not speak HTTP") from None
    if not 200 <= status < 300:
        raise httpx.ProxyError(f"the proxy answered {status}")
    stream.unread(connection.surplus)


async def _socks_tunnel(stream: Stream, route: Route, proxy: httpx.URL) -> None:
    """Open a SOCKS 5 tunnel (RFC 1928 and 1929). The proxy is given the name, and resolves it."""
    methods = bytes([_NO_PASSWORD, _PASSWORD] if proxy.userinfo else [_NO_PASSWORD])
    await stream.write(bytes([_SOCKS]) + _length_prefixed(methods))
    version, method = await stream.read_exactly(2)
    if version != _SOCKS or method not in methods:
        raise httpx.ProxyError("the proxy wants a password, or does not speak SOCKS 5")
    if method == _PASSWORD:
        await stream.write(
            b"\x01" + _length_prefixed(proxy.username.encode()) + _length_prefixed(proxy.password.encode())
        )
        _, refused = await stream.read_exactly(2)
        if refused:
            raise httpx.ProxyError("the proxy refused the password")

    if address := literal_address(route.host):
        target = bytes([_IPV4 if address.version == 4 else _IPV6]) + address.packed
    else:
        target = bytes([_NAME]) + _length_prefixed(route.host.encode())
    await stream.write(bytes([_SOCKS, _CONNECT, 0]) + target + route.port.to_bytes(2))
    _, failure, _, kind = await stream.read_exactly(4)
    if failure:
        raise httpx.ProxyError(f"the proxy could not connect (SOCKS error {failure})")
    own_address_size = {_IPV4: 4, _IPV6: 16}.get(kind) or ord(await stream.read_exactly(1))
    await stream.read_exactly(own_address_size + 2)


def _length_prefixed(field: bytes) -> bytes:
    if len(field) > 255:
        raise httpx.ProxyError("a name or password is too long for SOCKS")
    return bytes([len(field)]) + field
