"""One connection to a server: its stream of bytes, TLS on the stream, and HTTP/1.1 on top, parsed by h11."""

import asyncio
import os
import re
import ssl
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import lru_cache
from typing import cast

import h11
import httpx

from search_failover.models.errors import NetworkError
from search_failover.text.variables import variable

Headers = list[tuple[bytes, bytes]]
MOST_HEAD_BYTES = 300 * 1024  # as in curl
_MOST_UNREAD_BYTES = 256 * 1024
_WAIT_FOR_CLOSE_S = 0.05
# Browsers ignore extra white space around the version. h11 does not, nor does a recent curl.
_LOOSE_STATUS_LINE = re.compile(rb"\A\s*+(HTTP/1\.[01])[ \t]++")


class MalformedReply(httpx.RemoteProtocolError):
    """The server broke HTTP's syntax. Unlike h11's error, it quotes nothing, since that may be a cookie."""

    def __init__(self) -> None:
        super().__init__("the reply is not valid HTTP")


class Stream(asyncio.Protocol):
    """A TCP stream. Unlike asyncio's, it can tell without reading whether the peer has written or left."""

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
        """Whether the stream is still open, with nothing to read."""
        return not self._unread and not self._ended

    async def read(self, most: int | None = None) -> bytes:
        """Wait for some bytes and return them. The result is empty only at the end of the stream."""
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
        """Put bytes back, to be read again."""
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
        """Close at once, without waiting for a peer that may be gone."""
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


class Connection:
    """The client's side of HTTP/1.1 on a stream, for one request at a time."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._http = h11.Connection(h11.CLIENT, MOST_HEAD_BYTES)
        self._peeked: object = None
        self._at_end = False
        self.read_timeout_s: float | None = None
        self.heard = False
        """Whether any bytes have arrived since the last request."""

    @property
    def surplus(self) -> bytes:
        """The bytes that were received beyond the end of the reply."""
        return self._http.trailing_data[0]

    @property
    def is_reusable(self) -> bool:
        done = self._http.our_state is h11.DONE and self._http.their_state is h11.DONE
        return done and self._stream.is_quiet and not self.surplus

    async def send(self, method: bytes, target: bytes, headers: Headers, body: bytes = b"") -> None:
        if self._http.our_state is h11.DONE:
            self._http.start_next_cycle()
        self.heard = False
        try:
            message = self._http.send(h11.Request(method=method, target=target, headers=headers))
            message += self._http.send(h11.Data(body)) + self._http.send(h11.EndOfMessage())
        except h11.LocalProtocolError:
            # h11's message repeats the header, which may be a key.
            raise httpx.LocalProtocolError("the request has a header that cannot be sent") from None
        try:
            await self._stream.write(message)
        except OSError as error:
            raise httpx.WriteError("the connection broke") from error

    async def head(self) -> h11.Response:
        while not isinstance(event := await self._next_event(), h11.Response):
            if not isinstance(event, h11.InformationalResponse):
                raise httpx.RemoteProtocolError("the server left HTTP")
        return event

    async def peek_body(self) -> None:
        """Wait for the start of the body, so that faulty framing is raised before any of it is handed on."""
        self._peeked = await self._next_event()

    async def body(self) -> AsyncIterator[bytes]:
        event, self._peeked = self._peeked or await self._next_event(), None
        while isinstance(event, h11.Data):
            yield bytes(event.data)
            event = await self._next_event()

    def skip_received(self) -> None:
        """Discard what has arrived of an unwanted body. If that is all of it, the connection is reusable."""
        with suppress(h11.RemoteProtocolError):
            while self._http.their_state is h11.SEND_BODY and self._http.next_event() is not h11.NEED_DATA:
                pass

    async def has_surplus(self) -> bool:
        """Whether more followed the body than a stray line break or a further reply."""
        more = self.surplus
        if not more.strip() and (self._http.their_state is h11.MUST_CLOSE or not self._stream.is_quiet):
            with suppress(OSError):  # which includes the timeout
                more = await asyncio.wait_for(self._stream.read(), _WAIT_FOR_CLOSE_S)
                self._stream.unread(more)
        return bool(more.strip()) and not more.lstrip().startswith(b"HTTP/")

    def close(self) -> None:
        self._stream.close()

    async def _next_event(self) -> object:
        with suppress(h11.RemoteProtocolError):
            while (event := self._http.next_event()) is h11.NEED_DATA:
                self._http.receive_data(await self._read())
            return event
        if self._at_end and not self.surplus:
            raise httpx.RemoteProtocolError("the server hung up before the end of its reply")
        raise MalformedReply

    async def _read(self) -> bytes:
        try:
            data = await asyncio.wait_for(self._stream.read(), self.read_timeout_s)
        except TimeoutError:
            raise httpx.ReadTimeout("the server fell silent") from None
        except OSError as error:
            raise httpx.ReadError("the connection broke") from error
        if not data and not self.heard:
            raise httpx.RemoteProtocolError("the server hung up without answering")
        if not self.heard:
            data = _LOOSE_STATUS_LINE.sub(rb"\1 ", data, count=1)
        self.heard, self._at_end = True, not data
        return data


def named_certificates() -> tuple[str | None, str | None]:
    """The file and the folder of trusted certificates that the environment names, if any."""
    return variable(os.environ, "SSL_CERT_FILE") or None, variable(os.environ, "SSL_CERT_DIR") or None


def tls_context() -> ssl.SSLContext:
    """A context that trusts the named certificates, or else the operating system's."""
    try:
        return _loaded(*named_certificates())
    except OSError:
        raise NetworkError("no certificates can be read from SSL_CERT_FILE") from None


@lru_cache(maxsize=1)
def _loaded(file: str | None, folder: str | None) -> ssl.SSLContext:
    if file or folder:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(file, folder)
    else:
        context = _system_context()
    context.set_alpn_protocols(["http/1.1"])
    return context


def _system_context() -> ssl.SSLContext:
    if sys.platform in ("darwin", "win32"):
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # Elsewhere truststore uses OpenSSL's store too, but reads all of it again for every connection.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_default_certs()
    if not context.cert_store_stats()["x509_ca"]:
        import certifi  # A slim container has no store.

        context.load_verify_locations(certifi.where())
    return context
