"""The rules for every call over HTTP: a limit on those in flight, the token's daily limit, and a log line."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, cast

import anyio
from starlette.types import Receive

from search_failover import FetchReply, Gateway, GatewayError, SearchReply, Status
from search_failover.hosting import FETCH, SEARCH, Tool, current_caller, duration
from search_failover_hosts.server.access import ANYONE, Caller
from search_failover_hosts.server.errors import ApiError, ErrorCode, retry_after

log = logging.getLogger(__name__)


class ConcurrencyLimit:
    """Counts the calls in flight, and refuses those past the limit."""

    def __init__(self, most: int) -> None:
        self._most = most
        self.in_flight = 0
        self.refused = 0

    @contextmanager
    def admitted(self, receive: Receive) -> Iterator[anyio.CancelScope]:
        """Admits one call, which is cancelled if its client hangs up. Raises `ApiError` when full."""
        if self.in_flight >= self._most:
            self.refused += 1
            why = f"The server is busy with {self._most} calls, and no engine was asked. Try again."
            raise ApiError(ErrorCode.BUSY, why, retry_after(1))
        with anyio.CancelScope() as call:
            self.in_flight += 1
            watcher = asyncio.create_task(_cancel_on_hang_up(receive, call))
            try:
                yield call
            finally:
                watcher.cancel()
                self.in_flight -= 1


async def _cancel_on_hang_up(receive: Receive, call: anyio.CancelScope) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    call.cancel()


@dataclass(slots=True)
class RequestContext:
    """One HTTP request's access to the gateway. It counts and logs each call under the caller's name."""

    gateway: Gateway
    api: str
    smart: bool | None
    caller: Caller = ANYONE
    _arrived: float = field(default_factory=time.monotonic)
    _logged: bool = False

    @property
    def elapsed_ms(self) -> int:
        return round((time.monotonic() - self._arrived) * 1000)

    async def search(self, query: object, **options: Any) -> SearchReply:
        return cast(SearchReply, await self.call(SEARCH, query, options))

    async def fetch(self, url: object, **options: Any) -> FetchReply:
        return cast(FetchReply, await self.call(FETCH, url, options))

    async def status(self, *, smart: bool | None) -> Status:
        status = await self.gateway.status(smart=smart)
        self._log("status", "ok")
        return status

    async def call(self, tool: Tool, subject: object, options: dict[str, Any]) -> SearchReply | FetchReply:
        outcome, engine = "cancelled", None
        current_caller.set(self.caller.name)
        try:
            if self.caller.counted:
                # A call with a bad argument costs nothing.
                tool.read(subject, options, [])
                await self._count()
            ask = getattr(self.gateway, tool.name)
            reply: SearchReply | FetchReply = await ask(subject, **{"smart": self.smart, **options})
            pages = reply.each_page if isinstance(reply, FetchReply) else [reply]
            engine = next(filter(None, (page.meta.provider_used for page in pages)), None)
            outcome = "cached" if reply.meta.cache_hit else "ok" if engine else "empty"
            return reply
        except Exception as error:
            outcome = ApiError.of(error).code if isinstance(error, GatewayError) else ErrorCode.INTERNAL
            raise
        finally:
            self._log(tool.name, outcome, engine)

    def log_error(self, refusal: ApiError) -> None:
        """Logs an error that came before any call. A call logs its own."""
        if not self._logged:
            self._log("-", refusal.code)

    async def _count(self) -> None:
        name, daily = self.caller.name, self.caller.daily
        if (wait_s := await self.gateway.count_call(name, daily)) is not None:
            why = (
                f"The token {name!r} has reached its daily limit of {daily}; it renews in {duration(wait_s)}."
            )
            raise ApiError(ErrorCode.DAILY_LIMIT, why, retry_after(wait_s))

    def _log(self, tool: str, outcome: str, engine: str | None = None) -> None:
        self._logged = True
        line = "token=%s api=%s tool=%s outcome=%s engine=%s ms=%d"
        log.info(line, self.caller.name, self.api, tool, outcome, engine or "-", self.elapsed_ms)
