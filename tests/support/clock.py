"""Time that tests control."""

import asyncio
import functools
import selectors
from datetime import datetime


class Clock:
    """A wall clock that runs with the event loop, and jumps when told to."""

    def __init__(self, start=datetime(2027, 3, 10, 12)):
        self._start = start.timestamp()
        self._loop_start = None

    def __call__(self):
        now = asyncio.get_running_loop().time()
        if self._loop_start is None:
            self._loop_start = now
        return self._start + now - self._loop_start

    def advance(self, seconds):
        self._start += seconds

    def set(self, moment):
        self._start, self._loop_start = moment.timestamp(), None


class VirtualTimeLoop(asyncio.SelectorEventLoop):
    """Skips to the next timer instead of waiting for it."""

    def __init__(self):
        self._now = 0.0
        loop = self

        class Skipping(selectors.DefaultSelector):
            def select(self, timeout=None):
                assert timeout is not None, "deadlock: nothing is left to wait for"
                loop._now += timeout
                return super().select(0)

        super().__init__(Skipping())
        # Timers within this of now fire at once, and Windows's is 16 ms.
        self._clock_resolution = 1e-9

    def time(self):
        return self._now

    def stall(self, seconds):
        """As a callback that blocks the loop would."""
        self._now += seconds


def run_in_virtual_time(coroutine):
    with asyncio.Runner(loop_factory=VirtualTimeLoop) as runner:
        return runner.run(coroutine)


def virtual_time(test):
    """Runs an async test so that its sleeps and timeouts take no time."""

    @functools.wraps(test)
    def run(*args, **kwargs):
        run_in_virtual_time(test(*args, **kwargs))

    return run
