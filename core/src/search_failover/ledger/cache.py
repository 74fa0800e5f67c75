"""Answers kept for reuse, and for a day as a last word during an outage."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from search_failover.config.model import CacheSettings
from search_failover.ledger.ledger import Clock
from search_failover.ledger.mirror import Mirror
from search_failover.stores.base import CacheBounds, Store, StoreUnavailable
from search_failover.stores.sqlite import SqliteStore

AnswerT = TypeVar("AnswerT", bound=BaseModel)
STALE_FOR_S = 86400


@dataclass(frozen=True, slots=True)
class Cached:
    value: bytes
    age_s: float

    def if_younger(self, limit_s: float, kind: type[AnswerT]) -> AnswerT | None:
        """The answer, unless it is too old or cannot be read."""
        if self.age_s < limit_s:
            with suppress(ValidationError):
                return kind.model_validate_json(self.value)
        return None


def cache_key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


class Cache:
    def __init__(self, mirror: Mirror, clock: Clock) -> None:
        self._mirror = mirror
        self._clock = clock
        self._memory = SqliteStore()
        self.hits = 0
        self.misses = 0

    async def get(self, key: str, *, private: bool = False) -> Cached | None:
        try:
            entry = await self._store(private).get_answer(key)
            stored_at, _, value = (entry or b"").partition(b" ")
            age_s = self._clock() - float(stored_at)
        except StoreUnavailable as error:
            self._mirror.leave(str(error))
            return None
        except ValueError:
            return None
        # An answer from the future has an unknown age: the clock was set back.
        return Cached(value, max(age_s, 0)) if age_s > -5 else None

    async def put(
        self, key: str, value: bytes, ttl_s: float, settings: CacheSettings, *, private: bool = False
    ) -> None:
        now = self._clock()
        entry = b"%.3f %b" % (now, value)
        if not ttl_s or not settings.max_entries or len(entry) > settings.max_bytes:
            return
        bounds = CacheBounds(settings.max_entries, settings.max_bytes, now, STALE_FOR_S)
        try:
            await self._store(private).put_answer(key, entry, now + ttl_s, bounds)
        except StoreUnavailable as error:
            self._mirror.leave(str(error))

    async def count(self) -> int:
        try:
            return await self._store(private=False).count_answers()
        except StoreUnavailable as error:
            self._mirror.leave(str(error))
            return 0

    async def aclose(self) -> None:
        await self._memory.aclose()

    def _store(self, private: bool) -> Store:
        return self._memory if private or self._mirror.outage else self._mirror.store
