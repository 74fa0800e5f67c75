"""One request to one engine: sent, timed, classified and written to the ledger."""

import asyncio
from typing import Any, Generic, Protocol, TypeVar

from search_failover.config.accounts import Account
from search_failover.config.lineup import Lineup
from search_failover.config.seats import Seat
from search_failover.errors import EngineError, EngineTimeout
from search_failover.models import Attempt
from search_failover.plugin.engine import Context
from search_failover.routing.runtime import Runtime, safe_error
from search_failover.text.cleaning import Filtered, NoResults
from search_failover.text.redaction import redacted_logger

log = redacted_logger(__name__)
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
MAX_STRAGGLERS = 3


class Job(Protocol[T_co]):
    """The part of a call that differs between roles."""

    @property
    def request(self) -> object: ...

    async def ask(self, seat: Seat, context: Context[Any]) -> T_co:
        """A clean, non-empty answer from this engine, or an error."""


class Flight(Generic[T]):
    def __init__(
        self, runtime: Runtime, lineup: Lineup, job: Job[T], seat: Seat, account: Account, hedge: bool
    ) -> None:
        self.seat = seat
        self.account = account
        self.context = runtime.context(lineup, seat, account)
        self._runtime = runtime
        self._lineup = lineup
        self._hedge = hedge
        self._now = asyncio.get_running_loop().time
        self._sent_at = runtime.ledger.clock()
        self._cut_as = "cancelled"
        self._learn_from_cut = False
        self._ended: float | None = None
        self.started = self._now()
        self.task = runtime.background.spawn(self._fly(job))

    @property
    def elapsed_ms(self) -> int:
        return round(((self._ended or self._now()) - self.started) * 1000)

    def cut(self, outcome: str, *, learn: bool = False) -> None:
        # Once the engine has answered, all that is left is to write the ledger.
        if self._ended is None and not self.task.cancelling():
            self._cut_as, self._learn_from_cut = outcome, learn
            self.task.cancel()

    def overtake(self) -> None:
        """The request is paid for, so let it show how slow the engine is, unless enough others will."""
        running = self._runtime.stragglers[self.seat.name, self.seat.engine.role]
        if len(running) >= MAX_STRAGGLERS:
            self.cut("overtaken")
        else:
            running.add(self)
            self.task.add_done_callback(lambda _: running.discard(self))

    async def _fly(self, job: Job[T]) -> T | EngineError:
        landed: T | EngineError
        try:
            async with asyncio.timeout(self.seat.timeout_s):
                landed = await job.ask(self.seat, self.context)
        except (Exception, SystemExit, asyncio.CancelledError) as raised:
            if self.task.cancelling():
                await self._record_cut()
                raise asyncio.CancelledError from None
            landed = safe_error(raised, self._lineup)
        self._ended = self._now()
        await self._record(landed if isinstance(landed, EngineError) else None)
        return landed

    async def _record(self, error: EngineError | None) -> None:
        ledger = self._runtime.ledger
        self._announce(error.outcome if error else "ok")
        if error is None or isinstance(error, NoResults | Filtered):
            await ledger.worked(self.seat, self.account, self._sent_at, self.elapsed_ms)
        elif not self.seat.floor:
            await ledger.failed(self.seat, self.account, self._sent_at, error)
        if self.context.usage:
            await ledger.saw_usage(self.account, self._sent_at, self.context.usage)

    async def _record_cut(self) -> None:
        if self._cut_as == "timeout":
            await self._record(EngineTimeout("no complete reply in time"))
            return
        self._announce(self._cut_as)
        if self._learn_from_cut:
            await self._runtime.ledger.outlasted(self.seat, self._sent_at, self.elapsed_ms)

    def _announce(self, outcome: str) -> None:
        seat, elapsed_ms = self.seat, self.elapsed_ms
        log.debug("%s %s: %s in %d ms", seat.name, seat.engine.role, outcome, elapsed_ms)
        attempt = Attempt(
            seat.name, seat.engine.role, self.account.label, outcome, elapsed_ms / 1000, self._hedge
        )
        self._runtime.plugins.notify("attempt_finished", attempt=attempt)
