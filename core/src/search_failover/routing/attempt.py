"""One attempt: a request to one engine, which is timed, classified and recorded in the ledger."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import httpx

from search_failover.config.engines import ConfiguredEngine
from search_failover.ledger.ledger import Reservation
from search_failover.models.errors import EngineError, EngineTimeout, NetworkError, RateLimited
from search_failover.models.outcomes import ACCOUNT_FAULTS, SEARCHED, Outcome
from search_failover.models.values import Attempt
from search_failover.net.trace import RequestTrace, current_trace
from search_failover.plugin.engine import Context
from search_failover.plugin.results import safe_error, safe_usage
from search_failover.plugin.wire import seconds
from search_failover.routing.planner import RoutingRequest
from search_failover.routing.runtime import CallContext
from search_failover.text.redaction import redacted_logger

log = redacted_logger(__name__)
T = TypeVar("T")
AskEngine = Callable[[ConfiguredEngine, Context[Any]], Awaitable[T]]
"""Gets a clean answer that is not empty from one engine, or raises an `EngineError`."""

_MOST_OVERTAKEN = 3
_NOT_BILLED = {*ACCOUNT_FAULTS, Outcome.SERVER_ERROR, Outcome.REQUEST_ERROR}
_SLOWEST_BYTES_PER_S = 50_000


@dataclass(slots=True)
class Connectivity:
    """What a race's attempts have shown about this machine's network.

    An engine that cannot be reached is blamed only if some other request got out. Otherwise the machine
    is probably offline.
    """

    online: bool = False
    unreachable: list[tuple[Reservation, EngineError]] = field(default_factory=list)
    """The failures to connect that came before any request got out."""


class RunningAttempt(Generic[T]):
    """An attempt that runs as a task. The task's result is the answer or the `EngineError`."""

    def __init__(
        self,
        call: CallContext,
        ask: AskEngine[T],
        reservation: Reservation,
        connectivity: Connectivity,
        routing: RoutingRequest,
        *,
        timeout_s: float,
        is_hedge: bool,
    ) -> None:
        self.reservation = reservation
        self.trace = RequestTrace(reserve_resend=self._reserve_resend, allow=routing.crawl)
        self._engine = reservation.engine
        self._runtime, self._ledger = call.runtime, call.runtime.ledger
        self._redactor = call.resolved.redactor
        self._ask = ask
        self._connectivity = connectivity
        self._site = routing.site
        self._is_hedge = is_hedge
        self._context = call.runtime.context(call.resolved, reservation.engine, reservation.account)
        self._context.timeout = timeout_s
        self._now = asyncio.get_running_loop().time
        self._cancelled_as = Outcome.CANCELLED
        self._learn_from_cancel = False
        self._resends = 0
        self._ended: float | None = None
        self._limit: _TimeLimit | None = None
        self.started = self._now()
        self.task = call.runtime.background.spawn(self._run())

    @property
    def elapsed_ms(self) -> int:
        return round(((self._ended or self._now()) - self.started) * 1000)

    @property
    def unsent(self) -> bool:
        """Whether its request is known not to have left this machine."""
        return self.trace.started and not self.trace.sent

    @property
    def mostly_queued(self) -> bool:
        """Whether it has spent most of its time waiting for its turn on this machine."""
        return self._limit is not None and 2 * self._limit.paused_s > self._now() - self.started

    def cancel(self, outcome: Outcome, *, learn: bool = False) -> None:
        """Stop the attempt. With `learn`, the ledger notes how long the engine had taken so far."""
        # Once the engine has answered, the task is only writing the ledger, and must finish that.
        if self._ended is None and not self.task.cancelling():
            self._cancelled_as, self._learn_from_cancel = outcome, learn
            self.task.cancel()

    def overtake(self) -> None:
        """Another engine has won. Let this attempt finish, unless enough of the engine's already are."""
        running = self._runtime.overtaken[self._engine.name, self._engine.plugin.role]
        if len(running) >= _MOST_OVERTAKEN:
            self.cancel(Outcome.OVERTAKEN)
        else:
            running.add(self)
            self.task.add_done_callback(lambda _: running.discard(self))

    async def _run(self) -> T | EngineError:
        current_trace.set(self.trace)
        result: T | EngineError
        try:
            result = await self._ask_in_time()
        except (Exception, SystemExit, asyncio.CancelledError) as raised:
            if self.task.cancelling():
                await self._record_cancellation()
                raise asyncio.CancelledError from None
            # An engine that uses a client of its own leaves nothing in the trace.
            self.trace.started |= isinstance(raised, httpx.ConnectError | httpx.ConnectTimeout)
            result = safe_error(raised, self._redactor)
            if self.unsent and isinstance(result, EngineTimeout):
                result = NetworkError("no connection in time")
        self._ended = self._now()
        await self._record(result if isinstance(result, EngineError) else None)
        return result

    async def _ask_in_time(self) -> T:
        async with asyncio.timeout(None) as timeout:
            limit = _TimeLimit(timeout, self._context.timeout, self.trace if self._site else None)
            self._limit, self._context.queued = limit, limit.paused
            try:
                return await self._ask(self._engine, self._context)
            finally:
                limit.end()
                self.trace.reserve_resend = None  # It makes a reference cycle.

    async def _reserve_resend(self) -> bool:
        """Whether a request whose connection broke may be sent again. The second one is counted too."""
        if self._engine.costly:
            return False
        account, cost = self.reservation.account, self.reservation.cost
        allowed = isinstance(await self._ledger.reserve(self._engine, account, cost), Reservation)
        self._resends += allowed
        return allowed

    async def _record(self, error: EngineError | None) -> None:
        ledger, reservation = self._ledger, self.reservation
        self._announce(error.outcome if error else Outcome.OK)
        if error and self.unsent:
            await self._record_unsent(error)
            return
        worked = error is None or error.outcome in SEARCHED
        self._connectivity.online |= worked or self.trace.sent
        if worked:
            await ledger.record_success(reservation, self.elapsed_ms)
        elif error and self._engine.traits.cooled:
            await ledger.record_failure(reservation, error, self._site)
        if wait := seconds(self._context.retry_after):
            pause = RateLimited("the provider asked for a pause", retry_after=wait)
            await ledger.record_failure(reservation, pause)
        if usage := safe_usage(self._context.usage, self._redactor):
            await ledger.record_usage(self._engine, reservation.account, reservation.issued_at, usage)

    async def _record_unsent(self, error: EngineError) -> None:
        await self._ledger.refund(self.reservation)
        # An engine on this machine connects to the page's own site, whose trouble is not the engine's.
        traits = self._engine.traits
        if not isinstance(error, NetworkError) or not traits.cooled or traits.on_machine:
            return
        if self._connectivity.online:
            await self._ledger.record_unreachable(self.reservation, error)
        else:
            self._connectivity.unreachable.append((self.reservation, error))
            await self._ledger.record_offline(self._engine)

    async def _record_cancellation(self) -> None:
        if self._cancelled_as is Outcome.TIMEOUT:
            await self._record(EngineTimeout("no complete reply in time"))
            return
        self._announce(self._cancelled_as)
        if self.unsent and self._learn_from_cancel:
            await self._record_unsent(NetworkError("no connection in time"))
        elif self.unsent:
            await self._ledger.refund(self.reservation)
        elif self._learn_from_cancel and self._engine.traits.cooled and not self._site:
            await self._ledger.record_unfinished(self.reservation, self.elapsed_ms)

    def _announce(self, outcome: Outcome) -> None:
        name, role, elapsed_ms = self._engine.name, self._engine.plugin.role, self.elapsed_ms
        log.debug("%s %s: %s in %d ms", name, role, outcome, elapsed_ms)
        label = self.reservation.account.label
        requests = 0 if self.unsent else 1 + self._resends
        # A provider bills a request that it served, even if we did not wait for the reply.
        billed = 0 if outcome in _NOT_BILLED else requests
        cost = billed * self.reservation.cost * self._engine.price
        attempt = Attempt(name, role, label, outcome.value, elapsed_ms / 1000, self._is_hedge, requests, cost)
        self._runtime.plugins.notify("attempt_finished", attempt=attempt)


class _TimeLimit:
    """An attempt's timeout. It can be paused, and starts again for as long as a download keeps arriving."""

    def __init__(self, timeout: asyncio.Timeout, seconds: float, download: RequestTrace | None) -> None:
        self._timeout = timeout
        self._seconds = seconds
        self._download = download
        self._received = 0
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = self._loop.call_later(seconds, self._run_out)
        self._ended = False
        self._paused_at: float | None = None
        self._past_pauses_s = 0.0

    @property
    def paused_s(self) -> float:
        return self._past_pauses_s + (0 if self._paused_at is None else self._loop.time() - self._paused_at)

    @contextmanager
    def paused(self) -> Iterator[None]:
        timer, self._timer = self._timer, None
        if not timer:
            yield
            return
        left_s = timer.when() - self._loop.time()
        timer.cancel()
        self._paused_at = self._loop.time()
        try:
            yield
        finally:
            self._past_pauses_s, self._paused_at = self.paused_s, None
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
