"""Counts and decodes a response body, and stops at a size limit."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

import httpx

from search_failover.models.errors import EngineError
from search_failover.net.codings import decoder_for
from search_failover.net.trace import RequestTrace


@dataclass(frozen=True, slots=True)
class BodyLimit:
    bytes: int
    refusal: type[EngineError]

    def check(self, size: int) -> None:
        if size > self.bytes:
            raise self.refusal(f"response_too_large: over {self.bytes // 1_000_000} MB")


class BoundedBody(httpx.AsyncByteStream):
    """httpx would inflate a whole chunk at once, which a compression bomb turns into any size."""

    def __init__(self, response: httpx.Response, limit: BodyLimit, trace: RequestTrace) -> None:
        assert isinstance(response.stream, httpx.AsyncByteStream)
        self._raw = response.stream
        self._limit = limit
        self._trace = trace
        self._declared_size = response.headers.get("content-length", "")
        self._encoding = response.headers.pop("content-encoding", "")

    async def __aiter__(self) -> AsyncIterator[bytes]:
        decoder = decoder_for(self._encoding)
        received = decoded = 0
        async for chunk in self._raw:
            # Not before the first byte: a reply to HEAD declares a size too.
            if not received and self._declared_size.isdecimal():
                self._limit.check(int(self._declared_size))
            received += len(chunk)
            self._trace.received_bytes += len(chunk)
            self._limit.check(received)
            for piece in decoder.decode(chunk) if decoder else (chunk,):
                decoded += len(piece)
                self._limit.check(decoded)
                yield piece
        if decoder and received and not decoder.finished:
            raise httpx.DecodingError("the compressed body is cut off")

    async def aclose(self) -> None:
        await self._raw.aclose()
