"""Exa without a key, through its hosted MCP server."""

import re
from typing import Any

from search_failover import Context, Options, Page, RateLimited, ToolResult, call_tool, page_error

MCP = "https://mcp.exa.ai/mcp"
SEARCH_TOOL = "web_search_advanced_exa"
PAGE_CHARS = 200_000
LIMIT_REST_S = 600
# Highlights may hold the line that parts two hits, so a hit is known by all its labels.
LISTED_HIT = re.compile(
    r"(?:\A|\n\n---\n\n)Title: (.*)\nURL: (\S+)\nPublished: (.*)\nAuthor: .*\n?(?:Highlights:\n|Text: )?"
)
PAGE_HEAD = re.compile(
    r"# (?:\(no title\)|(.*))\nURL: (\S+)(?:\nPublished: (.*))?(?:\nAuthor: .*)?(?:\n\n|\Z)"
)
PAGE_TAG = re.compile(r"\b(?:CRAWL_[A-Z_]+|SOURCE_NOT_AVAILABLE|UNSUPPORTED_URL)\b")
SITE_STATUSES = {"CRAWL_NOT_FOUND": 404, "SOURCE_NOT_AVAILABLE": 403}


async def search(context: Context[Options], fields: dict[str, Any], snippet_chars: int) -> Any:
    """The results, in the shape that the API gives them."""
    # Unless its text is bounded, every hit carries its whole page.
    text = {"enableHighlights": True, "highlightsMaxCharacters": snippet_chars, "textMaxCharacters": 1}
    result = await _call(context, f"{MCP}?tools={SEARCH_TOOL}", SEARCH_TOOL, fields | text)
    if body := result.json():
        return body.get("results", [] if "requestId" in body else None)
    if not result.failed and result.text.startswith("No search results found"):
        return []
    if result.failed or not LISTED_HIT.match(result.text):
        raise result.error()
    return _listed(result.text)


async def fetch(context: Context[Options], url: str) -> Page:
    result = await _call(context, MCP, "web_fetch_exa", {"urls": [url], "maxCharacters": PAGE_CHARS})
    if result.failed or not (head := PAGE_HEAD.match(result.text)):
        tag = PAGE_TAG.search(result.text)
        raise page_error(SITE_STATUSES.get(tag[0]), tag[0]) if tag else result.error()
    text = result.text[head.end() :]
    if len(result.text) >= PAGE_CHARS:
        context.notes.append(f"exa read only the page's first {PAGE_CHARS} characters.")
    return Page(text, title=head[1], url=head[2], published=head[3])


async def _call(context: Context[Options], url: str, tool: str, arguments: dict[str, Any]) -> ToolResult:
    result = await call_tool(context, url, tool, arguments)
    if result.meta.get("ai.exa/rateLimited"):
        raise RateLimited(cooldown=LIMIT_REST_S)
    return result


def _listed(text: str) -> list[dict[str, Any]]:
    """The server's other form for results: labelled lines, with `N/A` for a missing value."""
    parts = [None if part == "N/A" else part for part in LISTED_HIT.split(text)[1:]]
    hits = (parts[start : start + 4] for start in range(0, len(parts), 4))
    return [
        {"title": title, "url": url, "publishedDate": day, "highlights": [passages]}
        for title, url, day, passages in hits
    ]
