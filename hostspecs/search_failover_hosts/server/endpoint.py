"""`/mcp`: the SDK's streamable HTTP, with a bound on calls in flight and with no session kept.

Keeping none lets any replica answer any request, and a restart go unnoticed. The SDK then loses the
cancellations of clients from before 2026-07-28, which come as separate requests; they are matched up here.
"""

import asyncio
import json
import secrets
from typing import Any

import anyio
from mcp.server.lowlevel import Server
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER, REQUEST_CANCELLED
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.types import INTERNAL_ERROR
from pydantic import BaseModel, Field, ValidationError
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import Message, Receive, Scope, Send

BODY_PATIENCE_S = 10

RequestId = int | str | None


class _Params(BaseModel):
    cancelled_id: RequestId = Field(default=None, alias="requestId")


class _Envelope(BaseModel):
    """The little of a message that is needed here. Judging the rest is left to the SDK."""

    method: str = ""
    id: RequestId = None
    params: _Params | None = None


class Endpoint:
    def __init__(self, server: Server[None], max_calls: int) -> None:
        # No tool takes an argument from a header. Otherwise the SDK lists the tools on each call to check.
        server.get_tool_input_schema = lambda name: None
        self.manager = StreamableHTTPSessionManager(server, stateless=True)
        self.in_flight = 0
        self.refused = 0
        self._max_calls = max_calls
        self._cancellable: dict[tuple[str, RequestId], anyio.CancelScope] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            async with asyncio.timeout(BODY_PATIENCE_S):
                body = await request.body()
        except (TimeoutError, ClientDisconnect):
            late = PlainTextResponse("The request's body did not arrive.", 408, {"Connection": "close"})
            await late(scope, receive, send)
            return
        message, session = _read_envelope(body), request.headers.get(MCP_SESSION_ID_HEADER, "")
        receive = _replaying(body, receive)
        if message.method == "tools/call":
            await self._call(session, message.id, scope, receive, send)
            return
        if message.method == "initialize":
            send = _naming_a_session(send)
        elif (
            message.method == "notifications/cancelled"
            and message.params
            and (call := self._cancellable.get((session, message.params.cancelled_id)))
        ):
            call.cancel()
        await self.manager.handle_request(scope, receive, send)

    async def _call(self, session: str, call: RequestId, scope: Scope, receive: Receive, send: Send) -> None:
        if self.in_flight >= self._max_calls:
            self.refused += 1
            why = f"The server is busy with {self._max_calls} calls, and no engine was asked. Try again."
            busy = JSONResponse(_error(call, INTERNAL_ERROR, why), 503, {"Retry-After": "1"})
            await busy(scope, receive, send)
            return
        self.in_flight += 1
        try:
            if session:
                await self._until_cancelled(session, call, scope, receive, send)
            else:
                await self.manager.handle_request(scope, receive, send)
        finally:
            self.in_flight -= 1

    async def _until_cancelled(
        self, session: str, call: RequestId, scope: Scope, receive: Receive, send: Send
    ) -> None:
        last_sent: Message | None = None

        async def send_and_note(message: Message) -> None:
            nonlocal last_sent
            await send(message)
            last_sent = message

        with anyio.CancelScope() as cancellation:
            self._cancellable[session, call] = cancellation
            try:
                await self.manager.handle_request(scope, receive, send_and_note)
            finally:
                self._cancellable.pop((session, call), None)
        if not cancellation.cancel_called:
            return
        # These clients expect even a cancelled request's stream to end with a reply.
        reply = _error(call, REQUEST_CANCELLED, "Request cancelled")
        if last_sent is None:
            await JSONResponse(reply)(scope, receive, send)
        elif last_sent["type"] == "http.response.start" or last_sent.get("more_body"):
            event = f"event: message\r\ndata: {json.dumps(reply)}\r\n\r\n"
            await send({"type": "http.response.body", "body": event.encode()})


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


def _error(call: RequestId, code: int, message: str) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": call, "error": {"code": code, "message": message}}
