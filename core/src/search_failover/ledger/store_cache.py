"""This process's copy of the store's records. If the store fails, calls go on using the copy.

Where it cannot be known whether a write arrived, its requests are counted again: a limit is then
reached a little early rather than passed.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from search_failover.background import Background
from search_failover.ledger.records import AccountRecord, CacheRecord, EngineRecord, decode, encode
from search_failover.stores import Cursor, Store, StoreUnavailable
from search_failover.text.redaction import redacted_logger

log = redacted_logger(__name__)
T = TypeVar("T")
REJOIN_EVERY_S = 1.0
# A process far from a busy store can lose every race for a record, and its calls must not wait for ever.
_CONTENTION_S = 3.0
_CONTENTION_TRIES = 20


@dataclass(slots=True)
class _Change:
    rule: Callable[[Any], object]
    outcome: asyncio.Future[Any]


@dataclass(slots=True)
class _Unsaved:
    """A record of which this process knows more than the store."""

    base: bytes | None
    """The record when the two last agreed."""
    stored: bytes | None
    """The store's, as last seen."""


class StoreCache:
    """A write-through cache of records: reads come from memory, and changes are compare-and-swap."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.kinds: dict[str, type] = {"account": AccountRecord, "engine": EngineRecord, "cache": CacheRecord}
        """The records' classes, by the first part of their keys. A host may add its own."""
        self.outage: str | None = None
        """Why the store is not in use, until everything counted meanwhile has been added to it."""
        self._online = True
        """Whether changes are written to the store. On rejoining, it is set before `outage` is cleared."""
        self._cursor: Cursor | None = None
        self._raw: dict[str, bytes] = {}
        self._records: dict[str, Any] = {}
        self._unsaved: dict[str, _Unsaved] = {}
        self._queues: dict[str, list[_Change]] = {}
        """The changes waiting for each record that is being written."""
        self._writers: dict[str, asyncio.Task[None]] = {}
        self._rejoining = Background()

    def get(self, key: str) -> Any:
        """The record as last seen. It is shared, so it must not be modified."""
        if key not in self._records:
            self._records[key] = decode(self.kinds[_prefix(key)], self._raw.get(key))
        return self._records[key]

    def keys_under(self, prefix: str) -> list[str]:
        return [key for key in self._raw if key.startswith(prefix)]

    async def refresh(self) -> None:
        """Read what other processes have written."""
        if not self._online:
            return
        try:
            replaced = await self._catch_up()
        except StoreUnavailable as error:
            self.go_offline(str(error))
            return
        if replaced:
            await self._save_unsaved()

    async def change(self, key: str, rule: Callable[[Any], T]) -> T:
        """Apply `rule` to a record atomically. It runs again after a conflict, so it must do no more."""
        outcome: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        change = _Change(rule, outcome)
        if key in self._queues:
            self._queues[key].append(change)
            return await outcome
        self._queues[key] = [change]
        try:
            # A caller may be cancelled in mid-write, so it writes nothing but its own change.
            if not (self._online and key in self._unsaved):
                await self._commit(key, [change])
        except BaseException:
            outcome.cancel()
            raise
        finally:
            if self._waiting(key):
                self._writers[key] = asyncio.create_task(self._write_queue(key))
            else:
                del self._queues[key]
        return await outcome

    def go_offline(self, why: str) -> None:
        """Go on from memory, and keep trying to rejoin the store."""
        if not self.outage:
            log.warning("The ledger's store is unavailable (%s); going on from memory", why)
            self._rejoining.spawn(self._keep_rejoining())
        self.outage, self._online = why, False

    async def aclose(self) -> None:
        await self._rejoining.aclose()
        await asyncio.gather(*self._writers.values())
        if self._unsaved:
            await self._rejoin()
        # A failure in those last writes will have started it again.
        await self._rejoining.aclose()
        await self.store.aclose()

    def _waiting(self, key: str) -> list[_Change]:
        self._queues[key] = [change for change in self._queues[key] if not change.outcome.done()]
        return list(self._queues[key])

    async def _write_queue(self, key: str) -> None:
        """Write the waiting changes in batches, one for each round trip to the store."""
        now = asyncio.get_running_loop().time
        lost, last_win = 0, now()
        try:
            while batch := self._waiting(key):
                if await self._commit(key, batch):
                    lost, last_win = 0, now()
                    continue
                lost += 1
                if lost >= _CONTENTION_TRIES and now() - last_win >= _CONTENTION_S:
                    self.go_offline("too much write contention")
        except Exception as error:
            for change in self._waiting(key):
                change.outcome.set_exception(error)
        finally:
            del self._queues[key], self._writers[key]

    async def _commit(self, key: str, batch: list[_Change]) -> bool:
        """Apply the changes and answer their callers. False if they must be applied again."""
        kind, ours = self.kinds[_prefix(key)], self._raw.get(key)
        unsaved = self._unsaved.get(key) if self._online else None
        old = unsaved.stored if unsaved else ours
        record = decode(kind, old)
        if unsaved:
            record.absorb(decode(kind, ours), decode(kind, unsaved.base))
        results = [change.rule(record) for change in batch]
        new = encode(record)
        if unsaved or new != old:
            if not self._online:
                self._mark_unsaved(key)
            elif not await self._swap(key, old, new):
                return False
            # A refresh during the swap may have brought something newer still.
            if self._raw.get(key) == ours:
                self._raw[key], self._records[key] = new, record
        for change, result in zip(batch, results, strict=True):
            if not change.outcome.done():
                change.outcome.set_result(result)
        return True

    async def _swap(self, key: str, old: bytes | None, new: bytes) -> bool:
        try:
            swapped, current = await self.store.swap(key, old, new)
        except StoreUnavailable as error:
            self.go_offline(str(error))
            return False
        if swapped:
            self._unsaved.pop(key, None)
        elif current is None:
            self._mark_unsaved(key).stored = None
            self.go_offline("it lost its records")
        else:
            self._saw(key, current)
        return swapped

    def _mark_unsaved(self, key: str) -> _Unsaved:
        ours = self._raw.get(key)
        return self._unsaved.setdefault(key, _Unsaved(base=ours, stored=ours))

    def _saw(self, key: str, stored: bytes) -> None:
        if key in self._unsaved:
            self._unsaved[key].stored = stored
        elif self._raw.get(key) != stored:
            self._raw[key] = stored
            self._records.pop(key, None)

    async def _catch_up(self) -> bool:
        """Read what others have written. True if the store may have lost records that we still have."""
        cursor, changed = await self.store.changes(self._cursor)
        replaced = self._cursor is not None and cursor.epoch != self._cursor.epoch
        if replaced:
            for key, ours in self._raw.items():
                # A record of an unknown kind cannot be merged, and is left to the processes that use it.
                if _prefix(key) in self.kinds and (key in self._unsaved or ours != changed.get(key)):
                    self._mark_unsaved(key).stored = changed.get(key)
        if replaced or self._cursor is None or cursor.revision > self._cursor.revision:
            self._cursor = cursor
            for key, stored in changed.items():
                self._saw(key, stored)
        return replaced

    async def _save_unsaved(self) -> None:
        # Any change to an unsaved record adds it to the store's, even one that changes nothing.
        await asyncio.gather(*(self.change(key, lambda record: None) for key in self._unsaved))

    async def _keep_rejoining(self) -> None:
        while self.outage:
            await asyncio.sleep(REJOIN_EVERY_S)
            await self._rejoin()

    async def _rejoin(self) -> None:
        """Add what was counted meanwhile to the store, and give back whatever the store has lost."""
        with suppress(StoreUnavailable):
            await self._catch_up()
            self._online = True
            await self._save_unsaved()
            if self._online and self.outage:
                self.outage = None
                log.warning("The ledger's store is back")


def _prefix(key: str) -> str:
    return key.partition("/")[0]
