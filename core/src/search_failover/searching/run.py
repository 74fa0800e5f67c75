"""One call to `search`: it runs every query side by side, merges the results, and reads the top pages."""

import asyncio
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from search_failover.calls.arguments import DEFAULT_MAX_LENGTH
from search_failover.models.errors import InvalidRequest
from search_failover.models.notes import Mistake, Note
from search_failover.models.values import Result, Role, SearchReply
from search_failover.plugin.prompts import Post
from search_failover.plugin.results import identity
from search_failover.routing.runtime import CallContext
from search_failover.searching.answers import SearchAnswer, search_engines
from search_failover.searching.queries import Query, queries_of
from search_failover.searching.reply import search_reply
from search_failover.searching.x_detection import filters_exclude_x, is_about_x
from search_failover.searching.x_search import search_x, search_x_or_web

_RANK_FUSION_K = 60


async def run_search(
    call: CallContext, given: Mapping[str, Any], notes: list[Note], x_deadline: float
) -> tuple[SearchReply, bool]:
    """The reply, and whether it is a failure. `given` holds the call's arguments."""
    resolved = call.resolved
    named = (
        resolved.named_provider(word, "search", "social", smart=call.smart)
        for word in given.get("provider", ())
    )
    providers = list(dict.fromkeys(named))
    queries = queries_of(given, resolved, providers, notes)
    for query in queries:
        engine = resolved.find(query.provider, "search") if query.provider else None
        if engine and engine.traits.crawls and not query.start_urls:
            raise InvalidRequest(Mistake.NO_SITE(engine=engine.name))
    sources = [_source(call, query, given.get("source"), alone=len(providers) < 2) for query in queries]
    searches = [
        _search(call, query, source, x_deadline) for query, source in zip(queries, sources, strict=True)
    ]
    if len(searches) == 1:
        answers = await searches[0]
    else:
        answers = [answer for some in await asyncio.gather(*searches) for answer in some]

    merged, most = _merge(answers), queries[0].request.max_results
    if given.get("read") and len(queries) > 1:
        merged = _each_best_first(merged, answers)
    results, words = merged[:most], "; ".join(dict.fromkeys(query.request.query for query in queries))
    reading_notes: list[Note] = []
    if top := results[: given.get("read", 0)]:
        from search_failover.searching.top_pages import read_top_pages

        call = call if set(sources) == {"web"} else replace(call, deadline=x_deadline)
        reading_notes = await read_top_pages(call, top, words, given.get("max_length", DEFAULT_MAX_LENGTH))
    reply, failed = search_reply(answers, results, words, resolved)
    reply.meta.truncated |= len(merged) > most
    reply.meta.notes += reading_notes
    return reply, failed


def _source(call: CallContext, query: Query, asked: str | None, *, alone: bool) -> str:
    """Where a query goes: "web", "x" or "both". Of several named engines, each searches what it can."""
    web, x = _can_search(call, query, "search"), _can_search(call, query, "social")
    if not web and asked == "web":
        raise InvalidRequest(Mistake.X_ENGINE_FOR_WEB(engine=query.provider))
    if not alone and web != x:
        return "web" if web else "x"
    about_x = not web or (not filters_exclude_x(query.request) and is_about_x(query.typed))
    if rule := call.resolved.network.policy.refusal("https://x.com", any_page=True):
        if not web or asked == "x":
            raise InvalidRequest(Mistake.FORBIDDEN(what="X", rule=rule))
        return "web"
    return asked or ("x" if about_x else "web")


async def _search(call: CallContext, query: Query, source: str, x_deadline: float) -> list[SearchAnswer]:
    if source == "web":
        return [await search_engines(call, query, "search")]
    x_call = replace(call, deadline=x_deadline)
    if source == "both":
        return list(await asyncio.gather(search_engines(call, query, "search"), search_x(x_call, query)))
    if _can_search(call, query, "search"):
        return await search_x_or_web(call, query, x_deadline)
    return [await search_x(x_call, query)]


def _can_search(call: CallContext, query: Query, role: Role) -> bool:
    return query.provider is None or call.resolved.find(query.provider, role) is not None


def _merge(answers: Sequence[SearchAnswer]) -> list[Result]:
    """Merge the answers' results by reciprocal rank fusion. They are copies, which the caller may change."""
    lists = [(answer.is_from_x, answer.found.results) for answer in answers if answer.found]
    if len(lists) == 1:
        return [result.model_copy() for result in lists[0][1]]
    merged: dict[Hashable, Result] = {}
    scores: dict[Hashable, float] = defaultdict(float)
    for is_from_x, results in lists:
        for rank, result in enumerate(results, 1):
            page = _page_of(result)
            scores[page] += 1 / (_RANK_FUSION_K + rank)
            if page not in merged or is_from_x:  # A post is kept as X gave it.
                merged[page] = result.model_copy()
            kept = merged[page]
            kept.snippet = max(kept.snippet, result.snippet, key=lambda snippet: len(snippet or ""))
            kept.published_date = kept.published_date or result.published_date
    return [merged[page] for page in sorted(scores, key=scores.__getitem__, reverse=True)]


def _each_best_first(merged: list[Result], answers: Sequence[SearchAnswer]) -> list[Result]:
    """Move each query's best result to the front, so that reading the top pages leaves no query out."""
    places: dict[Hashable, int] = {}
    for typed in dict.fromkeys(answer.query.typed for answer in answers):
        for best in _merge([answer for answer in answers if answer.query.typed == typed])[:1]:
            places.setdefault(_page_of(best), len(places))
    return sorted(merged, key=lambda result: places.get(_page_of(result), len(places)))


def _page_of(result: Result) -> Hashable:
    return post.id if (post := Post.at(result.url)) else identity(result.url)
