"""One connection to Redis for all of a process's calls.

Commands that arrive during a round trip go out together in the next, and replies come back in the order
asked. Nothing is sent twice. No message of redis-py's or Redis's is passed on: some quote the password.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

from redis import exceptions
from redis.asyncio import ConnectionPool, Redis
from redis.asyncio.connection import parse_url

from search_failover import StoreUnavailable

TIMEOUT_S = 1.0
_TICK_S = 0.05
_SETTINGS = {
    "protocol": 2,
    "decode_responses": False,
    "retry_on_timeout": False,
    "socket_keepalive": True,
    "socket_timeout": None,
    "socket_connect_timeout": None,
}
_CAUSES = (
    (exceptions.AuthenticationError, "Redis wants another user name or password"),
    (exceptions.NoPermissionError, "the Redis user may not run our scripts on search-failover:* keys"),
    (exceptions.BusyLoadingError, "Redis is still loading its data"),
    (exceptions.OutOfMemoryError, "Redis is out of memory"),
    (exceptions.ReadOnlyError, "Redis is a read-only replica"),
    (TimeoutError, "Redis did not answer in time"),
    (exceptions.ResponseError, "Redis refused a command; it must be one writable server, version 6 or later"),
)

Command = tuple[str | bytes | float, ...]
Batch = list[tuple[Command, list[asyncio.Future[Any]]]]


class RedisConnection:
    def __init__(self, url: str) -> None:
        self._url = url
        self._redis: Redis | None = None
        self._unsent: Batch = []
        self._shared: dict[Command, list[asyncio.Future[Any]]] = {}
        self._sender: asyncio.Task[None] | None = None

    async def send(self, command: Command, *, shared: bool = False) -> Any:
        """Redis's reply. A `shared` command is sent once for all who ask it in the same round trip."""
        self._redis = self._redis or Redis(connection_pool=_pool_for(self._url))
        reply = asyncio.get_running_loop().create_future()
        askers = self._shared.setdefault(command, []) if shared else []
        if not askers:
            self._unsent.append((command, askers))
        askers.append(reply)
        if not self._sender or self._sender.done():
            self._sender = asyncio.create_task(self._keep_sending(self._redis))
        return await reply

    async def aclose(self) -> None:
        if self._sender and self._sender.cancel():
            await asyncio.wait([self._sender], timeout=TIMEOUT_S)
        if self._redis:
            await self._redis.connection_pool.disconnect()

    def _take_unsent(self) -> Batch:
        batch, self._unsent, self._shared = self._unsent, [], {}
        return [(command, askers) for command, askers in batch if not all(asker.done() for asker in askers)]

    async def _keep_sending(self, redis: Redis) -> None:
        while batch := self._take_unsent():
            pipeline = redis.pipeline(transaction=False)
            for command, _ in batch:
                pipeline.execute_command(*command)
            try:
                async with _timeout():
                    replies = await pipeline.execute(raise_on_error=False)
            except Exception as error:
                # Those who queued meanwhile would only wait as long again.
                batch += self._take_unsent()
                replies = [error] * len(batch)
            for (_, askers), reply in zip(batch, replies, strict=True):
                _answer(askers, reply)


def _pool_for(url: str) -> ConnectionPool:
    try:
        parts = urlsplit(url)
        # Part of a password with an unescaped / ? or # would be taken for the host, and looked up.
        if "@" in parts.path + parts.query + parts.fragment or not (parts.path.strip("/") or "0").isdigit():
            raise ValueError
        settings: dict[str, Any] = {**parse_url(url), **_SETTINGS}
        pool = ConnectionPool(**settings)
        pool.make_connection()  # type: ignore[no-untyped-call]
    except (ValueError, TypeError, exceptions.RedisError):
        raise StoreUnavailable(
            "its URL is not like redis://HOST:PORT/NUMBER; any / ? or # in a password must be %-encoded"
        ) from None
    return pool


@asynccontextmanager
async def _timeout() -> AsyncIterator[None]:
    """A timeout counted in ticks of the event loop, so that a stall of our own is not blamed on Redis."""
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle

    def tick(left: int) -> None:
        nonlocal timer
        if left:
            timer = loop.call_later(_TICK_S, tick, left - 1)
        else:
            timeout.reschedule(loop.time())

    async with asyncio.timeout(None) as timeout:
        timer = loop.call_later(_TICK_S, tick, round(TIMEOUT_S / _TICK_S) - 1)
        try:
            yield
        finally:
            timer.cancel()


def _answer(askers: list[asyncio.Future[Any]], reply: object) -> None:
    for asker in askers:
        if asker.done():
            continue
        if isinstance(reply, Exception):
            asker.set_exception(StoreUnavailable(_cause(reply)))
        else:
            asker.set_result(reply)


def _cause(error: Exception) -> str:
    if str(error).startswith("NEWERFORMAT"):
        return "Redis holds a newer format; upgrade search-failover"
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return "Redis's TLS certificate was not accepted"
    return next((words for kind, words in _CAUSES if isinstance(error, kind)), "Redis cannot be reached")
