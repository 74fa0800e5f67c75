"""The ledger: it counts each request before it is sent, and records how each one went."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from search_failover.config.accounts import Account, digest
from search_failover.config.engines import ConfiguredEngine
from search_failover.ledger import denials
from search_failover.ledger.breaker import CircuitBreaker, Failure, named_wait_of
from search_failover.ledger.counts import Meter
from search_failover.ledger.denials import Denial
from search_failover.ledger.records import (
    EVERY_ROLE,
    AccountRecord,
    EngineRecord,
)
from search_failover.ledger.store_cache import StoreCache
from search_failover.models.errors import AuthFailure, EngineError, EngineTimeout
from search_failover.models.outcomes import ACCOUNT_FAULTS, TRANSIENT, Outcome
from search_failover.models.values import Usage

Clock = Callable[[], float]
_CUT_SHORT_TO_COOL = 3
_SITES_TO_COOL = 3


@dataclass(frozen=True, slots=True)
class Reservation:
    """Permission to send one request, which has already been counted against the account's limits."""

    engine: ConfiguredEngine
    account: Account
    cost: float
    issued_at: float


class Ledger:
    """The counts, rate slots, cooldowns and latencies that all of a user's processes share."""

    def __init__(self, records: StoreCache, clock: Clock) -> None:
        self.records = records
        self.clock = clock
        self._reserving: Counter[str] = Counter()
        self._last_worked: dict[tuple[str, str], float] = {}

    def account(self, account: Account) -> AccountRecord:
        record: AccountRecord = self.records.get(account.id)
        return record

    def engine(self, engine: ConfiguredEngine) -> EngineRecord:
        record: EngineRecord = self.records.get(_engine_key(engine))
        return record

    def reserving(self, account: Account) -> int:
        """How many of this process's requests have chosen the account and are not yet in its record."""
        return self._reserving.get(account.id, 0)

    async def reserve(
        self, engine: ConfiguredEngine, account: Account, cost: float, *, despite_outage: bool = False
    ) -> Reservation | Denial:
        """Check and count one request in a single step, or say why it may not be sent.

        With `despite_outage`, it passes a breaker that timeouts or errors have opened.
        """
        now, record = self.clock(), self.account(account)
        standing = list(denials.denials_of(engine, self.engine(engine), record, cost, now))
        blocking = (denial for denial in standing if denial.blocks(now, despite_outage=despite_outage))
        if denial := next(blocking, None) or denials.slot_denial(engine, record, cost, now):
            return denial

        def pass_engine(record: EngineRecord) -> Denial | None:
            now = self.clock()
            return _let_through(denials.engine_denials(engine, record, now), now, despite_outage)

        def count(record: AccountRecord) -> Reservation | Denial:
            now = self.clock()
            if denial := denials.slot_denial(engine, record, cost, now) or _let_through(
                denials.account_denials(engine, record, cost, now), now, despite_outage
            ):
                return denial
            meter = record.meters.setdefault(engine.plugin.role, Meter())
            meter.count(engine.quota, cost, now)
            meter.take_slot(engine.rates, cost, now)
            record.last_sent = now
            record.attempts += 1
            return Reservation(engine, account, cost, now)

        self._reserving[account.id] += 1
        try:
            if standing and (denial := await self.records.change(_engine_key(engine), pass_engine)):
                return denial
            return await self.records.change(account.id, count)
        finally:
            self._reserving[account.id] -= 1

    async def refund(self, reservation: Reservation) -> None:
        """Take back the count of a request that never left this machine."""
        engine = reservation.engine

        def take_back(record: AccountRecord) -> None:
            if meter := record.meters.get(engine.plugin.role):
                meter.take_back(engine.quota, engine.rates, reservation.cost, reservation.issued_at)

        await self.records.change(reservation.account.id, take_back)

    async def record_success(self, reservation: Reservation, latency_ms: int) -> None:
        """Close the breakers of the engine and the account, and learn the latency."""
        engine, account, sent_at = reservation.engine, reservation.account, reservation.issued_at
        scopes = (EVERY_ROLE, denials.rate_limit_scope(engine, reservation.cost))
        for scope in scopes:
            self._last_worked[account.id, scope] = max(sent_at, self._last_worked_at(account, scope))

        def lift_engine(record: EngineRecord) -> None:
            record.health.record_success(sent_at, self.clock())
            record.routes.pop(engine.route_id, None)
            record.failed_sites = []
            record.answered_in(latency_ms)

        def lift_account(record: AccountRecord) -> None:
            record.accepted = True
            for scope in record.health.keys() & scopes:
                record.health[scope].record_success(sent_at, self.clock())

        await self.records.change(_engine_key(engine), lift_engine)
        known = self.account(account)
        if not known.accepted or any(breaker.failure for breaker in known.health.values()):
            await self.records.change(account.id, lift_account)

    async def record_failure(
        self, reservation: Reservation, error: EngineError, site: str | None = None
    ) -> None:
        """Start a cooldown for whichever is to blame, the engine or the account.

        `site` is the host of the page that was asked for. An engine is blamed only after failing on several.
        """
        engine, account, sent_at = reservation.engine, reservation.account, reservation.issued_at
        own_to_role = error.outcome is Outcome.RATE_LIMITED or (
            error.outcome is Outcome.QUOTA_EXHAUSTED and engine.quota.per_role
        )
        # Without a key, a provider may refuse one role and serve another.
        keyless_refusal = (
            error.outcome is Outcome.AUTH_FAILURE and engine.plugin.key_variable and not account.key
        )
        scope = (
            denials.rate_limit_scope(engine, reservation.cost)
            if own_to_role or keyless_refusal
            else EVERY_ROLE
        )

        def cool_engine(record: EngineRecord) -> None:
            if site and named_wait_of(error) is None:
                record.failed_sites = list(dict.fromkeys([*record.failed_sites, digest(site)[:8]]))[
                    -_SITES_TO_COOL:
                ]
                if len(record.failed_sites) < _SITES_TO_COOL:
                    return
            record.health.record_failure(error, engine, sent_at, self.clock())
            record.outlasted_ms = record.cut_short = 0

        def cool_account(record: AccountRecord) -> None:
            breaker = record.health.setdefault(scope, CircuitBreaker())
            # A healthy account's record is not rewritten after each success, so catch up on those first.
            if (worked_at := self._last_worked_at(account, scope)) > breaker.since:
                breaker.record_success(worked_at, self.clock())
            breaker.record_failure(error, engine, sent_at, self.clock())

        if error.outcome in TRANSIENT:
            await self.records.change(_engine_key(engine), cool_engine)
        elif error.outcome in ACCOUNT_FAULTS:
            await self.records.change(account.id, cool_account)

    async def record_unreachable(self, reservation: Reservation, error: EngineError) -> None:
        """Start a cooldown for this machine and its proxy alone, since others may reach the engine."""
        engine = reservation.engine

        def cool_route(record: EngineRecord) -> None:
            now = self.clock()
            _route(record, engine, now).record_failure(error, engine, reservation.issued_at, now)

        await self.records.change(_engine_key(engine), cool_route)

    async def record_offline(self, engine: ConfiguredEngine) -> None:
        """Record for `status` that a request could not connect. It starts no cooldown."""

        def note(record: EngineRecord) -> None:
            _route(record, engine, self.clock()).failure = Failure.offline(self.clock())

        await self.records.change(_engine_key(engine), note)

    async def record_unfinished(self, reservation: Reservation, at_least_ms: int) -> None:
        """Learn from an overtaken request that was cancelled because the process is ending."""

        def learn(record: EngineRecord) -> None:
            if at_least_ms >= record.hedge_delay_s * 1000:
                record.outlasted_ms = at_least_ms
                record.cut_short += 1
                # Short-lived processes never see a hang time out, and would wait longer with every call.
                if record.cut_short >= _CUT_SHORT_TO_COOL:
                    error = EngineTimeout(f"overtaken {record.cut_short} times in a row")
                    record.health.record_failure(
                        error, reservation.engine, reservation.issued_at, self.clock()
                    )

        await self.records.change(_engine_key(reservation.engine), learn)

    async def claim_lookup(self, account: Account, interval_s: float) -> bool:
        """Claim the next usage look-up. Only one process gets True in each interval."""

        def due(record: AccountRecord) -> bool:
            return abs(self.clock() - record.snapshot.asked_at) >= interval_s

        def claim(record: AccountRecord) -> bool:
            if claimed := due(record):
                record.snapshot.asked_at = self.clock()
            return claimed

        return due(self.account(account)) and await self.records.change(account.id, claim)

    async def record_usage(
        self, engine: ConfiguredEngine, account: Account, asked_at: float, usage: Usage | EngineError
    ) -> None:
        """Keep the figures that the provider reported, or the failure to get them."""

        def note_failure(record: AccountRecord) -> None:
            assert isinstance(usage, EngineError)
            record.snapshot.error = f"{usage.outcome}: {usage.detail}"
            if isinstance(usage, AuthFailure):
                record.health.setdefault(EVERY_ROLE, CircuitBreaker()).record_failure(
                    usage, engine, asked_at, self.clock()
                )

        def note_figures(record: AccountRecord) -> None:
            assert isinstance(usage, Usage)
            snapshot = record.snapshot
            snapshot.usage, snapshot.fetched_at, snapshot.error = usage, self.clock(), None
            snapshot.spent_then, record.accepted = denials.total_cost(record), True
            for breaker in record.health.values():
                outcome = breaker.failure and breaker.failure.outcome
                has_credit = outcome in (Outcome.QUOTA_EXHAUSTED, Outcome.USAGE) and usage.exhausted is False
                if has_credit or outcome == Outcome.AUTH_FAILURE:
                    breaker.record_success(asked_at, self.clock())
            if (
                usage.exhausted
                and not (breaker := record.health.setdefault(EVERY_ROLE, CircuitBreaker())).reason
            ):
                breaker.failure = Failure.spent(Outcome.USAGE, engine, self.clock(), None)

        await self.records.change(account.id, note_figures if isinstance(usage, Usage) else note_failure)

    async def reset(self, name: str | None, account: Account | None = None, *, counts: bool) -> None:
        """End cooldowns and, with `counts`, zero the counts.

        Without `account` it covers every account in the store, since a server may have keys that we lack.
        """

        def reset_engine(record: EngineRecord) -> None:
            record.health, record.failed_sites = record.health.after_reset(self.clock()), []
            record.routes = {route: it.after_reset(self.clock()) for route, it in record.routes.items()}
            record.outlasted_ms = record.cut_short = 0

        def reset_account(record: AccountRecord) -> None:
            record.health = {scope: it.after_reset(self.clock()) for scope, it in record.health.items()}
            if (usage := record.snapshot.usage) and usage.exhausted:
                # "Nothing is prepaid" would now be taken for a limit.
                usage.exhausted = usage.prepaid = None
            if counts:
                record.snapshot.spent_then -= denials.total_cost(record)
                record.meters = {role: Meter(sent=meter.sent) for role, meter in record.meters.items()}

        scope = f"{name}/" if name else ""
        for key in self.records.keys_under(f"engine/{scope}"):
            await self.records.change(key, reset_engine)
        for key in self.records.keys_under(account.id if account else f"account/{scope}"):
            await self.records.change(key, reset_account)

    def _last_worked_at(self, account: Account, scope: str) -> float:
        sent_at = self._last_worked.get((account.id, scope), 0)
        return sent_at if sent_at <= self.clock() else 0


def _engine_key(engine: ConfiguredEngine) -> str:
    # Another address is another server, with its own breaker and latency.
    return f"engine/{engine.name}/{engine.plugin.role}/{engine.server_id}"


def _route(record: EngineRecord, engine: ConfiguredEngine, now: float) -> CircuitBreaker:
    """The breaker for this machine's connections to the engine. Other machines' are dropped after a day."""
    record.routes = {
        route: it
        for route, it in record.routes.items()
        if route == engine.route_id or (it.failure and abs(now - it.failure.at) < 86400)
    }
    return record.routes.setdefault(engine.route_id, CircuitBreaker())


def _let_through(standing: Iterable[Denial], now: float, despite_outage: bool) -> Denial | None:
    """The denial that blocks a request. If none does, the request takes each half-open breaker's one turn."""
    standing = list(standing)
    for denial in standing:
        if denial.blocks(now, despite_outage=despite_outage):
            return denial
    for denial in standing:
        if denial.breaker and denial.breaker.is_open(now) and not (despite_outage and denial.is_outage):
            denial.breaker.probed = now
    return None
