"""Decodes a response body in small steps, and stops at a size limit."""

import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import dataclass

import httpx

from search_failover.errors import EngineError
from search_failover.net.journey import Journey

_STEP_BYTES = 256 * 1024
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_GZIP_START = b"\x1f"
_CODINGS = {"gzip", "x-gzip", "deflate", "br", "zstd", "compress"}


@dataclass(frozen=True, slots=True)
class BodyLimit:
    bytes: int
    refusal: type[EngineError]

    def check(self, size: int) -> None:
        if size > self.bytes:
            raise self.refusal(f"response_too_large: over {self.bytes // 1_000_000} MB")


class BoundedBody(httpx.AsyncByteStream):
    """httpx would inflate a whole chunk at once, which a compression bomb turns into any size."""

    def __init__(
        self,
        response: httpx.Response,
        limit: BodyLimit,
        journey: Journey,
        release: Callable[[], Awaitable[None]],
    ) -> None:
        assert isinstance(response.stream, httpx.AsyncByteStream)
        self._raw = response.stream
        self._limit = limit
        self._journey = journey
        self._release = release
        self._declared_size = response.headers.get("content-length", "")
        named = response.headers.pop("content-encoding", "").lower().replace(",", " ").split()
        self._codings = [coding for coding in named if coding in _CODINGS]
        self._inflater = zlib.decompressobj(_GZIP_OR_ZLIB)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        if self._codings not in ([], ["gzip"], ["x-gzip"], ["deflate"]):
            raise httpx.DecodingError(f"unsupported content encoding: {', '.join(self._codings[:3])}")
        if self._declared_size.isdecimal():
            self._limit.check(int(self._declared_size))
        received = decoded = 0
        async for chunk in self._raw:
            received += len(chunk)
            self._journey.received_bytes += len(chunk)
            for piece in self._inflate(chunk) if self._codings else (chunk,):
                decoded += len(piece)
                self._limit.check(max(received, decoded))
                yield piece
        if self._codings and received and not self._inflater.eof:
            raise httpx.DecodingError("the compressed body is cut off")

    async def aclose(self) -> None:
        await self._raw.aclose()
        await self._release()

    def _inflate(self, data: bytes) -> Iterator[bytes]:
        while data:
            if self._inflater.eof:
                if not data.startswith(_GZIP_START):
                    return  # stray output after the end, which browsers ignore too
                self._inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
            try:
                yield self._inflater.decompress(data, _STEP_BYTES)
            except zlib.error:
                raise httpx.DecodingError("the compressed body is damaged") from None
            data = self._inflater.unused_data or self._inflater.unconsumed_tail
