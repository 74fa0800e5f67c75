"""Serves MCP on stdin and stdout.

The SDK's own streams hand each read, write and flush to a worker thread, which takes longer than a cached
search does. These keep its framing, but read and write on the event loop.
"""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator
from typing import Any, cast

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

MAX_MESSAGE_BYTES = 4_000_000
_LAST_TURNS = 50
_TOO_LARGE = (
    f'{{"jsonrpc":"2.0","id":null,"error":{{"code":-32600,'
    f'"message":"The message is larger than {MAX_MESSAGE_BYTES} bytes."}}}}\n'
)


class _Wire:
    def __init__(self) -> None:
        # From here on, a stray print goes to stderr, and a child process cannot read our input.
        self._input = os.dup(0)
        self._output = os.dup(1)
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self._loop = asyncio.get_running_loop()
        self._received = asyncio.StreamReader(limit=MAX_MESSAGE_BYTES)
        self._open = self._watching = True
        self._writing = asyncio.Lock()
        try:
            self._loop.add_reader(self._input, lambda: self._receive(self._read()))
            # A client that is slow to read must not stop us from reading, or from timing requests.
            os.set_blocking(self._output, os.isatty(self._output))
        except (NotImplementedError, OSError):
            # Event loops cannot watch a regular file, nor a pipe on Windows.
            self._watching = False
            threading.Thread(target=self._read_in_thread, daemon=True).start()

    async def __aiter__(self) -> AsyncIterator[str]:
        too_large = False
        while not self._received.at_eof():
            try:
                line = await self._received.readuntil(b"\n")
            except asyncio.IncompleteReadError as ending:
                line = ending.partial
            except asyncio.LimitOverrunError as overrun:
                await self._received.readexactly(overrun.consumed)
                too_large = True
                continue
            if too_large:
                too_large = False
                await self.write(_TOO_LARGE)
            elif line.strip():
                yield line.decode("utf-8-sig", errors="replace")
        # The end of input cancels every call, so first let the loop answer what needs no provider.
        for _ in range(_LAST_TURNS):
            await asyncio.sleep(0.001)

    async def write(self, text: str) -> None:
        rest = memoryview(text.encode())
        async with self._writing:
            while rest:
                try:
                    rest = rest[os.write(self._output, rest) :]
                except BlockingIOError:
                    await self._until_writable()
                except OSError:
                    self._receive(b"")
                    break

    async def flush(self) -> None:
        """`write` has already."""

    async def _until_writable(self) -> None:
        writable = asyncio.Event()
        self._loop.add_writer(self._output, writable.set)
        try:
            await writable.wait()
        finally:
            self._loop.remove_writer(self._output)

    def _read(self) -> bytes:
        try:
            return os.read(self._input, 65536)
        except OSError:
            return b""

    def _read_in_thread(self) -> None:
        while data := self._read():
            self._loop.call_soon_threadsafe(self._receive, data)
        self._loop.call_soon_threadsafe(self._receive, b"")

    def _receive(self, data: bytes) -> None:
        if data and self._open:
            self._received.feed_data(data)
        elif self._open:
            self._open = False
            self._received.feed_eof()
            if self._watching:
                self._loop.remove_reader(self._input)


async def serve_stdio(server: Server[None]) -> None:
    if sys.stdin.isatty():
        print(
            "Serving MCP on stdin and stdout. For the commands, run: search-failover --help", file=sys.stderr
        )
    wire = cast(Any, _Wire())
    async with stdio_server(wire, wire) as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
