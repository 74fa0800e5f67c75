"""One request to one engine: sent, timed, classified and written to the ledger."""

import asyncio
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

import httpx

from search_failover.config.engines import ConfiguredEngine
from search_failover.config.resolved import ResolvedConfig
from search_failover.ledger.ledger import Ticket
from search_failover.models.errors import EngineError, EngineTimeout, NetworkError, RateLimited
from search_failover.models.outcomes import SEARCHED, Outcome
from search_failover.models.values import Attempt
from search_failover.net.journey import Journey, current_journey
from search_failover.plugin.engine import Context
from search_failover.plugin.failures import safe_error, safe_usage
from search_failover.plugin.wire import seconds
from search_failover.routing.runtime import Runtime
from search_failover.routing.time_limit import TimeLimit
from search_failover.text.redaction import redacted_logger

log = redacted_logger(__name__)
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
MAX_STRAGGLERS = 3


class Job(Protocol[T_co]):
    """The part of a call that differs between roles."""

    @property
    def site(self) -> str | None:
        """The host of the page that is asked for, if one is."""

    async def ask(self, engine: ConfiguredEngine, context: Context[Any]) -> T_co:
        """A clean, non-empty answer from this engine, or an error."""


@dataclass(slots=True)
class Reach:
    """Whether any request of a race has left this machine. Until one has, the fault may well be here."""

    anything: bool = False
    unreached: list[tuple[Ticket, EngineError]] = field(default_factory=list)


class Flight(Generic[T]):
    """A request under way. It may outlive its race, to show whether the engine is slow or hung."""

    def __init__(
        self,
        runtime: Runtime,
        resolved: ResolvedConfig,
        job: Job[T],
        ticket: Ticket,
        reach: Reach,
        *,
        allowed_s: float,
        hedge: bool,
    ) -> None:
        self.ticket = ticket
        self._runtime = runtime
        self._resolved = resolved
        self._job = job
        self._reach = reach
        self._hedge = hedge
        self._context = runtime.context(resolved, ticket.engine, ticket.account)
        self._context.timeout = allowed_s
        self._journey = Journey()
        self._now = asyncio.get_running_loop().time
        self._cut_as = Outcome.CANCELLED
        self._learn_from_cut = False
        self._ended: float | None = None
        self.started = self._now()
        self.task = runtime.background.spawn(self._fly())

    @property
    def elapsed_ms(self) -> int:
        return round(((self._ended or self._now()) - self.started) * 1000)

    @property
    def grounded(self) -> bool:
        """Its request has not left this machine."""
        return self._journey.begun and not self._journey.departed

    def cut(self, outcome: Outcome, *, learn: bool = False) -> None:
        # Once the engine has answered, all that is left is to write the ledger.
        if self._ended is None and not self.task.cancelling():
            self._cut_as, self._learn_from_cut = outcome, learn
            self.task.cancel()

    def overtake(self) -> None:
        """The request is paid for, so let it show how slow the engine is, unless enough others will."""
        running = self._runtime.stragglers[self.ticket.engine.name, self.ticket.engine.plugin.role]
        if len(running) >= MAX_STRAGGLERS:
            self.cut(Outcome.OVERTAKEN)
        else:
            running.add(self)
            self.task.add_done_callback(lambda _: running.discard(self))

    async def _fly(self) -> T | EngineError:
        current_journey.set(self._journey)
        landed: T | EngineError
        try:
            landed = await self._ask()
        except (Exception, SystemExit, asyncio.CancelledError) as raised:
            if self.task.cancelling():
                await self._record_cut()
                raise asyncio.CancelledError from None
            # An engine with a client of its own leaves no trace on the journey.
            self._journey.begun |= isinstance(raised, httpx.ConnectError | httpx.ConnectTimeout)
            landed = safe_error(raised, self._resolved.redactor)
            if self.grounded and isinstance(landed, EngineTimeout):
                landed = NetworkError("no connection in time")
        self._ended = self._now()
        await self._record(landed if isinstance(landed, EngineError) else None)
        return landed

    async def _ask(self) -> T:
        context = self._context
        async with asyncio.timeout(None) as timeout:
            limit = TimeLimit(timeout, context.timeout, self._journey if self._job.site else None)
            context.queued = limit.paused
            try:
                return await self._job.ask(self.ticket.engine, context)
            finally:
                limit.end()

    async def _record(self, error: EngineError | None) -> None:
        ledger, ticket = self._runtime.ledger, self.ticket
        self._announce(error.outcome if error else Outcome.OK)
        if error and self.grounded:
            await self._record_unsent(error)
            return
        worked = error is None or error.outcome in SEARCHED
        self._reach.anything |= worked or self._journey.departed
        if error and not worked:
            if ticket.engine.traits.cooled:
                await ledger.failed(ticket, error, self._job.site)
        else:
            await ledger.worked(ticket, self.elapsed_ms)
        if wait := seconds(self._context.retry_after):
            await ledger.failed(ticket, RateLimited("the provider asked for a pause", retry_after=wait))
        if usage := safe_usage(self._context.usage, self._resolved.redactor):
            await ledger.saw_usage(ticket.engine, ticket.account, ticket.issued_at, usage)

    async def _record_unsent(self, error: EngineError) -> None:
        await self._runtime.ledger.refund(self.ticket)
        # An engine on this machine connects to the page's own site, whose trouble is not the engine's.
        traits = self.ticket.engine.traits
        if isinstance(error, NetworkError) and traits.cooled and not traits.on_machine:
            if self._reach.anything:
                await self._runtime.ledger.unreachable(self.ticket, error)
            else:
                self._reach.unreached.append((self.ticket, error))
                await self._runtime.ledger.offline(self.ticket.engine)

    async def _record_cut(self) -> None:
        if self._cut_as is Outcome.TIMEOUT:
            await self._record(EngineTimeout("no complete reply in time"))
            return
        self._announce(self._cut_as)
        if self.grounded and self._learn_from_cut:
            await self._record_unsent(NetworkError("no connection in time"))
        elif self.grounded:
            await self._runtime.ledger.refund(self.ticket)
        elif self._learn_from_cut and self.ticket.engine.traits.cooled and not self._job.site:
            await self._runtime.ledger.outlasted(self.ticket, self.elapsed_ms)

    def _announce(self, outcome: Outcome) -> None:
        engine, elapsed_ms = self.ticket.engine, self.elapsed_ms
        log.debug("%s %s: %s in %d ms", engine.name, engine.plugin.role, outcome, elapsed_ms)
        label = self.ticket.account.label
        attempt = Attempt(
            engine.name, engine.plugin.role, label, outcome.value, elapsed_ms / 1000, self._hedge
        )
        self._runtime.plugins.notify("attempt_finished", attempt=attempt)
