"""SearXNG's JSON API, under `/searxng`."""

import re
from typing import Any

from search_failover import Result, present, seconds
from search_failover.hosting import MAX_RESULTS
from search_failover_hosts.server.apis import GET, GET_OR_POST, Api, Fields, Route
from search_failover_hosts.server.apis.adapter import Adapter, score, words
from search_failover_hosts.server.calls import RequestContext
from search_failover_hosts.server.errors import ApiError, ErrorCode

TIMEOUT_MS = 10_000
_ENGINE = "search-failover"
_EMPTY = ("answers", "corrections", "infoboxes", "suggestions", "unresponsive_engines")
_MEDIA = ("images", "videos")
# Apps choose a mode, such as discussions or papers, by naming SearXNG's engines for those sites.
_SITES = {
    "reddit": "reddit.com",
    "youtube": "youtube.com",
    "arxiv": "arxiv.org",
    "pubmed": "ncbi.nlm.nih.gov",
    "google scholar": "scholar.google.com",
    "wikipedia": "wikipedia.org",
    "github": "github.com",
    "stackoverflow": "stackoverflow.com",
}


async def _search(context: RequestContext, sent: Fields) -> object:
    adapter, engines = Adapter(context, TIMEOUT_MS), words(sent.get("engines"))
    category = _category(words(sent.get("categories")), engines)
    if category in _MEDIA:
        raise ApiError(ErrorCode.NOT_OFFERED, f"This server searches for pages, and not for {category}.")
    if "q" not in sent:
        raise ApiError(ErrorCode.INVALID_REQUEST, "No query: give the words to search for as q.")
    adapter.note_ignored(sent, "safesearch")
    if set(words(sent.get("categories"))) - {"general", "web", category}:
        adapter.add_note(f"Only the category {category} was searched.")
    sites = [_SITES[name] for name in engines] if set(engines) <= _SITES.keys() else None
    filters = adapter.valid_options(freshness=sent.get("time_range"), **_locale(sent.get("language")))

    # Our engines have no pages, so a later one is the end of a longer list.
    page_size, page = context.gateway.config.defaults.max_results, int(seconds(sent.get("pageno")) or 1)
    start, results = max(0, page - 1) * page_size, list[Result]()
    if start < MAX_RESULTS:
        filters |= present(include_domains=sites, topic="news" if category == "news" else None)
        reply = await adapter.search(sent["q"], max_results=min(start + page_size, MAX_RESULTS), **filters)
        results = reply.results[start:]
    else:
        adapter.add_note(f"A search has at most {MAX_RESULTS} results, so this page is past the end.")
    return {
        "query": str(sent["q"]),
        "number_of_results": len(results),
        "results": [_result(result, rank, category) for rank, result in enumerate(results, start)],
        **dict.fromkeys(_EMPTY, ()),
        **present(note=adapter.note),
    }


def _category(categories: list[str], engines: list[str]) -> str:
    """The one kind of result that is wanted, by its name or by engines such as `bing news`."""
    for kinds in (set(categories), {name.rpartition(" ")[2] for name in engines}):
        if kinds and (kinds == {"news"} or kinds.issubset(_MEDIA)):
            return min(kinds)
    return "general"


def _locale(tag: object) -> dict[str, object]:
    """Clients send `all` or `auto` unasked, so those leave the config's standing choice in place."""
    if tag in (None, "all", "auto"):
        return {}
    region = re.search(r"[-_]([A-Za-z]{2})$", str(tag))
    return {"language": tag, "country": region and region[1]}


def _result(result: Result, rank: int, category: str) -> dict[str, Any]:
    return {
        "url": result.url,
        "title": result.title,
        "content": result.snippet or "",
        "score": score(rank),
        "engine": _ENGINE,
        "engines": [_ENGINE],
        "category": category,
        "publishedDate": result.published_date and f"{result.published_date}T00:00:00",
    }


async def _config(context: RequestContext, sent: Fields) -> object:
    categories = ["general", "web", "news"]
    engine = {"name": _ENGINE, "enabled": True, "categories": categories, "shortcut": "sf"}
    return {"instance_name": _ENGINE, "categories": categories, "engines": [engine]}


API = Api(
    "searxng",
    "/searxng",
    {"": Route(GET_OR_POST, _search), "/search": Route(GET_OR_POST, _search), "/config": Route(GET, _config)},
    "Of SearXNG's API, this server offers only /search and /config.",
    lambda refusal: {"error": str(refusal)},
)
