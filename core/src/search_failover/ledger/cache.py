"""Answers kept for reuse, and for a day as a last word during an outage."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from search_failover.config.model import CacheSettings
from search_failover.ledger.ledger import Clock
from search_failover.ledger.mirror import Mirror
from search_failover.ledger.records import CACHE_KEY, PUBLIC_URLS_KEPT, CacheRecord
from search_failover.stores.base import PAGE_PREFIX, CacheBounds, Store, StoreUnavailable
from search_failover.stores.sqlite import SqliteStore

STALE_FOR_S = 86400
# A larger page would stall other calls while it is written, and leave room for little else.
_LARGEST_PAGE_SHARE = 8


@dataclass(frozen=True, slots=True)
class Cached:
    """An entry, expired or not."""

    value: bytes
    stored_at: float


def cache_key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def page_key(*parts: object) -> str:
    """Pages are large, so they are evicted first when room is short."""
    return PAGE_PREFIX + cache_key(*parts)


def largest_page(settings: CacheSettings) -> int:
    return settings.max_bytes // _LARGEST_PAGE_SHARE


class Cache:
    """The shared store's answers, and those that may only be kept in this process's memory."""

    def __init__(self, mirror: Mirror, clock: Clock) -> None:
        self._mirror = mirror
        self._clock = clock
        self._memory: SqliteStore | None = None
        self.hits = 0
        self.misses = 0

    async def get(self, key: str) -> Cached | None:
        shared = None if self._mirror.outage else await self._read(self._mirror.store, key)
        own = await self._read(self._memory, key) if self._memory else None
        newer = own and (not shared or own.stored_at >= shared.stored_at)
        return own if own and newer and not await self.emptied_since(own.stored_at) else shared

    async def put(
        self,
        key: str,
        value: bytes,
        ttl_s: float,
        settings: CacheSettings,
        *,
        in_memory: bool = False,
        now: float | None = None,
    ) -> None:
        now = now or self._clock()
        entry = b"%r %b" % (now, value)
        if not settings.max_entries or len(entry) > settings.max_bytes:
            return
        store = self._mirror.store
        if in_memory or self._mirror.outage:
            store = self._memory = self._memory or SqliteStore()
        bounds = CacheBounds(settings.max_entries, settings.max_bytes, now, STALE_FOR_S)
        try:
            await store.put_answer(key, entry, now + ttl_s, bounds)
        except StoreUnavailable as error:
            self._mirror.leave(str(error))

    async def count(self) -> int:
        own = await self._memory.count_answers() if self._memory else 0
        try:
            return own + (0 if self._mirror.outage else await self._mirror.store.count_answers())
        except StoreUnavailable as error:
            self._mirror.leave(str(error))
            return own

    async def empty(self) -> None:
        def note(record: CacheRecord) -> None:
            record.emptied_at, record.public_urls = self._clock(), []

        await self._mirror.change(CACHE_KEY, note)
        await self.aclose()
        try:
            await self._mirror.store.drop_answers()
        except StoreUnavailable as error:
            self._mirror.leave(str(error))

    async def emptied_since(self, moment: float) -> bool:
        """For what is kept in memory, where another process's `empty` cannot reach."""
        return moment <= (await self._facts()).emptied_at <= self._clock()

    async def vouch_for(self, urls: Iterable[str]) -> None:
        """Remember that a search of the public web returned these."""
        digests = [_url_digest(url) for url in urls]

        def note(record: CacheRecord) -> None:
            record.public_urls = list(dict.fromkeys([*digests, *record.public_urls]))[:PUBLIC_URLS_KEPT]

        if digests:
            await self._mirror.change(CACHE_KEY, note)

    async def is_vouched_for(self, url: str) -> bool:
        return _url_digest(url) in (await self._facts()).public_urls

    async def aclose(self) -> None:
        memory, self._memory = self._memory, None
        if memory:
            await memory.aclose()

    async def _facts(self) -> CacheRecord:
        await self._mirror.refresh()
        record: CacheRecord = self._mirror.get(CACHE_KEY)
        return record

    async def _read(self, store: Store, key: str) -> Cached | None:
        try:
            stored_at, _, value = (await store.get_answer(key) or b"").partition(b" ")
            cached = Cached(value, float(stored_at))
        except StoreUnavailable as error:
            self._mirror.leave(str(error))
            return None
        except ValueError:
            return None
        # An answer from the future has an unknown age: the clock was set back.
        return cached if cached.stored_at < self._clock() + 5 else None


def _url_digest(url: str) -> str:
    """Equal however a caller escapes the URL."""
    return cache_key(unquote(url).partition("//")[2])[:16]
