"""Kept-alive connections, one to a request.

A shared httpx pool lets one provider's hang use up the connections of all, and rescans every connection
on every request. Here a request takes the newest idle connection to its destination, or opens one.
"""

import ssl
from functools import cached_property
from typing import Any

import httpx

from search_failover.net.bodies import BodyLimit, BoundedBody
from search_failover.net.journey import journey_begun

MAX_IDLE = 256
_ONE_KEPT_ALIVE = httpx.Limits(max_connections=None, max_keepalive_connections=1, keepalive_expiry=120)

Destination = tuple[str, bytes, str | None, str | None]


class Connections:
    def __init__(self) -> None:
        self._idle: dict[Destination, list[httpx.AsyncHTTPTransport]] = {}
        self._idle_count = 0
        # Loading the certificates is slow, and plain http never looks at them.
        self._no_certificates = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

    def new(self, scheme: str, proxy: str | None = None) -> httpx.AsyncHTTPTransport:
        tls = self._certificates if scheme == "https" else self._no_certificates
        return httpx.AsyncHTTPTransport(verify=tls, proxy=proxy, limits=_ONE_KEPT_ALIVE)

    @cached_property
    def _certificates(self) -> ssl.SSLContext:
        return httpx.create_ssl_context()

    async def send(self, request: httpx.Request, proxy: str | None, limit: BodyLimit) -> httpx.Response:
        # The certificate's name is part of the destination: it is checked only when a connection opens.
        url = request.url
        destination = (url.scheme, url.netloc, request.extensions.get("sni_hostname"), proxy)
        connection = self._take(destination, -1) if destination in self._idle else self.new(url.scheme, proxy)
        journey = journey_begun()

        async def trace(event: str, details: dict[str, Any]) -> None:
            if event == "http11.send_request_headers.started" and details["request"].method != b"CONNECT":
                journey.departed = True

        request.extensions["trace"] = trace
        try:
            response = await connection.handle_async_request(request)
        except BaseException:
            await connection.aclose()
            raise
        response.stream = BoundedBody(
            response, limit, journey, lambda: self._give_back(destination, connection)
        )
        return response

    async def aclose(self) -> None:
        while self._idle:
            await self._close_oldest()

    def _take(self, destination: Destination, index: int) -> httpx.AsyncHTTPTransport:
        connection = self._idle[destination].pop(index)
        self._idle_count -= 1
        if not self._idle[destination]:
            del self._idle[destination]
        return connection

    async def _give_back(self, destination: Destination, connection: httpx.AsyncHTTPTransport) -> None:
        self._idle.setdefault(destination, []).append(connection)
        self._idle_count += 1
        if self._idle_count > MAX_IDLE:
            await self._close_oldest()

    async def _close_oldest(self) -> None:
        await self._take(next(iter(self._idle)), 0).aclose()
