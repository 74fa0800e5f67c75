"""The one loop that serves every role: failover, hedging and spilling within a budget."""

import asyncio
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from search_failover.config.lineup import Lineup
from search_failover.errors import EngineError, PageError
from search_failover.ledger.holds import LOCAL_RATE, Hold
from search_failover.models import Step
from search_failover.routing.flight import Flight, Job
from search_failover.routing.planner import Need, plan
from search_failover.routing.runtime import Runtime
from search_failover.routing.turn import Turn, worth_a_last_try

T = TypeVar("T")
# A slot that opens this close to the deadline would be counted, and then cut off.
_LEAST_USEFUL_S = 0.25
_AS_GOOD_AS_SPENT_S = 120
_LAGGING_S = 0.05


@dataclass
class Finish(Generic[T]):
    answer: T | None = None
    winner: Step | None = None
    chain: list[Step] = field(default_factory=list)
    errors: list[tuple[Step, EngineError]] = field(default_factory=list)


def found_nothing(chain: Iterable[Step]) -> bool:
    """Whether the chain proves an empty answer: every engine in it searched, and had no results."""
    steps = list(chain)
    searched = {step.provider for step in steps if step.outcome in ("no_results", "filtered")}
    return any(step.outcome == "no_results" for step in steps) and all(
        step.provider in searched for step in steps
    )


class Race(Generic[T]):
    def __init__(self, runtime: Runtime, lineup: Lineup, need: Need, job: Job[T], deadline: float) -> None:
        self._runtime = runtime
        self._lineup = lineup
        self._need = need
        self._job = job
        self._deadline = deadline
        self._now = asyncio.get_running_loop().time
        self._started = self._now()
        self._turns: list[Turn] = []
        self._pending: list[Turn] = []
        self._last_tries: list[Turn] = []
        self._flights: dict[Flight[T], Turn] = {}
        self._finish: Finish[T] = Finish()
        self._only_busy = False
        """An engine was passed over for a burst, which is no reason to spend money."""

    async def run(self) -> Finish[T]:
        try:
            async with asyncio.timeout_at(self._deadline):
                await self._enter()
                await self._loop()
        except TimeoutError:
            self._run_out_of_time()
        finally:
            for flight in self._flights:
                flight.cut("cancelled")
            for turn in self._turns:
                turn.leave_queue()
        self._finish.chain += [turn.skip for turn in self._turns if turn.skip]
        ranks = {turn.seat.name: turn.candidate.rank for turn in self._turns}
        self._finish.chain.sort(key=lambda step: (step.started_ms, ranks[step.provider]))
        return self._finish

    async def _enter(self) -> None:
        ledger = self._runtime.ledger
        self._runtime.clients.warm_up()
        await ledger.mirror.refresh()
        for candidate in plan(self._need, self._lineup, ledger, ledger.clock()):
            turn = Turn(self._runtime, self._lineup, candidate)
            if candidate.cooling:
                self._skip(turn, candidate.cooling.reason, candidate.cooling.detail)
            self._turns.append(turn)
        self._pending = list(self._turns)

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
        patient_until = max((turn.patient_until for turn in self._flights.values()), default=0)
        if patient_until > self._now():
            return patient_until
        next_slot = math.inf
        for turn in [turn for turn in self._pending if turn not in self._flights.values()]:
            # While an engine may yet answer, starting another is a hedge or a spill.
            if turn.costly and (self._flights or next_slot < math.inf or self._only_busy):
                continue
            if turn.seat.engine.last_resort and self._last_tries and self._some_found_nothing():
                # If they find nothing too, the last resort need not be paid.
                break
            if turn.seat.engine.last_resort and self._others_found_nothing():
                self._pending.remove(turn)
                turn.skip = None
            elif await self._start(turn):
                return turn.patient_until
            elif turn.waiting_since is not None:
                next_slot = min(next_slot, turn.slot_at)
                if turn.slot_at - turn.waiting_since <= turn.patience_s:
                    break
        if self._last_tries and not self._flights and next_slot == math.inf:
            for turn in self._last_tries:
                turn.insisting = True
            self._pending, self._last_tries = [*self._last_tries, *self._pending], []
            return await self._advance()
        return next_slot

    async def _start(self, turn: Turn) -> bool:
        """Send the turn's next request. If not, it is left waiting for a slot, or ended."""
        if self._now() < turn.slot_at:
            return False
        claimed = await turn.claim(self._job.request)
        if isinstance(claimed, Hold):
            self._hold_back(turn, claimed)
            return False
        flight = Flight(self._runtime, self._lineup, self._job, turn.seat, claimed, hedge=bool(self._flights))
        self._flights[flight] = turn
        hedging = self._lineup.config.defaults.hedge
        turn.patient_until = flight.started + turn.patience_s if hedging else math.inf
        turn.skip = None
        for spilled in self._pending:
            spilled.leave_queue()
        return True

    def _hold_back(self, turn: Turn, hold: Hold) -> None:
        if not turn.tried:
            self._skip(turn, hold.reason, hold.detail)
        if hold.reason == LOCAL_RATE:
            turn.queue_for_slot(hold, self._now())
            if turn.slot_at < self._deadline - _LEAST_USEFUL_S:
                return
            self._only_busy |= hold.left_s < _AS_GOOD_AS_SPENT_S
        turn.leave_queue()
        self._pending.remove(turn)
        if worth_a_last_try(hold):
            self._last_tries.append(turn)

    def _land(self, flight: Flight[T]) -> bool:
        """Take in a finished request. True if that ends the race."""
        turn = self._flights.pop(flight)
        landed = flight.task.result()
        if not isinstance(landed, EngineError):
            self._win(flight, turn, landed)
            return True
        step = self._step(flight, landed.outcome, landed.detail)
        self._finish.chain.append(step)
        self._finish.errors.append((step, landed))
        if not turn.goes_on_after(landed):
            self._pending.remove(turn)
        return isinstance(landed, PageError) and landed.final

    def _win(self, winner: Flight[T], turn: Turn, answer: T) -> None:
        self._finish.answer = answer
        self._finish.winner = self._step(winner, "ok")
        for flight in self._flights:
            self._finish.chain.append(self._step(flight, "overtaken"))
            flight.overtake()
        self._flights.clear()
        for other in self._pending:
            # It would not have been reached even if it were healthy.
            if other.candidate.cooling and other.candidate.rank > turn.candidate.rank:
                other.skip = None

    def _run_out_of_time(self) -> None:
        # The social budget is all the time that its engines ever get, so passing it is their own failure.
        outcome = "timeout" if self._need.role == "social" else "budget_exhausted"
        for flight in self._flights:
            self._finish.chain.append(self._step(flight, outcome))
            flight.cut(outcome)
        for turn in self._pending:
            if not turn.tried and not turn.skip:
                self._skip(turn, "budget_exhausted")

    def _some_found_nothing(self) -> bool:
        return any(step.outcome == "no_results" for step in self._finish.chain)

    def _others_found_nothing(self) -> bool:
        if not all(turn.seat.engine.last_resort for turn in self._pending):
            return False
        skips = [turn.skip for turn in self._turns if turn.skip and turn not in self._pending]
        return found_nothing([*self._finish.chain, *skips])

    def _skip(self, turn: Turn, reason: str, detail: str | None = None) -> None:
        started_ms = turn.skip.started_ms if turn.skip else self._since_start_ms(self._now())
        turn.skip = Step(
            provider=turn.seat.name, outcome=f"skipped:{reason}", detail=detail, started_ms=started_ms
        )

    def _step(self, flight: Flight[T], outcome: str, detail: str = "") -> Step:
        return Step(
            provider=flight.seat.name,
            outcome=outcome,
            elapsed_ms=flight.elapsed_ms,
            account=flight.account.label if len(flight.seat.accounts) > 1 else None,
            detail=detail or None,
            started_ms=self._since_start_ms(flight.started),
        )

    def _since_start_ms(self, moment: float) -> int:
        return round((moment - self._started) * 1000)
