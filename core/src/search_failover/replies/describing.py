"""Works out the state of every installed engine and account."""

from datetime import UTC, datetime

from search_failover.answers.checking import method_for
from search_failover.config.accounts import Account
from search_failover.config.lineup import ROLES, Lineup
from search_failover.config.live import LiveLineup
from search_failover.config.seats import Seat
from search_failover.ledger import holds
from search_failover.ledger.cooling import BLIP_S
from search_failover.ledger.holds import Hold
from search_failover.ledger.ledger import Ledger
from search_failover.ledger.records import AccountRecord
from search_failover.models.notes import Note, Remark
from search_failover.models.outcomes import Condition, Outcome
from search_failover.models.values import Role
from search_failover.plugin.engine import Quota, offers_usage
from search_failover.plugin.programs import ProgramEngine
from search_failover.replies.explaining import best_free_key
from search_failover.replies.status import (
    AccountStatus,
    CacheStatus,
    ConfigStatus,
    Cooling,
    NetworkStatus,
    ProviderStatus,
    RoleStatus,
    Status,
)
from search_failover.routing.planner import Need, hold_on, plan
from search_failover.routing.runtime import Runtime
from search_failover.routing.spending import worth_a_last_try
from search_failover.version import __version__

WARN_FROM = 0.9
_CONDITIONS = {
    Outcome.AUTH_FAILURE: Condition.REJECTED,
    Outcome.QUOTA_EXHAUSTED: Condition.SPENT,
    Outcome.USAGE: Condition.SPENT,
    Outcome.QUOTA_LOCAL: Condition.AT_LIMIT,
}


async def describe(runtime: Runtime, live: LiveLineup, *, smart: bool, uptime_s: float) -> Status:
    ledger, cache, lineup = runtime.ledger, runtime.cache, live.current()
    await ledger.mirror.refresh()
    entries = await cache.count()
    problems = {name: lineup.redactor.message(why) for name, why in runtime.plugins.problems.items()}
    warnings = [*standing_notes(lineup, runtime), *lineup.warnings]
    return Status(
        version=__version__,
        uptime_s=round(uptime_s),
        providers=[_describe_provider(name, lineup, ledger) for name in lineup.order],
        chains=_describe_chains(lineup, ledger, smart=smart),
        plugin_errors=problems or None,
        cache=CacheStatus(entries=entries, hits=cache.hits, misses=cache.misses),
        config=ConfigStatus(
            source=live.source,
            error=live.error and str(live.error),
            mistake=live.error and live.error.note,
            overrides=live.overrides,
            warnings=list(map(str, warnings)),
            notes=warnings,
        ),
        network=NetworkStatus(proxy=lineup.network.proxies.shown),
        next_step=_next_step(lineup) if smart else None,
    )


def standing_notes(lineup: Lineup, runtime: Runtime) -> list[Note]:
    """What every reply says."""
    if outage := runtime.ledger.mirror.outage:
        return [*lineup.notes, Remark.STORE_OUTAGE(why=lineup.redactor.message(outage))]
    return lineup.notes


def _next_step(lineup: Lineup) -> Note | None:
    if not (seat := best_free_key(lineup.seats["search"])):
        return None
    return Remark.BEST_FREE_KEY(engine=seat.name, url=seat.engine.key_url, variable=seat.engine.key_variable)


def _describe_chains(lineup: Lineup, ledger: Ledger, *, smart: bool) -> dict[Role, list[str]]:
    return {
        role: [
            candidate.seat.name for candidate in plan(Need(role, smart=smart), lineup, ledger, ledger.clock())
        ]
        for role in ROLES
    }


def _describe_provider(name: str, lineup: Lineup, ledger: Ledger) -> ProviderStatus:
    seats = [seat for role in ROLES for seat in lineup.seats[role] if seat.name == name]
    main = next((seat for seat in seats if not seat.absence), seats[0])
    roles = {seat.engine.role: _describe_role(seat, ledger) for seat in seats}
    accounts = [_describe_account(seats, main, account, ledger) for account in main.accounts]
    verdicts = [ledger.engine(seat).health for seat in seats]
    verdicts += filter(None, (ledger.engine(seat).routes.get(seat.route) for seat in seats))
    verdicts += [health for account in main.accounts for health in ledger.account(account).health.values()]
    latest = max(verdicts, key=lambda health: health.last_error_at)
    return ProviderStatus(
        name=name,
        state=roles[main.engine.role].state,
        condition=roles[main.engine.role].condition,
        in_chain=not (main.absence or main.on_request),
        on_request=main.on_request or None,
        description=main.description,
        credential_env=main.engine.key_variable,
        used_requests=sum(account.used_requests for account in accounts),
        quota_profile=_profile(main.quota),
        quota_type=main.quota.type,
        quota_warning=any(account.quota_warning for account in accounts),
        fail_streak=max(health.streak for health in verdicts),
        last_error=latest.last_error
        and f"{latest.last_error} at {_moment(latest.last_error_at).isoformat()}",
        roles=roles,
        accounts=accounts,
    )


def _describe_role(seat: Seat, ledger: Ledger) -> RoleStatus:
    if seat.absence:
        fixes = [fix for fix in (seat.disabled, seat.unconfigured) if fix]
        return RoleStatus(
            state="disabled" if seat.disabled else "unconfigured",
            condition=Condition.OFF if seat.disabled else Condition.UNCONFIGURED,
            fix="; then ".join(map(str, fixes)),
            fixes=fixes,
            last_resort=seat.trailing or None,
        )
    record, hold = ledger.engine(seat), hold_on(seat, ledger, ledger.clock())
    conditions = {_account_condition(seat, account, ledger) for account in seat.accounts}
    condition = _condition(hold, keyless=_is_keyless(seat, seat.accounts[0]))
    if not hold and conditions.isdisjoint((Condition.READY, Condition.UNCHECKED)):
        condition = Condition.REJECTED
    return RoleStatus(
        state=_state(hold),
        condition=condition,
        unchecked=condition is Condition.READY and Condition.READY not in conditions,
        cooling=_cooling(hold),
        may_be_asked=not hold or worth_a_last_try(hold) or hold.left_s <= BLIP_S,
        latency_ms=record.latency_ms,
        patience_ms=round(record.patience_s * 1000) if seat.traits.hedged else None,
        last_resort=seat.trailing or None,
    )


def _describe_account(seats: list[Seat], main: Seat, account: Account, ledger: Ledger) -> AccountStatus:
    now, record = ledger.clock(), ledger.account(account)
    hold = next(holds.account_holds(main, record, 1, now), None)
    snapshot = record.snapshot
    gauges: list[tuple[float, float | None]] = [
        (holds.quota_used(seat, record, now)[1], holds.quota_limit(seat, record, now)) for seat in seats
    ]
    if snapshot.usage and snapshot.usage.used is not None:
        gauges.append((snapshot.usage.used, snapshot.usage.limit or None))
    limit = holds.quota_limit(main, record, now)
    return AccountStatus(
        label=account.label,
        origin=account.origin,
        state=_state(hold),
        condition=_account_condition(main, account, ledger),
        used_requests=sum(meter.used(main.quota, now)[0] for meter in record.meters.values()),
        quota_used=None if limit is None else holds.quota_used(main, record, now)[1],
        quota_limit=None if limit is None else int(limit),
        quota_warning=any(most is not None and used >= WARN_FROM * most for used, most in gauges),
        cooling=_cooling(hold),
        usage=snapshot.usage and snapshot.usage.model_copy(),
        usage_fetched_at=_moment(snapshot.fetched_at) if snapshot.usage else None,
        usage_error=snapshot.error,
        usage_failure=_outcome_in(snapshot.error) if snapshot.error else None,
        look_up_in_s=_look_up_in_s(main, account, record, now),
        checked_by=method_for(seats[0]) if account.key else None,
    )


def _account_condition(seat: Seat, account: Account, ledger: Ledger) -> Condition:
    record = ledger.account(account)
    hold = next(holds.account_holds(seat, record, 1, ledger.clock()), None)
    if hold or not account.key:
        return _condition(hold, keyless=_is_keyless(seat, account))
    # A rejected key is tried again when its rest is over, but no time that passes makes it good.
    if any(health.reason == Outcome.AUTH_FAILURE for health in record.health.values()):
        return Condition.REJECTED
    return Condition.READY if record.accepted else Condition.UNCHECKED


def _look_up_in_s(seat: Seat, account: Account, record: AccountRecord, now: float) -> float | None:
    if seat.absence or not (offers_usage(seat.engine) and account.key):
        return None
    return max(0, seat.engine.usage_interval_s - abs(now - record.snapshot.asked_at))


def _outcome_in(stored_error: str) -> Outcome:
    code = stored_error.partition(":")[0]
    return next((outcome for outcome in Outcome if outcome == code), Outcome.SERVER_ERROR)


def _is_keyless(seat: Seat, account: Account) -> bool:
    """A program's account has no key either, but it has a login that can be rejected."""
    return not account.key and not isinstance(seat.engine, ProgramEngine)


def _condition(hold: Hold | None, *, keyless: bool) -> Condition:
    if hold is None:
        return Condition.READY
    refused = keyless and hold.reason is Outcome.AUTH_FAILURE
    return Condition.COOLING if refused else _CONDITIONS.get(hold.reason, Condition.COOLING)


def _state(hold: Hold | None) -> str:
    if hold is None:
        return "active"
    if hold.reason is Outcome.AUTH_FAILURE:
        return "disabled(auth_failure)"
    return f"blocked({hold.reason}, {hold.detail} left)" if hold.health else f"blocked({hold.reason})"


def _cooling(hold: Hold | None) -> Cooling | None:
    return (
        Cooling(reason=hold.reason, seconds_left=max(1, round(hold.left_s))) if hold and hold.health else None
    )


def _profile(quota: Quota) -> str:
    limit = "?" if quota.limit is None else quota.limit
    if quota.type == "monthly":
        return f"monthly:{limit}@{'rolling' if quota.rolling else f'day{quota.reset_day}'}"
    return quota.type if quota.limit is None else f"{quota.type}:{limit}"


def _moment(timestamp: float) -> datetime:
    return datetime.fromtimestamp(int(timestamp), UTC)
