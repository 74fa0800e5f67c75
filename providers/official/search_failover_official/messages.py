"""Reads the hits out of a Messages reply. The model's prose is never a source of links."""

from typing import Any

from search_failover import EngineError, Hit, RateLimited, RequestError, ServerError, dig, objects

TOOL_ERRORS: dict[str, type[EngineError]] = {
    "too_many_requests": RateLimited,
    "invalid_tool_input": RequestError,
    "query_too_long": RequestError,
    "request_too_large": RequestError,
    "max_uses_exceeded": RequestError,
}


def read_hits(message: dict[str, Any]) -> list[Hit]:
    blocks = objects(message.get("content"))
    searches = [block.get("content") for block in blocks if block.get("type") == "web_search_tool_result"]
    if not searches:
        raise ServerError("the model did not search")
    items = [item for search in searches if isinstance(search, list) for item in objects(search)]
    if not items and (failed := [search for search in searches if not isinstance(search, list)]):
        code = str(dig(failed[0], "error_code") or "invalid_response")
        raise TOOL_ERRORS.get(code, ServerError)(code)
    quotes = {
        str(citation.get("url")): citation.get("cited_text")
        for block in reversed(blocks)
        if isinstance(block.get("citations"), list)
        for citation in objects(block["citations"])
    }
    return [
        Hit(
            item.get("url"),
            item.get("title"),
            item.get("snippet") or quotes.get(str(item.get("url"))),
            item.get("page_age"),
        )
        for item in items
    ]
