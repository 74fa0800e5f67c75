"""Work beside a call: tasks that outlive it, and long computations that must not stall the others."""

import asyncio
import os
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
_GRACE_S = 3
INLINE_CHARS = 100_000


@cache
def _threads_of(pid: int) -> ThreadPoolExecutor:
    """This process's worker threads. A forked child inherits none, so it needs a pool of its own."""
    # Only two, because every busy thread takes turns with the event loop for the GIL.
    return ThreadPoolExecutor(2, "search-failover-text")


async def aside(chars: int, work: Callable[[], T]) -> T:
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
