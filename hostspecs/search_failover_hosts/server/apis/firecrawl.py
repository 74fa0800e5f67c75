"""Firecrawl's search and scrape. They are at `/v2`, since its SDK drops any path from the address."""

import re
from typing import Any

from search_failover import FRESHNESS_DAYS, Result, present, seconds
from search_failover_hosts.counting import calls_today
from search_failover_hosts.server.apis import GET, POST, Api, Fields, Route
from search_failover_hosts.server.apis.adapter import ONLY_MARKDOWN, Adapter, days_ago, is_on, words
from search_failover_hosts.server.calls import RequestContext
from search_failover_hosts.server.errors import ApiError, ErrorCode

SEARCH_TIMEOUT_MS = 15_000
SCRAPE_TIMEOUT_MS = 10_000
_USUAL_RESULTS = 5
# Clients expect a number, and take a small one for an account that is running out.
_UNLIMITED = 999_999_999
_IGNORED_IN_A_SCRAPE = (
    "headers",
    "includeTags",
    "excludeTags",
    "waitFor",
    "mobile",
    "location",
    "profile",
    "actions",
    "redactPII",
    "checkPromptInjection",
)
_DAYS = {"h": 1 / 24} | {period[0]: days for period, days in FRESHNESS_DAYS.items()}


async def _search(context: RequestContext, sent: Fields) -> object:
    adapter = Adapter(context, seconds(sent.get("timeout")) or SEARCH_TIMEOUT_MS)
    sources = set(words(sent.get("sources"))) or {"web"}
    if not (source := next((it for it in ("web", "news") if it in sources), None)):
        raise ApiError(ErrorCode.NOT_OFFERED, "This server searches only the sources web and news.")
    if len(sources) > 1:
        adapter.add_note(f"Only {source} was searched: each source would cost a search of its own.")
    hints = adapter.valid_options(
        max_results=sent.get("limit", _USUAL_RESULTS),
        country=sent.get("country") or sent.get("location"),
        topic=source,
    )
    github = ["github.com"] if words(sent.get("categories")) == ["github"] else None
    adapter.note_ignored(sent, "highlights", "enterprise", *([] if github else ["categories"]))
    options = sent.get("scrapeOptions")
    with_pages = isinstance(options, dict) and _check_scrape_options(options, adapter)
    reply = await adapter.search(
        sent.get("query"),
        include_domains=sent.get("includeDomains", github),
        exclude_domains=sent.get("excludeDomains"),
        **_period(str(sent.get("tbs", "")), adapter),
        **hints,
    )
    results = [_result(result, rank, source) for rank, result in enumerate(reply.results, 1)]
    if with_pages:
        for result, page in zip(results, await adapter.pages_of(reply.results), strict=True):
            if page:
                # The SDK looks only here for the address of a result that has a page.
                metadata = _metadata(result["url"], result["url"], result["title"])
                result |= {"markdown": page, "metadata": metadata}
    return {"success": True, "data": {source: results}, **present(warning=adapter.note)}


def _period(tbs: str, adapter: Adapter) -> dict[str, object]:
    """Google's spelling: `qdr:w`, `qdr:d3`, or `cdr:1,cd_min:12/31/2025,cd_max:1/31/2026`."""
    if recent := re.search(r"qdr:([hdwmy])(\d{0,4})", tbs):
        days = max(1, _DAYS[recent[1]] * int(recent[2] or 1))
        named = next((period for period, length in FRESHNESS_DAYS.items() if length == days), None)
        return {"freshness": named} if named else {"after": days_ago(days)}
    ends = re.findall(r"cd_(min|max):(\d\d?)/(\d\d?)/(\d{4})", tbs)
    if tbs and not ends:
        adapter.add_note("tbs names no period that is known here, and was ignored.")
    return {"after" if end == "min" else "before": f"{year}-{month}-{day}" for end, month, day, year in ends}


def _result(result: Result, rank: int, source: str) -> dict[str, Any]:
    """With no nulls, which one client's schema rejects."""
    shared = {"url": result.url, "title": result.title, "position": rank, "description": result.snippet or ""}
    return shared | (present(snippet=result.snippet, date=result.published_date) if source == "news" else {})


def _check_scrape_options(options: Fields, adapter: Adapter) -> bool:
    """Notes the options that will be ignored, and says whether Markdown is among the formats."""
    if is_on(options.get("lockdown")):
        # It promises that the site is not contacted, so a note would come too late.
        raise ApiError(ErrorCode.NOT_OFFERED, "This server has no lockdown mode.")
    adapter.note_ignored(options, *_IGNORED_IN_A_SCRAPE)
    if options.get("onlyMainContent") is False:
        adapter.add_note("This server gives only a page's main content.")
    parsers = options.get("parsers")
    if isinstance(parsers, list) and any(isinstance(it, dict) and "maxPages" in it for it in parsers):
        adapter.add_note("This server ignored maxPages.")
    formats = set(words(options.get("formats"))) or {"markdown"}
    if formats != {"markdown"}:
        adapter.add_note(ONLY_MARKDOWN)
    return "markdown" in formats


async def _scrape(context: RequestContext, sent: Fields) -> object:
    adapter = Adapter(context, seconds(sent.get("timeout")) or SCRAPE_TIMEOUT_MS)
    if not _check_scrape_options(sent, adapter) or "actions" in sent:
        raise ApiError(
            ErrorCode.NOT_OFFERED, "This server gives pages only as markdown, and performs no actions."
        )
    max_age_ms = seconds(sent.get("maxAge"))
    too_old = max_age_ms is not None and max_age_ms < 1000 * context.gateway.config.cache.ttl_s
    unkept = sent.get("storeInCache") is False or sent.get("zeroDataRetention") is True
    page = await adapter.fetch(sent.get("url"), whole=True, use_cache=not (too_old or unkept))
    if page.meta.note:
        adapter.add_note(page.meta.note)
    metadata = _metadata(str(sent["url"]), page.url, page.title)
    metadata |= present(publishedTime=page.published, numPages=page.pages)
    data = {"markdown": page.content, "metadata": metadata, **present(warning=adapter.note)}
    return {"success": True, "data": data}


def _metadata(asked: str, reached: str, title: str | None) -> dict[str, Any]:
    return {"title": title or "", "sourceURL": asked, "url": reached, "statusCode": 200}


async def _credits(context: RequestContext, sent: Fields) -> object:
    """Apps ask this to test a key. A credit here is a call within the token's daily limit."""
    plan = left = _UNLIMITED
    if context.caller.daily is not None:
        plan = context.caller.daily
        left = max(0, plan - await calls_today(context.gateway, context.caller.name))
    return {"success": True, "data": {"remainingCredits": left, "planCredits": plan}}


API = Api(
    "firecrawl",
    "/v2",
    {
        "/search": Route(POST, _search),
        "/scrape": Route(POST, _scrape),
        "/team/credit-usage": Route(GET, _credits),
    },
    "Of Firecrawl's API, this server offers only search and scrape. It does not crawl, map or extract.",
    lambda refusal: {"success": False, "error": str(refusal), "code": refusal.code.name},
    {
        ErrorCode.NO_SUCH_PATH: 400,
        ErrorCode.ENGINES_SPENT: 402,
        ErrorCode.ENGINES_LIMITED: 429,
        ErrorCode.PAGE_UNREADABLE: 403,
    },
)
