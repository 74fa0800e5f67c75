"""Picks the store that the config names."""

from pathlib import Path

from search_failover.stores.base import CacheBounds, Cursor, Store, StoreUnavailable
from search_failover.stores.sqlite import SqliteStore


def open_store(url: str | None, default: Path) -> Store:
    if url is None:
        return SqliteStore(default)
    try:
        from search_failover.stores.redis import RedisStore  # an extra, and slow to import

        return RedisStore(url)
    except ImportError:
        return _Unusable('the redis extra is not installed; add it, or run: pip install "redis>=6"')
    except StoreUnavailable as error:
        return _Unusable(str(error))


class _Unusable:
    """Stands in for a store that cannot be opened, so that calls go on from memory and say why."""

    def __init__(self, why: str) -> None:
        self._why = why

    async def changes(self, since: Cursor | None) -> tuple[Cursor, dict[str, bytes]]:
        raise StoreUnavailable(self._why)

    async def swap(self, key: str, old: bytes | None, new: bytes) -> tuple[bool, bytes | None]:
        raise StoreUnavailable(self._why)

    async def get_answer(self, key: str) -> bytes | None:
        raise StoreUnavailable(self._why)

    async def put_answer(self, key: str, value: bytes, expires: float, bounds: CacheBounds) -> None:
        raise StoreUnavailable(self._why)

    async def drop_answers(self) -> None:
        raise StoreUnavailable(self._why)

    async def count_answers(self) -> int:
        raise StoreUnavailable(self._why)

    async def aclose(self) -> None:
        pass
