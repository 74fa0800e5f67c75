"""Tavily's search and extract, under `/tavily`."""

import asyncio
import uuid
from typing import Any

from search_failover import FetchReply, GatewayError, Result, present, seconds
from search_failover_hosts.server.apis import POST, Api, Fields, Route
from search_failover_hosts.server.apis.adapter import ONLY_MARKDOWN, Adapter, days_ago, is_on, score
from search_failover_hosts.server.calls import RequestContext
from search_failover_hosts.server.errors import ApiError, ErrorCode

TIMEOUT_MS = 15_000
_USUAL_RESULTS = 5
_MOST_URLS = 20


async def _search(context: RequestContext, sent: Fields) -> object:
    adapter = Adapter(context, TIMEOUT_MS)
    hints = adapter.valid_options(
        max_results=sent.get("max_results", _USUAL_RESULTS),
        freshness=sent.get("time_range"),
        topic=sent.get("topic"),
        country=sent.get("country"),
        language=sent.get("language"),
    )
    only_preferred = sent.get("include_domains_mode") == "prefer"
    # Tavily applies `days` only to news, so clients may send it with any search.
    days = sent.get("days") if sent.get("topic") == "news" and "time_range" not in sent else None
    reply = await adapter.search(
        sent.get("query"),
        include_domains=None if only_preferred else sent.get("include_domains"),
        exclude_domains=sent.get("exclude_domains"),
        after=sent.get("start_date") or days_ago(days),
        before=sent.get("end_date"),
        **hints,
    )
    results = [_result(result, rank) for rank, result in enumerate(reply.results)]
    if is_on(sent.get("include_raw_content")):
        for result, page in zip(results, await adapter.pages_of(reply.results), strict=True):
            result["raw_content"] = page
    if only_preferred:
        adapter.add_note("This server cannot prefer domains, so include_domains was ignored.")
    if is_on(sent.get("include_answer")) or is_on(sent.get("include_images")):
        adapter.add_note("This server writes no answer, and finds no images.")
    adapter.note_ignored(sent, "exact_match", "safe_search", "filter_by_language", "max_age_hours")
    if sent.get("include_raw_content") == "text":
        adapter.add_note(ONLY_MARKDOWN)
    found = {"query": str(sent["query"]), "answer": None, "images": [], "results": results}
    return found | _closing(context) | present(note=adapter.note)


def _result(result: Result, rank: int) -> dict[str, Any]:
    return {
        "url": result.url,
        "title": result.title,
        "content": result.snippet or "",
        "score": score(rank),
        "raw_content": None,
        **present(published_date=result.published_date),
    }


async def _extract(context: RequestContext, sent: Fields) -> object:
    urls = [sent["urls"]] if isinstance(sent.get("urls"), str) else sent.get("urls")
    if not (isinstance(urls, list) and len(urls) <= _MOST_URLS and all(isinstance(it, str) for it in urls)):
        raise ApiError(ErrorCode.INVALID_REQUEST, f"urls must be an address, or a list of 1 to {_MOST_URLS}.")
    adapter = Adapter(context, 1000 * (seconds(sent.get("timeout")) or 0) or TIMEOUT_MS)
    adapter.note_ignored(sent, "include_images")
    if sent.get("format") == "text":
        adapter.add_note(ONLY_MARKDOWN)

    async def read(url: str) -> FetchReply | ApiError:
        try:
            # With a query, Tavily too gives only the passages that answer it.
            return await adapter.fetch(url, query=sent.get("query"), whole="query" not in sent)
        except GatewayError as error:
            return ApiError.of(error)

    urls = list(dict.fromkeys(urls))
    await context.count_fetches_ahead(urls)
    outcomes = dict(zip(urls, await asyncio.gather(*map(read, urls)), strict=True))
    refusals = {url: it for url, it in outcomes.items() if isinstance(it, ApiError)}
    if len(refusals) == len(urls) and all(it.code is ErrorCode.MISCONFIGURED for it in refusals.values()):
        raise refusals[urls[0]]
    return {
        # Clients match by the URL that they gave, so it is never the one after redirects.
        "results": [_page(url, it) for url, it in outcomes.items() if isinstance(it, FetchReply)],
        "failed_results": [{"url": url, "error": str(refusal)} for url, refusal in refusals.items()],
        **_closing(context),
        **present(note=adapter.note),
    }


def _page(url: str, page: FetchReply) -> dict[str, Any]:
    optional = present(title=page.title, note=page.meta.note)
    return {"url": url, "raw_content": page.content, "images": [], **optional}


def _closing(context: RequestContext) -> dict[str, Any]:
    return {"response_time": context.elapsed_ms / 1000, "request_id": str(uuid.uuid4())}


API = Api(
    "tavily",
    "/tavily",
    {"/search": Route(POST, _search), "/extract": Route(POST, _extract)},
    "Of Tavily's API, this server offers only /search and /extract. It does not crawl, map or research.",
    lambda refusal: {"detail": {"error": str(refusal)}},
    # Tavily's SDK shows the text of these statuses, and not that of a 404 or a 503.
    {ErrorCode.NO_SUCH_PATH: 400, ErrorCode.ENGINES_SPENT: 432, ErrorCode.ENGINES_LIMITED: 429},
)
