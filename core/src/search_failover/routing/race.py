"""The race: it asks a plan's engines until one answers, and serves searches and fetches alike.

1. Ask the free engines in order. The next starts when the one before fails, or passes its hedge delay.
2. If none answers, ask again those whose failure was transient, for up to five seconds.
3. Then pay: a costly engine starts only when no free engine of higher rank might still answer.

If nothing else is left, engines whose circuit breaker is open after an outage get one request each.
"""

import asyncio
import logging
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, TypeVar

from search_failover.ledger.denials import Denial
from search_failover.ledger.ledger import Reservation
from search_failover.models.errors import EngineError, PageError, ThinPage
from search_failover.models.outcomes import SEARCHED, Outcome
from search_failover.models.values import SKIPPED, Step
from search_failover.plugin.results import Forbidden
from search_failover.routing.attempt import AskEngine, Connectivity, RunningAttempt
from search_failover.routing.candidate_state import LEAST_USEFUL_S, RETRY_WINDOW_S, CandidateState
from search_failover.routing.planner import Candidate, RoutingRequest, denial_of
from search_failover.routing.runtime import CallContext

T = TypeVar("T")
_LONGEST_SLOT_WAIT_S = 0.2
"""The longest wait for a rate slot while another free engine stands idle."""
_LAGGING_S = 0.05


@dataclass(slots=True)
class RaceResult(Generic[T]):
    """How a race ended. Identical calls share it, so nothing changes it afterwards."""

    answer: T | None = None
    winner: Step | None = None
    steps: list[Step] = field(default_factory=list)
    """What became of every engine but the winner."""
    errors: list[EngineError] = field(default_factory=list)
    found_nothing: bool = False
    """Every engine searched and had no results, so the empty answer is a true one."""
    paid_fallback: bool = False
    """The winner is costly, and a free engine ranks above it."""
    offline: bool = False
    """No request could leave this machine."""
    site_answered: bool = False
    """The page's own site replied to an engine on this machine, if only with an error."""


class _AskAgain(Exception):
    """Tells stamina how many seconds to wait before the next round of retries."""


# stamina logs a warning for every retry, which the reply already reports.
logging.getLogger("stamina").addFilter(
    lambda record: "_AskAgain" not in vars(record).get("stamina.caused_by", "")
)


class Race(Generic[T]):
    """One run through a plan's candidates."""

    def __init__(
        self, call: CallContext, routing: RoutingRequest, candidates: Sequence[Candidate], ask: AskEngine[T]
    ) -> None:
        self._call = call
        self._routing = routing
        self._ask = ask
        self._ledger = call.runtime.ledger
        self._now = asyncio.get_running_loop().time
        self._started = self._now()
        self._states = [CandidateState(call, candidate) for candidate in candidates]
        self._queue = list(self._states)
        """The engines still to be asked, in order."""
        self._running: dict[RunningAttempt[T], CandidateState] = {}
        self._hedge_at: dict[RunningAttempt[T], float] = {}
        self._attempt_ended = asyncio.Event()
        self._retry_until: float | None = None
        self._connectivity = Connectivity()
        self._result: RaceResult[T] = RaceResult()
        for state in self._states:
            if state.candidate.denial:
                self._skip(state, state.candidate.denial)

    async def run(self) -> RaceResult[T]:
        # This task only starts attempts. The attempt that ends the race cancels it, wherever it is waiting.
        self._asking = asyncio.create_task(self._ask_engines())
        try:
            time_left_s = self._call.deadline + self._call.overtime_s - self._now()
            if not (await asyncio.wait([self._asking], timeout=time_left_s))[0]:
                self._run_out_of_time()
            elif not self._asking.cancelled():
                self._asking.result()
        finally:
            self._asking.cancel()
            while self._running:
                self._running.popitem()[0].cancel(Outcome.CANCELLED)
            for state in self._states:
                state.stop_waiting_for_slot()
            del self._asking  # Its traceback refers to this race, and the cycle would outlast the call.
        return await self._conclude()

    async def _ask_engines(self) -> None:
        """The main loop. It returns when no engine is left to ask; a winner cancels it sooner."""
        while True:
            await self._ask_queued()
            if any(state.retry_at is not None for state in self._states):
                await self._retry_transient_failures()
            elif self._running:  # A costly engine in the queue is waiting for these to fail.
                await self._wait_for_attempt(math.inf)
            elif in_outage := [state for state in self._states if state.in_outage]:
                # Nothing else is left, so even an engine that is known to be down is worth a request.
                for state in in_outage:
                    state.prepare_retry()
                self._queue += in_outage
            else:
                return

    async def _ask_queued(self) -> None:
        """Start the queued engines in turn. Returns once the rest must wait, and those running are late."""
        while True:
            wake_at = max((self._hedge_at[attempt] for attempt in self._running), default=0)
            if wake_at > (now := self._now()):
                await self._wait_for_attempt(wake_at)
            elif not await self._start_next():
                # A slot may have come in the meantime, so the time is not read again.
                if not (slots := [state.slot_at for state in self._queue if state.slot_at > now]):
                    return
                await self._wait_for_attempt(min(slots))

    async def _retry_transient_failures(self) -> None:
        """Ask again, with a growing pause, until none is worth asking or the race's one window closes."""
        import stamina  # It is slow to import, and most calls never get here.

        stamina.instrumentation.get_on_retry_hooks()  # These load slowly too, and would lengthen a pause.
        if self._retry_until is None:
            room_s = self._call.deadline - self._now() - LEAST_USEFUL_S
            if any(state.candidate.saves_money for state in self._states):
                room_s /= 2  # The other half is for the engine that would be paid.
            self._retry_until = self._now() + min(RETRY_WINDOW_S + 0.1, room_s)
        round_at = self._now()
        # stamina supplies the growing pauses and sleeps through them. `_AskAgain` asks it for another round.
        rounds = stamina.retry_context(
            on=lambda error: isinstance(error, _AskAgain) and float(error.args[0]),
            attempts=None,
            timeout=None,
            wait_initial=0.25,
            wait_max=1.5,
            wait_jitter=0,
        )
        with suppress(_AskAgain):  # An application's tests may have switched stamina off.
            async for retry in rounds:
                with retry:
                    if retry.num > 1:
                        round_at = self._now()
                        await self._retry_those_due()
                    due = [state.retry_at for state in self._states if state.retry_at is not None]
                    next_round_at = max(min(due, default=math.inf), round_at + retry.next_wait, self._now())
                    if next_round_at < self._retry_until - 0.01:
                        raise _AskAgain(next_round_at - self._now())
        for state in self._states:
            state.retry_at = None

    async def _retry_those_due(self) -> None:
        await self._ledger.records.refresh()
        idle = [it for it in self._states if it not in self._queue and it not in self._running.values()]
        due = [it for it in idle if it.retry_at is not None and it.retry_at <= self._now() + 1e-6]
        for state in due:
            state.prepare_retry(self._retry_until)
        self._queue[:0] = due
        await self._ask_queued()

    async def _wait_for_attempt(self, until: float) -> None:
        """Wait for an attempt to fail, but no later than `until`."""
        self._attempt_ended.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout_at(until if until < math.inf else None):
                await self._attempt_ended.wait()
        if (late_s := self._now() - until) > _LAGGING_S:
            # This process is the slow one, and a hedge would only add to its work.
            for attempt, hedge_at in self._hedge_at.items():
                self._hedge_at[attempt] = max(hedge_at, self._now() + 2 * late_s)
        await self._ledger.records.refresh()

    async def _start_next(self) -> bool:
        """Start the first engine in the queue that may start now. Returns False if there is none."""
        if self._now() >= self._call.deadline:
            self._skip_the_rest()
        for state in list(self._queue):
            if self._must_wait(state):
                continue
            if self._is_needless(state):
                state.skipped = None
            elif await self._try_to_start(state):
                return True
            elif state.is_waiting_for_slot:
                if state.slot_wait_s <= _LONGEST_SLOT_WAIT_S:
                    return False  # Its slot is so near that no other engine should pass it.
                continue
            # It has dropped out, so an engine that was waiting for it may now start.
            self._queue.remove(state)
            return await self._start_next()
        return False

    async def _try_to_start(self, state: CandidateState) -> bool:
        """Start an attempt if the ledger lets one of the engine's accounts send now."""
        if self._now() < state.slot_at:
            return False
        reserved = await state.reserve()
        if isinstance(reserved, Reservation):
            self._start(state, reserved)
            return True
        if not state.asked:
            self._skip(state, reserved)
        state.after_denial(reserved, self._now())
        return False

    def _must_wait(self, state: CandidateState) -> bool:
        """Whether it is too early to tell this engine the URL, to let it crawl, or to pay it."""
        if self._routing.unresolved and state.engine.is_third_party and not self._result.site_answered:
            return True
        if state.engine.traits.crawls:
            return bool(self._running) or any(other.is_waiting_for_slot for other in self._queue)
        return state.engine.costly and not self._may_pay(state)

    def _may_pay(self, state: CandidateState) -> bool:
        """A costly engine starts only when nothing is running, and none that ranks higher might answer."""
        ahead = (other for other in self._states if other.candidate.rank < state.candidate.rank)
        return not self._running and not any(other.might_still_answer for other in ahead)

    def _is_needless(self, state: CandidateState) -> bool:
        """Whether the attempts so far show that this engine should not be asked at all."""
        engine = state.engine
        if engine.traits.renders:
            read_here = any(
                it.asked and it.engine.traits.on_machine for it in self._states if it is not state
            )
            return read_here and not any(map(might_render, self._result.errors))
        if engine.plugin.role == "fetch" and engine.is_third_party:
            # A site's own API answers 404 for a private page too.
            own_apis = (it for it in self._states if it.engine.traits.first_party)
            if any(error.status == 404 for it in own_apis for error in it.errors):
                return True
        if engine.costly and self._policy_left_nothing():
            return True
        if engine.traits.crawls:
            # Indexes know a site's main pages, but often not those under one path, such as a version's.
            return not self._routing.is_under_a_path and self._found_nothing()
        # A last resort need not be paid to confirm that there is nothing.
        only_last_resorts = engine.plugin.last_resort and all(
            it.engine.plugin.last_resort for it in self._queue
        )
        return only_last_resorts and self._found_nothing()

    def _policy_left_nothing(self) -> bool:
        """Whether the policy removed an engine's results, here or through the filter that it was sent."""
        removed_here = any(isinstance(error, Forbidden) for error in self._result.errors)
        return removed_here or (self._routing.limited_by_policy and self._found_nothing())

    def _found_nothing(self) -> bool:
        """Whether every engine so far has searched and had no results.

        Results that were all filtered out are no proof of that, so at least one engine must have had none.
        One that crawls sees only part of a site, so it counts only where there is no other.
        """
        skipped = (it.skipped for it in self._states if it.skipped and it not in self._queue)
        crawlers = {it.engine.name for it in self._states if it.engine.traits.crawls}
        steps = [*self._result.steps, *skipped]
        if len(crawlers) < len(self._states):
            steps = [step for step in steps if step.provider not in crawlers]
        searched = {step.provider for step in steps if step.reason in SEARCHED}
        return any(step.reason is Outcome.NO_RESULTS for step in steps) and all(
            step.provider in searched for step in steps
        )

    def _start(self, state: CandidateState, reservation: Reservation) -> None:
        attempt = RunningAttempt(
            self._call,
            self._ask,
            reservation,
            self._connectivity,
            self._routing,
            timeout_s=state.timeout_s(self._now()),
            is_hedge=bool(self._running),
        )
        attempt.task.add_done_callback(partial(self._finish_attempt, attempt))
        self._queue.remove(state)
        self._running[attempt] = state
        self._hedge_at[attempt] = attempt.started + state.hedge_delay_s
        for passed_over in self._queue:
            passed_over.stop_waiting_for_slot()

    def _finish_attempt(self, attempt: RunningAttempt[T], task: "asyncio.Task[T | EngineError]") -> None:
        if task.cancelled() or not (state := self._running.pop(attempt, None)):
            return  # The race is over, or the gateway is closing.
        self._attempt_ended.set()
        self._result.site_answered |= state.engine.traits.on_machine and attempt.trace.site_answered
        outcome = task.result()
        if not isinstance(outcome, EngineError):
            self._win(attempt, state, outcome)
            self._asking.cancel()
            return
        self._add_failed_step(attempt, state, outcome)
        if isinstance(outcome, PageError) and outcome.final:
            self._asking.cancel()
            return
        state.after_failure(attempt.reservation.account, outcome, self._now())
        if state.should_try_another_account():
            self._queue.insert(0, state)

    def _win(self, winner: RunningAttempt[T], state: CandidateState, answer: T) -> None:
        result, rank = self._result, state.candidate.rank
        result.answer, result.winner = answer, self._step(winner, Outcome.OK)
        result.paid_fallback = state.engine.costly and any(
            other.candidate.rank < rank and not other.engine.costly for other in self._states
        )
        for attempt in self._running:
            result.steps.append(self._step(attempt, Outcome.OVERTAKEN))
            attempt.overtake()
        self._running.clear()
        for other in self._queue:
            if other.candidate.denial and other.candidate.rank > rank:
                other.skipped = None  # It would not have been reached even if it were healthy.

    def _add_failed_step(self, attempt: RunningAttempt[T], state: CandidateState, error: EngineError) -> None:
        self._result.errors.append(error)
        step = self._step(attempt, error.outcome)
        denial = denial_of(state.engine, self._ledger, self._ledger.clock(), state.candidate.cost)
        step.detail = None if error.outcome is Outcome.NO_RESULTS else error.detail or None
        step.status, step.pause_s = error.status, _pause_s(denial)
        # A retry that fails as before tells the reader nothing new.
        told = {(earlier.provider, earlier.account, earlier.outcome) for earlier in self._result.steps}
        if (step.provider, step.account, step.outcome) not in told:
            self._result.steps.append(step)

    def _run_out_of_time(self) -> None:
        # The budget for X is all the time that its engines ever get, so passing it is their own failure.
        too_slow = Outcome.TIMEOUT if self._routing.role == "social" else Outcome.BUDGET_EXHAUSTED
        for attempt in self._running:
            outcome = Outcome.LOCAL_RATE if attempt.mostly_queued else too_slow
            self._result.steps.append(self._step(attempt, outcome))
            self._connectivity.online |= not attempt.unsent
            attempt.cancel(outcome)
        self._skip_the_rest()

    def _skip_the_rest(self) -> None:
        for state in self._queue:
            if not state.asked and not state.skipped:
                self._skip(state, Denial(Outcome.BUDGET_EXHAUSTED, ""))
        self._queue.clear()

    async def _conclude(self) -> RaceResult[T]:
        result, connectivity = self._result, self._connectivity
        if connectivity.online:
            for reservation, error in connectivity.unreachable:
                await self._ledger.record_unreachable(reservation, error)
        result.offline = bool(connectivity.unreachable) and not connectivity.online
        self._queue.clear()
        result.found_nothing = self._found_nothing()
        result.steps += [state.skipped for state in self._states if state.skipped]
        ranks = {state.engine.name: state.candidate.rank for state in self._states}
        result.steps.sort(key=lambda step: (step.started_ms, ranks[step.provider]))
        return result

    def _skip(self, state: CandidateState, denial: Denial) -> None:
        state.skipped = Step(
            provider=state.engine.name,
            outcome=SKIPPED + denial.reason,
            detail=denial.detail or None,
            started_ms=state.skipped.started_ms if state.skipped else self._since_start_ms(self._now()),
            pause_s=_pause_s(denial),
            keyless=not state.engine.accounts[0].key,
        )

    def _step(self, attempt: RunningAttempt[T], outcome: Outcome) -> Step:
        engine, account = attempt.reservation.engine, attempt.reservation.account
        return Step(
            provider=engine.name,
            outcome=outcome.value,
            elapsed_ms=attempt.elapsed_ms,
            account=account.label if len(engine.accounts) > 1 else None,
            started_ms=self._since_start_ms(attempt.started),
            keyless=not account.key,
        )

    def _since_start_ms(self, moment: float) -> int:
        return round((moment - self._started) * 1000)


def might_render(error: EngineError) -> bool:
    """Whether a browser might do better: the page was blocked, or is thin and not a scanned document."""
    return not error.page.pages if isinstance(error, ThinPage) else error.outcome is Outcome.BLOCKED


def _pause_s(denial: Denial | None) -> float | None:
    return denial.left_s if denial and denial.left_s < math.inf else None
