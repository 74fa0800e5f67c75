"""One TCP connection, read and written with `await`."""

import asyncio
import ssl
from typing import cast

_MOST_UNREAD_BYTES = 256 * 1024


class Stream(asyncio.Protocol):
    """Unlike asyncio's own streams, it knows at no cost whether the peer has spoken or left meanwhile."""

    _socket: asyncio.Transport
    _transport: asyncio.Transport
    """The socket, or the TLS that runs over it."""

    def __init__(self) -> None:
        self._unread = bytearray()
        self._ended = False
        self._error: Exception | None = None
        self._readable = asyncio.Event()
        self._writable = asyncio.Event()
        self._writable.set()

    @property
    def is_quiet(self) -> bool:
        """Still open, with nothing to read."""
        return not self._unread and not self._ended

    async def read(self, most: int | None = None) -> bytes:
        """What has arrived; nothing only at the end."""
        while self.is_quiet:
            self._readable.clear()
            self._transport.resume_reading()
            await self._readable.wait()
        if self._error and not self._unread:
            raise self._error
        data = bytes(self._unread[:most])
        del self._unread[:most]
        return data

    async def read_exactly(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (more := await self.read(size - len(data))):
                raise ConnectionResetError("the connection closed early")
            data += more
        return data

    def unread(self, data: bytes) -> None:
        self._unread[:0] = data

    async def write(self, data: bytes) -> None:
        if self._ended:
            raise ConnectionResetError("the connection is closed")
        self._transport.write(data)
        await self._writable.wait()

    async def start_tls(self, context: ssl.SSLContext, host: str) -> None:
        if not self.is_quiet:
            # Whatever came in the clear must not be read as if it had come through TLS.
            raise ssl.SSLError("the server spoke or left before the handshake")
        loop = asyncio.get_running_loop()
        secured = await loop.start_tls(self._transport, self, context, server_hostname=host.rstrip("."))
        if secured is None:
            raise ConnectionResetError("the connection closed early")
        self._transport = secured

    def close(self) -> None:
        """At once, without waiting for a peer that may be gone."""
        self._socket.abort()
        self.connection_lost(None)

    async def finish(self) -> None:
        """Wait until all that was written has been sent."""
        if not self._ended:
            self._socket.set_write_buffer_limits(0)
            await self._writable.wait()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._socket = self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._unread += data
        if len(self._unread) > _MOST_UNREAD_BYTES:
            self._transport.pause_reading()
        self._readable.set()

    def eof_received(self) -> None:
        self.connection_lost(None)

    def connection_lost(self, error: Exception | None) -> None:
        if not self._ended:
            self._ended, self._error = True, error
            self._readable.set()
            self._writable.set()

    def pause_writing(self) -> None:
        if not self._ended:
            self._writable.clear()

    def resume_writing(self) -> None:
        self._writable.set()
