"""The HTTP/1.1 server: one event loop in a background thread, one port for each provider."""

import asyncio
import importlib
import itertools
import socket
import threading

from .messages import Reply, Request
from .provider import Provider

PADDING = b" " * 65536
OVERSIZED_BLOCKS = 512  # 32 MiB
PORTAL_PAGE = Reply(200, "<!DOCTYPE html><html><body><h1>Sign in to this network</h1></body></html>")


class Simulator:
    def __enter__(self):
        self._providers = {}
        self._servers = []
        self._connections = set()
        self._crashes = []
        self._loop = asyncio.SelectorEventLoop()
        self._loop.set_exception_handler(self._note_crash)
        self._thread = threading.Thread(target=self._loop.run_forever, name="simulator", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._run(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        if self._crashes:
            raise RuntimeError("the simulator crashed") from self._crashes[0]

    def __getitem__(self, name):
        """The provider `name`, which starts listening on first use."""
        if name not in self._providers:
            protocol = _protocol(name)
            listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
            provider = protocol(name, f"http://127.0.0.1:{listener.getsockname()[1]}")
            self._providers[name] = provider
            self._run(self._serve(provider, listener))
        return self._providers[name]

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _serve(self, provider, listener):
        def connect():
            return Connection(provider, self._connections)

        self._servers.append(await self._loop.create_server(connect, sock=listener, backlog=1024))

    async def _close(self):
        # Connections that are still being accepted must finish first, or their sockets would leak.
        while accepting := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(accepting)
        for server in self._servers:
            server.close()
        for connection in list(self._connections):
            connection.transport.abort()
        await asyncio.sleep(0)

    def _note_crash(self, loop, context):
        if not isinstance(error := context.get("exception"), OSError | None):
            self._crashes.append(error)


def _protocol(name):
    module = importlib.import_module(f"{__package__}.protocols.{name}")
    classes = (value for value in vars(module).values() if isinstance(value, type))
    return next(cls for cls in classes if issubclass(cls, Provider) and cls.__module__ == module.__name__)


class Connection(asyncio.Protocol):
    def __init__(self, provider, open_connections):
        self.provider = provider
        self.open_connections = open_connections
        self.buffer = bytearray()
        self.arriving = None
        self.unanswered = None
        self.timer = None
        self.stream = None
        self.writable = True

    def connection_made(self, transport):
        self.transport = transport
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.open_connections.add(self)
        self.provider.connections += 1

    def connection_lost(self, error):
        self.open_connections.discard(self)
        if self.timer:
            self.timer.cancel()
        if self.unanswered:
            self.unanswered.abandoned = True

    def data_received(self, data):
        self.buffer += data
        if self.arriving is None:
            if (end := self.buffer.find(b"\r\n\r\n")) < 0:
                return
            self.arriving = Request.from_head(self.buffer[:end])
            del self.buffer[: end + 4]
        length = int(self.arriving.headers.get("content-length", 0))
        if len(self.buffer) >= length:
            request, self.arriving = self.arriving, None
            request.read_body(bytes(self.buffer[:length]))
            del self.buffer[:length]
            self.handle(request)

    def handle(self, request):
        reply = self.provider.answer(request)
        request.status = None if request.fault in ("hang", "drop") else reply.status
        self.provider.requests.append(request)
        self.unanswered = request
        latency = 0 if request.kind == "usage" else self.provider.latency
        if delay := latency() if callable(latency) else latency:
            self.timer = asyncio.get_running_loop().call_later(delay, self.send, request, reply)
        else:
            self.send(request, reply)

    def send(self, request, reply):
        reply = PORTAL_PAGE if request.fault == "html" else reply
        content = reply.content()
        match request.fault:
            case "hang":
                pass
            case "drop":
                self.unanswered = None
                self.transport.abort()
            case "stall_body":
                self.transport.write(reply.head(len(content)) + content[:10])
            case "oversized":  # A valid answer but for its size.
                head = reply.head(len(content) + OVERSIZED_BLOCKS * len(PADDING))
                self.pour(head + content, itertools.repeat(PADDING, OVERSIZED_BLOCKS))
            case "endless":
                self.pour(reply.head(None), itertools.repeat(b"%x\r\n%b\r\n" % (len(PADDING), PADDING)))
            case _:
                content = content[: min(len(content) // 2, 60)] if request.fault == "cut_json" else content
                self.unanswered = None
                self.transport.write(reply.head(len(content)) + content)
                if request.headers.get("connection", "").lower() == "close":
                    self.transport.close()

    def pour(self, start, blocks):
        self.stream = itertools.chain([start], blocks)
        self.pump()

    def pump(self):
        """Write one block a turn of the loop, so that a fast reader cannot starve other connections."""
        if not self.stream or not self.writable or self.transport.is_closing():
            return
        if block := next(self.stream, None):
            self.transport.write(block)
            asyncio.get_running_loop().call_soon(self.pump)
        else:
            self.stream = self.unanswered = None

    def pause_writing(self):
        self.writable = False

    def resume_writing(self):
        self.writable = True
        self.pump()
