"""The few atomic operations that the ledger needs from a store."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

FORMAT_VERSION = 1
PAGE_PREFIX = "page/"


class StoreUnavailable(Exception):
    """The store cannot be used just now. The message is shown to users, so it holds no password."""


class Cursor(NamedTuple):
    epoch: str
    """Changes whenever the store may have lost or replaced its records."""
    revision: int
    """Within an epoch, grows with every write."""


@dataclass(frozen=True, slots=True)
class CacheBounds:
    entries: int
    bytes: int
    now: float
    keep_expired_s: float


class Store(Protocol):
    """Every method but `aclose` may raise `StoreUnavailable`, and may be called again afterwards."""

    async def changes(self, since: Cursor | None) -> tuple[Cursor, dict[str, bytes]]:
        """The records written after `since`; all of them if it is None or from another epoch."""

    async def swap(self, key: str, old: bytes | None, new: bytes) -> tuple[bool, bytes | None]:
        """Write `new` if the record is still `old`. Returns whether it did, and the record now."""

    async def get_answer(self, key: str) -> bytes | None:
        """A cached answer, expired or not, which becomes the most recently used."""

    async def put_answer(self, key: str, value: bytes, expires: float, bounds: CacheBounds) -> None:
        """Cache an answer, then evict to fit: expired answers first, then the least recently used.

        While it is bytes that are short, only keys with `PAGE_PREFIX` go, as long as there are any.
        """

    async def drop_answers(self) -> None: ...

    async def count_answers(self) -> int: ...

    async def aclose(self) -> None: ...
