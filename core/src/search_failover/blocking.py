"""`search` and `fetch` for code that is not async.

They share one gateway on a thread of its own, so connections are reused and a running loop is no obstacle.
"""

import asyncio
import atexit
import os
import threading
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Concatenate, ParamSpec, TypeVar

from search_failover.gateway import Gateway

P = ParamSpec("P")
T = TypeVar("T")
_starting = threading.Lock()


class _Worker:
    def __init__(self) -> None:
        self._pid = os.getpid()
        self._loop = asyncio.new_event_loop()
        self._gateways: dict[frozenset[tuple[str, str]], Gateway] = {}
        threading.Thread(target=self._loop.run_forever, name="search-failover", daemon=True).start()
        atexit.register(self._close)

    def run(self, call: Callable[[Gateway], Awaitable[T]]) -> T:
        # Programs often set a key in os.environ between two calls.
        environ = frozenset(os.environ.items())

        async def on_loop() -> T:
            if environ not in self._gateways:
                self._gateways[environ] = Gateway(environ=dict(environ), refresh_usage=False)
            return await call(self._gateways[environ])

        future = asyncio.run_coroutine_threadsafe(on_loop(), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()

    def _close(self) -> None:
        if os.getpid() == self._pid:
            for gateway in list(self._gateways.values()):
                asyncio.run_coroutine_threadsafe(gateway.aclose(), self._loop).result()


@cache
def _worker_of(pid: int) -> _Worker:
    """A forked child inherits no threads, so it needs a worker of its own."""
    return _Worker()


def _blocking(method: Callable[Concatenate[Gateway, P], Awaitable[T]]) -> Callable[P, T]:
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        with _starting:
            worker = _worker_of(os.getpid())
        return worker.run(lambda gateway: method(gateway, *args, **kwargs))

    call.__name__ = call.__qualname__ = method.__name__
    call.__doc__ = method.__doc__
    return call


search = _blocking(Gateway.search)
fetch = _blocking(Gateway.fetch)
