"""`/mcp`: the SDK's streamable HTTP, with a bound on calls in flight and with no session kept.

Keeping none lets any replica answer any request, and a restart go unnoticed. The SDK then loses the
cancellations of clients from before 2026-07-28, which come as separate requests; they are matched up here.
"""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
from mcp.server.lowlevel import Server
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.types import INTERNAL_ERROR
from pydantic import AliasPath, BaseModel, Field, ValidationError
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import Message, Receive, Scope, Send

BODY_PATIENCE_S = 10

RequestId = int | str | None


class _Envelope(BaseModel):
    """The little of a message that is needed here. Judging the rest is left to the SDK."""

    method: str = ""
    id: RequestId = None
    cancelled_id: RequestId = Field(default=None, validation_alias=AliasPath("params", "requestId"))
    progress_token: Any = Field(default=None, validation_alias=AliasPath("params", "_meta", "progressToken"))


class Endpoint:
    def __init__(self, server: Server[None], max_calls: int) -> None:
        # No tool takes an argument from a header. Otherwise the SDK lists the tools on each call to check.
        server.get_tool_input_schema = lambda name: None
        # Plain JSON costs far less than an event stream, but cannot carry progress.
        self._plain = StreamableHTTPSessionManager(server, stateless=True, json_response=True)
        self._streaming = StreamableHTTPSessionManager(server, stateless=True)
        self._max_calls = max_calls
        self._cancellable: dict[tuple[str | None, RequestId], anyio.CancelScope] = {}
        self.in_flight = 0
        self.refused = 0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._plain.run(), self._streaming.run():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            async with asyncio.timeout(BODY_PATIENCE_S):
                body = await request.body()
        except (TimeoutError, ClientDisconnect):
            late = PlainTextResponse("The request's body did not arrive.", 408, {"Connection": "close"})
            await late(scope, receive, send)
            return
        message, session = _read_envelope(body), request.headers.get(MCP_SESSION_ID_HEADER)
        if message.method == "tools/call":
            await self._call(request, message, session, send)
            return
        if message.method == "initialize":
            send = _naming_a_session(send)
        cancelling = session and message.method == "notifications/cancelled"
        if cancelling and (call := self._cancellable.get((session, message.cancelled_id))):
            call.cancel()
        await self._plain.handle_request(scope, _replaying(body, receive), send)

    async def _call(self, request: Request, message: _Envelope, session: str | None, send: Send) -> None:
        if self.in_flight >= self._max_calls:
            self.refused += 1
            why = f"The server is busy with {self._max_calls} calls, and no engine was asked. Try again."
            busy = {"jsonrpc": "2.0", "id": message.id, "error": {"code": INTERNAL_ERROR, "message": why}}
            await JSONResponse(busy, 503, {"Retry-After": "1"})(request.scope, request.receive, send)
            return
        manager = self._plain if message.progress_token is None else self._streaming
        receive, reply = _replaying(await request.body(), request.receive), _Reply(send)
        with anyio.CancelScope() as call:
            name = (session, message.id)
            self._cancellable[name] = call
            self.in_flight += 1
            watcher = asyncio.create_task(_cancel_on_hang_up(request.receive, call))
            try:
                await manager.handle_request(request.scope, receive, reply.send)
            finally:
                watcher.cancel()
                self.in_flight -= 1
                self._cancellable.pop(name, None)
        if call.cancel_called:
            await reply.end()


class _Reply:
    """Follows how much of a reply is sent, since even a cancelled call's must be brought to an end."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._started = self._ended = False

    async def send(self, message: Message) -> None:
        await self._send(message)
        self._started = True
        self._ended = message["type"] == "http.response.body" and not message.get("more_body")

    async def end(self) -> None:
        """With no message: clients report an answer to a call that they cancelled as an error."""
        if not self._started:
            headers = [(b"content-type", b"text/event-stream")]
            await self._send({"type": "http.response.start", "status": 200, "headers": headers})
        if not self._ended:
            await self._send({"type": "http.response.body", "body": b""})


async def _cancel_on_hang_up(receive: Receive, call: anyio.CancelScope) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    call.cancel()


def _read_envelope(body: bytes) -> _Envelope:
    try:
        return _Envelope.model_validate_json(body)
    except ValidationError:
        # It may still be a call, so it counts as one.
        return _Envelope(method="tools/call")


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _naming_a_session(send: Send) -> Send:
    """The name is stored nowhere. It only keeps one client from cancelling another's request."""

    async def send_with_name(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message)[MCP_SESSION_ID_HEADER] = secrets.token_hex(16)
        await send(message)

    return send_with_name
