"""The one loop that serves every role: failover, hedging and spilling among a plan's candidates."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from search_failover.config.resolved import ResolvedConfig
from search_failover.ledger.holds import Hold
from search_failover.ledger.ledger import Ticket
from search_failover.models.errors import EngineError, PageError
from search_failover.models.outcomes import Outcome
from search_failover.models.values import SKIPPED, Step
from search_failover.routing import spending
from search_failover.routing.flight import Flight, Job, Reach
from search_failover.routing.planner import Candidate, hold_on
from search_failover.routing.runtime import Runtime
from search_failover.routing.spending import Standing, Verdict
from search_failover.routing.turn import Turn

T = TypeVar("T")
_LAGGING_S = 0.05


@dataclass(slots=True)
class Trail:
    """What became of each engine in one race. Callers share it, so it is not changed afterwards."""

    steps: list[Step] = field(default_factory=list)
    """Every engine but the winner."""
    winner: Step | None = None
    paid_fallback: bool = False
    """The winner is costly, and a free engine ranks above it."""
    offline: bool = False
    """No provider could be reached, nor anything else."""
    runs_on: bool = False
    """The call's time is up, but its request is left to finish."""


@dataclass(slots=True)
class Finish(Generic[T]):
    """How a race ended. A failure is a finish with no answer."""

    answer: T | None = None
    trail: Trail = field(default_factory=Trail)
    errors: list[EngineError] = field(default_factory=list)


class Race(Generic[T]):
    """Asks candidates in turn until one answers, starting the next beside one that is slow."""

    def __init__(
        self,
        runtime: Runtime,
        resolved: ResolvedConfig,
        candidates: Sequence[Candidate],
        job: Job[T],
        deadline: float,
        runs_on_s: float = 0,
    ) -> None:
        """For `runs_on_s` past the deadline, requests in flight may finish, but no other starts."""
        self._runtime = runtime
        self._resolved = resolved
        self._job = job
        self._deadline = deadline
        self._runs_on_s = runs_on_s
        self._now = asyncio.get_running_loop().time
        self._started = self._now()
        self._turns = [Turn(runtime, resolved, candidate, deadline) for candidate in candidates]
        self._queue = list(self._turns)
        self._crowded_out: list[Candidate] = []
        self._flights: dict[Flight[T], Turn] = {}
        self._reach = Reach()
        self._finish: Finish[T] = Finish()
        self._trail = self._finish.trail
        for turn in self._turns:
            if turn.candidate.hold:
                self._skip(turn, turn.candidate.hold)

    async def run(self) -> Finish[T]:
        try:
            async with asyncio.timeout_at(self._deadline + self._runs_on_s):
                await self._loop()
        except TimeoutError:
            self._run_out_of_time()
        finally:
            for flight in self._flights:
                flight.cut(Outcome.CANCELLED)
            for turn in self._turns:
                turn.stop_waiting()
        if self._reach.anything:
            for ticket, error in self._reach.unreached:
                await self._runtime.ledger.unreachable(ticket, error)
        self._trail.offline = bool(self._reach.unreached) and not self._reach.anything
        self._trail.steps += [turn.skip for turn in self._turns if turn.skip]
        ranks = {turn.engine.name: turn.candidate.rank for turn in self._turns}
        self._trail.steps.sort(key=lambda step: (step.started_ms, ranks[step.provider]))
        return self._finish

    async def _loop(self) -> None:
        while (wake_at := await self._advance()) < math.inf or self._flights:
            pause = None if wake_at == math.inf else wake_at - self._now()
            if self._flights:
                tasks = [flight.task for flight in self._flights]
                await asyncio.wait(tasks, timeout=pause, return_when=asyncio.FIRST_COMPLETED)
            else:
                await asyncio.sleep(pause or 0)
            for flight in [flight for flight in self._flights if flight.task.done()]:
                if self._land(flight):
                    return
            if (late := self._now() - wake_at) > _LAGGING_S:
                # This process is the slow one, and hedging would only add to its work.
                for turn in self._flights.values():
                    turn.patient_until = max(turn.patient_until, self._now() + 2 * late)
            await self._runtime.ledger.mirror.refresh()

    async def _advance(self) -> float:
        """Start the next request if it is time for one. Returns when to look again."""
        if self._runs_on_s and self._now() >= self._deadline:
            return math.inf
        patient_until = max((turn.patient_until for turn in self._flights.values()), default=0)
        if patient_until > self._now():
            return patient_until
        look_again = math.inf
        for turn in [turn for turn in self._queue if turn not in self._flights.values()]:
            verdict = self._verdict(turn)
            if verdict is Verdict.NOT_YET:
                continue
            if verdict is Verdict.NEEDLESS:
                self._queue.remove(turn)
                turn.skip = None
                continue
            if self._now() >= turn.ready_at:
                claimed = await turn.claim()
                if not isinstance(claimed, Hold):
                    return self._take_off(turn, claimed)
                if not self._queue_for_slot(turn, claimed):
                    # That may free an engine that was waiting on this one.
                    return await self._advance()
            look_again = min(look_again, turn.ready_at)
            if (
                turn.slot_wanted_at is not None
                and turn.ready_at - turn.slot_wanted_at <= spending.SPILL_AFTER_S
            ):
                break
        return look_again

    def _verdict(self, turn: Turn) -> Verdict:
        if not (turn.is_last_try or spending.is_conditional(turn.candidate)):
            return Verdict.START
        others = [other for other in self._queue if other is not turn]
        busy = [other for other in others if other.is_waiting or other in self._flights.values()]
        if turn.is_last_try and not all(other.is_last_try for other in busy):
            return Verdict.NOT_YET
        passed = [other for other in self._turns if other not in self._queue]
        own_apis = {other.engine.name for other in self._turns if other.engine.traits.first_party}
        standing = Standing(
            in_flight=bool(self._flights),
            waiting=[*self._crowded_out, *(other.candidate for other in busy)],
            ordinary_left=any(not other.engine.plugin.last_resort for other in others),
            trail=[*self._trail.steps, *(other.skip for other in passed if other.skip)],
            read_on_machine=any(other.asked and other.engine.traits.on_machine for other in passed),
            withheld_by_its_site=any(
                it.status == 404 and it.provider in own_apis for it in self._trail.steps
            ),
        )
        return spending.verdict(turn.candidate, standing)

    def _take_off(self, turn: Turn, ticket: Ticket) -> float:
        allowed_s, hedge = turn.time_allowed_s(self._now()), bool(self._flights)
        flight = Flight(
            self._runtime, self._resolved, self._job, ticket, self._reach, allowed_s=allowed_s, hedge=hedge
        )
        self._flights[flight] = turn
        turn.patient_until = (
            flight.started + turn.patience_s if self._resolved.config.defaults.hedge else math.inf
        )
        for spilled in self._queue:
            spilled.leave_slot_queue()
        return turn.patient_until

    def _queue_for_slot(self, turn: Turn, hold: Hold) -> bool:
        """True if the hold is a rate slot that comes in time. Otherwise the turn leaves its place."""
        if not turn.asked:
            self._skip(turn, hold)
        if hold.reason is Outcome.LOCAL_RATE:
            turn.wait_for_slot(hold, self._now())
            if turn.ready_at < turn.latest_start:
                return True
            if spending.is_only_busy(hold) and not turn.asked:
                self._crowded_out.append(turn.candidate)
        turn.set_back(hold, self._now())
        self._step_aside(turn, hold)
        return False

    def _step_aside(self, turn: Turn, hold: Hold | None = None) -> None:
        """The turn is over, unless it earns another at the back of the queue."""
        turn.stop_waiting()
        self._queue.remove(turn)
        if turn.wait_for_retry() or (hold and turn.wait_for_last_try(hold)):
            self._queue.append(turn)

    def _land(self, flight: Flight[T]) -> bool:
        """Take in a finished request. True if that ends the race."""
        turn = self._flights.pop(flight)
        landed = flight.task.result()
        if not isinstance(landed, EngineError):
            self._win(flight, turn, landed)
            return True
        self._note_failure(flight, turn, landed)
        turn.set_back(landed, self._now())
        if not turn.goes_on_after(landed):
            self._step_aside(turn)
        return isinstance(landed, PageError) and landed.final

    def _note_failure(self, flight: Flight[T], turn: Turn, error: EngineError) -> None:
        self._finish.errors.append(error)
        ledger, step = self._runtime.ledger, self._step(flight, error.outcome)
        hold = hold_on(turn.engine, ledger, ledger.clock(), turn.candidate.cost)
        step.detail, step.status, step.rest_s = error.detail or None, error.status, _rest_s(hold)
        # A retry that fails as before tells the reader nothing new.
        told = {(earlier.provider, earlier.account, earlier.outcome) for earlier in self._trail.steps}
        if (step.provider, step.account, step.outcome) not in told:
            self._trail.steps.append(step)

    def _win(self, winner: Flight[T], turn: Turn, answer: T) -> None:
        rank = turn.candidate.rank
        self._finish.answer = answer
        self._trail.winner = self._step(winner, Outcome.OK)
        self._trail.paid_fallback = turn.engine.costly and any(
            other.candidate.rank < rank and not other.engine.costly for other in self._turns
        )
        for flight in self._flights:
            self._trail.steps.append(self._step(flight, Outcome.OVERTAKEN))
            flight.overtake()
        self._flights.clear()
        for other in self._queue:
            # It would not have been reached even if it were healthy.
            if other.candidate.hold and other.candidate.rank > rank:
                other.skip = None

    def _run_out_of_time(self) -> None:
        for flight in self._flights:
            # The social budget is all the time that its engines ever get, so passing it is their own failure.
            social = flight.ticket.engine.plugin.role == "social"
            outcome = Outcome.TIMEOUT if social else Outcome.BUDGET_EXHAUSTED
            self._trail.steps.append(self._step(flight, outcome))
            self._reach.anything |= not flight.grounded
            flight.cut(outcome)
        for turn in self._queue:
            if not turn.asked and not turn.skip:
                self._skip(turn, Hold(Outcome.BUDGET_EXHAUSTED, ""))

    def _skip(self, turn: Turn, hold: Hold) -> None:
        turn.skip = Step(
            provider=turn.engine.name,
            outcome=SKIPPED + hold.reason,
            detail=hold.detail or None,
            started_ms=turn.skip.started_ms if turn.skip else self._since_start_ms(self._now()),
            rest_s=_rest_s(hold),
            keyless=not turn.engine.accounts[0].key,
        )

    def _step(self, flight: Flight[T], outcome: Outcome) -> Step:
        engine, account = flight.ticket.engine, flight.ticket.account
        return Step(
            provider=engine.name,
            outcome=outcome.value,
            elapsed_ms=flight.elapsed_ms,
            account=account.label if len(engine.accounts) > 1 else None,
            started_ms=self._since_start_ms(flight.started),
            keyless=not account.key,
        )

    def _since_start_ms(self, moment: float) -> int:
        return round((moment - self._started) * 1000)


def _rest_s(hold: Hold | None) -> float | None:
    return hold.left_s if hold and hold.left_s < math.inf else None
