"""The one rule for "may this account send?", for the planner, the race, status and doctor alike.

It is pure: it is handed records and the time.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from search_failover.config.engines import ConfiguredEngine
from search_failover.ledger.cooling import BLIP_S, Health
from search_failover.ledger.counts import Tally, add_up, renews_in
from search_failover.ledger.records import EVERY_ROLE, AccountRecord, EngineRecord
from search_failover.models.outcomes import TRANSIENT, Outcome

RECHECK_EVERY_S = 60
_PREPAID_HOLDS_S = 86400


@dataclass(frozen=True, slots=True)
class Hold:
    """A reason not to send just now."""

    reason: Outcome
    detail: str
    left_s: float = math.inf
    health: Health | None = None
    """The verdict behind it, if it is a cooldown."""
    is_blip: bool = False

    @property
    def named(self) -> bool:
        """The provider itself said how long to wait."""
        return bool(self.health and self.health.named)


class Leeway(Enum):
    """Which cooldowns a request may pass. Each allows what those before it do; none passes a named wait."""

    NONE = auto()
    RECHECK = auto()
    """One request a minute may see whether the cooldown is still deserved."""
    BLIPS = auto()
    """The alternative is to pay: a blip does not count, and an outage is rechecked more often."""
    FAILURES = auto()
    """There is no alternative: no timeout, network failure or server error counts."""

    def overlooks(self, hold: Hold) -> bool:
        if self is Leeway.FAILURES and hold.reason in TRANSIENT and not hold.named:
            return True
        return self in (Leeway.BLIPS, Leeway.FAILURES) and hold.is_blip

    def rechecks(self, hold: Hold, now: float) -> bool:
        prompt = self is Leeway.BLIPS and hold.reason in (Outcome.SERVER_ERROR, Outcome.NETWORK)
        every_s = BLIP_S if prompt else RECHECK_EVERY_S
        return self is not Leeway.NONE and bool(hold.health and hold.health.recheck_due(now, every_s))


def holds_on(
    engine: ConfiguredEngine, engine_record: EngineRecord, account: AccountRecord, cost: float, now: float
) -> Iterator[Hold]:
    """Everything that stands against a request, the most lasting first; but for a rate slot."""
    yield from account_holds(engine, account, cost, now)
    yield from engine_holds(engine, engine_record, now)


def account_holds(engine: ConfiguredEngine, record: AccountRecord, cost: float, now: float) -> Iterator[Hold]:
    usage = record.snapshot.usage
    verdicts = map(record.health.get, (EVERY_ROLE, own_scope(engine, cost)))
    cooldowns = list(_cooldowns(verdicts, now)) if record.health else []
    if usage and usage.exhausted and 0 <= (age := now - record.snapshot.fetched_at) < engine.usage_binds_s:
        left_s = max([engine.usage_binds_s - age, *(hold.left_s for hold in cooldowns)])
        yield Hold(Outcome.USAGE, "no credit left", left_s)
    if (limit := quota_limit(engine, record, now)) is not None:
        spent = quota_used(engine, record, now)[1]
        if round(spent + cost, 4) > limit:
            yield Hold(Outcome.QUOTA_LOCAL, f"{round(spent, 1):g}/{int(limit)}", renews_in(engine.quota, now))
    yield from cooldowns


def own_scope(engine: ConfiguredEngine, cost: float) -> str:
    """What a rate limit cools. Requests that cost nothing are outside the allowance, so they cool apart."""
    return engine.plugin.role if cost else f"{engine.plugin.role}/free"


def engine_holds(engine: ConfiguredEngine, record: EngineRecord, now: float) -> Iterator[Hold]:
    return _cooldowns((record.health, record.routes.get(engine.route)), now)


def slot_hold(engine: ConfiguredEngine, record: AccountRecord, cost: float, now: float) -> Hold | None:
    meter = record.meters.get(engine.plugin.role)
    if meter and (wait := meter.wait_for_slot(engine.rates, cost, now)):
        return Hold(Outcome.LOCAL_RATE, f"next slot in {wait:.1f}s", wait)
    return None


def binding(holds: Iterable[Hold], leeway: Leeway, now: float) -> Hold | None:
    return next((hold for hold in holds if not (leeway.overlooks(hold) or leeway.rechecks(hold, now))), None)


def quota_used(engine: ConfiguredEngine, record: AccountRecord, now: float) -> Tally:
    roles = [engine.plugin.role] if engine.quota.per_role else record.meters
    return add_up(record.meters[role].used(engine.quota, now) for role in roles if role in record.meters)


def quota_limit(engine: ConfiguredEngine, record: AccountRecord, now: float) -> float | None:
    """The configured limit or, in place of a default one, what the provider lately said is paid for."""
    snapshot = record.snapshot
    # With nothing left to bill, the provider itself refuses, and a top-up should count at once.
    prepaid = snapshot.usage.prepaid if snapshot.usage and not snapshot.usage.exhausted else None
    replaceable = engine.quota_is_default and engine.quota.limit is not None and not engine.quota.per_role
    if prepaid is None or not replaceable or not 0 <= now - snapshot.fetched_at < _PREPAID_HOLDS_S:
        return engine.quota.limit
    left = prepaid - (total_cost(record) - snapshot.spent_then)
    return round(quota_used(engine, record, now)[1] + max(0, left), 4)


def total_cost(record: AccountRecord) -> float:
    return add_up(meter.total for meter in record.meters.values())[1]


def _cooldowns(verdicts: Iterable[Health | None], now: float) -> Iterator[Hold]:
    for health in verdicts:
        if health and health.reason and (left := health.left(now)):
            yield Hold(Outcome(health.reason), f"{max(1, round(left))}s", left, health, health.is_blip(now))
