"""A thread with an event loop of its own.

The gateway's loop may be unable to start a process, as on Windows, or may end without closing the engine.
"""

import asyncio
import sys
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


class Worker:
    """Runs coroutines for callers in other loops. Cancelling a caller cancels its coroutine."""

    def __init__(self) -> None:
        if sys.platform == "win32":
            self._loop = asyncio.ProactorEventLoop()
        else:
            self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._serve, name="search-failover-browser", daemon=True).start()

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))

    async def finish(self, work: Coroutine[Any, Any, None]) -> None:
        """The thread ends after this work, which goes on even if the caller stops waiting."""
        done = asyncio.run_coroutine_threadsafe(work, self._loop)
        done.add_done_callback(lambda _: self._loop.call_soon_threadsafe(self._loop.stop))
        await asyncio.shield(asyncio.wrap_future(done))

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.get_loop().run_forever()
