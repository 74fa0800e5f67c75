"""The one rule for "may this account send?", for the planner, the race, status and doctor alike.

It is pure: it is handed records and the time.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from search_failover.config.engines import ConfiguredEngine
from search_failover.ledger.breaker import CircuitBreaker
from search_failover.ledger.counts import Tally, add_up, renews_in
from search_failover.ledger.records import EVERY_ROLE, AccountRecord, EngineRecord
from search_failover.models.outcomes import TRANSIENT, Outcome

_PREPAID_TRUSTED_S = 86400


@dataclass(frozen=True, slots=True)
class Denial:
    """A reason not to send a request now: a spent quota, a rate limit or a cooldown."""

    reason: Outcome
    detail: str
    left_s: float = math.inf
    breaker: CircuitBreaker | None = None
    """The circuit breaker that is cooling, if this is a cooldown."""

    @property
    def named(self) -> bool:
        """Whether the provider itself said how long to wait."""
        return bool(self.breaker and self.breaker.named)

    @property
    def is_outage(self) -> bool:
        """Whether it comes of timeouts, network failures or server errors, with no wait named."""
        return self.reason in TRANSIENT and not self.named

    def blocks(self, now: float, *, despite_outage: bool = False) -> bool:
        """Whether the request is refused. A cooldown refuses it only while the breaker is fully open."""
        if not self.breaker:
            return True
        if despite_outage and self.is_outage:
            return False
        return self.breaker.is_open(now) and not self.breaker.is_half_open(now)


def denials_of(
    engine: ConfiguredEngine,
    engine_record: EngineRecord,
    account_record: AccountRecord,
    cost: float,
    now: float,
) -> Iterator[Denial]:
    """Every reason not to send a request, the longest lasting first. Rate slots are checked apart."""
    yield from account_denials(engine, account_record, cost, now)
    yield from engine_denials(engine, engine_record, now)


def account_denials(
    engine: ConfiguredEngine, record: AccountRecord, cost: float, now: float
) -> Iterator[Denial]:
    usage = record.snapshot.usage
    breakers = map(record.health.get, (EVERY_ROLE, rate_limit_scope(engine, cost)))
    cooldowns = list(_cooldowns(breakers, now)) if record.health else []
    if usage and usage.exhausted and 0 <= (age := now - record.snapshot.fetched_at) < engine.usage_binds_s:
        left_s = max([engine.usage_binds_s - age, *(denial.left_s for denial in cooldowns)])
        yield Denial(Outcome.USAGE, "no credit left", left_s)
    if (limit := quota_limit(engine, record, now)) is not None:
        spent = quota_used(engine, record, now)[1]
        if round(spent + cost, 4) > limit:
            yield Denial(
                Outcome.QUOTA_LOCAL, f"{round(spent, 1):g}/{int(limit)}", renews_in(engine.quota, now)
            )
    yield from cooldowns


def rate_limit_scope(engine: ConfiguredEngine, cost: float) -> str:
    """The name of the breaker that a 429 opens: one for each role, and one for its free requests."""
    return engine.plugin.role if cost else f"{engine.plugin.role}/free"


def engine_denials(engine: ConfiguredEngine, record: EngineRecord, now: float) -> Iterator[Denial]:
    return _cooldowns((record.health, record.routes.get(engine.route_id)), now)


def slot_denial(engine: ConfiguredEngine, record: AccountRecord, cost: float, now: float) -> Denial | None:
    meter = record.meters.get(engine.plugin.role)
    if meter and (wait := meter.wait_for_slot(engine.rates, cost, now)):
        return Denial(Outcome.LOCAL_RATE, f"next slot in {wait:.1f}s", wait)
    return None


def quota_used(engine: ConfiguredEngine, record: AccountRecord, now: float) -> Tally:
    roles = [engine.plugin.role] if engine.quota.per_role else record.meters
    return add_up(record.meters[role].used(engine.quota, now) for role in roles if role in record.meters)


def quota_limit(engine: ConfiguredEngine, record: AccountRecord, now: float) -> float | None:
    """The configured limit or, in place of a default one, what the provider lately said is paid for."""
    snapshot = record.snapshot
    # With nothing left to bill, the provider itself refuses, and a top-up should count at once.
    prepaid = snapshot.usage.prepaid if snapshot.usage and not snapshot.usage.exhausted else None
    replaceable = engine.quota_is_default and engine.quota.limit is not None and not engine.quota.per_role
    if prepaid is None or not replaceable or not 0 <= now - snapshot.fetched_at < _PREPAID_TRUSTED_S:
        return engine.quota.limit
    left = prepaid - (total_cost(record) - snapshot.spent_then)
    return round(quota_used(engine, record, now)[1] + max(0, left), 4)


def total_cost(record: AccountRecord) -> float:
    return add_up(meter.total for meter in record.meters.values())[1]


def _cooldowns(breakers: Iterable[CircuitBreaker | None], now: float) -> Iterator[Denial]:
    for breaker in breakers:
        if breaker and breaker.reason and (left_s := breaker.cooldown_left_s(now)):
            yield Denial(Outcome(breaker.reason), f"{max(1, round(left_s))}s", left_s, breaker)
