"""The MCP tools' descriptions and schemas."""

from collections.abc import Mapping

from mcp.types import Tool, ToolAnnotations

from search_failover.hosting import FETCH, SEARCH

INSTRUCTIONS = (
    "Web search and page reading with failover across providers. Use search to find sources, with read to "
    "get their passages too, and fetch to read one. A failed search is not evidence that nothing exists."
)
# These two engines come with every install of the server. Core's own descriptions name no provider.
_SEARCHING_A_SITE = (
    " To find something on a known site, even an unindexed one, give its URL in include_domains and set "
    "provider to site."
)
_READING_AN_ARCHIVE = " For a page that is gone, provider wayback reads an archived copy."
_STATUS = Tool(
    name="status",
    description="Each engine's state, quota and fix. Use after a failure, or when asked.",
    input_schema={"type": "object", "properties": {}},
    annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False),
)


def tools(on_request: Mapping[str, str | None]) -> list[Tool]:
    """`on_request` has the engines that only a call's `provider` reaches, with their descriptions."""
    offered = "; ".join(f"{name} ({about})" if about else name for name, about in on_request.items())
    more = f" To search one of these instead, name it as provider: {offered}." if offered else ""
    additions = {SEARCH.name: _SEARCHING_A_SITE + more, FETCH.name: _READING_AN_ARCHIVE}
    return [
        *(
            Tool(
                name=tool.name,
                description=tool.description + additions[tool.name],
                input_schema=tool.schema(),
                annotations=ToolAnnotations(read_only_hint=True, open_world_hint=True),
                _meta={"anthropic/alwaysLoad": True},
            )
            for tool in (SEARCH, FETCH)
        ),
        _STATUS,
    ]
