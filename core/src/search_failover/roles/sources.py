"""Sends a search to the web, to X or to both, and is honest when X could not be asked."""

import asyncio
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Literal

from search_failover.errors import InvalidRequest
from search_failover.models import Meta, Role, SearchReply, SourceStatus
from search_failover.roles.search import Search
from search_failover.roles.x_detection import is_about_x
from search_failover.routing.race import found_nothing

DEGRADING_S = 10
_X_DOMAINS = {"x.com", "twitter.com"}


async def search_sources(web: Search, source: str | None, started: float) -> SearchReply:
    """`web` is the search as the web would get it."""
    source = _choose(web, source)
    if source == "web":
        return await web.run()
    budget_s = web.lineup.config.defaults.social_budget_ms / 1000
    x = replace(
        web,
        need=replace(web.need, role="social"),
        # Posts are all on one domain, so the filters are for the web alone.
        request=replace(web.request, include_domains=(), exclude_domains=()),
        deadline=started + budget_s,
    )
    if source == "both":
        return await _side_by_side(web, x)
    if _forced_role(web) == "social":
        return _labelled(await x.run(), "x")
    return await _x_or_else_web(
        web, replace(x, deadline=x.deadline - min(DEGRADING_S, budget_s / 2)), x.deadline
    )


def _forced_role(web: Search) -> Role | None:
    if not web.need.provider:
        return None
    return (
        "search" if any(seat.name == web.need.provider for seat in web.lineup.seats["search"]) else "social"
    )


def _choose(web: Search, source: str | None) -> str:
    if _forced_role(web) == "social":
        if source == "web":
            raise InvalidRequest(
                f"{web.need.provider} searches X, not the web; leave out source or provider."
            )
        return source or "x"
    request = web.request
    kept_off_x = set(request.include_domains) - _X_DOMAINS or _X_DOMAINS & set(request.exclude_domains)
    return source or ("x" if not kept_off_x and is_about_x(request.query) else "web")


def _answered(reply: SearchReply) -> bool:
    return bool(reply.results) or found_nothing(reply.meta.fallback_chain)


def _status(reply: SearchReply, source: Literal["web", "x"]) -> SourceStatus:
    return SourceStatus(source=source, status="ok" if _answered(reply) else "unavailable")


def _labelled(reply: SearchReply, source: Literal["web", "x"]) -> SearchReply:
    reply.meta.sources = [_status(reply, source)]
    return reply


async def _x_or_else_web(web: Search, x: Search, deadline: float) -> SearchReply:
    from_x = await x.run()
    if _answered(from_x):
        return _labelled(from_x, "x")
    web_budget_s = web.lineup.config.defaults.total_budget_ms / 1000
    reply = await replace(web, deadline=min(deadline, asyncio.get_running_loop().time() + web_budget_s)).run()
    meta = reply.meta
    meta.fallback_chain[:0] = from_x.meta.fallback_chain
    if _answered(reply):
        meta.sources = [SourceStatus(source="web", status="degraded")]
        warning = "X could not be searched, so the web answered: it is second-hand and cannot see inside X."
    else:
        meta.sources = [_status(from_x, "x"), _status(reply, "web")]
        warning = None
    meta.note = _joined(warning, from_x.meta.note, meta.note)
    return reply


async def _side_by_side(web: Search, x: Search) -> SearchReply:
    share = web.output_chars // 2 if web.lineup.chains["social"] else web.output_chars
    from_web, from_x = await asyncio.gather(
        replace(web, output_chars=share).run(), replace(x, output_chars=share).run()
    )
    replies = (from_web, from_x)
    alternating = filter(None, chain.from_iterable(zip_longest(from_web.results, from_x.results)))
    results = list({result.url: result for result in alternating}.values())
    metas = [reply.meta for reply in replies if reply.results]
    notes = [
        reply.meta.note if _answered(reply) else f"{name} could not be searched. {reply.meta.note}"
        for name, reply in zip(("The web", "X"), replies, strict=True)
    ]
    return SearchReply(
        results=results[: web.request.max_results],
        meta=Meta(
            provider_used="+".join(meta.provider_used or "" for meta in metas) or None,
            fallback_chain=[*from_web.meta.fallback_chain, *from_x.meta.fallback_chain],
            cache_hit=bool(metas) and all(meta.cache_hit for meta in metas),
            stale=any(meta.stale for meta in metas) or None,
            note=_joined(*notes),
            sources=[_status(from_web, "web"), _status(from_x, "x")],
            truncated=len(results) > web.request.max_results or any(meta.truncated for meta in metas),
            winner=metas[0].winner if metas else None,
        ),
    )


def _joined(*notes: str | None) -> str | None:
    return " ".join(dict.fromkeys(filter(None, notes))) or None
