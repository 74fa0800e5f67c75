"""The contract with a store, which keeps the ledger's records and the cached answers."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

STORE_FORMAT = 1
"""The version of what core writes. A store refuses data of a later version."""
MEMORY = "memory"
"""The value of the `store` setting that keeps everything in this process."""
PAGE_PREFIX = "page/"
T = TypeVar("T")


class StoreUnavailable(Exception):
    """The store cannot be used just now. The message is shown to users, so it holds no password."""


class Cursor(NamedTuple):
    """How far a reader has got in a store's records."""

    epoch: str
    """Changes whenever the store may have lost or replaced its records."""
    revision: int
    """Within an epoch, grows with every write."""


@dataclass(frozen=True, slots=True)
class CacheBounds:
    """The limits that a store keeps its cached answers within."""

    entries: int
    bytes: int
    now: float
    keep_expired_s: float
    page_prefix: str = PAGE_PREFIX
    """How the keys of pages begin."""


class Store(Protocol):
    """Keeps records and cached answers. Each operation is atomic.

    Every method but `aclose` may raise `StoreUnavailable`, and may be called again afterwards.
    """

    async def changes(self, since: Cursor | None) -> tuple[Cursor, dict[str, bytes]]:
        """The records written after `since`; all of them if it is None or from another epoch."""

    async def swap(self, key: str, old: bytes | None, new: bytes) -> tuple[bool, bytes | None]:
        """Write `new` if the record is still `old`. Returns whether it did, and the record now."""

    async def get_answer(self, key: str) -> bytes | None:
        """A cached answer, expired or not, which becomes the most recently used."""

    async def put_answer(self, key: str, value: bytes, expires: float, bounds: CacheBounds) -> None:
        """Cache an answer, then evict to fit: expired answers first, then the least recently used.

        While the limit on bytes is exceeded, pages are evicted before any other answer.
        """

    async def drop_answers(self) -> None: ...

    async def count_answers(self) -> int: ...

    async def aclose(self) -> None: ...


class GuardedStore:
    """A plugin's store, or the lack of one, with every failure raised as `StoreUnavailable`."""

    def __init__(self, store: Store | None, url: str | None) -> None:
        self._store = store
        self._scheme = (url or "").partition(":")[0]

    async def changes(self, since: Cursor | None) -> tuple[Cursor, dict[str, bytes]]:
        return await self._run(lambda store: store.changes(since))

    async def swap(self, key: str, old: bytes | None, new: bytes) -> tuple[bool, bytes | None]:
        return await self._run(lambda store: store.swap(key, old, new))

    async def get_answer(self, key: str) -> bytes | None:
        return await self._run(lambda store: store.get_answer(key))

    async def put_answer(self, key: str, value: bytes, expires: float, bounds: CacheBounds) -> None:
        await self._run(lambda store: store.put_answer(key, value, expires, bounds))

    async def drop_answers(self) -> None:
        await self._run(lambda store: store.drop_answers())

    async def count_answers(self) -> int:
        return await self._run(lambda store: store.count_answers())

    async def aclose(self) -> None:
        with suppress(StoreUnavailable):
            await self._run(lambda store: store.aclose())

    async def _run(self, operation: Callable[[Store], Awaitable[T]]) -> T:
        if self._store is None:
            raise StoreUnavailable(
                f"no installed plugin opens {self._scheme}:// stores; install the extra or plugin that does"
            )
        try:
            return await operation(self._store)
        except StoreUnavailable:
            raise
        except Exception as error:
            # The error's own message might quote a password.
            raise StoreUnavailable(f"it failed with {type(error).__name__}") from None
