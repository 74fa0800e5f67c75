"""Searching X, whose engines are slow: a search may outlast its call, and the web stands in if it fails."""

import asyncio
from dataclasses import replace

from search_failover.background import result_of
from search_failover.models.values import SearchRequest
from search_failover.routing.planner import RoutingRequest
from search_failover.routing.router import CLEAN_UP_S
from search_failover.routing.runtime import CallContext
from search_failover.searching.answers import SearchAnswer, search_engines
from search_failover.searching.queries import Query
from search_failover.searching.x_detection import X_DOMAINS

_KEPT_FOR_THE_WEB_S = 10
_OVERTIME_S = 140


async def search_x(call: CallContext, query: Query) -> SearchAnswer:
    """Search X. A search that is billed either way goes on after the deadline, so that a repeat gets it.

    The repeat joins the same race if that is still running, and otherwise finds its results in the cache.
    """
    sites = query.request.include_domains or call.resolved.config.policy.only or ()
    request, without_defaults = _for_x(query.request, sites), _for_x(query.without_defaults, sites)
    for_x = Query(query.typed, request, without_defaults, query.provider)
    billed = any(engine.plugin.opt_in for engine in call.resolved.automatic["social"])
    if not (billed and call.use_cache) or query.provider:
        return replace(await search_engines(call, for_x, "social"), query=query)
    task = call.runtime.background.spawn(
        search_engines(replace(call, overtime_s=_OVERTIME_S), for_x, "social")
    )
    try:
        async with asyncio.timeout_at(call.deadline + CLEAN_UP_S):
            return replace(await result_of(task), query=query)
    except TimeoutError:
        return SearchAnswer(query, RoutingRequest("social"), still_running=True)
    except asyncio.CancelledError:
        task.cancel()
        raise


async def search_x_or_web(call: CallContext, query: Query, x_deadline: float) -> list[SearchAnswer]:
    """Search X and, if that fails, the web in the time that was kept back for it."""
    now = asyncio.get_running_loop().time
    web_budget_s, kept_s = call.deadline - now(), min(_KEPT_FOR_THE_WEB_S, (x_deadline - now()) / 2)
    from_x = await search_x(replace(call, deadline=x_deadline - kept_s), query)
    if not from_x.failed:
        return [from_x]
    call = replace(call, deadline=min(x_deadline, now() + web_budget_s))
    return [from_x, replace(await search_engines(call, query, "search"), instead_of_x=True)]


def _for_x(request: SearchRequest, sites: tuple[str, ...]) -> SearchRequest:
    """The request without its domain filters. A site such as `x.com/ada` says whose posts are wanted."""
    places = (site.split("/") for site in sites)
    authors = " OR ".join(f"from:{place[1]}" for place in places if place[0] in X_DOMAINS and place[1:])
    query = f"{request.query} {authors}".strip()
    return replace(request, query=query, include_domains=(), exclude_domains=(), topic=None)
