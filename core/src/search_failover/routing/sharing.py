"""Lets identical calls in flight share one race."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from search_failover.background import Background
from search_failover.models.errors import GatewayError

T = TypeVar("T")


@dataclass(slots=True)
class _Shared:
    task: asyncio.Task[Any]
    callers: int = 0


class Sharing:
    """The work in flight, by key."""

    def __init__(self, background: Background) -> None:
        self._background = background
        self._in_flight: dict[Hashable, _Shared] = {}

    def has(self, key: Hashable) -> bool:
        return key in self._in_flight and not self._in_flight[key].task.done()

    def keep(self, key: Hashable) -> None:
        """Let the work in flight run to its end, even with no caller left."""
        if self.has(key):
            shared = self._in_flight[key]
            shared.callers += 1
            shared.task.add_done_callback(lambda _: self._leave(key, shared))

    async def share(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """All callers get the same object. The work stops when the last of them is cancelled."""
        if not self.has(key):
            self._in_flight[key] = _Shared(self._background.spawn(work()))
        shared = self._in_flight[key]
        shared.callers += 1
        try:
            result: T = await asyncio.shield(shared.task)
            return result
        except asyncio.CancelledError:
            if (caller := asyncio.current_task()) and not caller.cancelling():
                raise GatewayError("The gateway was closed during this call.") from None
            raise
        finally:
            self._leave(key, shared)

    def _leave(self, key: Hashable, shared: _Shared) -> None:
        shared.callers -= 1
        if not shared.callers:
            shared.task.cancel()
            if self._in_flight.get(key) is shared:
                del self._in_flight[key]
