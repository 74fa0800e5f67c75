"""Serves MCP on stdin and stdout.

The SDK's own transport hands each read, write and flush to a worker thread, which takes longer than a cached
search does. This one reads and writes on the event loop.
"""

import asyncio
import json
import os
import stat
import sys
import threading
from contextlib import suppress
from typing import Self

import anyio
from mcp.server.lowlevel import Server
from mcp.shared.message import SessionMessage
from mcp.types import INVALID_REQUEST, PARSE_ERROR, JSONRPCNotification, jsonrpc_message_adapter

MAX_MESSAGE_BYTES = 4_000_000
_LAST_TURNS = 50


class _Stdio:
    """Lines in and out, on descriptors of its own."""

    def __init__(self) -> None:
        # From here on, a stray print goes to stderr, and a child process cannot read our input.
        self._input = os.dup(0)
        self._output = os.dup(1)
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self._loop = asyncio.get_running_loop()
        self._received = asyncio.StreamReader(limit=MAX_MESSAGE_BYTES)
        self._open = True
        self._writing = asyncio.Lock()
        # Event loops cannot watch a file (on macOS they try, and never see its end), nor anything on Windows.
        kind = stat.S_IFMT(os.fstat(self._input).st_mode)
        self._watching = False
        if sys.platform != "win32" and kind in (stat.S_IFIFO, stat.S_IFSOCK):
            self._watching = True
            self._loop.add_reader(self._input, lambda: self._receive(self._read()))
            # A client that is slow to read must not stop us from reading, or from timing requests.
            os.set_blocking(self._output, os.isatty(self._output))
        else:
            threading.Thread(target=self._read_in_thread, daemon=True).start()

    async def read_line(self) -> bytes | None:
        """None at the end of input."""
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
                await self.refuse(
                    None, INVALID_REQUEST, f"The message is larger than {MAX_MESSAGE_BYTES} bytes."
                )
            elif line.strip():
                return line
        # The end of input cancels every call, so first let the loop answer what needs no provider.
        for _ in range(_LAST_TURNS):
            await asyncio.sleep(0.001)
        return None

    async def refuse(self, request_id: int | str | None, code: int, why: str) -> None:
        await self.write(
            json.dumps({"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": why}})
        )

    async def write(self, text: str) -> None:
        rest = memoryview(f"{text}\n".encode())
        async with self._writing:
            while rest:
                try:
                    rest = rest[os.write(self._output, rest) :]
                except BlockingIOError:
                    await self._until_writable()
                except OSError:
                    self._receive(b"")
                    break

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


class _Messages:
    """Both of the streams that `Server.run` takes."""

    def __init__(self, stdio: _Stdio) -> None:
        self._stdio = stdio

    async def send(self, item: SessionMessage, /) -> None:
        # Half a line would spoil the next one too.
        with anyio.CancelScope(shield=True):
            await self._stdio.write(item.message.model_dump_json(by_alias=True, exclude_unset=True))

    async def receive(self) -> SessionMessage | Exception:
        while line := await self._stdio.read_line():
            if message := await self._understand(line.decode("utf-8-sig", errors="replace")):
                return message
        raise anyio.EndOfStream

    async def _understand(self, line: str) -> SessionMessage | None:
        try:
            sent = json.loads(line)
        except (ValueError, RecursionError):
            await self._stdio.refuse(None, PARSE_ERROR, "Parse error")
            return None
        request_id = sent.get("id") if isinstance(sent, dict) else None
        with suppress(ValueError):
            message = jsonrpc_message_adapter.validate_json(line, by_name=False)
            # A request whose id is invalid would pass for a notification, and never be answered.
            if (
                not isinstance(message, JSONRPCNotification)
                or "id" not in sent
                or message.method.startswith("notifications/")
            ):
                return SessionMessage(message)
        await self._stdio.refuse(
            request_id if type(request_id) in (int, str) else None, INVALID_REQUEST, "Invalid request"
        )
        return None

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> SessionMessage | Exception:
        try:
            return await self.receive()
        except anyio.EndOfStream:
            raise StopAsyncIteration from None

    async def aclose(self) -> None:
        """The descriptors last as long as the process."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.aclose()


async def serve_stdio(server: Server[None]) -> None:
    if sys.stdin.isatty():
        print(
            "Serving MCP on stdin and stdout. For the commands, run: search-failover --help", file=sys.stderr
        )
    messages = _Messages(_Stdio())
    await server.run(messages, messages, server.create_initialization_options())
