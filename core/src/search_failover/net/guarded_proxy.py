"""A proxy on loopback, through which a real browser loads one page under the rules of any other fetch."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import h11
import httpx

from search_failover.models.errors import EngineError, PageError
from search_failover.net.addresses import leads_outside
from search_failover.net.bodies import BodyLimit
from search_failover.net.connection import MOST_HEAD_BYTES, Headers, Stream
from search_failover.net.guard import Guard, is_listed
from search_failover.net.pool import Pool, dial, spare_files
from search_failover.net.routes import NetworkSettings, Route, page_route, plain_route
from search_failover.net.trace import start_trace

PAGE_LOAD = BodyLimit(50_000_000, PageError)
MOST_CONNECTIONS = 128
_TLS_HANDSHAKE = b"\x16"
_HOP_BY_HOP = {
    b"connection",
    b"keep-alive",
    b"proxy-connection",
    b"proxy-authorization",
    b"transfer-encoding",
}


@asynccontextmanager
async def serve_page_load(
    page_url: str, network: NetworkSettings, guard: Guard, clock: Callable[[], float]
) -> AsyncIterator[str]:
    """Run the proxy for one page, and yield its URL. `Clients.guarded_proxy` has the contract."""
    start_trace()
    page = await page_route(httpx.URL(page_url), network, guard)
    if not await _is_inside(page, network, guard):
        network = replace(network, allow=())
    load = _PageLoad(page, network, guard, Pool(guard.names, clock))
    server = await asyncio.get_running_loop().create_server(lambda: _BrowserConnection(load), "127.0.0.1", 0)
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    except Exception:
        PAGE_LOAD.check(load.carried_bytes)  # the likely reason why the browser failed
        raise
    finally:
        server.close()
        await load.aclose()
    PAGE_LOAD.check(load.carried_bytes)


async def _is_inside(page: Route, network: NetworkSettings, guard: Guard) -> bool:
    """Whether the page is known to be on a private network. A look-up that timed out does not count."""
    addresses = page.vetted or await guard.vet(page.scheme, page.host, network.allow, proxied=True)
    return not all(map(leads_outside, addresses)) if addresses else is_listed(page.host, network.allow)


class _BrowserConnection(Stream):
    """One connection from the browser, which is served for as long as it lasts."""

    def __init__(self, load: "_PageLoad") -> None:
        super().__init__()
        self._load = load
        self._serving: asyncio.Task[None] | None = None
        self.http = h11.Connection(h11.SERVER, MOST_HEAD_BYTES)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._serving = self._load.admit(self)

    def connection_lost(self, error: Exception | None) -> None:
        super().connection_lost(error)
        if self._serving:
            self._serving.cancel()

    async def send(self, event: h11.Event) -> None:
        await self.write(self.http.send(event) or b"")


class _PageLoad:
    """All the traffic of one page. A request that is refused or fails gets no answer, only a hang-up."""

    def __init__(self, page: Route, network: NetworkSettings, guard: Guard, upstream: Pool) -> None:
        self._page = page
        self._network = network
        self._guard = guard
        self._upstream = upstream
        self._trace = start_trace()
        self._most_connections = spare_files(MOST_CONNECTIONS)
        self._connections: dict[asyncio.Task[None], _BrowserConnection] = {}
        self._ended = False
        self.carried_bytes = 0

    def admit(self, browser: _BrowserConnection) -> asyncio.Task[None] | None:
        if self._ended or len(self._connections) >= self._most_connections:
            browser.close()
            return None
        task = asyncio.create_task(self._serve(browser))
        self._connections[task] = browser
        task.add_done_callback(lambda _: self._connections.pop(task).close())
        return task

    async def aclose(self) -> None:
        self._end()
        try:
            await asyncio.gather(*self._connections, return_exceptions=True)
        finally:
            await self._upstream.aclose()

    def _end(self) -> None:
        self._ended = True
        for browser in self._connections.values():
            browser.close()

    def _count(self, data: bytes, *, received: bool = False) -> bytes:
        self.carried_bytes += len(data)
        if received:
            self._trace.received_bytes += len(data)
        if self.carried_bytes > PAGE_LOAD.bytes:
            self._end()
        return data

    async def _route(self, url: httpx.URL) -> Route:
        # The page's own origin stays where it was judged to be, whatever DNS says later.
        if plain_route(url, self._network).origin == self._page.origin:
            return self._page
        return await page_route(url, self._network, self._guard)

    async def _serve(self, browser: _BrowserConnection) -> None:
        with suppress(EngineError, httpx.HTTPError, httpx.InvalidURL, h11.ProtocolError, OSError):
            while isinstance(head := await self._next_event(browser), h11.Request):
                body = bytearray()
                while isinstance(part := await self._next_event(browser), h11.Data):
                    body += part.data
                if head.method == b"CONNECT":
                    await self._tunnel(browser, head.target.decode())
                else:
                    await self._forward(browser, head, bytes(body))
                if browser.http.our_state is not h11.DONE:
                    break
                browser.http.start_next_cycle()
        await browser.finish()

    async def _next_event(self, browser: _BrowserConnection) -> object:
        while (event := browser.http.next_event()) is h11.NEED_DATA:
            browser.http.receive_data(self._count(await browser.read()))
        return event

    async def _forward(self, browser: _BrowserConnection, head: h11.Request, body: bytes) -> None:
        headers = _end_to_end(head.headers.raw_items())
        request = httpx.Request(head.method.decode(), head.target.decode(), headers=headers, content=body)
        self._network.policy.check(str(request.url))
        route = await self._route(request.url)
        response = await self._upstream.send(request, route, self._trace)
        self._trace.site_answered |= route is self._page and route.is_answer_from_server(response.status_code)
        try:
            headers = _end_to_end(response.headers.raw)
            self._count(b"".join(name + value for name, value in headers))
            await browser.send(h11.Response(status_code=response.status_code, headers=headers))
            async for chunk in response.aiter_raw():
                await browser.send(h11.Data(self._count(chunk, received=True)))
            await browser.send(h11.EndOfMessage())
        finally:
            await response.aclose()

    async def _tunnel(self, browser: _BrowserConnection, target: str) -> None:
        await browser.send(h11.Response(status_code=200, headers=[]))
        # WebSockets are tunnelled with or without TLS, and the guard must know which.
        opening = browser.http.trailing_data[0] or await browser.read()
        if not opening:
            return
        browser.unread(opening)
        scheme = "https" if opening.startswith(_TLS_HANDSHAKE) else "http"
        # A tunnel hides its paths, so the engine must apply the rules about those, through `Context.refusal`.
        self._network.policy.check(f"{scheme}://{target}", any_page=True)
        route = await self._route(httpx.URL(f"{scheme}://{target}"))
        server = await dial(route, self._guard.names, tunnel=True)
        self._trace.sent = True
        upload = asyncio.create_task(self._carry(browser, server, received=False))
        try:
            with suppress(OSError):
                server.unread(answer := await server.read())
                self._trace.site_answered |= route is self._page and bool(answer)
            await self._carry(server, browser, received=True)
        finally:
            server.close()
            upload.cancel()

    async def _carry(self, source: Stream, sink: Stream, *, received: bool) -> None:
        with suppress(OSError):
            while data := await source.read():
                await sink.write(self._count(data, received=received))


def _end_to_end(headers: Headers) -> Headers:
    return [(name, value) for name, value in headers if name.lower() not in _HOP_BY_HOP]
