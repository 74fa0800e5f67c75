"""One engine's progress in a race: which account to use next, and whether to ask it again."""

import math

from search_failover.config.accounts import Account
from search_failover.ledger.breaker import is_transient, named_wait_of
from search_failover.ledger.denials import Denial
from search_failover.ledger.ledger import Reservation
from search_failover.models.errors import EngineError
from search_failover.models.outcomes import ACCOUNT_FAULTS, TRANSIENT, Outcome
from search_failover.models.values import Step
from search_failover.routing.planner import Candidate, order_accounts
from search_failover.routing.runtime import CallContext

RETRY_WINDOW_S = 5
"""How long transient failures are retried before an engine is paid, and the longest wait that is sat out."""
LEAST_USEFUL_S = 0.25
"""A request that starts this close to the deadline would be counted, and then cut off."""
_SHORTEST_WAIT_S = 0.001
# An engine whose next rate slot is further away than this is as good as spent.
_LONGEST_BURST_S = 120


class CandidateState:
    """What a race knows about one candidate, from before its first attempt until after its last."""

    def __init__(self, call: CallContext, candidate: Candidate) -> None:
        self.candidate = candidate
        self.engine = candidate.engine
        self.asked = False
        self.errors: list[EngineError] = []
        self.skipped: Step | None = None
        """Why it has not been asked, as the reply will show that."""
        self.slot_at = 0.0
        """When its next rate slot comes, if it is waiting for one."""
        self._slot_wanted_at: float | None = None
        self.retry_at: float | None = None
        """If it is worth asking again, the earliest time for that."""
        self._crowded_out = False
        """A burst of calls left it no rate slot in time, which is no reason to pay another engine."""
        self.in_outage = False
        """It was passed over because its breaker is open after timeouts or errors."""
        self._call = call
        self._ledger = call.runtime.ledger
        self._id = (self.engine.name, self.engine.plugin.role)
        self._tried: set[str] = set()
        self._refused_for_good: set[str] = set()
        self._despite_outage = False
        self._retry_until: float | None = None
        breaker = candidate.denial and candidate.denial.breaker
        self._was_down = bool(breaker and not breaker.named and breaker.is_open(self._ledger.clock()))

    @property
    def hedge_delay_s(self) -> float:
        hedged = self.engine.traits.hedged and self._call.resolved.config.defaults.hedge
        return self._ledger.engine(self.engine).hedge_delay_s if hedged else math.inf

    @property
    def is_waiting_for_slot(self) -> bool:
        return self._slot_wanted_at is not None

    @property
    def slot_wait_s(self) -> float:
        """How long it will have waited when its rate slot comes."""
        return self.slot_at - (self._slot_wanted_at or 0)

    @property
    def might_still_answer(self) -> bool:
        """Whether it is waiting for a rate slot or a retry, or would be but for a burst of calls."""
        return self.is_waiting_for_slot or self._crowded_out or self.retry_at is not None

    def timeout_s(self, now: float) -> float:
        """The time for its next attempt. One that hangs must leave time for the engine that could be paid."""
        if self._retry_until is not None and self.errors and is_transient(self.errors[-1]):
            usual_s = self._ledger.engine(self.engine).hedge_delay_s
            return min(self.engine.timeout_s, max(self._retry_until - now, usual_s))
        share_s = (self._call.deadline - now) * 2 / 3
        if self.engine.traits.crawls:
            # It stops by itself when its time is up, and the pages that it found have still to be read.
            return min(self.engine.timeout_s, share_s)
        if self.candidate.saves_money and share_s >= RETRY_WINDOW_S and self.engine.plugin.role != "social":
            return min(self.engine.timeout_s, share_s)
        return self.engine.timeout_s

    async def reserve(self) -> Reservation | Denial:
        """A reservation for an account that has not been tried yet, or else the denial that ends first."""
        planned, cost = self.candidate.denial, self.candidate.cost
        if planned and (planned.reason is Outcome.REQUEST_ERROR or self._should_back_off(planned)):
            return planned
        denials = []
        for account in order_accounts(self.engine, self._ledger, self._ledger.clock(), cost):
            if account.id in self._tried:
                continue
            reserved = await self._ledger.reserve(
                self.engine, account, cost, despite_outage=self._despite_outage
            )
            if isinstance(reserved, Reservation):
                self.asked, self.skipped = True, None
                self._tried.add(account.id)
                self.stop_waiting_for_slot()
                return reserved
            denials.append(reserved)
        return min(denials, key=lambda denial: (denial.reason is not Outcome.LOCAL_RATE, denial.left_s))

    def after_denial(self, denial: Denial, now: float) -> None:
        """No account may send now. Wait for a rate slot if one will come in time, or plan a retry."""
        if denial.reason is Outcome.LOCAL_RATE:
            self._wait_for_slot(denial, now)
            if self.slot_at < (self._retry_until or self._call.deadline - LEAST_USEFUL_S):
                return
            self._crowded_out = denial.left_s < _LONGEST_BURST_S and not self.asked
        self.stop_waiting_for_slot()
        self.in_outage = denial.is_outage and not self.asked
        if denial.named:
            self._retry_after_named_wait(denial.reason, denial.left_s, now)

    def after_failure(self, account: Account, error: EngineError, now: float) -> None:
        """An attempt has failed. Decide whether the engine is worth asking again, and when."""
        self.errors.append(error)
        if not self._may_be_repeated(error):
            self.retry_at = None
        elif (wait := named_wait_of(error)) is not None:
            self._retry_after_named_wait(error.outcome, wait, now)
        elif is_transient(error) and self.candidate.saves_money and not self._was_down:
            self.retry_at = now
        if error.outcome in (Outcome.AUTH_FAILURE, Outcome.QUOTA_EXHAUSTED):
            self._refused_for_good.add(account.id)

    def should_try_another_account(self) -> bool:
        """Whether the last failure may be its account's alone, and another account is left to try."""
        error, outcomes = self.errors[-1], [it.outcome for it in self.errors]
        first_server_error = error.outcome is Outcome.SERVER_ERROR and outcomes.count(error.outcome) == 1
        return (
            (error.outcome in ACCOUNT_FAULTS or first_server_error)
            and self._may_be_repeated(error)
            and len(self._tried) < len(self.engine.accounts)
            and self._call.resolved.config.defaults.try_sibling_accounts
        )

    def prepare_retry(self, until: float | None = None) -> None:
        """Let its accounts be tried again, even if its breaker is open after timeouts or errors."""
        self.retry_at, self._retry_until = None, until
        self.in_outage, self._despite_outage = False, True
        self._tried = set(self._refused_for_good)

    def stop_waiting_for_slot(self) -> None:
        if self._slot_wanted_at is not None:
            self._call.runtime.slot_queues[self._id] -= 1
        self._slot_wanted_at, self.slot_at = None, 0

    def _may_be_repeated(self, error: EngineError) -> bool:
        # Only a refusal shows that a costly engine has not billed. A second crawl would pass its limits.
        once_only = self.engine.costly or self.engine.traits.crawls
        return error.outcome in ACCOUNT_FAULTS or (error.outcome in TRANSIENT and not once_only)

    def _should_back_off(self, denial: Denial) -> bool:
        """Whether it lately got a 429 that named no wait. Asking again soon is only done to save money."""
        is_bare_429 = denial.reason is Outcome.RATE_LIMITED and denial.breaker and denial.breaker.failures
        return bool(is_bare_429) and not self.candidate.saves_money

    def _retry_after_named_wait(self, reason: Outcome, wait_s: float, now: float) -> None:
        if reason in (Outcome.RATE_LIMITED, *TRANSIENT) and wait_s <= RETRY_WINDOW_S:
            self.retry_at = min(self.retry_at or math.inf, now + wait_s + _SHORTEST_WAIT_S)

    def _wait_for_slot(self, denial: Denial, now: float) -> None:
        """Work out when its slot comes, allowing for this process's calls that are already waiting."""
        ahead, queues = 0, self._call.runtime.slot_queues
        if self._slot_wanted_at is None:
            self._slot_wanted_at, ahead = now, queues[self._id]
            queues[self._id] += 1
        accounts = len(self.engine.accounts)
        behind_s = max(ahead // (rate.limit * accounts) * rate.seconds for rate in self.engine.rates)
        self.slot_at = now + max(denial.left_s + behind_s, _SHORTEST_WAIT_S)
