"""Undoes a content encoding in small steps, so that a compression bomb can be stopped in time."""

import sys
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Protocol

import httpx

_STEP_BYTES = 256 * 1024
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_GZIP_START = b"\x1f"


class Decoder(Protocol):
    @property
    def finished(self) -> bool: ...

    def decode(self, data: bytes) -> Iterator[bytes]: ...


def decoder_for(content_encoding: str) -> Decoder | None:
    """Words that name no coding, such as a charset put in the wrong header, are passed over."""
    named = content_encoding.lower().replace(",", " ").split()
    match [word for word in named if word in _DECODERS or word == "compress"]:
        case []:
            return None
        case [coding] if coding in _DECODERS:
            return _DECODERS[coding]()
        case codings:
            raise httpx.DecodingError(f"unsupported content encoding: {', '.join(codings[:3])}")


def _damaged() -> httpx.DecodingError:
    return httpx.DecodingError("the compressed body is damaged")


class _Zlib:
    def __init__(self, *, may_be_raw: bool = False) -> None:
        self._inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
        self._start: bytes | None = b"" if may_be_raw else None

    @property
    def finished(self) -> bool:
        return self._inflater.eof

    def decode(self, data: bytes) -> Iterator[bytes]:
        if self._start is not None:
            data = self._start = self._start + data
            if len(data) < 2:
                return
            self._start = None
            self._inflater = zlib.decompressobj(_GZIP_OR_ZLIB if _has_header(data) else -zlib.MAX_WBITS)
        while True:
            if self._inflater.eof:
                if not data.startswith(_GZIP_START):
                    return  # stray output after the end, which browsers ignore too
                self._inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
            try:
                piece = self._inflater.decompress(data, _STEP_BYTES)
            except zlib.error:
                raise _damaged() from None
            yield piece
            data = self._inflater.unused_data or self._inflater.unconsumed_tail
            if not data and len(piece) < _STEP_BYTES:
                return


def _has_header(deflated: bytes) -> bool:
    try:
        zlib.decompressobj(_GZIP_OR_ZLIB).decompress(deflated[:2])
    except zlib.error:
        return False
    return True


class _Brotli:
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


class _Zstandard:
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
