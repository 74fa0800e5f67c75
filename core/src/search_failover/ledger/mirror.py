"""This process's copy of the store's records: kept current, and carried on with when the store fails."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from search_failover.background import Background
from search_failover.ledger.records import decode, encode
from search_failover.stores.base import Cursor, Store, StoreUnavailable
from search_failover.text.redaction import redacted_logger

log = redacted_logger(__name__)
T = TypeVar("T")
REJOIN_EVERY_S = 1.0


@dataclass(slots=True, eq=False)
class _Change:
    rule: Callable[[Any], object]
    done: bool = False
    result: object = None


class Mirror:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.outage: str | None = None
        """Why the store is not in use, while it is not."""
        self._cursor: Cursor | None = None
        self._raw: dict[str, bytes | None] = {}
        self._records: dict[str, Any] = {}
        self._unsaved: dict[str, bytes | None] = {}
        """Records changed during an outage, each as it was before."""
        self._queues: dict[str, list[_Change]] = defaultdict(list)
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._rejoining = Background()

    def get(self, key: str) -> Any:
        """The record as last seen. It is shared, so it must not be modified."""
        if key not in self._records:
            self._records[key] = decode(key, self._raw.get(key))
        return self._records[key]

    async def refresh(self) -> None:
        if self.outage:
            return
        try:
            cursor, changed = await self.store.changes(self._cursor)
        except StoreUnavailable as error:
            self.leave(str(error))
            return
        if self._cursor and cursor.epoch != self._cursor.epoch:
            self.leave("it was replaced")
        elif not self.outage and (not self._cursor or cursor.revision > self._cursor.revision):
            self._cursor = cursor
            for key, data in changed.items():
                self._set(key, data)

    async def change(self, key: str, rule: Callable[[Any], T]) -> T:
        """Apply `rule` to a record atomically. It may run again, so it must touch nothing else."""
        change = _Change(rule)
        queue = self._queues[key]
        queue.append(change)
        try:
            async with self._locks[key]:
                while not change.done:
                    # Changes that queued during a round trip to the store share the next one.
                    await self._commit(key, [queued for queued in queue if not queued.done])
        finally:
            queue.remove(change)
        return cast(T, change.result)

    def leave(self, why: str) -> None:
        """Go on from memory, and keep trying to rejoin the store."""
        if not self.outage:
            log.warning("The ledger's store is unavailable (%s); going on from memory", why)
            self.outage = why
            self._rejoining.spawn(self._keep_rejoining())

    async def aclose(self) -> None:
        await self._rejoining.aclose()
        if self._unsaved:
            with suppress(StoreUnavailable):
                await self._rejoin()
        await self.store.aclose()

    def _set(self, key: str, data: bytes | None) -> None:
        if self._raw.get(key) != data:
            self._raw[key] = data
            self._records.pop(key, None)

    async def _commit(self, key: str, batch: list[_Change]) -> None:
        old = self._raw.get(key)
        record = decode(key, old)
        results = [change.rule(record) for change in batch]
        new = encode(record)
        if new != old:
            if self.outage:
                self._unsaved.setdefault(key, old)
            elif not await self._swap(key, old, new):
                return
            # A refresh during the swap may have brought something newer still.
            if self._raw.get(key) == old:
                self._raw[key], self._records[key] = new, record
        for change, result in zip(batch, results, strict=True):
            change.done, change.result = True, result

    async def _swap(self, key: str, old: bytes | None, new: bytes) -> bool:
        try:
            swapped, current = await self.store.swap(key, old, new)
        except StoreUnavailable as error:
            self.leave(str(error))
            return False
        if current is None:
            self.leave("it lost its records")
        elif not swapped and not self.outage:
            self._set(key, current)
        return swapped

    async def _keep_rejoining(self) -> None:
        while self.outage:
            await asyncio.sleep(REJOIN_EVERY_S)
            with suppress(StoreUnavailable):
                await self._rejoin()

    async def _rejoin(self) -> None:
        """Add what was counted meanwhile to the store, and give back whatever the store has lost."""
        cursor, found = await self.store.changes(None)
        stored: dict[str, bytes | None] = dict(found)
        for key, ours in self._raw.items():
            if ours != stored.get(key):
                self._unsaved.setdefault(key, ours)
        while self._unsaved:
            key, base = next(iter(self._unsaved.items()))
            ours = self._raw[key]
            record = decode(key, stored.get(key))
            record.absorb(decode(key, ours), decode(key, base))
            swapped, stored[key] = await self.store.swap(key, stored.get(key), encode(record))
            if swapped and self._raw[key] != ours:
                self._unsaved[key] = ours
            elif swapped:
                del self._unsaved[key]
                self._set(key, stored[key])
        for key, data in stored.items():
            self._set(key, data)
        self._cursor, self.outage = cursor, None
        log.info("The ledger's store is back")
