"""The time that one attempt may take."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from search_failover.net.journey import Journey

_SLOWEST_BYTES_PER_S = 50_000


class TimeLimit:
    """Ends `timeout` after `seconds`, and again as many for as long as a `download` keeps arriving."""

    def __init__(self, timeout: asyncio.Timeout, seconds: float, download: Journey | None) -> None:
        self._timeout = timeout
        self._seconds = seconds
        self._download = download
        self._received = 0
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = self._loop.call_later(seconds, self._run_out)
        self._ended = False

    @contextmanager
    def paused(self) -> Iterator[None]:
        timer, self._timer = self._timer, None
        if not timer:
            yield
            return
        left_s = timer.when() - self._loop.time()
        timer.cancel()
        try:
            yield
        finally:
            if not self._ended:
                self._timer = self._loop.call_later(left_s, self._run_out)

    def end(self) -> None:
        self._ended = True
        if self._timer:
            self._timer.cancel()

    def _run_out(self) -> None:
        received = self._download.received_bytes if self._download else 0
        if received - self._received >= _SLOWEST_BYTES_PER_S * self._seconds > 0:
            self._received = received
            self._timer = self._loop.call_later(self._seconds, self._run_out)
        else:
            self._timer = None
            self._timeout.reschedule(self._loop.time())
