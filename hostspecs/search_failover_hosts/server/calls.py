"""The rules for every call over HTTP: a limit on those in flight, the token's daily limit, and a log line."""

import asyncio
import logging
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, cast

import anyio
from starlette.types import Receive

from search_failover import FetchReply, Gateway, GatewayError, InvalidRequest, SearchReply, Status
from search_failover.hosting import FETCH, SEARCH, Tool, current_caller, duration
from search_failover_hosts.counting import calls_today, count_call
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
    _counted_ahead: bool = False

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
            if self.caller.counted and not self._counted_ahead:
                # A call with a bad argument costs nothing.
                await self._count(_weight(tool, tool.read(subject, options, [])))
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

    async def count_fetches_ahead(self, urls: Iterable[str]) -> None:
        """Counts all of a request's fetches at once, so that it is refused whole or not at all."""
        count = 0
        for url in urls if self.caller.counted else ():
            with suppress(InvalidRequest):
                count += _weight(FETCH, FETCH.read(url, {}, []))
        if count:
            await self._count(count)
        self._counted_ahead = True

    def log_error(self, refusal: ApiError) -> None:
        """Logs an error that came before any call. A call logs its own."""
        if not self._logged:
            self._log("-", refusal.code)

    async def _count(self, count: int) -> None:
        name, daily = self.caller.name, self.caller.daily
        if (wait_s := await count_call(self.gateway, name, daily, count)) is None or daily is None:
            return
        why = f"The token {name!r} has reached its daily limit of {daily}"
        if (left := daily - await calls_today(self.gateway, name)) > 0:
            why = (
                f"This call counts as {count}, one for each URL, or each query to each engine named. "
                f"The token {name!r} has {left} left of its daily limit of {daily}"
            )
        raise ApiError(ErrorCode.DAILY_LIMIT, f"{why}; it renews in {duration(wait_s)}.", retry_after(wait_s))

    def _log(self, tool: str, outcome: str, engine: str | None = None) -> None:
        self._logged = True
        line = "token=%s api=%s tool=%s outcome=%s engine=%s ms=%d"
        log.info(line, self.caller.name, self.api, tool, outcome, engine or "-", self.elapsed_ms)


def _weight(tool: Tool, given: Mapping[str, Any]) -> int:
    """What a call counts against a token's limit: each URL, or each query for each engine that it names."""
    subjects = {given[tool.subject], *given.get("more_queries", ()), *given.get("more_urls", ())}
    return len(subjects) * max(1, len(set(given.get("provider", ()))))
