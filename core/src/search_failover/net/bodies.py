"""Decodes a response body in small steps, so that a compression bomb is stopped at the size limit."""

import asyncio
import struct
import sys
import zlib
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import httpx

from search_failover.models.errors import EngineError
from search_failover.net.extensions import BODY_END, BodyEnd
from search_failover.net.trace import RequestTrace

_STEP_BYTES = 256 * 1024
_MOST_CODINGS = 5  # as in curl
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_GZIP_START = b"\x1f"
_EMPTY_FINAL_BLOCK = b"\x03\x00"


@dataclass(frozen=True, slots=True)
class BodyLimit:
    """The most bytes that a body may have, and the error for one that has more."""

    bytes: int
    refusal: type[EngineError]

    def check(self, size: int) -> None:
        if size > self.bytes:
            raise self.refusal(f"response_too_large: over {self.bytes // 1_000_000} MB")


class RawBody(httpx.AsyncByteStream):
    """A body as the server sent it, from our own connection or from curl."""

    async def peek(self) -> None:
        """Raise now if the body's framing is malformed from the start."""

    async def has_surplus(self) -> bool:
        """Whether the server went on sending after the end of the body."""
        return False


class DecodedBody(httpx.AsyncByteStream):
    """The body that an engine reads. httpx's own decoding inflates a whole chunk at once, to any size."""

    def __init__(
        self, response: httpx.Response, limit: BodyLimit, trace: RequestTrace, *, is_page: bool
    ) -> None:
        assert isinstance(response.stream, RawBody)
        self._raw = response.stream
        self._limit = limit
        self._trace = trace
        self._is_page = is_page
        self._received = 0
        self._extensions = response.extensions
        self._declared_size = response.headers.get("content-length", "")
        self._encoding = response.headers.pop("content-encoding", "")
        self._is_framed = is_chunked(response) or not response.http_version.startswith("HTTP/1")

    async def __aiter__(self) -> AsyncIterator[bytes]:
        decoders = decoders_for(self._encoding)
        pieces = self._counted()
        for depth, decoder in enumerate(decoders):
            pieces = self._decoded(pieces, decoder, nested=depth > 0)
        async for piece in pieces:
            yield piece
        end = await self._end()
        if self._received and decoders:
            for decoder in decoders:
                if not (decoder.finished or (self._is_page and decoder.lacks_only_ending(end))):
                    raise httpx.DecodingError("the compressed body is cut off")
            end = "exact"
        self._extensions[BODY_END] = end

    async def aclose(self) -> None:
        await self._raw.aclose()

    async def _counted(self) -> AsyncIterator[bytes]:
        async for chunk in self._raw:
            # Not before the first byte: a reply to HEAD declares a size too.
            if not self._received and self._declared_size.isdecimal():
                self._limit.check(int(self._declared_size))
            self._received += len(chunk)
            self._trace.received_bytes += len(chunk)
            self._limit.check(self._received)
            yield chunk

    async def _decoded(
        self, chunks: AsyncIterator[bytes], decoder: "Decoder", *, nested: bool
    ) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in chunks:
            if nested:
                await asyncio.sleep(0)  # A few bytes from the network can be megabytes of work here.
            for piece in decoder.decode(chunk):
                size += len(piece)
                self._limit.check(size)
                yield piece

    async def _end(self) -> BodyEnd:
        if self._is_framed:
            return "exact"
        if not self._declared_size:
            return "close"
        return "surplus" if self._is_page and await self._raw.has_surplus() else "exact"


def is_chunked(response: httpx.Response) -> bool:
    return "chunked" in response.headers.get("transfer-encoding", "").lower()


class Decoder(ABC):
    """Undoes one content coding."""

    @abstractmethod
    def decode(self, data: bytes) -> Iterator[bytes]:
        """Yield what `data` decodes to, in pieces of a bounded size."""

    @property
    @abstractmethod
    def finished(self) -> bool:
        """Whether the coding has reached its proper end."""

    def lacks_only_ending(self, end: BodyEnd) -> bool:
        """Whether an unfinished body has all of its content nevertheless."""
        return False


def decoders_for(content_encoding: str) -> list[Decoder]:
    """A decoder for each coding, outermost first. Other words, such as a misplaced charset, are ignored."""
    words = content_encoding.lower().replace(",", " ").split()
    codings = [word for word in reversed(words) if word in _DECODERS]
    if "compress" in words:
        raise httpx.DecodingError("unsupported content encoding: compress")
    if len(codings) > _MOST_CODINGS:
        raise httpx.DecodingError(f"more than {_MOST_CODINGS} content encodings")
    return [_DECODERS[coding]() for coding in codings]


def _damaged() -> httpx.DecodingError:
    return httpx.DecodingError("the compressed body is damaged")


class _Zlib(Decoder):
    """Decodes gzip, and deflate with its zlib header or, if `may_be_raw`, without."""

    _checksum: int
    _size: int

    def __init__(self, *, may_be_raw: bool = False) -> None:
        self._may_be_raw = may_be_raw
        self._start: bytes | None = b""
        self._begin(b"")

    def decode(self, data: bytes) -> Iterator[bytes]:
        if self._start is not None:
            data = self._start = self._start + data
            if len(data) < 2:
                return
            self._start = None
            self._begin(data, raw=self._may_be_raw and not _has_header(data))
        while True:
            if self._inflater.eof:
                if not data.startswith(_GZIP_START):
                    return  # stray output after the end, which browsers ignore too
                self._begin(data)
            try:
                piece = self._inflater.decompress(data, _STEP_BYTES)
            except zlib.error:
                raise _damaged() from None
            self._size += len(piece)
            self._checksum = (zlib.crc32 if self._is_gzip else zlib.adler32)(piece, self._checksum)
            yield piece
            data = self._inflater.unused_data or self._inflater.unconsumed_tail
            if not data and len(piece) < _STEP_BYTES:
                return

    @property
    def finished(self) -> bool:
        return self._inflater.eof

    def lacks_only_ending(self, end: BodyEnd) -> bool:
        """Some servers leave off the trailer, or flush and never finish. Adding the rest shows that."""
        if self._is_gzip:
            trailer = struct.pack("<II", self._checksum, self._size)
        else:
            trailer = struct.pack(">I", self._checksum)
        endings = [trailer[start:] for start in range(len(trailer))]
        if end == "exact":  # A server that crashes also stops after a flush, but cannot end its body.
            endings.append(_EMPTY_FINAL_BLOCK + trailer)
        return any(map(self._is_ended_by, endings))

    def _begin(self, start: bytes, *, raw: bool = False) -> None:
        self._inflater = zlib.decompressobj(-zlib.MAX_WBITS if raw else _GZIP_OR_ZLIB)
        self._is_gzip = start.startswith(_GZIP_START)
        self._checksum = 0 if self._is_gzip else 1
        self._size = 0

    def _is_ended_by(self, ending: bytes) -> bool:
        inflater = self._inflater.copy()
        with suppress(zlib.error):
            return not inflater.decompress(ending) and inflater.eof and not inflater.unused_data
        return False


def _has_header(deflated: bytes) -> bool:
    try:
        zlib.decompressobj(_GZIP_OR_ZLIB).decompress(deflated[:2])
    except zlib.error:
        return False
    return True


class _Brotli(Decoder):
    def __init__(self) -> None:
        import brotli  # type: ignore[import-untyped]

        self._decompressor = brotli.Decompressor()
        self._error: type[Exception] = brotli.error

    @property
    def finished(self) -> bool:
        return bool(self._decompressor.is_finished())

    def decode(self, data: bytes) -> Iterator[bytes]:
        try:
            while not self.finished and (
                piece := self._decompressor.process(data, output_buffer_limit=_STEP_BYTES)
            ):
                yield piece
                data = b""
        except self._error:
            raise _damaged() from None


class _Zstandard(Decoder):
    def __init__(self) -> None:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        self._zstd = zstd
        self._frame = zstd.ZstdDecompressor()

    @property
    def finished(self) -> bool:
        return self._frame.eof

    def decode(self, data: bytes) -> Iterator[bytes]:
        while data or not (self._frame.eof or self._frame.needs_input):
            if self._frame.eof:
                self._frame = self._zstd.ZstdDecompressor()
            try:
                yield self._frame.decompress(data, _STEP_BYTES)
            except self._zstd.ZstdError:
                raise _damaged() from None
            data = self._frame.unused_data


_DECODERS: dict[str, Callable[[], Decoder]] = {
    "gzip": _Zlib,
    "x-gzip": _Zlib,
    "deflate": partial(_Zlib, may_be_raw=True),
    "br": _Brotli,
    "zstd": _Zstandard,
}
