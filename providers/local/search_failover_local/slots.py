"""Limits on how much heavy work runs at once. Small and large work have separate slots, so that a few
large documents cannot keep everyone else's small ones waiting."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, asynccontextmanager
from typing import Literal
from weakref import WeakKeyDictionary

Kind = Literal["medium download", "large download", "thread", "quick child", "long child"]
Queued = Callable[[], AbstractContextManager[None]]
MEDIUM_BYTES = 1_000_000
LARGE_BYTES = 4_000_000
# A child may take hundreds of megabytes, and a busy thread takes turns with the event loop for the GIL.
_CHILDREN = max(2, min(4, (os.cpu_count() or 1) - 1))
SLOTS: dict[Kind, int] = {
    "medium download": 32,
    "large download": 6,
    "thread": 1,
    "quick child": _CHILDREN,
    "long child": _CHILDREN,
}
_semaphores: WeakKeyDictionary[asyncio.AbstractEventLoop, dict[Kind, asyncio.Semaphore]] = WeakKeyDictionary()


def has_free_slot(kind: Kind) -> bool:
    return not _semaphore(kind).locked()


@asynccontextmanager
async def slot(kind: Kind, queued: Queued) -> AsyncIterator[None]:
    """Holds a slot of this kind. The wait for it does not count against the site's timeout."""
    semaphore = _semaphore(kind)
    with queued():
        await semaphore.acquire()
    try:
        yield
    finally:
        semaphore.release()


def _semaphore(kind: Kind) -> asyncio.Semaphore:
    of_this_loop = _semaphores.setdefault(asyncio.get_running_loop(), {})
    return of_this_loop.setdefault(kind, asyncio.Semaphore(SLOTS[kind]))
