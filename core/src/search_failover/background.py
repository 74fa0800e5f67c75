"""Work that runs beside a call: background tasks, work that identical calls share, and worker threads."""

import asyncio
import os
from collections.abc import Callable, Coroutine, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from search_failover.models.errors import GatewayError

T = TypeVar("T")
_GRACE_S = 3
INLINE_CHARS = 100_000


@cache
def _threads_of(pid: int) -> ThreadPoolExecutor:
    """This process's worker threads. A forked child inherits none, so it needs a pool of its own."""
    # Only two, because every busy thread takes turns with the event loop for the GIL.
    return ThreadPoolExecutor(2, "search-failover-text")


async def in_thread_if_large(chars: int, work: Callable[[], T]) -> T:
    """Do `work` on a text of this many characters: at once if that is quick, or else in a thread."""
    if chars <= INLINE_CHARS:
        return work()
    return await asyncio.wrap_future(_threads_of(os.getpid()).submit(work))


class Background:
    """Tasks that are cancelled together when their owner closes."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def aclose(self) -> None:
        """Cancel what is left, and give it a moment to end its programs and write the ledger."""
        for task in self._tasks:
            if not task.cancelling():
                task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=_GRACE_S)


async def result_of(task: asyncio.Task[T]) -> T:
    """Wait for a background task. If the caller is cancelled, the task goes on."""
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        if (caller := asyncio.current_task()) and not caller.cancelling():
            raise GatewayError("The gateway was closed during this call.") from None
        raise


@dataclass(slots=True)
class _SharedTask:
    task: asyncio.Task[Any]
    callers: int = 0


class SingleFlight:
    """Runs one task for all the callers that ask for the same key at the same time."""

    def __init__(self, background: Background) -> None:
        self._background = background
        self._in_flight: dict[Hashable, _SharedTask] = {}

    def has(self, key: Hashable) -> bool:
        return key in self._in_flight and not self._in_flight[key].task.done()

    async def share(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Start `work`, or join it. All callers get the same object, and it stops when the last has left."""
        if not self.has(key):
            self._in_flight[key] = _SharedTask(self._background.spawn(work()))
        shared = self._in_flight[key]
        shared.callers += 1
        try:
            result: T = await result_of(shared.task)
            return result
        finally:
            shared.callers -= 1
            if not shared.callers:
                shared.task.cancel()
                if self._in_flight.get(key) is shared:
                    del self._in_flight[key]
