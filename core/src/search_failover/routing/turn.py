"""One engine's turn in a race: finding an account that may send now, or how long until one may."""

from dataclasses import dataclass, field

from search_failover.config.accounts import Account
from search_failover.config.lineup import Lineup
from search_failover.errors import EngineError
from search_failover.ledger.cooling import ACCOUNT_FAULTS, TRANSIENT
from search_failover.ledger.holds import LOCAL_RATE, Hold
from search_failover.ledger.ledger import Admission
from search_failover.models import Step
from search_failover.routing.planner import Candidate, order_accounts
from search_failover.routing.runtime import Runtime

_SHORTEST_WAIT_S = 0.001


@dataclass(eq=False)
class Turn:
    runtime: Runtime
    lineup: Lineup
    candidate: Candidate
    tried: set[str] = field(default_factory=set)
    patient_until: float = 0
    """While its request is in flight, when to start another engine beside it."""
    insisting: bool = False
    skip: Step | None = None
    """Its entry in the chain for as long as it has not been asked."""
    waiting_since: float | None = None
    slot_at: float = 0
    _server_errors: int = 0

    def __post_init__(self) -> None:
        self.seat = self.candidate.seat
        self.costly = self.seat.engine.opt_in or self.seat.engine.last_resort
        self._queue = (self.seat.name, self.seat.engine.role)

    @property
    def patience_s(self) -> float:
        # Moving on from the floor early would tell a provider the URL for no good reason.
        return float("inf") if self.seat.floor else self.runtime.ledger.engine(self.seat).patience_s

    async def claim(self, request: object) -> Account | Hold:
        """An account whose request is now counted, or the hold that will end first."""
        ledger = self.runtime.ledger
        try:
            cost = float(self.seat.engine.cost(request, self.seat.options))
        except Exception as error:
            return Hold("request_error", f"its plugin failed with {type(error).__name__}")
        asked = Admission(
            self.seat,
            cost,
            self.lineup.config.usage,
            probing=self.candidate.cooling is not None,
            insisting=self.insisting,
        )
        refusals = []
        for account in order_accounts(self.seat, ledger, ledger.clock()):
            if account.id in self.tried:
                continue
            if not (hold := await ledger.admit(asked, account)):
                self.tried.add(account.id)
                # This turn's own server error will cool the engine, which must not stop its sibling.
                self.insisting = True
                self.leave_queue()
                return account
            refusals.append(hold)
        return min(refusals, key=lambda hold: (hold.reason != LOCAL_RATE, hold.left_s))

    def goes_on_after(self, error: EngineError) -> bool:
        """Whether a sibling account should be tried."""
        if not self.lineup.config.defaults.try_sibling_accounts or len(self.tried) == len(self.seat.accounts):
            return False
        if error.outcome == "server_error":
            self._server_errors += 1
            return self._server_errors == 1
        return error.outcome in ACCOUNT_FAULTS

    def queue_for_slot(self, hold: Hold, now: float) -> None:
        """Set `slot_at`, allowing for the calls of this process that are already waiting."""
        ahead = 0
        if self.waiting_since is None:
            self.waiting_since = now
            ahead = self.runtime.slot_queues[self._queue]
            self.runtime.slot_queues[self._queue] += 1
        accounts = len(self.seat.accounts)
        behind = max(ahead // (rate.limit * accounts) * rate.seconds for rate in self.seat.rates)
        self.slot_at = now + max(hold.left_s + behind, _SHORTEST_WAIT_S)

    def leave_queue(self) -> None:
        if self.waiting_since is not None:
            self.runtime.slot_queues[self._queue] -= 1
        self.waiting_since, self.slot_at = None, 0


def worth_a_last_try(hold: Hold) -> bool:
    return hold.reason in TRANSIENT and hold.health is not None and not hold.health.named
