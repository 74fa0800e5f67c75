"""Turns MCP tool calls into gateway calls, and replies into one text block."""

import asyncio
import itertools
import json
import logging
import os
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError
from mcp.types import INVALID_PARAMS, CallToolRequestParams, CallToolResult, ListToolsResult, TextContent

from search_failover import CallFailed, ConfigError, GatewayError
from search_failover.hosting import FETCH, SEARCH, Locations, Note, PastTheEnd, Remark, in_words, read_json
from search_failover_hosts import __version__
from search_failover_hosts.server.tools import INSTRUCTIONS, tools

if TYPE_CHECKING:
    from search_failover import FetchReply, Gateway, SearchReply

log = logging.getLogger(__name__)
PROGRESS_EVERY_S = 2.0
_WARM_UP_AFTER_S = 0.05
_ON = ("on", "true", "1", "yes")
_ARGUMENTS: dict[str, dict[str, str]] = {
    tool.name: {name.replace("_", ""): name for name in tool.schema()["properties"]}
    for tool in (SEARCH, FETCH)
} | {"status": {}}


class Handlers:
    """The gateway, and core itself, load after the tools are listed: hosts do not wait long for that."""

    def __init__(self, open_gateway: Callable[[], "Gateway"], *, smart: bool | None = None) -> None:
        self._open_gateway = open_gateway
        self._smart = smart

    @cached_property
    def gateway(self) -> "Gateway":
        return self._open_gateway()

    def server(self) -> Server[None]:
        return Server(
            "search-failover",
            version=__version__,
            instructions=INSTRUCTIONS,
            lifespan=self._lifespan,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )

    @asynccontextmanager
    async def _lifespan(self, server: Server[None]) -> AsyncIterator[None]:
        try:
            yield
        finally:
            if "gateway" in vars(self):
                await self.gateway.aclose()

    async def _list_tools(self, context: ServerRequestContext[None], params: object) -> ListToolsResult:
        asyncio.get_running_loop().call_later(_WARM_UP_AFTER_S, lambda: self.gateway)
        return ListToolsResult(tools=tools(self._on_request()))

    def _on_request(self) -> dict[str, str | None]:
        with suppress(ConfigError):
            # Few configs have such engines, and the rest should not wait for the gateway to load.
            if "gateway" in vars(self) or "on_request" in str(read_json(Locations.of(os.environ).config)):
                return self.gateway.on_request
        return {}

    async def _call_tool(
        self, context: ServerRequestContext[None], params: CallToolRequestParams
    ) -> CallToolResult:
        if params.name not in _ARGUMENTS:
            raise MCPError(INVALID_PARAMS, f"There is no such tool; use {', '.join(_ARGUMENTS)}.")
        meta: Mapping[str, Any] = context.meta or {}
        arguments, unknown = _sort_arguments(params.name, params.arguments or {})
        smart = self._smart_for(context, meta)
        progress = asyncio.create_task(_report_progress(context)) if "progress_token" in meta else None
        try:
            if params.name == "status":
                return _text((await self.gateway.status(smart=smart)).to_json())
            if params.name == "search":
                reply: SearchReply | FetchReply = await self.gateway.search(
                    arguments.pop("query", ""), **arguments, smart=smart
                )
            else:
                reply = await self.gateway.fetch(arguments.pop("url", ""), **arguments, smart=smart)
        except CallFailed as failure:
            return _reply(failure.reply, unknown, meta, is_error=True)
        except GatewayError as error:
            # Some hosts do not show the model that a result is an error, so the text must.
            start = "Error:" if isinstance(error, PastTheEnd) else "Error, and no engine was asked."
            return _text(f"{start} {in_words([error.note, *_ignored(unknown)])}", is_error=True)
        except Exception as error:
            log.exception("The %s tool failed", params.name)
            return _text(
                f"Error: {params.name} failed inside the gateway ({type(error).__name__}).", is_error=True
            )
        finally:
            if progress:
                progress.cancel()
        return _reply(reply, unknown, meta)

    def _smart_for(self, context: ServerRequestContext[None], meta: Mapping[str, Any]) -> bool | None:
        """The host's or the user's switch, never the model's. Any that is not plainly on means off."""
        header = context.request.headers.get("x-smart-search") if context.request else None
        switches = [
            value for value in (self._smart, header, meta.get("search-failover/smart")) if value is not None
        ]
        return all(str(value).strip().lower() in _ON for value in switches) if switches else None


def _sort_arguments(tool: str, given: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    known: dict[str, Any] = {}
    unknown = []
    for name, value in given.items():
        if proper := _ARGUMENTS[tool].get(name.lower().replace("_", "")):
            known[proper] = known.get(proper) if value is None else value
        elif name != "wait_for_previous":  # Gemini CLI adds this to every tool
            unknown.append(json.dumps(name[:40]))
    return known, unknown[:5]


async def _report_progress(context: ServerRequestContext[None]) -> None:
    """Keeps hosts that time out on silence waiting for a slow engine."""
    for beat in itertools.count(1):
        await asyncio.sleep(PROGRESS_EVERY_S)
        waited = beat * PROGRESS_EVERY_S
        await context.session.report_progress(
            waited, message=f"Still waiting for an engine after {waited:g} s"
        )


def _reply(
    reply: "SearchReply | FetchReply", unknown: list[str], meta: Mapping[str, Any], *, is_error: bool = False
) -> CallToolResult:
    if unknown:
        reply.meta.note = in_words([*reply.meta.notes, *_ignored(unknown)])
    result = _text(reply.to_text(), is_error=is_error)
    # For bridges only: a host that is given both channels may show the model the wrong one.
    if meta.get("search-failover/structured"):
        result.structured_content = reply.model_dump(mode="json", exclude_none=True)
        result.structured_content["meta"]["truncated"] = reply.meta.truncated
    return result


def _ignored(unknown: list[str]) -> list[Note]:
    return [Remark.UNKNOWN_ARGUMENTS(names=unknown)] if unknown else []


def _text(text: str, *, is_error: bool = False) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=text)], is_error=is_error)
