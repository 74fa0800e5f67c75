"""One engine's turn in a race: finding an account that may send now, or how long until one may."""

import math

from search_failover.config.resolved import ResolvedConfig
from search_failover.ledger.cooling import BLIP_S
from search_failover.ledger.holds import Hold, Leeway
from search_failover.ledger.ledger import Ticket
from search_failover.models.errors import EngineError
from search_failover.models.outcomes import ACCOUNT_FAULTS, Outcome
from search_failover.models.values import Step
from search_failover.routing import spending
from search_failover.routing.planner import Candidate, order_accounts
from search_failover.routing.runtime import Runtime

_SHORTEST_WAIT_S = 0.001


class Turn:
    """What a race knows about one candidate, from its first request to its last."""

    def __init__(
        self, runtime: Runtime, resolved: ResolvedConfig, candidate: Candidate, deadline: float
    ) -> None:
        self.candidate = candidate
        self.engine = candidate.engine
        self.asked = False
        self.skip: Step | None = None
        """Its entry in the trail for as long as it has not been asked."""
        self.ready_at = 0.0
        """If it is waiting for a rate slot or a retry, until when."""
        self.slot_wanted_at: float | None = None
        self.patient_until = 0.0
        """While its request is in flight, when to start another engine beside it."""
        self.is_last_try = False
        self._runtime = runtime
        self._siblings = resolved.config.defaults.try_sibling_accounts
        self._deadline = deadline
        self._leeway = spending.first_leeway(candidate)
        self._tried: set[str] = set()
        self._server_errors = 0
        self._grace: spending.Grace | None = None
        self._retry_at = math.inf
        self._retrying = self._after_blip = False

    @property
    def patience_s(self) -> float:
        return self._runtime.ledger.engine(self.engine).patience_s if self.engine.traits.hedged else math.inf

    @property
    def is_waiting(self) -> bool:
        return bool(self.ready_at) or self._retrying

    @property
    def latest_start(self) -> float:
        return (
            self._grace.ends if self._grace and self._retrying else self._deadline - spending.LEAST_USEFUL_S
        )

    def time_allowed_s(self, now: float) -> float:
        """A request that hangs must not keep the call from the engine that could be paid."""
        if self._grace and self._retrying and self._after_blip:
            usual_s = self._runtime.ledger.engine(self.engine).patience_s
            return min(self.engine.timeout_s, max(self._grace.ends - now, usual_s))
        share_s = (self._deadline - now) * 2 / 3
        if self.candidate.spares_money and share_s >= BLIP_S and self.engine.plugin.role != "social":
            return min(self.engine.timeout_s, share_s)
        return self.engine.timeout_s

    async def claim(self) -> Ticket | Hold:
        """Leave to send from one of its accounts, or the hold that will end first."""
        ledger, hold = self._runtime.ledger, self.candidate.hold
        if hold and hold.reason is Outcome.REQUEST_ERROR:
            return hold
        refusals = []
        for account in order_accounts(self.engine, ledger, ledger.clock()):
            if account.id in self._tried:
                continue
            admitted = await ledger.admit(self.engine, account, self.candidate.cost, self._leeway)
            if isinstance(admitted, Ticket):
                self.asked, self.skip = True, None
                self._tried.add(account.id)
                self.stop_waiting()
                return admitted
            refusals.append(admitted)
        return min(refusals, key=lambda hold: (hold.reason is not Outcome.LOCAL_RATE, hold.left_s))

    def goes_on_after(self, error: EngineError) -> bool:
        """Whether a sibling account should be tried."""
        if not self._siblings or len(self._tried) == len(self.engine.accounts):
            return False
        if error.outcome is Outcome.SERVER_ERROR:
            # This turn's own failure has cooled the engine, which must not stop its sibling.
            self._leeway = Leeway.FAILURES
            self._server_errors += 1
            return self._server_errors == 1
        return error.outcome in ACCOUNT_FAULTS

    def set_back(self, setback: EngineError | Hold, now: float) -> None:
        self._grace = self._grace or spending.Grace(self.candidate, now, self._deadline)
        if (moment := self._grace.retry_at(setback, now)) < self._retry_at:
            self._retry_at = moment
            self._after_blip = not (setback.named if isinstance(setback, Hold) else setback.retry_after)

    def wait_for_retry(self) -> bool:
        """Begin the wait for another try, if any setback since the last one earned it."""
        if self._retry_at == math.inf:
            return False
        self.ready_at, self._retry_at = self._retry_at, math.inf
        self._retrying, self._leeway = True, Leeway.FAILURES
        self._tried.clear()
        return True

    def wait_for_last_try(self, hold: Hold) -> bool:
        if self.asked or self.is_last_try or not spending.worth_a_last_try(hold):
            return False
        self.is_last_try, self._leeway = True, Leeway.FAILURES
        return True

    def wait_for_slot(self, hold: Hold, now: float) -> None:
        """Set `ready_at`, allowing for the calls of this process that are already waiting."""
        ahead = 0
        if self.slot_wanted_at is None:
            self.slot_wanted_at = now
            ahead = self._runtime.slot_queues[self.engine.name, self.engine.plugin.role]
            self._runtime.slot_queues[self.engine.name, self.engine.plugin.role] += 1
        accounts = len(self.engine.accounts)
        behind = max(ahead // (rate.limit * accounts) * rate.seconds for rate in self.engine.rates)
        self.ready_at = now + max(hold.left_s + behind, _SHORTEST_WAIT_S)

    def leave_slot_queue(self) -> None:
        if self.slot_wanted_at is not None:
            self.stop_waiting()

    def stop_waiting(self) -> None:
        if self.slot_wanted_at is not None:
            self._runtime.slot_queues[self.engine.name, self.engine.plugin.role] -= 1
        self.slot_wanted_at, self.ready_at = None, 0
