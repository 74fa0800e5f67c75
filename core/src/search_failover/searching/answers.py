"""Answers one query, from the cache or from a race of the engines."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from search_failover.calls.lenient import MAX_DOMAINS
from search_failover.config.engines import ConfiguredEngine
from search_failover.ledger.cache import STALE_FOR_S, cache_key
from search_failover.models.domains import under
from search_failover.models.notes import Note, Remark
from search_failover.models.values import Hit, Model, Result, Role, SearchRequest
from search_failover.plugin.engine import Context, SearchEngine
from search_failover.plugin.requests import adapt
from search_failover.plugin.results import Forbidden, NoResults, clean, safe_notes
from search_failover.routing.planner import Audience, RoutingRequest
from search_failover.routing.race import RaceResult
from search_failover.routing.router import route
from search_failover.routing.runtime import CallContext, current_caller
from search_failover.searching.queries import Query
from search_failover.text.secrets import Secrecy, secrecy

_OPERATOR_WORDS = ("OR", "AND", "NOT")


class EngineResults(Model):
    """One engine's results, as they are cached. Callers share them, so they are never changed."""

    provider: str
    results: list[Result]
    truncated: bool
    may_be_stale: bool
    remarks: list[tuple[str, dict[str, Any]]]

    @property
    def notes(self) -> list[Note]:
        return [Remark[name](**facts) for name, facts in self.remarks if name in Remark.__members__]


@dataclass(frozen=True, slots=True)
class SearchAnswer:
    """What came of one query on the web or on X: results, proof that there are none, or a failure."""

    query: Query
    routing: RoutingRequest
    found: EngineResults | None = None
    race: RaceResult[EngineResults] = field(default_factory=RaceResult)
    age_s: float | None = None
    """The age of the results, if they are from the cache."""
    stale: bool = False
    instead_of_x: bool = False
    """The web was searched because X could not be."""
    still_running: bool = False
    """The search of X outlasted the call, and goes on in the background."""

    @property
    def failed(self) -> bool:
        return not self.found and not self.race.found_nothing

    @property
    def is_from_x(self) -> bool:
        return self.routing.role == "social"


async def search_engines(call: CallContext, query: Query, role: Role) -> SearchAnswer:
    """Search with the engines of one role. A failure is returned as an answer, not raised."""
    audience = Audience.ANY_PROVIDER
    if role == "search":
        query, audience = await _sites_and_audience(call, query)
    routing = RoutingRequest(
        role,
        query.without_defaults,
        query.provider,
        call.smart,
        audience,
        may_crawl=bool(query.start_urls),
        limited_by_policy=query.limited_by_policy,
    )
    cache, key = call.runtime.cache, _cache_key(call, query, role)
    cached, age_s = await _cached(call, key) if _uses_cache(call, query) else (None, 0)
    if cached and age_s < _ttl_s(call, query):
        cache.hits += 1
        return SearchAnswer(query, routing, cached, age_s=age_s)
    cache.misses += _uses_cache(call, query)

    ask, save = partial(_ask, call, query), partial(_save, call, query, role, key)
    # A crawl may read pages that are private to its caller.
    flight = (key, query.start_urls, current_caller.get()) if query.start_urls else key
    race = await route(call, routing, key=flight, ask=ask, save=save)
    answer = SearchAnswer(query, routing, race.answer, race)
    if answer.failed and cached and cached.may_be_stale and age_s < STALE_FOR_S:
        return replace(answer, found=cached, age_s=age_s, stale=True)
    return answer


async def _sites_and_audience(call: CallContext, query: Query) -> tuple[Query, Audience]:
    """Narrow a search of the whole web to a short `policy.only`, and decide who may be told its sites.

    A search of an allowed private host stays on this machine, or at an address of the user's own.
    """
    only = call.resolved.config.policy.only
    if only and not query.addresses and len(only) <= MAX_DOMAINS:
        query = query.limited_to(site for site in only if not under(site, query.request.exclude_domains))
    private = await _private_sites(call, query.addresses)
    if private and query.limited_by_policy and (public := query.addresses.keys() - private):
        return query.limited_to(public), Audience.ANY_PROVIDER
    return query, Audience.THIS_MACHINE if private else Audience.ANY_PROVIDER


async def _private_sites(call: CallContext, addresses: Mapping[str, str]) -> set[str]:
    """The sites whose hosts `network.allow` opens up."""
    if not (addresses and (allow := call.resolved.network.allow)):
        return set()
    hosts = [(site, site.partition("/")[0]) for site in addresses]
    # A domain filter drops the `www.` that was typed, though only that host may be the private one.
    hosts += [(site, f"www.{host}") for site, host in hosts if "://www." in addresses[site].lower()]
    try:
        async with asyncio.timeout_at(call.deadline):
            found = await asyncio.gather(
                *(call.runtime.guard.is_allowed_private(it, allow) for _, it in hosts)
            )
    except TimeoutError:
        return set()  # No engine is started after the deadline.
    return {site for (site, _), is_private in zip(hosts, found, strict=True) if is_private}


async def _ask(
    call: CallContext, query: Query, engine: ConfiguredEngine, context: Context[Any]
) -> EngineResults:
    """Adapt the request to one engine, ask it, and clean its hits."""
    assert isinstance(engine.plugin, SearchEngine)
    request, redactor = query.request, call.resolved.redactor
    sent, notes = adapt(request, engine.plugin, context.now, keyed=bool(context.key))
    if engine.traits.crawls:
        from search_failover.fetching.crawling import read_page

        context.read_page, context.call_state = partial(read_page, call), call.crawl_state
        sent = replace(sent, start_urls=query.start_urls, exclude_domains=request.exclude_domains)
    if engine.traits.crawls or query.limited_by_policy:
        # A crawler keeps under its start address by itself, which may be a page or lead to another host.
        # What is outside the policy's sites is removed below, as forbidden.
        request = replace(request, include_domains=())
    hits = await engine.plugin.search(sent, context)
    if engine.traits.crawls and not hits:
        raise NoResults(" ".join(map(str, safe_notes(context.notes, redactor))))
    results = _allowed_results(call, hits, request, context, notes)
    if not query.without_defaults.exclude_domains:
        # The user's default exclusions apply to every answer, which the model need not be told each time.
        notes = [note for note in notes if note.facts.get("name") != "exclude_domains"]
    notes += safe_notes(context.notes, redactor)
    return EngineResults(
        provider=engine.name,
        results=results[: request.max_results],
        truncated=len(results) > request.max_results,
        may_be_stale=engine.retention == "disk" and request.freshness != "day",
        remarks=[(note.kind.name, dict(note.facts)) for note in notes],
    )


def _allowed_results(
    call: CallContext, hits: Sequence[Hit], request: SearchRequest, context: Context[Any], notes: list[Note]
) -> list[Result]:
    """The cleaned hits that the policy allows; or raises `NoResults`, `Filtered` or `Forbidden`."""
    results = clean(hits, request, call.resolved.redactor, context.now)
    if not (policy := call.resolved.network.policy):
        return results
    rules = [policy.refusal(result.url) for result in results]
    if all(rules):
        raise Forbidden(rules[0] or "")
    notes += [Remark.POLICY_REMOVED(rule=rule) for rule in rules if rule][:1]
    return [result for result, rule in zip(results, rules, strict=True) if not rule]


async def _save(
    call: CallContext, query: Query, role: Role, key: str, race: RaceResult[EngineResults]
) -> None:
    """Cache the winner's results as its provider's terms allow, and remember which URLs are public."""
    if not (found := race.answer) or not (engine := call.resolved.find(found.provider, role)):
        return
    if engine.traits.crawls:
        return  # Its pages may be private, and are in the page cache under that cache's rules.
    cache, ttl_s = call.runtime.cache, _ttl_s(call, query)
    if engine.searches_the_public_web:
        # An engine that only repeats a URL from the query proves nothing about it.
        urls = [it.url for it in found.results if it.url.partition("//")[2] not in query.request.query]
        await cache.remember_public(urls, [url for url in urls if secrecy(url) is Secrecy.RANDOM])
    if _uses_cache(call, query) and ttl_s and engine.retention != "none":
        in_memory = engine.retention == "memory"
        await cache.put(key, found.to_json().encode(), ttl_s, call.resolved.config.cache, in_memory=in_memory)


def _uses_cache(call: CallContext, query: Query) -> bool:
    return call.use_cache and not query.provider


def _cache_key(call: CallContext, query: Query, role: Role) -> str:
    words = [word if word in _OPERATOR_WORDS else word.lower() for word in query.request.query.split()]
    filters = replace(query.request, query="")
    return cache_key(call.resolved.fingerprint, role, query.provider, call.smart, filters, words)


def _ttl_s(call: CallContext, query: Query) -> float:
    settings, request = call.resolved.config.cache, query.request
    return settings.ttl_fresh_s if request.freshness == "day" or request.topic == "news" else settings.ttl_s


async def _cached(call: CallContext, key: str) -> tuple[EngineResults | None, float]:
    """The cached results, expired or not, and their age in seconds."""
    with suppress(ValueError):
        if cached := await call.runtime.cache.get(key):
            age_s = max(0, call.runtime.ledger.clock() - cached.stored_at)
            return EngineResults.model_validate_json(cached.value), age_s
    return None, 0
