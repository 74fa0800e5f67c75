"""Runs an ASGI app on a port. It adds to uvicorn what a shared server needs to outlast its clients."""

import asyncio
import errno
import logging
import math
import os
import socket
import struct
import sys
from contextlib import AbstractContextManager, nullcontext, suppress

import click
import h11
import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

log = logging.getLogger(__name__)
CHECK_EVERY_S = 1
# Time limits are counted in checks, so that a stall of this process is not held against its clients.
_CHECKS_FOR_A_REQUEST = 12
_CHECKS_TO_READ_ON = 20
_BACKLOG = 2048
# Longer than a load balancer's usual minute, so that it is never we who close a connection it is reusing.
_KEEP_ALIVE_S = 75
_OUT_OF_RESOURCES = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)
_WARN_EVERY_S = 60
_RESET_ON_CLOSE = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)


class Listener:
    """A port that takes connections from now on, and answers them once `serve` runs. 0 picks a free one."""

    def __init__(self, host: str, port: int) -> None:
        host = host.strip("[]")
        family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
        try:
            address = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)[0][4]
            self._socket = socket.create_server(address, family=family, backlog=_BACKLOG)
        except (OSError, UnicodeError) as error:
            # `create_server` adds the address to the system's own words.
            why = str(getattr(error, "strerror", None) or error).partition(" (while")[0].rstrip(".")
            if getattr(error, "errno", None) == errno.EADDRINUSE:
                why = "the port is in use; stop what is using it, or choose another with --port"
            raise click.ClickException(f"Cannot listen on {shown}:{port}: {why}.") from None
        self._socket.setblocking(False)
        self.port: int = self._socket.getsockname()[1]
        self.url = f"http://{shown}:{self.port}"

    async def serve(self, app: ASGIApp, *, drain_s: int = 2) -> None:
        """Serve until cancelled. Then give requests in flight `drain_s` to finish, and return normally."""
        config = uvicorn.Config(
            app,
            # An access log would hold any token that is sent in an address.
            access_log=False,
            log_config=None,
            server_header=False,
            proxy_headers=False,
            # httptools would save 5% of the CPU, but with it uvicorn sets no limit on a request's headers.
            http=_Connection,
            ws="none",
            lifespan="on",
            timeout_keep_alive=_KEEP_ALIVE_S,
            timeout_graceful_shutdown=drain_s,
        )
        server = _Server(config, self._socket)
        serving = asyncio.create_task(server.serve([]))
        # One stop can arrive twice: from a supervisor, and passed on by a launcher such as uvx.
        while not serving.done():
            try:
                await asyncio.shield(serving)
            except asyncio.CancelledError:
                server.should_exit = True


class _Connection(H11Protocol):
    """An HTTP connection that knows for how many checks it has been waiting on its client."""

    _last_seen: object = None
    _checks = 0

    @property
    def is_idle(self) -> bool:
        """Whether it has no call under way, and has had none since before the last check."""
        has_call = self.cycle and not self.cycle.response_complete and not self._is_receiving
        return self._checks > 0 and not has_call and self._last_seen == self._state

    def check(self) -> None:
        """Drops a client that is too slow to send its request, or that has stopped reading its reply."""
        state = self._state
        self._checks = self._checks + 1 if state == self._last_seen else 0
        self._last_seen = state
        if self.transport.get_write_buffer_size():
            if self._checks >= _CHECKS_TO_READ_ON:
                self.drop()
        elif self._is_receiving and self._checks >= _CHECKS_FOR_A_REQUEST:
            self.drop()

    def drop(self) -> None:
        if self.transport.get_write_buffer_size():
            # After an ordinary close, the kernel would keep its part of the reply for minutes.
            with suppress(OSError):
                client = self.transport.get_extra_info("socket")
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
        self.transport.abort()

    @property
    def _state(self) -> object:
        """It changes when the client finishes a part of a request, or reads more of a reply."""
        return self.cycle, self._is_receiving, self.transport.get_write_buffer_size()

    @property
    def _is_receiving(self) -> bool:
        """Whether a request is due: the first one, or one that has begun to arrive."""
        if self.conn.their_state is h11.IDLE:
            return not self.cycle or bool(self.conn.trailing_data[0])
        return self.conn.their_state is h11.SEND_BODY


class _Server(uvicorn.Server):
    """uvicorn with an accept loop of our own.

    asyncio's loop spins and logs without end at the open-file limit, and on Windows it closes the port
    for good when a client resets a connection too early.
    """

    def __init__(self, config: uvicorn.Config, listening: socket.socket) -> None:
        super().__init__(config)
        self._listening = listening
        self._opening: set[asyncio.Task[None]] = set()
        self._warned_at = -math.inf

    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """Signals arrive as cancellation. Under uvicorn's handlers, MCP streams would be cut, not drained."""
        return nullcontext()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._accepting = asyncio.create_task(self._accept())
        self._checking = asyncio.create_task(self._check_connections())

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._accepting.cancel()
        await asyncio.wait([self._accepting, *self._opening])
        self._listening.close()
        await super().shutdown(sockets)
        self._checking.cancel()

    @property
    def _connections(self) -> list[_Connection]:
        return [it for it in self.server_state.connections if isinstance(it, _Connection)]

    async def _accept(self) -> None:
        while True:
            try:
                client, _ = await asyncio.get_running_loop().sock_accept(self._listening)
            except OSError as error:
                if full := error.errno in _OUT_OF_RESOURCES:
                    self._make_room(error)
                await asyncio.sleep(0.1 if full else 0.001)
            else:
                self._opening.add(opening := asyncio.create_task(self._open(client)))
                opening.add_done_callback(self._opening.discard)

    async def _open(self, client: socket.socket) -> None:
        connection = _Connection(self.config, self.server_state, self.lifespan.state)
        try:
            # Without this, replies stall for 40 ms.
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await asyncio.get_running_loop().connect_accepted_socket(lambda: connection, client)
        except OSError:  # The client has already gone.
            client.close()

    def _make_room(self, error: OSError) -> None:
        for connection in self._connections:
            if connection.is_idle:
                connection.drop()
        if (now := asyncio.get_running_loop().time()) - self._warned_at >= _WARN_EVERY_S:
            self._warned_at = now
            log.warning("New connections must wait: %s. Idle ones are closed.", os.strerror(error.errno or 0))

    async def _check_connections(self) -> None:
        while True:
            await asyncio.sleep(CHECK_EVERY_S)
            for connection in self._connections:
                connection.check()
