"""The contract with a store, which keeps the ledger's records and cached answers, and the default store."""

import asyncio
import os
import sqlite3
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

STORE_FORMAT = 1
"""The version of what core writes. A store refuses data of a later version."""
MEMORY = "memory"
"""The value of the `store` setting that keeps everything in this process."""
PAGE_PREFIX = "page/"
T = TypeVar("T")

LOCK_TIMEOUT_S = 1.0
_LOCKED = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS records (revision INTEGER PRIMARY KEY, key TEXT UNIQUE, value BLOB);
CREATE TABLE IF NOT EXISTS answers (key TEXT UNIQUE, used INTEGER, expires REAL, value BLOB);
CREATE INDEX IF NOT EXISTS answers_by_use ON answers (used);
CREATE INDEX IF NOT EXISTS answers_by_expiry ON answers (expires);
CREATE TABLE IF NOT EXISTS totals AS SELECT 0 AS entries, 0 AS bytes;
CREATE TRIGGER IF NOT EXISTS answer_added AFTER INSERT ON answers
    BEGIN UPDATE totals SET entries = entries + 1, bytes = bytes + length(NEW.value); END;
CREATE TRIGGER IF NOT EXISTS answer_dropped AFTER DELETE ON answers
    BEGIN UPDATE totals SET entries = entries - 1, bytes = bytes - length(OLD.value); END;
PRAGMA user_version = {STORE_FORMAT};
COMMIT;
"""
_NEXT_USE = "(SELECT coalesce(max(used), 0) + 1 FROM answers)"
_EVICT_ONE = f"""
DELETE FROM answers WHERE rowid = coalesce(
    (SELECT rowid FROM answers WHERE :bytes_short AND key GLOB '{PAGE_PREFIX}*' ORDER BY used LIMIT 1),
    (SELECT rowid FROM answers WHERE expires <= :now ORDER BY expires LIMIT 1),
    (SELECT rowid FROM answers ORDER BY used LIMIT 1))
"""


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


class SqliteStore:
    """A `Store` in the SQLite file at `path` or, with no path, in this process's memory.

    All of a user's processes share the file. Statements run on the event loop, because each takes less time
    than handing it to a thread would.
    """

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._db: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._epoch = ""

    async def changes(self, since: Cursor | None) -> tuple[Cursor, dict[str, bytes]]:
        def read(db: sqlite3.Connection) -> tuple[Cursor, dict[str, bytes]]:
            after = since.revision if since and since.epoch == self._epoch else 0
            query = "SELECT revision, key, value FROM records WHERE revision > ? ORDER BY revision"
            rows = db.execute(query, (after,)).fetchall()
            return Cursor(self._epoch, rows[-1][0] if rows else after), {row[1]: row[2] for row in rows}

        if self._inode != self._inode_on_disk():
            self._disconnect()
        return await self._run(read)

    async def swap(self, key: str, old: bytes | None, new: bytes) -> tuple[bool, bytes | None]:
        def write(db: sqlite3.Connection) -> tuple[bool, bytes | None]:
            if old is None:
                done = db.execute("INSERT OR IGNORE INTO records (key, value) VALUES (?, ?)", (key, new))
            else:
                done = db.execute(
                    "UPDATE records SET value = ?, revision = (SELECT max(revision) + 1 FROM records)"
                    " WHERE key = ? AND value = ?",
                    (new, key, old),
                )
            if done.rowcount:
                return True, new
            row = db.execute("SELECT value FROM records WHERE key = ?", (key,)).fetchone()
            return False, row and row[0]

        return await self._run(write)

    async def get_answer(self, key: str) -> bytes | None:
        def read(db: sqlite3.Connection) -> bytes | None:
            query = f"SELECT value, used + 1 < {_NEXT_USE} FROM answers WHERE key = ?"
            value, behind = db.execute(query, (key,)).fetchone() or (None, False)
            if behind:
                # The order of eviction is not worth waiting for a lock.
                with suppress(sqlite3.OperationalError):
                    db.execute(f"UPDATE answers SET used = {_NEXT_USE} WHERE key = ?", (key,))
            return value if isinstance(value, bytes) else None

        return await self._run(read)

    async def put_answer(self, key: str, value: bytes, expires: float, bounds: CacheBounds) -> None:
        def write(db: sqlite3.Connection) -> None:
            with db:
                db.execute("BEGIN IMMEDIATE")
                db.execute("DELETE FROM answers WHERE key = ?", (key,))
                db.execute("DELETE FROM answers WHERE expires < ?", (bounds.now - bounds.keep_expired_s,))
                db.execute(f"INSERT INTO answers VALUES (?, {_NEXT_USE}, ?, ?)", (key, expires, value))
                too_full = "SELECT bytes FROM totals WHERE entries > ? OR bytes > ?"
                while totals := db.execute(too_full, (bounds.entries, bounds.bytes)).fetchone():
                    if not db.execute(
                        _EVICT_ONE, {"bytes_short": totals[0] > bounds.bytes, "now": bounds.now}
                    ).rowcount:
                        break

        await self._run(write)

    async def drop_answers(self) -> None:
        await self._run(lambda db: db.execute("DELETE FROM answers"))

    async def count_answers(self) -> int:
        return int(await self._run(lambda db: db.execute("SELECT entries FROM totals").fetchone()[0]))

    async def aclose(self) -> None:
        self._disconnect()

    async def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        waited = 0.0
        while True:
            try:
                return work(self._db or self._connect())
            except (sqlite3.Error, OSError) as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if code in _DAMAGED:
                    self._set_aside()
                if code not in _LOCKED or waited >= LOCK_TIMEOUT_S:
                    raise StoreUnavailable(f"{self._path}: {getattr(error, 'strerror', error)}") from None
            # SQLite's own waiting would block every other call.
            pause = min(0.001 + waited / 4, 0.02)
            await asyncio.sleep(pause)
            waited += pause

    def _connect(self) -> sqlite3.Connection:
        if self._path and not self._path.exists():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
        self._inode = self._inode_on_disk()
        db = sqlite3.connect(
            self._path or ":memory:", timeout=0, isolation_level=None, check_same_thread=False
        )
        try:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > STORE_FORMAT:
                raise StoreUnavailable(
                    f"{self._path} has the newer format {version}; upgrade search-failover"
                )
            # With a write-ahead log this loses nothing when a process is killed.
            db.executescript("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8000000;")
            if version == 0:
                db.executescript(_SCHEMA)
        except BaseException:
            db.close()
            raise
        self._db, self._epoch = db, uuid.uuid4().hex
        return db

    def _disconnect(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    def _inode_on_disk(self) -> int | None:
        try:
            return os.stat(self._path).st_ino if self._path else None  # noqa: PTH116 - on every call
        except OSError:
            return None

    def _set_aside(self) -> None:
        """Keep a damaged file beside a new one; left in place, it would switch off every limit for good."""
        self._disconnect()
        if self._path and self._inode == self._inode_on_disk():
            for suffix in ("-wal", "-shm", ""):
                with suppress(OSError):
                    Path(f"{self._path}{suffix}").replace(f"{self._path}.damaged{suffix}")
