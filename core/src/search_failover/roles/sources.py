"""Sends a search to the web, to X or to both, and is honest when X could not be asked."""

import asyncio
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Literal

from search_failover.errors import InvalidRequest
from search_failover.models import Meta, Result, SearchReply, SourceStatus
from search_failover.plugin.posts import Post
from search_failover.roles.search import Search
from search_failover.roles.x_detection import is_about_x
from search_failover.routing.race import found_nothing
from search_failover.text.snippets import fit

DEGRADING_S = 10
_WINDING_UP_S = 0.5
_X_DOMAINS = {"x.com", "twitter.com", "www.x.com", "www.twitter.com"}
_DEGRADED = "X could not be searched, so the web was asked: it is second-hand and cannot see inside X."
_MORE_TIME = "X engines are slow; defaults.social_budget_ms sets how long they may take."


async def search_sources(web: Search, source: str | None, started: float) -> SearchReply:
    """`web` is the search as the web would get it."""
    source = _choose(web, source)
    if source == "web":
        return await web.run()
    x = replace(
        web,
        need=replace(web.need, role="social", include_domains=0, exclude_domains=0),
        request=replace(web.request, include_domains=(), exclude_domains=()),
        deadline=started + web.lineup.config.defaults.social_budget_ms / 1000,
    )
    if source == "both":
        return await _side_by_side(web, x)
    if _is_ruled_out(web):
        return _from_x_alone(await _ask(x), web)
    return await _x_or_else_web(web, x, started)


def _choose(web: Search, source: str | None) -> str:
    if _is_ruled_out(web):
        if source == "web":
            raise InvalidRequest(
                f"{web.need.provider} searches X, not the web; leave out source or provider."
            )
        return source or "x"
    return source or ("x" if not _filters_exclude_x(web) and is_about_x(web.request.query) else "web")


def _is_ruled_out(search: Search) -> bool:
    """Whether the call forces an engine that lacks this search's role."""
    names = [seat.name for seat in search.lineup.seats[search.need.role]]
    return search.need.provider not in (None, *names)


def _filters_exclude_x(web: Search) -> bool:
    request = web.request
    return bool(set(request.include_domains) - _X_DOMAINS or set(request.exclude_domains) & _X_DOMAINS)


async def _ask(search: Search) -> SearchReply:
    if _is_ruled_out(search):
        return _unanswered(f"provider={search.need.provider} leaves out every other engine.")
    reply = await search.run()
    timed_out = any(step.outcome == "timeout" for step in reply.meta.fallback_chain)
    if search.need.role == "social" and timed_out and not reply.results:
        reply.meta.note = _joined(reply.meta.note, _MORE_TIME)
    return reply


def _from_x_alone(reply: SearchReply, web: Search) -> SearchReply:
    reply.meta.sources = [_status(reply, "x")]
    nothing = _answered(reply) and not reply.results
    hint = "Only X was searched; source=web searches the web." if nothing else None
    reply.meta.note = _joined(reply.meta.note, hint, _filter_note(web, reply))
    return reply


async def _x_or_else_web(web: Search, x: Search, started: float) -> SearchReply:
    cutoff = x.deadline - min(DEGRADING_S, (x.deadline - started) / 2)
    try:
        # The race keeps the cutoff itself, unless it is shared with an earlier call that has no need of one.
        async with asyncio.timeout_at(cutoff + _WINDING_UP_S):
            from_x = await _ask(replace(x, deadline=cutoff))
    except TimeoutError:
        from_x = _unanswered(_MORE_TIME)
    if _answered(from_x):
        return _from_x_alone(from_x, web)

    now = asyncio.get_running_loop().time()
    web_deadline = min(x.deadline, now + web.lineup.config.defaults.total_budget_ms / 1000)
    reply = await replace(web, deadline=web_deadline).run()
    meta = reply.meta
    if _answered(reply):
        meta.sources = [SourceStatus(source="web", status="degraded")]
        meta.note = _joined(_DEGRADED, from_x.meta.note, meta.note)
    else:
        meta.sources = [_status(from_x, "x"), _status(reply, "web")]
        meta.note = _joined(_account_of(from_x, "X"), _account_of(reply, "The web"))
    meta.fallback_chain[:0] = from_x.meta.fallback_chain
    return reply


async def _side_by_side(web: Search, x: Search) -> SearchReply:
    from_web, from_x = await asyncio.gather(_ask(web), _ask(x))
    found = _interleaved(from_web.results, from_x.results)
    results = found[: web.request.max_results]
    note = _joined(_account_of(from_web, "The web"), _account_of(from_x, "X"), _filter_note(web, from_x))
    if fit(results, web.request.query, web.output_chars) and "max_output_chars" not in (note or ""):
        note = _joined(note, "Snippets were shortened so that both sources fit max_output_chars.")
    winners = [reply.meta for reply in (from_web, from_x) if reply.results]
    return SearchReply(
        results=results,
        meta=Meta(
            provider_used="+".join(meta.provider_used or "" for meta in winners) or None,
            fallback_chain=[*from_web.meta.fallback_chain, *from_x.meta.fallback_chain],
            cache_hit=bool(winners) and all(meta.cache_hit for meta in winners),
            stale=any(meta.stale for meta in winners) or None,
            note=note,
            sources=[_status(from_web, "web"), _status(from_x, "x")],
            truncated=len(found) > len(results) or any(meta.truncated for meta in winners),
            winner=winners[0].winner if winners else None,
        ),
    )


def _interleaved(pages: list[Result], posts: list[Result]) -> list[Result]:
    """Taking turns, so that a cut leaves some of each. A post that both found is kept as X gave it."""

    def identity(result: Result) -> int | str:
        return post.id if (post := Post.at(result.url)) else result.url

    first_hand = set(map(identity, posts))
    others = [page for page in pages if identity(page) not in first_hand]
    return [result for result in chain.from_iterable(zip_longest(others, posts)) if result]


def _filter_note(web: Search, from_x: SearchReply) -> str | None:
    ignored = from_x.results and _filters_exclude_x(web)
    return "Domain filters do not apply to posts from X." if ignored else None


def _unanswered(why: str) -> SearchReply:
    return SearchReply(results=[], meta=Meta(note=why))


def _answered(reply: SearchReply) -> bool:
    return bool(reply.results) or found_nothing(reply.meta.fallback_chain)


def _status(reply: SearchReply, source: Literal["web", "x"]) -> SourceStatus:
    return SourceStatus(source=source, status="ok" if _answered(reply) else "unavailable")


def _account_of(reply: SearchReply, source: str) -> str | None:
    return _joined(None if _answered(reply) else f"{source} could not be searched.", reply.meta.note)


def _joined(*notes: str | None) -> str | None:
    return " ".join(dict.fromkeys(filter(None, notes))) or None
