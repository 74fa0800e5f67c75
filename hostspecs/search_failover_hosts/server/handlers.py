"""Turns MCP tool calls into gateway calls, and replies into one text block and any pictures."""

import asyncio
import itertools
import os
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError
from mcp.types import (
    INVALID_PARAMS,
    CallToolRequestParams,
    CallToolResult,
    ImageContent,
    ListToolsResult,
    TextContent,
)

from search_failover import ConfigError
from search_failover.hosting import FETCH, SEARCH, Locations, ToolText, call_tool, read_json, tool_error
from search_failover_hosts import __version__
from search_failover_hosts.server.tools import HINTS, INSTRUCTIONS, is_listed, tools

if TYPE_CHECKING:
    from search_failover import Gateway

PROGRESS_EVERY_S = 2.0
SMART_HEADER = "x-smart-search"
REQUEST_CONTEXT = "search_failover.request_context"
"""The key of the `RequestContext` in an HTTP request's ASGI scope."""
_WARM_UP_AFTER_S = 0.05
_ON = ("on", "true", "1", "yes")
_TOOLS = {tool.name: tool for tool in (SEARCH, FETCH)}


class Handlers:
    """The MCP server's handlers. The gateway loads only after the tools are listed, which hosts wait for."""

    def __init__(
        self,
        open_gateway: Callable[[], "Gateway"],
        *,
        smart: bool | None = None,
        without: Collection[str] = (),
    ) -> None:
        self._without = without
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
        return ListToolsResult(tools=tools(self._on_request(), self._hinted(over_http=bool(context.request))))

    def _hinted(self, *, over_http: bool) -> list[str]:
        """Which of the engines that the descriptions recommend can be used."""
        if self._smart is False:
            return []
        with suppress(ConfigError):
            if over_http or "gateway" in vars(self):
                engines = {name: self.gateway.resolved.find(name, "search", "fetch") for name in HINTS}
                return [name for name, engine in engines.items() if engine and not engine.absence]
            # The host is waiting, and the lists are much quicker to read than the gateway is to load.
            lists = _provider_lists()
            kept = (name for name in HINTS if name not in self._without)
            return [name for name in kept if all(is_listed(name, providers) for providers in lists)]
        return list(HINTS)

    def _on_request(self) -> dict[str, str | None]:
        """The engines that search only when a call names them, with their descriptions."""
        with suppress(ConfigError):
            # Few configs have such engines, and the rest should not wait for the gateway to load.
            if "gateway" in vars(self) or "on_request" in str(read_json(Locations.of(os.environ).config)):
                engines = self.gateway.resolved.engines
                searchers = (*engines["search"], *engines["social"])
                return {it.name: it.description for it in searchers if it.on_request and not it.absence}
        return {}

    async def _call_tool(
        self, context: ServerRequestContext[None], params: CallToolRequestParams
    ) -> CallToolResult:
        if params.name not in (*_TOOLS, "status"):
            raise MCPError(INVALID_PARAMS, f"There is no such tool; use {', '.join(_TOOLS)}, status.")
        meta: Mapping[str, Any] = context.meta or {}
        header = context.request.headers.get(SMART_HEADER) if context.request else None
        smart = smart_from(self._smart, header, meta.get("search-failover/smart"))
        progress = asyncio.create_task(_report_progress(context)) if "progress_token" in meta else None
        try:
            gateway = context.request.scope[REQUEST_CONTEXT] if context.request else self.gateway
            if params.name == "status":
                result = ToolText((await gateway.status(smart=smart)).to_text(), is_error=False)
            else:
                ask = partial(getattr(gateway, params.name), smart=smart)
                result = await call_tool(_TOOLS[params.name], params.arguments or {}, ask)
        except Exception as error:
            result = tool_error(params.name, error)
        finally:
            if progress:
                progress.cancel()
        return _for_mcp(result, structured=bool(meta.get("search-failover/structured")))


def _provider_lists() -> list[object]:
    """The user's `providers` and the project's, as they were written."""
    locations = Locations.of(os.environ)
    files = (path and read_json(path) for path in (locations.config, locations.project_config))
    own, project = (file.get("providers") if isinstance(file, dict) else None for file in files)
    return [os.environ.get("SEARCH_FAILOVER_PROVIDERS", "").replace(",", " ").split() or own, project]


def smart_from(*switches: object) -> bool | None:
    """Combines the host's and the user's smart-search switches. Any that is not plainly on means off."""
    given = [str(switch).strip().lower() in _ON for switch in switches if switch is not None]
    return all(given) if given else None


async def _report_progress(context: ServerRequestContext[None]) -> None:
    """Keeps hosts that time out on silence waiting for a slow engine."""
    for beat in itertools.count(1):
        await asyncio.sleep(PROGRESS_EVERY_S)
        waited = beat * PROGRESS_EVERY_S
        await context.session.report_progress(
            waited, message=f"Still waiting for an engine after {waited:g} s"
        )


def _for_mcp(result: ToolText, *, structured: bool) -> CallToolResult:
    sent = CallToolResult(content=[TextContent(type="text", text=result.text)], is_error=result.is_error)
    sent.content += (
        ImageContent(type="image", data=it.base64, mime_type=it.media_type) for it in result.images
    )
    # For bridges only: a host that is given both channels may show the model the wrong one.
    if structured and (reply := result.reply):
        sent.structured_content = reply.model_dump(mode="json", exclude_none=True)
        sent.structured_content["meta"]["truncated"] = reply.meta.truncated
    return sent
