"""HTTP/1.1 on a stream. h11 reads and writes the protocol; this moves its bytes."""

import asyncio
from collections.abc import AsyncIterator

import h11
import httpx

from search_failover.net.streams import Stream

Headers = list[tuple[bytes, bytes]]
MOST_HEAD_BYTES = 100 * 1024


class Connection:
    """The client's side, for one request at a time."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._http = h11.Connection(h11.CLIENT, MOST_HEAD_BYTES)
        self.read_timeout_s: float | None = None
        self.heard = False
        """Whether anything has come since the last request."""

    @property
    def surplus(self) -> bytes:
        """What came after the reply."""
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

    async def body(self) -> AsyncIterator[bytes]:
        while isinstance(event := await self._next_event(), h11.Data):
            yield bytes(event.data)

    def close(self) -> None:
        self._stream.close()

    async def _next_event(self) -> object:
        try:
            while (event := self._http.next_event()) is h11.NEED_DATA:
                self._http.receive_data(await self._read())
        except h11.RemoteProtocolError as error:
            raise httpx.RemoteProtocolError(str(error)) from None
        return event

    async def _read(self) -> bytes:
        try:
            data = await asyncio.wait_for(self._stream.read(), self.read_timeout_s)
        except TimeoutError:
            raise httpx.ReadTimeout("the server fell silent") from None
        except OSError as error:
            raise httpx.ReadError("the connection broke") from error
        if not data and not self.heard:
            raise httpx.RemoteProtocolError("the server hung up without answering")
        self.heard = True
        return data
