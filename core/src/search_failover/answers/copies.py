"""The newest copy of each page, from this process's memory or the shared cache."""

from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, field

from search_failover.answers.documents import Document
from search_failover.config.model import CacheSettings
from search_failover.ledger.cache import Cache, largest_page

_PAGES_IN_MEMORY = 128
_CHARS_IN_MEMORY = 20_000_000


@dataclass(slots=True)
class Copy:
    """One download of a page."""

    document: Document | None
    """None if all that may be kept of it is that it retired the copy before it."""
    digest: str
    fetched_at: float
    changed_at: float = 0
    """When the page was last seen to differ from the copy before it."""
    cached: bool = True
    """False if it serves nothing but its own later parts."""
    read_at: float | None = None
    """When this process last handed some of it out."""
    stale: bool = False
    """It was last handed out in place of a download that failed."""
    offsets: set[int] = field(default_factory=set)
    """Where this process has told callers to read on, in this copy."""
    retired_offsets: set[int] = field(default_factory=set)
    """The same, in the different copy before it."""

    def succeed(self, earlier: "Copy | None") -> "Copy":
        """Carry over what readers of the earlier copy will need."""
        if earlier and earlier.digest == self.digest:
            self.changed_at = max(self.changed_at, earlier.changed_at)
            self.offsets, self.retired_offsets = earlier.offsets, earlier.retired_offsets
        elif earlier:
            self.changed_at, self.retired_offsets = self.changed_at or self.fetched_at, earlier.offsets
        return self


class Copies:
    """Memory holds the pages lately read, private ones too; the cache holds those that may be shared."""

    def __init__(self) -> None:
        self._memory: OrderedDict[str, Copy] = OrderedDict()

    async def newest(self, key: str, cache: Cache) -> Copy | None:
        own = self._memory.get(key)
        if own and await cache.emptied_since(own.fetched_at):
            self._memory.pop(key, None)
            own = None
        shared = await cache.get(key)
        if not shared or (own and own.fetched_at >= shared.stored_at):
            return own
        with suppress(ValueError):
            digest, changed_at, body = shared.value.split(b" ", 2)
            same = own if own and own.digest == digest.decode() else None
            if same and not body:
                return same
            document = Document.model_validate_json(body) if body else None
            copy = Copy(document, digest.decode(), shared.stored_at, float(changed_at))
            copy.read_at = same.read_at if same else None
            return copy.succeed(own)
        return own

    async def share(self, key: str, copy: Copy, ttl_s: float, cache: Cache, settings: CacheSettings) -> None:
        fits = copy.document and len(copy.document.markdown) <= largest_page(settings)
        body = copy.document.to_json().encode() if copy.document and fits else b""
        value = b"%b %r %b" % (copy.digest.encode(), copy.changed_at, body)
        await cache.put(key, value, ttl_s, settings, now=copy.fetched_at)

    def hold(self, key: str, copy: Copy) -> None:
        known = self._memory.get(key)
        if known and known.fetched_at > copy.fetched_at and known.read_at is not None:
            return
        self._memory[key] = copy
        self._memory.move_to_end(key)
        while known is not copy and len(self._memory) > 1 and self._is_too_full():
            self._memory.popitem(last=False)

    def _is_too_full(self) -> bool:
        chars = sum(len(copy.document.markdown) for copy in self._memory.values() if copy.document)
        return len(self._memory) > _PAGES_IN_MEMORY or chars > _CHARS_IN_MEMORY
