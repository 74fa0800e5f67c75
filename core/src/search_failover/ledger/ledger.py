"""Applies the rules for counting, cooling and learning to the shared records."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from search_failover.config.accounts import Account
from search_failover.config.model import UsageSettings
from search_failover.config.seats import Seat
from search_failover.errors import EngineError, EngineTimeout
from search_failover.ledger import holds
from search_failover.ledger.cooling import ACCOUNT_FAULTS, TRANSIENT, Health
from search_failover.ledger.counts import Meter
from search_failover.ledger.holds import Hold
from search_failover.ledger.mirror import Mirror
from search_failover.ledger.records import EVERY_ROLE, AccountRecord, EngineRecord
from search_failover.models import Usage

Clock = Callable[[], float]
_CUT_SHORT_TO_COOL = 3


@dataclass(frozen=True, slots=True)
class Admission:
    """What a race asks for."""

    seat: Seat
    cost: float
    usage: UsageSettings
    probing: bool
    """A cooldown may be probed, if a probe is due."""
    insisting: bool
    """The engine's own cooldown does not count."""


class Ledger:
    def __init__(self, mirror: Mirror, clock: Clock) -> None:
        self.mirror = mirror
        self.clock = clock
        self._admitting: Counter[str] = Counter()
        self._last_worked: dict[tuple[str, str], float] = {}

    def account(self, account: Account) -> AccountRecord:
        record: AccountRecord = self.mirror.get(account.id)
        return record

    def engine(self, seat: Seat) -> EngineRecord:
        record: EngineRecord = self.mirror.get(_engine_key(seat))
        return record

    def admitting(self, account: Account) -> int:
        """Requests of this process that have chosen the account and are not yet in its record."""
        return self._admitting.get(account.id, 0)

    async def admit(self, asked: Admission, account: Account) -> Hold | None:
        """Check and count one request in a single step, or say what holds it back."""
        seat = asked.seat
        engine_hold = None if asked.insisting else holds.cooling(self.engine(seat).health, self.clock())
        if engine_hold and not _may_probe(engine_hold, asked, self.clock()):
            return engine_hold
        hold = _account_hold(asked, self.account(account), self.clock())
        if hold and not _may_probe(hold, asked, self.clock()):
            return hold

        def claim_probe(record: EngineRecord) -> bool:
            if due := record.health.probe_due(self.clock()):
                record.health.probed = self.clock()
            return due

        self._admitting[account.id] += 1
        try:
            if engine_hold and not await self.mirror.change(_engine_key(seat), claim_probe):
                return engine_hold
            return await self.mirror.change(account.id, lambda record: _admit(asked, record, self.clock()))
        finally:
            self._admitting[account.id] -= 1

    async def worked(self, seat: Seat, account: Account, sent_at: float, latency_ms: int) -> None:
        scopes = (EVERY_ROLE, seat.engine.role)
        for scope in scopes:
            self._last_worked[account.id, scope] = max(sent_at, self._last_worked_at(account, scope))

        def lift_engine(record: EngineRecord) -> None:
            record.health.lift(sent_at, self.clock())
            record.answered_in(latency_ms)

        def lift_account(record: AccountRecord) -> None:
            for scope in record.health.keys() & scopes:
                record.health[scope].lift(sent_at, self.clock())

        await self.mirror.change(_engine_key(seat), lift_engine)
        if any(health.reason for health in self.account(account).health.values()):
            await self.mirror.change(account.id, lift_account)

    async def failed(self, seat: Seat, account: Account, sent_at: float, error: EngineError) -> None:
        own_to_role = error.outcome == "rate_limited" or (
            error.outcome == "quota_exhausted" and seat.quota.per_role
        )
        scope = seat.engine.role if own_to_role else EVERY_ROLE

        def cool_engine(record: EngineRecord) -> None:
            record.health.fail(error, seat, sent_at, self.clock())
            record.outlasted_ms = record.cut_short = 0

        def cool_account(record: AccountRecord) -> None:
            health = record.health.setdefault(scope, Health())
            # A healthy account's record is not rewritten after each success, so catch up on those first.
            if (worked_at := self._last_worked_at(account, scope)) > health.since:
                health.lift(worked_at, self.clock())
            health.fail(error, seat, sent_at, self.clock())

        if error.outcome in TRANSIENT:
            await self.mirror.change(_engine_key(seat), cool_engine)
        elif error.outcome in ACCOUNT_FAULTS:
            await self.mirror.change(account.id, cool_account)

    async def outlasted(self, seat: Seat, sent_at: float, at_least_ms: int) -> None:
        def learn(record: EngineRecord) -> None:
            if at_least_ms >= record.patience_s * 1000:
                record.outlasted_ms = at_least_ms
                record.cut_short += 1
                # Short-lived processes never see a hang time out, and would wait longer with every call.
                if record.cut_short >= _CUT_SHORT_TO_COOL:
                    error = EngineTimeout(f"overtaken {record.cut_short} times in a row")
                    record.health.fail(error, seat, sent_at, self.clock())

        await self.mirror.change(_engine_key(seat), learn)

    async def claim_lookup(self, account: Account, interval_s: float) -> bool:
        """True for just one process in each interval."""

        def due(record: AccountRecord) -> bool:
            return abs(self.clock() - record.snapshot.asked_at) >= interval_s

        def claim(record: AccountRecord) -> bool:
            if claimed := due(record):
                record.snapshot.asked_at = self.clock()
            return claimed

        return due(self.account(account)) and await self.mirror.change(account.id, claim)

    async def saw_usage(self, account: Account, asked_at: float, usage: Usage | EngineError) -> None:
        def note(record: AccountRecord) -> None:
            if isinstance(usage, EngineError):
                record.snapshot.error = f"{usage.outcome}: {usage.detail}"
                return
            record.snapshot.usage, record.snapshot.fetched_at, record.snapshot.error = (
                usage,
                self.clock(),
                None,
            )
            for health in record.health.values():
                if usage.exhausted is False and health.reason == "quota_exhausted":
                    health.lift(asked_at, self.clock())

        await self.mirror.change(account.id, note)

    async def reset(self, name: str | None, *, counts: bool) -> None:
        """Reaches every account in the store: a host may have given its server keys that we lack."""

        def reset_engine(record: EngineRecord) -> None:
            record.health = Health(since=self.clock())
            record.outlasted_ms = record.cut_short = 0

        def reset_account(record: AccountRecord) -> None:
            record.health = {scope: Health(since=self.clock()) for scope in record.health}
            if usage := record.snapshot.usage:
                usage.exhausted = None
            if counts:
                record.meters = {role: Meter(sent=meter.sent) for role, meter in record.meters.items()}

        scope = f"{name}/" if name else ""
        for key in self.mirror.keys_under(f"engine/{scope}"):
            await self.mirror.change(key, reset_engine)
        for key in self.mirror.keys_under(f"account/{scope}"):
            await self.mirror.change(key, reset_account)

    def _last_worked_at(self, account: Account, scope: str) -> float:
        sent_at = self._last_worked.get((account.id, scope), 0)
        return sent_at if sent_at <= self.clock() else 0


def _engine_key(seat: Seat) -> str:
    # Another address is another server, with its own health and latency.
    return f"engine/{seat.name}/{seat.engine.role}/{seat.site}"


def _may_probe(hold: Hold, asked: Admission, now: float) -> bool:
    return asked.probing and hold.health is not None and hold.health.probe_due(now)


def _account_hold(asked: Admission, record: AccountRecord, now: float) -> Hold | None:
    if limit := holds.over_quota(asked.seat, record, asked.cost, now):
        return limit
    upstream = holds.upstream_hold(asked.seat, record, asked.usage, now)
    if upstream and not _may_probe(upstream, asked, now):
        return upstream
    return holds.no_slot(asked.seat, record, now) or upstream


def _admit(asked: Admission, record: AccountRecord, now: float) -> Hold | None:
    if hold := _account_hold(asked, record, now):
        if not hold.health or not _may_probe(hold, asked, now):
            return hold
        hold.health.probed = now
    meter = record.meters.setdefault(asked.seat.engine.role, Meter())
    meter.count(asked.seat.quota, asked.cost, now)
    meter.take_slot(asked.seat.rates, now)
    record.last_sent = now
    record.attempts += 1
    return None
