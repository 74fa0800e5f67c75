"""Firecrawl's search and scrape. They are at `/v2`, since its SDK drops any path from the address."""

import re
from typing import Any

from search_failover import FRESHNESS_DAYS, Result, present, seconds
from search_failover_hosts.server.apis import GET, POST, Api, Fields, Route
from search_failover_hosts.server.apis.translation import Translation, days_ago, words
from search_failover_hosts.server.calls import Visit
from search_failover_hosts.server.refusals import Cause, Refusal

SEARCH_PATIENCE_MS = 15_000
SCRAPE_PATIENCE_MS = 7500
_USUAL_RESULTS = 5
# Clients expect a number, and take a small one for an account that is running out.
_UNLIMITED = 999_999_999
_DAYS = {"h": 1 / 24} | {period[0]: days for period, days in FRESHNESS_DAYS.items()}


async def _search(visit: Visit, sent: Fields) -> object:
    call = Translation(visit, seconds(sent.get("timeout")) or SEARCH_PATIENCE_MS)
    sources = set(words(sent.get("sources"))) or {"web"}
    if not (source := next((it for it in ("web", "news") if it in sources), None)):
        raise Refusal(Cause.NOT_OFFERED, "This server searches only the sources web and news.")
    if len(sources) > 1:
        call.say(f"Only {source} was searched: each source would cost a search of its own.")
    hints = call.understood(
        max_results=sent.get("limit", _USUAL_RESULTS),
        country=sent.get("country") or sent.get("location"),
        topic=source,
    )
    github = ["github.com"] if words(sent.get("categories")) == ["github"] else None
    reply = await call.search(
        sent.get("query"),
        include_domains=sent.get("includeDomains", github),
        exclude_domains=sent.get("excludeDomains"),
        **_period(str(sent.get("tbs", "")), call),
        **hints,
    )
    results = [_result(result, rank, source) for rank, result in enumerate(reply.results, 1)]
    if isinstance(options := sent.get("scrapeOptions"), dict) and _wants_markdown(options, call):
        for result, page in zip(results, await call.pages_of(reply.results), strict=True):
            if page:
                # The SDK looks only here for the address of a result that has a page.
                metadata = _metadata(result["url"], result["url"], result["title"])
                result |= {"markdown": page, "metadata": metadata}
    return {"success": True, "data": {source: results}, **present(warning=call.note)}


def _period(tbs: str, call: Translation) -> dict[str, object]:
    """Google's spelling: `qdr:w`, `qdr:d3`, or `cdr:1,cd_min:12/31/2025,cd_max:1/31/2026`."""
    if recent := re.search(r"qdr:([hdwmy])(\d{0,4})", tbs):
        days = max(1, _DAYS[recent[1]] * int(recent[2] or 1))
        named = next((period for period, length in FRESHNESS_DAYS.items() if length == days), None)
        return {"freshness": named} if named else {"after": days_ago(days)}
    ends = re.findall(r"cd_(min|max):(\d\d?)/(\d\d?)/(\d{4})", tbs)
    if tbs and not ends:
        call.say("tbs names no period that is known here, and was ignored.")
    return {"after" if end == "min" else "before": f"{year}-{month}-{day}" for end, month, day, year in ends}


def _result(result: Result, rank: int, source: str) -> dict[str, Any]:
    """With no nulls, which one client's schema rejects."""
    shared = {"url": result.url, "title": result.title, "position": rank, "description": result.snippet or ""}
    return shared | (present(snippet=result.snippet, date=result.published_date) if source == "news" else {})


def _wants_markdown(options: Fields, call: Translation) -> bool:
    formats = set(words(options.get("formats"))) or {"markdown"}
    if formats != {"markdown"}:
        call.say("This server gives pages only as markdown.")
    return "markdown" in formats


async def _scrape(visit: Visit, sent: Fields) -> object:
    call = Translation(visit, seconds(sent.get("timeout")) or SCRAPE_PATIENCE_MS)
    if not _wants_markdown(sent, call) or "actions" in sent:
        raise Refusal(Cause.NOT_OFFERED, "This server gives pages only as markdown, and performs no actions.")
    max_age_ms = seconds(sent.get("maxAge"))
    too_old = max_age_ms is not None and max_age_ms < 1000 * visit.gateway.config.cache.ttl_s
    unkept = sent.get("storeInCache") is False or sent.get("zeroDataRetention") is True
    page = await call.fetch(sent.get("url"), whole=True, use_cache=not (too_old or unkept))
    if page.meta.note:
        call.say(page.meta.note)
    metadata = _metadata(str(sent["url"]), page.url, page.title)
    metadata |= present(publishedTime=page.published, numPages=page.pages)
    data = {"markdown": page.content, "metadata": metadata, **present(warning=call.note)}
    return {"success": True, "data": data}


def _metadata(asked: str, reached: str, title: str | None) -> dict[str, Any]:
    return {"title": title or "", "sourceURL": asked, "url": reached, "statusCode": 200}


async def _credits(visit: Visit, sent: Fields) -> object:
    """Apps ask this to test a key. A credit here is a call within the token's daily limit."""
    plan = left = _UNLIMITED
    if visit.caller.daily is not None:
        plan = visit.caller.daily
        left = max(0, plan - await visit.gateway.calls_today(visit.caller.name))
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
    lambda refusal: {"success": False, "error": str(refusal), "code": refusal.cause.name},
    {
        Cause.NO_SUCH_PATH: 400,
        Cause.ENGINES_SPENT: 402,
        Cause.ENGINES_LIMITED: 429,
        Cause.PAGE_UNREADABLE: 403,
    },
)
