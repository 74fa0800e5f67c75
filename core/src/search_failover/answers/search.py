"""One search of one source: from the cache or a race, telling "not found" from "not searched"."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from search_failover.answers.asking import Session, ask_engines
from search_failover.config.engines import ConfiguredEngine
from search_failover.ledger.cache import STALE_FOR_S, cache_key
from search_failover.models.notes import Note, Remark
from search_failover.models.values import Model, Result, SearchRequest
from search_failover.plugin.engine import Context, SearchEngine
from search_failover.plugin.failures import safe_notes
from search_failover.plugin.tailoring import tailor
from search_failover.routing.planner import Need
from search_failover.routing.race import Finish, Trail
from search_failover.routing.spending import found_nothing
from search_failover.text.cleaning import clean
from search_failover.text.secrets import Secrecy, secrecy

_OPERATOR_WORDS = ("OR", "AND", "NOT")


class Found(Model):
    """An engine's results, as cached. Callers share it, so it is never changed."""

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
    """What came of one search: results, proof that there are none, or a failure."""

    need: Need
    found: Found | None = None
    trail: Trail = field(default_factory=Trail)
    age_s: float | None = None
    """None unless it is from the cache."""
    stale: bool = False

    @property
    def failed(self) -> bool:
        return not self.found and not found_nothing(self.trail.steps)


async def get_results(session: Session, request: SearchRequest, need: Need) -> SearchAnswer:
    """`request` has the user's standing choices added, and `need.request` has not."""
    cache, settings = session.runtime.cache, session.resolved.config.cache
    words = [word if word in _OPERATOR_WORDS else word.lower() for word in request.query.split()]
    key = cache_key(
        session.resolved.fingerprint, need.role, need.provider, need.smart, replace(request, query=""), words
    )
    ttl_s = settings.ttl_fresh_s if _is_perishable(request) else settings.ttl_s

    earlier, age_s = await _cached(session, key) if session.use_cache else (None, 0)
    if earlier and age_s < ttl_s:
        cache.hits += 1
        return SearchAnswer(need, earlier, age_s=age_s)
    cache.misses += session.use_cache

    async def keep(finish: Finish[tuple[Found, ConfiguredEngine]]) -> None:
        if not finish.answer:
            return
        found, engine = finish.answer
        if engine.searches_the_public_web:
            await cache.vouch_for(_random_looking_urls(found, request))
        if session.use_cache and ttl_s and engine.retention != "none":
            await cache.put(
                key, found.to_json().encode(), ttl_s, settings, in_memory=engine.retention == "memory"
            )

    finish = await ask_engines(session, need, _Search(session, request, need), key, keep)
    answer = SearchAnswer(need, finish.answer and finish.answer[0], finish.trail)
    if answer.failed and earlier and earlier.may_be_stale and age_s < STALE_FOR_S:
        return SearchAnswer(need, earlier, finish.trail, age_s, stale=True)
    return answer


@dataclass(frozen=True, slots=True)
class _Search:
    session: Session
    request: SearchRequest
    need: Need
    site = None

    async def ask(self, engine: ConfiguredEngine, context: Context[Any]) -> tuple[Found, ConfiguredEngine]:
        assert isinstance(engine.plugin, SearchEngine) and isinstance(self.need.request, SearchRequest)
        request, redactor = self.request, self.session.resolved.redactor
        sent, notes = tailor(request, engine.plugin, context.now, keyed=bool(context.key))
        results = clean(await engine.plugin.search(sent, context), request, redactor, context.now)
        if not self.need.request.exclude_domains:
            # Standing exclusions are enforced on every answer, which the model need not be told each time.
            notes = [note for note in notes if note.facts.get("name") != "exclude_domains"]
        found = Found(
            provider=engine.name,
            results=results[: request.max_results],
            truncated=len(results) > request.max_results,
            may_be_stale=engine.retention == "disk" and request.freshness != "day",
            remarks=[
                (note.kind.name, dict(note.facts)) for note in (*notes, *safe_notes(context.notes, redactor))
            ],
        )
        return found, engine


async def _cached(session: Session, key: str) -> tuple[Found | None, float]:
    with suppress(ValueError):
        if cached := await session.runtime.cache.get(key):
            return Found.model_validate_json(cached.value), max(
                0, session.runtime.ledger.clock() - cached.stored_at
            )
    return None, 0


def _is_perishable(request: SearchRequest) -> bool:
    return request.freshness == "day" or request.topic == "news"


def _random_looking_urls(found: Found, request: SearchRequest) -> list[str]:
    """An engine that only repeats what it was asked proves nothing about a URL."""
    urls = (result.url for result in found.results if secrecy(result.url) is Secrecy.RANDOM)
    return [url for url in urls if url.partition("//")[2] not in request.query]
