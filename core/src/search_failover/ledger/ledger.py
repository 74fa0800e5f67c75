"""Applies the rules for counting, cooling and learning to the shared records."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from search_failover.config.accounts import Account, digest
from search_failover.config.engines import ConfiguredEngine
from search_failover.ledger import holds
from search_failover.ledger.cooling import Failure, Health, named_wait_of
from search_failover.ledger.counts import Meter, renews_in
from search_failover.ledger.holds import Hold, Leeway
from search_failover.ledger.mirror import Mirror
from search_failover.ledger.records import EVERY_ROLE, AccountRecord, CallerRecord, EngineRecord
from search_failover.models.errors import AuthFailure, EngineError, EngineTimeout
from search_failover.models.outcomes import ACCOUNT_FAULTS, TRANSIENT, Outcome
from search_failover.models.values import Usage
from search_failover.plugin.engine import Quota

Clock = Callable[[], float]
_CUT_SHORT_TO_COOL = 3
_SITES_TO_COOL = 3
_CALLERS_DAY = Quota("daily", utc_offset_hours=0)


@dataclass(frozen=True, slots=True)
class Ticket:
    """Leave to send one request, which is already counted."""

    engine: ConfiguredEngine
    account: Account
    cost: float
    issued_at: float


class Ledger:
    """The counts, rate slots, cooldowns and latencies that all of a user's processes share."""

    def __init__(self, mirror: Mirror, clock: Clock) -> None:
        self.mirror = mirror
        self.clock = clock
        self._admitting: Counter[str] = Counter()
        self._last_worked: dict[tuple[str, str], float] = {}

    def account(self, account: Account) -> AccountRecord:
        record: AccountRecord = self.mirror.get(account.id)
        return record

    def engine(self, engine: ConfiguredEngine) -> EngineRecord:
        record: EngineRecord = self.mirror.get(_engine_key(engine))
        return record

    def admitting(self, account: Account) -> int:
        """Requests of this process that have chosen the account and are not yet in its record."""
        return self._admitting.get(account.id, 0)

    async def admit(
        self, engine: ConfiguredEngine, account: Account, cost: float, leeway: Leeway
    ) -> Ticket | Hold:
        """Check and count one request in a single step, or say what holds it back."""
        now, engine_record, record = self.clock(), self.engine(engine), self.account(account)
        standing = list(holds.holds_on(engine, engine_record, record, cost, now))
        if hold := holds.binding(standing, leeway, now) or holds.slot_hold(engine, record, cost, now):
            return hold

        def pass_engine(record: EngineRecord) -> Hold | None:
            return _pass(holds.engine_holds(engine, record, self.clock()), leeway, self.clock())

        def count(record: AccountRecord) -> Ticket | Hold:
            now = self.clock()
            if hold := holds.slot_hold(engine, record, cost, now) or _pass(
                holds.account_holds(engine, record, cost, now), leeway, now
            ):
                return hold
            meter = record.meters.setdefault(engine.plugin.role, Meter())
            meter.count(engine.quota, cost, now)
            meter.take_slot(engine.rates, cost, now)
            record.last_sent = now
            record.attempts += 1
            return Ticket(engine, account, cost, now)

        self._admitting[account.id] += 1
        try:
            if standing and (hold := await self.mirror.change(_engine_key(engine), pass_engine)):
                return hold
            return await self.mirror.change(account.id, count)
        finally:
            self._admitting[account.id] -= 1

    async def refund(self, ticket: Ticket) -> None:
        """For a request that never left this machine."""
        engine = ticket.engine

        def take_back(record: AccountRecord) -> None:
            if meter := record.meters.get(engine.plugin.role):
                meter.take_back(engine.quota, engine.rates, ticket.cost, ticket.issued_at)

        await self.mirror.change(ticket.account.id, take_back)

    async def worked(self, ticket: Ticket, latency_ms: int) -> None:
        engine, account, sent_at = ticket.engine, ticket.account, ticket.issued_at
        scopes = (EVERY_ROLE, holds.own_scope(engine, ticket.cost))
        for scope in scopes:
            self._last_worked[account.id, scope] = max(sent_at, self._last_worked_at(account, scope))

        def lift_engine(record: EngineRecord) -> None:
            record.health.lift(sent_at, self.clock())
            record.routes.pop(engine.route, None)
            record.failed_sites = []
            record.answered_in(latency_ms)

        def lift_account(record: AccountRecord) -> None:
            record.accepted = True
            for scope in record.health.keys() & scopes:
                record.health[scope].lift(sent_at, self.clock())

        await self.mirror.change(_engine_key(engine), lift_engine)
        known = self.account(account)
        if not known.accepted or any(health.failure for health in known.health.values()):
            await self.mirror.change(account.id, lift_account)

    async def failed(self, ticket: Ticket, error: EngineError, site: str | None = None) -> None:
        """`site` is the host of the page that was asked for, whose fault it may be."""
        engine, account, sent_at = ticket.engine, ticket.account, ticket.issued_at
        own_to_role = error.outcome is Outcome.RATE_LIMITED or (
            error.outcome is Outcome.QUOTA_EXHAUSTED and engine.quota.per_role
        )
        # Without a key, a provider may refuse one role and serve another.
        keyless_refusal = (
            error.outcome is Outcome.AUTH_FAILURE and engine.plugin.key_variable and not account.key
        )
        scope = holds.own_scope(engine, ticket.cost) if own_to_role or keyless_refusal else EVERY_ROLE

        def cool_engine(record: EngineRecord) -> None:
            if site and named_wait_of(error) is None:
                record.failed_sites = list(dict.fromkeys([*record.failed_sites, digest(site)[:8]]))[
                    -_SITES_TO_COOL:
                ]
                if len(record.failed_sites) < _SITES_TO_COOL:
                    return
            record.health.fail(error, engine, sent_at, self.clock())
            record.outlasted_ms = record.cut_short = 0

        def cool_account(record: AccountRecord) -> None:
            health = record.health.setdefault(scope, Health())
            # A healthy account's record is not rewritten after each success, so catch up on those first.
            if (worked_at := self._last_worked_at(account, scope)) > health.since:
                health.lift(worked_at, self.clock())
            health.fail(error, engine, sent_at, self.clock())

        if error.outcome in TRANSIENT:
            await self.mirror.change(_engine_key(engine), cool_engine)
        elif error.outcome in ACCOUNT_FAULTS:
            await self.mirror.change(account.id, cool_account)

    async def unreachable(self, ticket: Ticket, error: EngineError) -> None:
        """Other machines, and processes with another proxy, may reach it well enough."""
        engine = ticket.engine

        def cool_route(record: EngineRecord) -> None:
            now = self.clock()
            _route(record, engine, now).fail(error, engine, ticket.issued_at, now)

        await self.mirror.change(_engine_key(engine), cool_route)

    async def offline(self, engine: ConfiguredEngine) -> None:
        """Record for `status` that a request could not connect. It starts no cooldown."""

        def note(record: EngineRecord) -> None:
            _route(record, engine, self.clock()).failure = Failure.offline(self.clock())

        await self.mirror.change(_engine_key(engine), note)

    async def outlasted(self, ticket: Ticket, at_least_ms: int) -> None:
        def learn(record: EngineRecord) -> None:
            if at_least_ms >= record.patience_s * 1000:
                record.outlasted_ms = at_least_ms
                record.cut_short += 1
                # Short-lived processes never see a hang time out, and would wait longer with every call.
                if record.cut_short >= _CUT_SHORT_TO_COOL:
                    error = EngineTimeout(f"overtaken {record.cut_short} times in a row")
                    record.health.fail(error, ticket.engine, ticket.issued_at, self.clock())

        await self.mirror.change(_engine_key(ticket.engine), learn)

    async def claim_lookup(self, account: Account, interval_s: float) -> bool:
        """True for just one process in each interval."""

        def due(record: AccountRecord) -> bool:
            return abs(self.clock() - record.snapshot.asked_at) >= interval_s

        def claim(record: AccountRecord) -> bool:
            if claimed := due(record):
                record.snapshot.asked_at = self.clock()
            return claimed

        return due(self.account(account)) and await self.mirror.change(account.id, claim)

    async def saw_usage(
        self, engine: ConfiguredEngine, account: Account, asked_at: float, usage: Usage | EngineError
    ) -> None:
        def note_failure(record: AccountRecord) -> None:
            assert isinstance(usage, EngineError)
            record.snapshot.error = f"{usage.outcome}: {usage.detail}"
            if isinstance(usage, AuthFailure):
                record.health.setdefault(EVERY_ROLE, Health()).fail(usage, engine, asked_at, self.clock())

        def note_figures(record: AccountRecord) -> None:
            assert isinstance(usage, Usage)
            snapshot = record.snapshot
            snapshot.usage, snapshot.fetched_at, snapshot.error = usage, self.clock(), None
            snapshot.spent_then, record.accepted = holds.total_cost(record), True
            for health in record.health.values():
                outcome = health.failure and health.failure.outcome
                has_credit = outcome in (Outcome.QUOTA_EXHAUSTED, Outcome.USAGE) and usage.exhausted is False
                if has_credit or outcome == Outcome.AUTH_FAILURE:
                    health.lift(asked_at, self.clock())
            if usage.exhausted and not (health := record.health.setdefault(EVERY_ROLE, Health())).reason:
                health.failure = Failure.spent(Outcome.USAGE, engine, self.clock(), None)

        await self.mirror.change(account.id, note_figures if isinstance(usage, Usage) else note_failure)

    async def count_call(self, caller: str, daily: int | None) -> float | None:
        """Count a call by one of a server's callers; or, if it has had its `daily`, the seconds to wait."""

        def count(record: CallerRecord) -> float | None:
            now = self.clock()
            if daily is not None and record.meter.used(_CALLERS_DAY, now)[0] >= daily:
                return renews_in(_CALLERS_DAY, now)
            record.meter.count(_CALLERS_DAY, 1, now)
            return None

        return await self.mirror.change(f"caller/{caller}", count)

    def calls_today(self, caller: str) -> int:
        record: CallerRecord = self.mirror.get(f"caller/{caller}")
        return record.meter.used(_CALLERS_DAY, self.clock())[0]

    async def reset(self, name: str | None, account: Account | None = None, *, counts: bool) -> None:
        """By default it reaches every account in the store: a server may have been given keys we lack."""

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
                record.snapshot.spent_then -= holds.total_cost(record)
                record.meters = {role: Meter(sent=meter.sent) for role, meter in record.meters.items()}

        scope = f"{name}/" if name else ""
        for key in self.mirror.keys_under(f"engine/{scope}"):
            await self.mirror.change(key, reset_engine)
        for key in self.mirror.keys_under(account.id if account else f"account/{scope}"):
            await self.mirror.change(key, reset_account)

    def _last_worked_at(self, account: Account, scope: str) -> float:
        sent_at = self._last_worked.get((account.id, scope), 0)
        return sent_at if sent_at <= self.clock() else 0


def _engine_key(engine: ConfiguredEngine) -> str:
    # Another address is another server, with its own health and latency.
    return f"engine/{engine.name}/{engine.plugin.role}/{engine.site}"


def _route(record: EngineRecord, engine: ConfiguredEngine, now: float) -> Health:
    """The health of this machine's connections to the engine. Other machines' are dropped after a day."""
    record.routes = {
        route: it
        for route, it in record.routes.items()
        if route == engine.route or (it.failure and abs(now - it.failure.at) < 86400)
    }
    return record.routes.setdefault(engine.route, Health())


def _pass(standing: Iterable[Hold], leeway: Leeway, now: float) -> Hold | None:
    """The hold that binds; failing one, this request is marked as the recheck of any that it passes."""
    standing = list(standing)
    if binding := holds.binding(standing, leeway, now):
        return binding
    for hold in standing:
        if hold.health and not leeway.overlooks(hold):
            hold.health.probed = now
    return None
