"""`/mcp`: the SDK's streamable HTTP, with no session kept.

Keeping none lets any replica answer any request, and a restart go unnoticed. The SDK then loses the
cancellations of clients from before 2026-07-28, which come as separate requests; they are matched up here.
"""

import secrets
from typing import Any

import anyio
from mcp.server.lowlevel import Server
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.types import INTERNAL_ERROR
from pydantic import AliasPath, BaseModel, Field, ValidationError
from starlette.datastructures import MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import Message, Receive, Scope, Send

from search_failover_hosts.server.calls import ConcurrencyLimit
from search_failover_hosts.server.errors import STATUSES, ApiError
from search_failover_hosts.server.handlers import REQUEST_CONTEXT

RequestId = int | str | None


class _Envelope(BaseModel):
    """The few fields of a message that are needed here. The SDK validates the rest."""

    method: str = ""
    id: RequestId = None
    cancelled_id: RequestId = Field(default=None, validation_alias=AliasPath("params", "requestId"))
    progress_token: Any = Field(default=None, validation_alias=AliasPath("params", "_meta", "progressToken"))


class Endpoint:
    def __init__(self, server: Server[None], limit: ConcurrencyLimit) -> None:
        # No tool takes an argument from a header. Otherwise the SDK lists the tools on each call to check.
        server.get_tool_input_schema = lambda name: None
        # Plain JSON costs far less than an event stream, but cannot carry progress.
        self._plain = StreamableHTTPSessionManager(server, stateless=True, json_response=True)
        self._streaming = StreamableHTTPSessionManager(server, stateless=True)
        self._limit = limit
        self._cancellable: dict[tuple[str | None, RequestId], anyio.CancelScope] = {}

    async def live(self, receive: Receive, send: Send) -> None:
        """ASGI's lifespan."""
        await receive()
        async with self._plain.run(), self._streaming.run():
            await send({"type": "lifespan.startup.complete"})
            await receive()
        await send({"type": "lifespan.shutdown.complete"})

    async def serve(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        headers = MutableHeaders(scope=scope)
        # In HTTP, no Accept header means any type. The SDK takes it for none.
        headers.setdefault("accept", "*/*")
        message, session = _read_envelope(body), headers.get(MCP_SESSION_ID_HEADER)
        if message.method == "tools/call":
            await self._call(scope, body, message, session, receive, send)
            return
        if message.method == "initialize":
            send = _naming_a_session(send)
        cancelling = session and message.method == "notifications/cancelled"
        if cancelling and (call := self._cancellable.get((session, message.cancelled_id))):
            call.cancel()
        await self._plain.handle_request(scope, _replaying(body, receive), send)

    async def _call(
        self, scope: Scope, body: bytes, message: _Envelope, session: str | None, receive: Receive, send: Send
    ) -> None:
        manager = self._plain if message.progress_token is None else self._streaming
        name, reply = (session, message.id), _Reply(send)
        try:
            with self._limit.admitted(receive) as call:
                self._cancellable[name] = call
                try:
                    await manager.handle_request(scope, _replaying(body, receive), reply.send)
                finally:
                    self._cancellable.pop(name, None)
        except ApiError as busy:
            scope[REQUEST_CONTEXT].log_error(busy)
            error = {
                "jsonrpc": "2.0",
                "id": message.id,
                "error": {"code": INTERNAL_ERROR, "message": str(busy)},
            }
            await JSONResponse(error, STATUSES[busy.code], busy.headers)(scope, receive, send)
            return
        if call.cancel_called:
            await reply.end()


class _Reply:
    """Tracks how much of a response has been sent, so that a cancelled call's response can be closed."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._started = self._ended = False

    async def send(self, message: Message) -> None:
        await self._send(message)
        self._started = True
        self._ended = message["type"] == "http.response.body" and not message.get("more_body")

    async def end(self) -> None:
        """Closes the response empty, since clients report an answer to a cancelled call as an error."""
        if not self._started:
            headers = [(b"content-type", b"text/event-stream")]
            await self._send({"type": "http.response.start", "status": 200, "headers": headers})
        if not self._ended:
            await self._send({"type": "http.response.body", "body": b""})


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
    """Adds a session id, which is stored nowhere. It keeps one client from cancelling another's request."""

    async def send_with_name(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message)[MCP_SESSION_ID_HEADER] = secrets.token_hex(16)
        await send(message)

    return send_with_name
