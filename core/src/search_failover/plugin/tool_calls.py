"""Calls one tool of a provider's hosted MCP server, without a key or a session."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from search_failover.models.errors import AuthFailure, EngineError, QuotaExhausted, RateLimited, ServerError
from search_failover.plugin.engine import Context
from search_failover.plugin.wire import UNKNOWN_LIMIT_S, dig, keyless_error, objects

if TYPE_CHECKING:
    import httpx

# MCP has no code for any of these, so a tool's text is all that there is. The first match wins.
_REFUSALS: dict[str, type[EngineError]] = {
    r"rate.?limit|too many requests|\b429\b": RateLimited,
    r"\b402\b|insufficient credit|payment required|quota|limit (?:reached|exceeded)": QuotaExhausted,
    r"\b401\b|unauthori[sz]ed": AuthFailure,
}


@dataclass(frozen=True, slots=True)
class ToolResult:
    """What a tool answered. Servers send refusals as results too, with or without `failed`."""

    text: str
    failed: bool = False
    structured: Any = None
    meta: Mapping[str, Any] = field(default_factory=dict)

    def json(self) -> dict[str, Any] | None:
        """The JSON object that it holds, unless it failed or is prose."""
        content = self.structured or _parsed(self.text)
        return content if isinstance(content, dict) and not self.failed else None

    def error(self) -> EngineError:
        """The error for a result that is not an answer. A refusal's text is left out, being an advert."""
        for words, kind in _REFUSALS.items():
            if re.search(words, self.text[:500], re.IGNORECASE):
                return kind(cooldown=UNKNOWN_LIMIT_S if kind is RateLimited else None)
        return ServerError(self.text if self.failed else "invalid_response")


async def call_tool(context: Context[Any], url: str, tool: str, arguments: Mapping[str, Any]) -> ToolResult:
    """Send `tools/call` to `url`, which is moved under the user's `base_url` with its query."""
    endpoint = urlsplit(url)
    response = await context.http.post(
        context.url(endpoint._replace(query="").geturl()),
        params=endpoint.query or None,
        headers={"Accept": "application/json, text/event-stream"},
        json={
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": tool, "arguments": arguments},
        },
    )
    if not response.is_success:
        raise keyless_error(response)
    answer = next(filter(_is_answer, map(_parsed, _messages(response))), None)
    if not isinstance(result := dig(answer, "result"), dict):
        message = dig(answer, "error", "message")
        raise ToolResult(message if isinstance(message, str) else "invalid_response", failed=True).error()
    texts = (part.get("text") for part in objects(result.get("content", [])))
    return ToolResult(
        text="\n".join(text for text in texts if isinstance(text, str)),
        failed=bool(result.get("isError")),
        structured=result.get("structuredContent"),
        meta=meta if isinstance(meta := result.get("_meta"), dict) else {},
    )


def _messages(response: "httpx.Response") -> Iterator[bytes]:
    """The body, or the data of each event in it. Lines are cut as bytes, since text has more line breaks."""
    if response.content.lstrip().startswith(b"{"):
        yield response.content
        return
    data: list[bytes] = []
    for line in [*response.content.splitlines(), b""]:
        if line.startswith(b"data:"):
            data.append(line.removeprefix(b"data:"))
        elif data and not line:
            yield b"\n".join(data)
            data = []


def _is_answer(message: Any) -> bool:
    """Notifications may come first. A stream answers one request, so ids need no matching."""
    return isinstance(message, dict) and ("result" in message or "error" in message)


def _parsed(text: str | bytes) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None
