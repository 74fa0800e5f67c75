"""An MCP or JSON client on one connection, lean enough to load a server from the same two cores."""

import asyncio
import json
import re
from urllib.parse import urlsplit

MODERN, LEGACY = "2026-07-28", "2025-11-25"
_META = {"io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {}}


class Caller:
    def __init__(self, url, era=MODERN):
        self._address = urlsplit(url)
        self._era = era
        self._session = ""

    async def __aenter__(self):
        self._reader, self._writer = await asyncio.open_connection(self._address.hostname, self._address.port)
        if self._era == LEGACY:
            client = {"name": "caller", "version": "0"}
            await self._post(
                "initialize", {"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": client}
            )
            await self._post("notifications/initialized", {})
        return self

    async def __aexit__(self, *exception):
        self._writer.close()

    async def call(self, tool, **arguments):
        """The tool's JSON, with `failed` added."""
        params = {"name": tool, "arguments": arguments} | ({"_meta": _META} if self._era == MODERN else {})
        body = await self._post("tools/call", params, f"mcp-name: {tool}\r\n")
        result = json.loads(body[body.index(b"{") :])["result"]
        return json.loads(result["content"][0]["text"]) | {"failed": result.get("isError", False)}

    async def _post(self, method, params, more_headers=""):
        message = {"jsonrpc": "2.0", "method": method, "params": params}
        body = json.dumps(message if method.startswith("notifications/") else message | {"id": 1})
        headers = (
            f"accept: application/json, text/event-stream\r\nmcp-protocol-version: {self._era}\r\n"
            f"mcp-method: {method}\r\n{more_headers}{self._session}"
        )
        return await self.post("/mcp", body, headers)

    async def post(self, path, body, headers):
        self._writer.write(
            f"POST {path} HTTP/1.1\r\nhost: {self._address.netloc}\r\ncontent-type: application/json\r\n"
            f"{headers}content-length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = (await self._reader.readuntil(b"\r\n\r\n")).decode()
        if session := re.search(r"mcp-session-id: .*\r\n", head):
            self._session = session[0]
        if length := re.search(r"content-length: (\d+)", head):
            return await self._reader.readexactly(int(length[1]))
        chunks = b""
        while size := int(await self._reader.readuntil(b"\r\n"), 16):
            chunks += (await self._reader.readexactly(size + 2))[:-2]
        await self._reader.readexactly(2)
        return chunks


async def call_once(url, tool, **arguments):
    async with Caller(url) as caller:
        return await caller.call(tool, **arguments)
