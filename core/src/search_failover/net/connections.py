"""Sends requests on kept-alive connections, one request to a connection.

A shared httpx pool lets one provider's hang use up the connections of all, and rescans every connection
on every request. Here a request takes the newest idle connection on its route, or opens one.
"""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import NamedTuple

import httpx

from search_failover.net.dialling import dial
from search_failover.net.http1 import Connection
from search_failover.net.names import Names
from search_failover.net.routes import Route
from search_failover.net.trace import RequestTrace

IDLE_S = 90
_MOST_IDLE = 256
_SAFE_METHODS = ("GET", "HEAD")
# A dead connection shows itself within a round trip. After that, the server may have done the work.
_FOUND_DEAD_WITHIN_S = 2


def spare_files(wanted: int) -> int:
    """How many of the `wanted` sockets one purpose may hold: up to a quarter of the open-file limit."""
    if sys.platform == "win32":
        return wanted
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return wanted if limit == resource.RLIM_INFINITY else min(wanted, limit // 4)


class _Rest(NamedTuple):
    """Where and since when a connection is idle. The loop's time stops while a laptop sleeps."""

    route: Route
    loop_time: float
    wall_time: float


class Connections:
    def __init__(self, names: Names, clock: Callable[[], float]) -> None:
        self._names = names
        self._clock = clock
        self._most_idle = spare_files(_MOST_IDLE)
        # Both keep the longest idle first.
        self._idle: dict[Connection, _Rest] = {}
        self._by_route: dict[Route, list[Connection]] = {}
        self._reaper: asyncio.TimerHandle | None = None
        self._closed = False

    async def send(self, request: httpx.Request, route: Route, trace: RequestTrace) -> httpx.Response:
        """The response, with its body still to come and as it is on the wire."""
        await request.aread()
        if not (kept := self._take(route)):
            return await self._exchange(await self._open(request, route), request, route, trace)
        outcome = await self._reuse(kept, request, route, trace)
        if isinstance(outcome, httpx.Response):
            return outcome
        # The first copy may have arrived, so a second must be allowed, and counted.
        fresh = await self._open(request, route)
        try:
            if not (
                await trace.reserve_resend() if trace.reserve_resend else request.method in _SAFE_METHODS
            ):
                raise outcome
        except BaseException:
            fresh.close()
            raise
        return await self._exchange(fresh, request, route, trace)

    async def _open(self, request: httpx.Request, route: Route) -> Connection:
        try:
            async with asyncio.timeout(request.extensions.get("timeout", {}).get("connect")):
                return Connection(await dial(route, self._names))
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
            # Whatever killed it, loudly or silently, killed all that have not been heard from since.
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
        trace.sent = True  # in case another request of this attempt has taken it back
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
        if self._closed or not connection.is_reusable:
            connection.close()
            return
        loop = asyncio.get_running_loop()
        self._idle[connection] = _Rest(route, loop.time(), self._clock())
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
        rest = self._idle[connection]
        return max(asyncio.get_running_loop().time() - rest.loop_time, self._clock() - rest.wall_time)

    def _forget(self, connection: Connection) -> None:
        route = self._idle.pop(connection).route
        self._by_route[route].remove(connection)
        if not self._by_route[route]:
            del self._by_route[route]

    def _drop(self, connection: Connection) -> None:
        self._forget(connection)
        connection.close()


class _Body(httpx.AsyncByteStream):
    def __init__(self, connection: Connection, release: Callable[[], None]) -> None:
        self._connection = connection
        self._release: Callable[[], None] | None = release

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._connection.body()

    async def aclose(self) -> None:
        release, self._release = self._release, None
        if release:
            release()
