"""The cache of answers. An expired one is kept for a day, to be served stale if every engine fails."""

import asyncio
import hashlib
from collections import deque
from dataclasses import dataclass
from itertools import chain
from urllib.parse import unquote

from search_failover.background import Background
from search_failover.config.model import CacheSettings
from search_failover.ledger.counts import is_in_the_future
from search_failover.ledger.ledger import Clock
from search_failover.ledger.records import CacheRecord
from search_failover.ledger.store_cache import StoreCache
from search_failover.stores import PAGE_PREFIX, CacheBounds, SqliteStore, Store, StoreUnavailable

STALE_FOR_S = 86400
_FACTS_KEY = "cache/facts"
# Ordinary results are so many that they would push the random-looking ones out of a shared record.
_ORDINARY_URLS_KEY = "cache/results"
_PUBLIC_URLS_KEPT = 300
_WRITE_BEHIND_S = 1


@dataclass(frozen=True, slots=True)
class Cached:
    """An entry, expired or not."""

    value: bytes
    stored_at: float


def cache_key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def page_key(*parts: object) -> str:
    """The key for a page. Its prefix lets the store evict pages first, since they are large."""
    return PAGE_PREFIX + cache_key(*parts)


class Cache:
    """The shared store's answers, and those that may only be kept in this process's memory."""

    def __init__(self, records: StoreCache, clock: Clock) -> None:
        self._records = records
        self._clock = clock
        self._memory: SqliteStore | None = None
        self._unsaved_urls: deque[str] = deque(maxlen=_PUBLIC_URLS_KEPT)
        self._saving = Background()
        self.hits = 0
        self.misses = 0

    async def get(self, key: str) -> Cached | None:
        shared = None if self._records.outage else await self._read(self._records.store, key)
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
        store = self._records.store
        if in_memory or self._records.outage:
            store = self._memory = self._memory or SqliteStore()
        bounds = CacheBounds(settings.max_entries, settings.max_bytes, now, STALE_FOR_S)
        try:
            await store.put_answer(key, entry, now + ttl_s, bounds)
        except StoreUnavailable as error:
            self._records.go_offline(str(error))

    async def count(self) -> int:
        own = await self._memory.count_answers() if self._memory else 0
        try:
            return own + (0 if self._records.outage else await self._records.store.count_answers())
        except StoreUnavailable as error:
            self._records.go_offline(str(error))
            return own

    async def empty(self) -> None:
        def note(record: CacheRecord) -> None:
            record.emptied_at, record.public_urls = self._clock(), []

        self._unsaved_urls.clear()
        for key in (_FACTS_KEY, _ORDINARY_URLS_KEY):
            await self._records.change(key, note)
        await self.aclose()
        try:
            await self._records.store.drop_answers()
        except StoreUnavailable as error:
            self._records.go_offline(str(error))

    async def emptied_since(self, moment: float) -> bool:
        """Whether any process has emptied the cache since then, which voids what is kept in memory too."""
        await self._records.refresh()
        emptied_at: float = self._records.get(_FACTS_KEY).emptied_at
        return moment <= emptied_at <= self._clock()

    async def remember_public(self, urls: list[str], random_looking: list[str]) -> None:
        """Remember that a search of the public web returned these URLs.

        Those that look random are saved at once. The rest, which every search has, are saved in batches.
        """
        if urls and not self._unsaved_urls:
            self._saving.spawn(self._save_urls_soon())
        self._unsaved_urls += urls
        await self._save_urls(_FACTS_KEY, random_looking)

    async def is_public(self, url: str) -> bool:
        """Whether a search of the public web lately returned this URL."""
        await self._records.refresh()
        saved = (self._records.get(key).public_urls for key in (_FACTS_KEY, _ORDINARY_URLS_KEY))
        return _url_digest(url) in chain(*saved, map(_url_digest, self._unsaved_urls))

    async def aclose(self) -> None:
        await self._saving.aclose()
        await self._save_unsaved_urls()
        memory, self._memory = self._memory, None
        if memory:
            await memory.aclose()

    async def _save_urls_soon(self) -> None:
        await asyncio.sleep(_WRITE_BEHIND_S)
        await self._save_unsaved_urls()

    async def _save_unsaved_urls(self) -> None:
        newest_first = list(reversed(self._unsaved_urls))
        self._unsaved_urls.clear()
        await self._save_urls(_ORDINARY_URLS_KEY, newest_first)

    async def _save_urls(self, key: str, urls: list[str]) -> None:
        def add(record: CacheRecord) -> None:
            record.public_urls = list(dict.fromkeys([*digests, *record.public_urls]))[:_PUBLIC_URLS_KEPT]

        if digests := [_url_digest(url) for url in urls]:
            await self._records.change(key, add)

    async def _read(self, store: Store, key: str) -> Cached | None:
        try:
            stored_at, _, value = (await store.get_answer(key) or b"").partition(b" ")
            cached = Cached(value, float(stored_at))
        except StoreUnavailable as error:
            self._records.go_offline(str(error))
            return None
        except ValueError:
            return None
        return None if is_in_the_future(cached.stored_at, self._clock()) else cached


def _url_digest(url: str) -> str:
    """A hash of the URL that does not depend on its scheme, or on how it is escaped."""
    return cache_key(unquote(url).partition("//")[2])[:16]
