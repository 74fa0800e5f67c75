"""Serves MCP on stdin and stdout.

The SDK's own streams hand each read, write and flush to a worker thread, which takes longer than a cached
search does. These keep its framing, with one reading thread and direct writes.
"""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, BinaryIO, cast

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

MAX_MESSAGE_BYTES = 4_000_000
_TOO_LARGE = (
    f'{{"jsonrpc":"2.0","id":null,"error":{{"code":-32600,'
    f'"message":"The message is larger than {MAX_MESSAGE_BYTES} bytes."}}}}\n'
)


class _Wire:
    def __init__(self) -> None:
        # From here on, a stray print goes to stderr, and a child process cannot read our input.
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self._lines: asyncio.Queue[bytes] = asyncio.Queue()

    async def __aiter__(self) -> AsyncIterator[str]:
        reading = (self._input, asyncio.get_running_loop())
        threading.Thread(target=self._read, args=reading, daemon=True).start()
        while line := await self._lines.get():
            if len(line) > MAX_MESSAGE_BYTES:
                await self.write(_TOO_LARGE)
            elif not line.isspace():
                yield line.decode("utf-8-sig", errors="replace")

    async def write(self, text: str) -> None:
        try:
            self._output.write(text.encode())
            self._output.flush()
        except OSError:
            self._lines.put_nowait(b"")

    async def flush(self) -> None:
        """`write` has already."""

    def _read(self, file: BinaryIO, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(OSError):
            while line := file.readline(MAX_MESSAGE_BYTES + 1):
                loop.call_soon_threadsafe(self._lines.put_nowait, line)
                while line and not line.endswith(b"\n"):
                    line = file.readline(MAX_MESSAGE_BYTES)
        loop.call_soon_threadsafe(self._lines.put_nowait, b"")


async def serve_stdio(server: Server[None]) -> None:
    if sys.stdin.isatty():
        print(
            "Serving MCP on stdin and stdout. For the commands, run: search-failover --help", file=sys.stderr
        )
    wire = cast(Any, _Wire())
    async with stdio_server(wire, wire) as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
