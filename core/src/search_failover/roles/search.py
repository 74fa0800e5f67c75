"""One source's search: cache, race, and the reply that tells "not found" from "not searched"."""

import re
from dataclasses import dataclass, replace
from typing import Any

from search_failover.config.lineup import Lineup
from search_failover.config.seats import Seat
from search_failover.ledger.cache import STALE_FOR_S, cache_key
from search_failover.models import Meta, Model, Result, SearchReply, SearchRequest
from search_failover.plugin.engine import Context, SearchEngine
from search_failover.roles.explaining import age_in_words, limit_notes, why_no_answer
from search_failover.roles.tailoring import tailor
from search_failover.routing.planner import Need
from search_failover.routing.race import Finish, Race, found_nothing
from search_failover.routing.runtime import Runtime
from search_failover.text.cleaning import clean
from search_failover.text.snippets import fit

_SCRIPTS = {
    "ja": re.compile("[\u3041-\u30fa]"),
    "ko": re.compile("[\uac00-\ud7af]"),
    "zh": re.compile("[\u3400-\u9fff]"),
}
_OPERATOR_WORDS = ("OR", "AND", "NOT")


def language_of(query: str) -> str | None:
    return next((language for language, script in _SCRIPTS.items() if script.search(query)), None)


class _Answer(Model):
    """What is cached."""

    provider: str
    results: list[Result]
    notes: list[str]
    truncated: bool

    def reply(self, *notes: str, **meta: Any) -> SearchReply:
        note = " ".join([*notes, *self.notes]) or None
        return SearchReply(
            results=self.results,
            meta=Meta(provider_used=self.provider, truncated=self.truncated, note=note, **meta),
        )


@dataclass(frozen=True, slots=True)
class Search:
    runtime: Runtime
    lineup: Lineup
    request: SearchRequest
    need: Need
    use_cache: bool
    output_chars: int
    deadline: float

    async def run(self) -> SearchReply:
        """A reply without results is a failure unless its chain `found_nothing`; its note says why."""
        words = [word if word in _OPERATOR_WORDS else word.lower() for word in self.request.query.split()]
        key = cache_key(
            self.lineup.fingerprint, self.need, replace(self.request, query=""), words, self.output_chars
        )
        cache = self.runtime.cache
        cached = await cache.get(key) if self.use_cache else None
        if cached and (answer := cached.if_younger(self._ttl_s, _Answer)):
            cache.hits += 1
            return answer.reply(cache_hit=True)
        cache.misses += self.use_cache

        finish = await self.runtime.merger.share((key, self.use_cache), lambda: self._race(key))
        chain = [step.model_copy() for step in finish.chain]
        if finish.answer:
            answer = _Answer.model_validate_json(finish.answer)
            return answer.reply(*limit_notes(chain), fallback_chain=chain, winner=finish.winner)
        if found_nothing(chain):
            return SearchReply(results=[], meta=Meta(fallback_chain=chain))
        if cached and self.request.freshness != "day" and (answer := cached.if_younger(STALE_FOR_S, _Answer)):
            note = f"No engine could answer, so these are cached results, {age_in_words(cached.age_s)} old."
            return answer.reply(note, *limit_notes(chain), fallback_chain=chain, cache_hit=True, stale=True)
        reasons = [*why_no_answer(chain, self.need, self.lineup), *limit_notes(chain)]
        return SearchReply(results=[], meta=Meta(fallback_chain=chain, note=" ".join(reasons)))

    async def ask(self, seat: Seat, context: Context[Any]) -> bytes:
        """The answer as cached, so that callers who share it cannot change each other's results."""
        assert isinstance(seat.engine, SearchEngine)
        hits = await seat.engine.search(
            tailor(self.request, seat.engine, context.now, context.notes), context
        )
        redactor = self.lineup.redactor
        found = clean(hits, self.request, redactor, context.now)
        results = found[: self.request.max_results]
        notes = [redactor.message(str(note), 300) for note in context.notes]
        if fit(results, self.request.query, self.output_chars):
            notes.append("Text was shortened to fit max_output_chars; fetch a page to read more.")
        answer = _Answer(
            provider=seat.name, results=results, notes=notes, truncated=len(found) > len(results)
        )
        return answer.to_json().encode()

    async def _race(self, key: str) -> Finish[bytes]:
        finish = await Race(self.runtime, self.lineup, self.need, self, self.deadline).run()
        if finish.answer and self.use_cache:
            await self.runtime.cache.put(key, finish.answer, self._ttl_s, self.lineup.config.cache)
        return finish

    @property
    def _ttl_s(self) -> float:
        settings = self.lineup.config.cache
        return settings.ttl_fresh_s if self.request.freshness == "day" else settings.ttl_s
