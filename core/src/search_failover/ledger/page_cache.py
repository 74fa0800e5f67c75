"""The page cache, which has four rules.

1. A copy is fresh for the lesser of `cache.ttl_s` and the site's own limit, and never on loopback.
2. Only public pages that may be stored go to the shared cache. The rest stay in this process's memory,
   and a `private` or `no-store` page is kept there for its caller alone.
3. A follow-up (`start_index`, a query or a fragment) uses this process's copy for five minutes. For a
   `no-store` page, only `start_index` does.
4. A later part says so if the page has changed in the last hour, or could not be compared.
"""

from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from search_failover.config.model import CacheSettings
from search_failover.ledger.cache import STALE_FOR_S, Cache
from search_failover.ledger.counts import is_in_the_future
from search_failover.models.values import Caching, Image, Link, Model

FOLLOW_UP_S = 300
GONE = "gone"
"""The digest of a page that its site no longer has."""
_PAGES_IN_MEMORY = 256
_CHARS_IN_MEMORY = 20_000_000
# A larger page would stall other calls while it is written, and leave room for little else.
_LARGEST_PAGE_SHARE = 8
_CHARS_A_LINK = 150


class Document(Model):
    """A whole page, cleaned and ready to cache. Callers share it, so it is never changed."""

    provider: str
    url: str
    title: str | None = None
    markdown: str
    digest: str
    """A hash of `markdown`. Offsets only make sense between documents that have the same one."""
    anchors: dict[str, int]
    published: date | None = None
    pages: int | None = None
    next_page: str | None = None
    links: list[Link] | None = None
    """None unless they were asked for when it was downloaded."""
    scripts: tuple[str, ...] = ()
    image: Image | None = None
    thin: str | None = None
    """If this is only part of the page, the reason."""
    caching: Caching
    notes: list[str]
    """The engine's own notes on it."""

    @property
    def size(self) -> int:
        """About how many characters it holds."""
        return (
            len(self.markdown)
            + _CHARS_A_LINK * len(self.links or ())
            + len(self.image.data if self.image else b"")
        )

    def lifetime_s(self, settings: CacheSettings) -> float:
        max_age_s = 0 if self.caching.no_store else self.caching.max_age_s
        return settings.ttl_s if max_age_s is None else min(settings.ttl_s, max_age_s)


class Purpose(Enum):
    """What a page is wanted for, which decides how old a copy may be."""

    PLAIN = auto()
    PASSAGES = auto()
    """The passages for a query, or the place that a fragment names."""
    LATER_PART = auto()
    """A later part, which should come from the same copy as the part before."""


@dataclass(slots=True)
class Copy:
    """One download of a page."""

    document: Document | None
    """None for a tombstone, which only says that earlier copies must no longer be used."""
    digest: str
    fetched_at: float
    changed_at: float = 0
    """When the page was last seen to differ from the copy before it."""
    reusable: bool = True
    """False if it serves nothing but its own later parts."""
    read_at: float | None = None
    """When this process last returned some of it."""
    stale: bool = False
    """It was last returned in place of a download that failed."""

    @property
    def is_personal(self) -> bool:
        """Whether only the caller who downloaded it may be given it."""
        document = self.document
        return bool(document and (document.caching.private or document.caching.no_store or document.thin))

    @property
    def is_for_crawls(self) -> bool:
        """Whether it is a thin page that a crawl keeps. No caller has been given any part of it."""
        return bool(self.reusable and self.document and self.document.thin)

    def after(self, earlier: "Copy | None") -> "Copy":
        """Work out `changed_at` from the copy that this one replaces. Returns this copy."""
        if earlier and earlier.digest == self.digest:
            self.changed_at = max(self.changed_at, earlier.changed_at)
        elif earlier and not earlier.is_for_crawls:
            self.changed_at = self.changed_at or self.fetched_at
        return self

    def is_usable(self, purpose: Purpose, now: float, settings: CacheSettings, *, use_cache: bool) -> bool:
        """Whether it can be used without asking the site."""
        if not self.document or is_in_the_future(self.fetched_at, now):
            return False
        if purpose is Purpose.LATER_PART and self.read_at is not None and now - self.read_at < FOLLOW_UP_S:
            return True
        usable_s = self.document.lifetime_s(settings)
        if purpose is Purpose.PASSAGES and self.read_at is not None:
            usable_s = max(usable_s, min(FOLLOW_UP_S, settings.ttl_s))
        return use_cache and self.reusable and not self.stale and now - self.fetched_at < usable_s

    def is_gone(self, now: float) -> bool:
        """Whether the site said within the last few minutes that there is no such page."""
        return self.digest == GONE and 0 <= now - self.fetched_at < FOLLOW_UP_S

    def may_be_stale(self, now: float) -> bool:
        """Whether it can stand in for a download that failed."""
        allowed = (
            self.reusable and self.document and not (self.document.caching.no_stale or self.document.thin)
        )
        return bool(allowed) and now - self.fetched_at < STALE_FOR_S


class PageCache:
    """The pages that this process has lately read, in memory, in front of the shared cache."""

    def __init__(self, shared: Cache) -> None:
        self._shared = shared
        self._memory: OrderedDict[tuple[str, str | None], Copy] = OrderedDict()
        """By the page's key, and then by caller for a personal copy, or by None for one that all may see."""

    async def newest(self, key: str, caller: str | None) -> Copy | None:
        """The latest copy that the caller may see, from memory or the shared cache."""
        held = filter(None, (self._memory.get((key, caller or "")), self._memory.get((key, None))))
        own = max(held, key=lambda copy: copy.fetched_at, default=None)
        if own and await self._shared.emptied_since(own.fetched_at):
            own = None
        entry = await self._shared.get(key)
        if not entry or (own and own.fetched_at >= entry.stored_at):
            return own
        with suppress(ValueError):
            digest, changed_at, body = entry.value.split(b" ", 2)
            same = own if own and own.digest == digest.decode() else None
            if same and not body:
                return same
            document = Document.model_validate_json(body) if body else None
            copy = Copy(document, digest.decode(), entry.stored_at, float(changed_at))
            copy.read_at = same.read_at if same else None
            return copy.after(own)
        return own

    def keep_in_memory(self, key: str, caller: str | None, copy: Copy) -> None:
        shared, personal = (key, None), (key, caller or "")
        place = personal if copy.is_personal else shared
        known = self._memory.get(place)
        if known and known.fetched_at > copy.fetched_at and known.read_at is not None:
            return
        if known is not copy and not (copy.document and copy.document.thin):
            # The page may have turned private, and then nobody may go on reading its public copy.
            self._memory.pop(shared if copy.is_personal else personal, None)
        self._memory[place] = copy
        self._memory.move_to_end(place)
        while known is not copy and len(self._memory) > 1 and self._is_too_full():
            self._memory.popitem(last=False)

    async def share(self, key: str, copy: Copy, settings: CacheSettings) -> None:
        """Write a public page to the shared cache. One that is too large leaves a tombstone."""
        assert copy.document
        fits = copy.document.size <= settings.max_bytes // _LARGEST_PAGE_SHARE
        body = copy.document.to_json().encode() if fits else b""
        await self._write(key, copy, body, copy.document.lifetime_s(settings), settings)

    async def retire_shared(self, key: str, successor: Copy, settings: CacheSettings) -> None:
        """Replace the shared copy, if any, with a tombstone, so that other processes stop serving it."""
        if await self._shared.get(key):
            await self._write(key, successor, b"", FOLLOW_UP_S, settings)

    async def _write(self, key: str, copy: Copy, body: bytes, ttl_s: float, settings: CacheSettings) -> None:
        value = b"%b %r %b" % (copy.digest.encode(), copy.changed_at, body)
        await self._shared.put(key, value, ttl_s, settings, now=copy.fetched_at)

    def _is_too_full(self) -> bool:
        chars = sum(copy.document.size for copy in self._memory.values() if copy.document)
        return len(self._memory) > _PAGES_IN_MEMORY or chars > _CHARS_IN_MEMORY
