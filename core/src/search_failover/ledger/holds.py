"""Why an engine or account should not be asked just now. Pure: they are handed records and the time."""

from dataclasses import dataclass

from search_failover.config.model import UsageSettings
from search_failover.config.seats import Seat
from search_failover.ledger.cooling import Health
from search_failover.ledger.counts import Tally, add_up
from search_failover.ledger.records import EVERY_ROLE, AccountRecord

QUOTA_LOCAL = "quota_local"
LOCAL_RATE = "local_rate"
USAGE = "usage"
_SNAPSHOT_FRESH_S = 600


@dataclass(frozen=True, slots=True)
class Hold:
    reason: str
    detail: str
    left_s: float = 0
    health: Health | None = None
    """The verdict behind it, if it is a cooldown."""


def cooling(health: Health | None, now: float) -> Hold | None:
    if health and health.reason and (left := health.left(now)):
        return Hold(health.reason, f"{max(1, round(left))}s", left, health)
    return None


def quota_used(seat: Seat, record: AccountRecord, now: float) -> Tally:
    roles = [seat.engine.role] if seat.quota.per_role else record.meters
    return add_up(record.meters[role].used(seat.quota, now) for role in roles if role in record.meters)


def over_quota(seat: Seat, record: AccountRecord, cost: float, now: float) -> Hold | None:
    if seat.quota.limit is None:
        return None
    spent = quota_used(seat, record, now)[1]
    if round(spent + cost, 4) > seat.quota.limit:
        return Hold(QUOTA_LOCAL, f"{round(spent, 1):g}/{seat.quota.limit}")
    return None


def upstream_hold(seat: Seat, record: AccountRecord, settings: UsageSettings, now: float) -> Hold | None:
    """What the provider has said against this account, in a usage look-up or a failure."""
    usage = record.snapshot.usage
    if usage and usage.exhausted and settings.preflight:
        fresh_s = 2 * 60 * settings.refresh_minutes or _SNAPSHOT_FRESH_S
        if 0 <= (age := now - record.snapshot.fetched_at) < fresh_s:
            return Hold(USAGE, "no credit left", fresh_s - age)
    holds = [
        hold for scope in (EVERY_ROLE, seat.engine.role) if (hold := cooling(record.health.get(scope), now))
    ]
    # Of two cooldowns, one that may not be probed decides.
    return min(holds, key=lambda hold: bool(hold.health and hold.health.probe_due(now)), default=None)


def no_slot(seat: Seat, record: AccountRecord, now: float) -> Hold | None:
    meter = record.meters.get(seat.engine.role)
    if meter and (wait := meter.wait_for_slot(seat.rates, now)):
        return Hold(LOCAL_RATE, f"next slot in {wait:.1f}s", wait)
    return None
