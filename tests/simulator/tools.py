"""The replies of a hosted MCP server that takes a bare `tools/call`."""

import json

from .messages import Reply
from .rules import anything, one_of, shape

FIREWALL = Reply(403, "<!DOCTYPE html><title>Attention Required!</title><h1>You have been blocked</h1>")
PROGRESS = {"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info", "data": "ok"}}


def stream(*messages):
    events = (f"event: message\ndata: {json.dumps(it, ensure_ascii=False)}\n\n" for it in messages)
    return Reply(200, "".join(events), {"Content-Type": "text/event-stream"})


def result(content, **fields):
    text = content if isinstance(content, str) else json.dumps(content)
    return {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": text}], **fields}}


def rpc_error(message, code=-32000):
    return {"jsonrpc": "2.0", "id": 1, "error": {"code": code, "message": message}}


class ToolServer:
    """Mixed into a protocol whose keyless use goes to `/mcp`."""

    tools = {}
    """Tool name to search or fetch."""

    def route(self, request):
        if request.path != "/mcp":
            return super().route(request)
        return self.tools.get((request.json or {}).get("params", {}).get("name"))

    def is_keyless(self, request):
        return request.path == "/mcp"

    def arguments(self, request):
        accepted = request.headers.get("accept", "")
        self.require("application/json" in accepted and "text/event-stream" in accepted, "not acceptable")
        call = self.check(
            request.json,
            required=["jsonrpc", "id", "method", "params"],
            jsonrpc=one_of("2.0"),
            id=anything,
            method=one_of("tools/call"),
            params=shape(["name", "arguments"], name=anything, arguments=anything),
        )
        return call["params"]["arguments"]
