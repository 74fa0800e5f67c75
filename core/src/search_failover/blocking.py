"""`search` and `fetch` for code that is not async.

They share one gateway on a thread of its own, so connections are reused and a running loop is no obstacle.
"""

import asyncio
import atexit
import inspect
import os
import threading
from collections import Counter
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import cache, partial
from typing import Concatenate, ParamSpec, TypeVar

from search_failover.gateway import Gateway

P = ParamSpec("P")
T = TypeVar("T")
_starting = threading.Lock()


class Worker:
    """Runs calls on a gateway in a thread of its own. A call gets that gateway as its first argument."""

    def __init__(self) -> None:
        self._pid = os.getpid()
        self._loop = asyncio.new_event_loop()
        self._gateway: Gateway | None = None
        self._environ: dict[str, str] = {}
        self._calls: Counter[Gateway] = Counter()
        threading.Thread(target=self._loop.run_forever, name="search-failover", daemon=True).start()
        atexit.register(self._close)

    def run(self, call: Callable[..., Awaitable[T]], *arguments: object) -> T:
        future = self._submit(call, arguments)
        try:
            return future.result()
        finally:
            future.cancel()

    async def run_async(self, call: Callable[..., Awaitable[T]], *arguments: object) -> T:
        """Like `run`, for a caller in any event loop, even one that ends after this call."""
        return await asyncio.wrap_future(self._submit(call, arguments))

    def _submit(self, call: Callable[..., Awaitable[T]], arguments: tuple[object, ...]) -> Future[T]:
        work = self._on_loop(lambda gateway: call(gateway, *arguments), dict(os.environ))
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _on_loop(self, call: Callable[[Gateway], Awaitable[T]], environ: dict[str, str]) -> T:
        # Programs often set a key in os.environ between two calls.
        if self._gateway is None or environ != self._environ:
            self._gateway, self._environ = Gateway(environ=environ, refresh_usage=False), environ
        gateway = self._gateway
        self._calls[gateway] += 1
        try:
            return await call(gateway)
        finally:
            self._calls[gateway] -= 1
            for idle in [
                each for each, calls in self._calls.items() if not calls and each is not self._gateway
            ]:
                del self._calls[idle]
                await idle.aclose()

    def _close(self) -> None:
        if os.getpid() == self._pid:
            for gateway in list(self._calls):
                asyncio.run_coroutine_threadsafe(gateway.aclose(), self._loop).result()


@cache
def _worker_of(pid: int) -> Worker:
    """This process's worker. A forked child inherits no threads, so it needs its own."""
    return Worker()


def shared_worker() -> Worker:
    with _starting:
        return _worker_of(os.getpid())


def _blocking(method: Callable[Concatenate[Gateway, P], Awaitable[T]]) -> Callable[P, T]:
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        return shared_worker().run(partial(method, **kwargs), *args)

    signature = inspect.signature(method)
    vars(call)["__signature__"] = signature.replace(parameters=list(signature.parameters.values())[1:])
    call.__name__ = call.__qualname__ = method.__name__
    call.__doc__, call.__annotations__ = method.__doc__, method.__annotations__
    return call


search = _blocking(Gateway.search)
fetch = _blocking(Gateway.fetch)
