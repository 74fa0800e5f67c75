"""The MCP tools' descriptions and schemas."""

from collections.abc import Collection, Mapping

from mcp.types import Tool, ToolAnnotations

from search_failover.hosting import FETCH, SEARCH

INSTRUCTIONS = (
    "Web search and page reading with failover across providers. Use search to find sources, with read to "
    "get their passages too, and fetch to read one. A failed search is not evidence that nothing exists."
)
# These two engines come with every install of the server. Core's own descriptions name no provider.
HINTS = {
    "site": (
        " To find something on a known site, even an unindexed one, give its URL in include_domains and set "
        "provider to site."
    ),
    "wayback": " For a page that is gone, provider wayback reads an archived copy.",
}
_STATUS = Tool(
    name="status",
    description="Each engine's state, quota and fix. Use after a failure, or when asked.",
    input_schema={"type": "object", "properties": {}},
    annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False),
)


def tools(on_request: Mapping[str, str | None], hinted: Collection[str]) -> list[Tool]:
    """`on_request` has the engines that only a call's `provider` reaches, with their descriptions.

    `hinted` has those of the engines in `HINTS` that can be used.
    """
    hints = {name: hint if name in hinted else "" for name, hint in HINTS.items()}
    offered = "; ".join(f"{name} ({about})" if about else name for name, about in on_request.items())
    more = f" To search one of these instead, name it as provider: {offered}." if offered else ""
    additions = {SEARCH.name: hints["site"] + more, FETCH.name: hints["wayback"]}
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


def is_listed(name: str, providers: object) -> bool:
    """Whether a `providers` list, not yet validated, leaves an engine on. With no list, all are on."""
    if not isinstance(providers, list):
        return True
    entries = [it if isinstance(it, dict) else {"name": it} for it in providers]
    applying = [entry for wanted in (name, "*") for entry in entries if entry.get("name") == wanted]
    return bool(applying) and applying[0].get("enabled") is not False
