"""Works out the state of every installed engine and account."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from search_failover.config.accounts import Account
from search_failover.config.engines import ConfiguredEngine
from search_failover.config.live import ConfigWatcher
from search_failover.config.resolved import ROLES, ResolvedConfig
from search_failover.ledger import denials
from search_failover.ledger.breaker import CircuitBreaker
from search_failover.ledger.denials import Denial
from search_failover.ledger.ledger import Ledger
from search_failover.ledger.records import EVERY_ROLE, AccountRecord
from search_failover.models.outcomes import Outcome
from search_failover.models.values import Role
from search_failover.plugin.engine import Quota, offers_usage
from search_failover.plugin.programs import ProgramEngine
from search_failover.routing.explanations import best_free_key, standing_notes
from search_failover.routing.planner import RoutingRequest, denial_of, plan
from search_failover.routing.runtime import Runtime
from search_failover.status.key_check import method_for
from search_failover.status.models import (
    AccountStatus,
    CacheStatus,
    Condition,
    ConfigStatus,
    Cooling,
    LastFailure,
    NetworkStatus,
    ProviderStatus,
    RoleStatus,
    Status,
)
from search_failover.version import __version__

WARN_FROM = 0.9
_CONDITIONS = {
    Outcome.AUTH_FAILURE: Condition.REJECTED,
    Outcome.QUOTA_EXHAUSTED: Condition.SPENT,
    Outcome.USAGE: Condition.SPENT,
    Outcome.QUOTA_LOCAL: Condition.AT_LIMIT,
}


class _State(NamedTuple):
    condition: Condition
    failure: LastFailure | None = None


async def describe(runtime: Runtime, live: ConfigWatcher, *, smart: bool, uptime_s: float) -> Status:
    ledger, cache, resolved = runtime.ledger, runtime.cache, live.current()
    await ledger.records.refresh()
    entries = await cache.count()
    problems = {name: resolved.redactor.message(why) for name, why in runtime.plugins.problems.items()}
    warnings = [*standing_notes(resolved, runtime), *resolved.warnings]
    return Status(
        version=__version__,
        uptime_s=round(uptime_s),
        providers=[_describe_provider(name, resolved, ledger) for name in resolved.order],
        chains=_describe_chains(resolved, ledger, smart=smart),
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
        network=NetworkStatus(proxy=resolved.network.proxies.shown),
        next_step=best_free_key(resolved.engines["search"]) if smart else None,
    )


def _describe_chains(resolved: ResolvedConfig, ledger: Ledger, *, smart: bool) -> dict[Role, list[str]]:
    return {
        role: [
            candidate.engine.name
            for candidate in plan(RoutingRequest(role, smart=smart), resolved, ledger, ledger.clock())
        ]
        for role in ROLES
    }


def _describe_provider(name: str, resolved: ResolvedConfig, ledger: Ledger) -> ProviderStatus:
    engines = [engine for role in ROLES for engine in resolved.engines[role] if engine.name == name]
    main = next((engine for engine in engines if not engine.absence), engines[0])
    roles = {engine.plugin.role: _describe_role(engine, ledger) for engine in engines}
    accounts = [_describe_account(engines, main, account, ledger) for account in main.accounts]
    breakers = [ledger.engine(engine).health for engine in engines]
    breakers += filter(None, (ledger.engine(engine).routes.get(engine.route_id) for engine in engines))
    breakers += [health for account in main.accounts for health in ledger.account(account).health.values()]
    latest = max(breakers, key=lambda health: health.last_error_at)
    return ProviderStatus(
        name=name,
        state=roles[main.plugin.role].state,
        condition=roles[main.plugin.role].condition,
        in_chain=not (main.absence or main.on_request),
        on_request=(main.on_request and not main.absence) or None,
        description=main.description,
        credential_env=main.plugin.key_variable,
        used_requests=sum(account.used_requests for account in accounts),
        quota_profile=_profile(main.quota),
        quota_type=main.quota.type,
        quota_warning=any(account.quota_warning for account in accounts),
        fail_streak=max(health.streak for health in breakers),
        last_error=latest.last_error
        and f"{latest.last_error} at {_moment(latest.last_error_at).isoformat()}",
        roles=roles,
        accounts=accounts,
    )


def _describe_role(engine: ConfiguredEngine, ledger: Ledger) -> RoleStatus:
    if engine.absence:
        fixes = [fix for fix in (engine.disabled, engine.unconfigured) if fix]
        return RoleStatus(
            state="disabled" if engine.disabled else "unconfigured",
            condition=Condition.OFF if engine.disabled else Condition.UNCONFIGURED,
            fix="; then ".join(map(str, fixes)),
            fixes=fixes,
            last_resort=engine.trailing or None,
        )
    record, denial = ledger.engine(engine), denial_of(engine, ledger, ledger.clock())
    condition, failure = _engine_state(engine, denial, ledger)
    return RoleStatus(
        state=_state(denial),
        condition=condition,
        cooling=_cooling(denial),
        failure=failure,
        latency_ms=record.latency_ms,
        patience_ms=round(record.hedge_delay_s * 1000) if engine.traits.hedged else None,
        last_resort=engine.trailing or None,
        crawls=engine.traits.crawls or None,
    )


def _describe_account(
    engines: list[ConfiguredEngine], main: ConfiguredEngine, account: Account, ledger: Ledger
) -> AccountStatus:
    now, record = ledger.clock(), ledger.account(account)
    denial = next(denials.account_denials(main, record, 1, now), None)
    snapshot = record.snapshot
    gauges: list[tuple[float, float | None]] = [
        (denials.quota_used(engine, record, now)[1], denials.quota_limit(engine, record, now))
        for engine in engines
    ]
    if snapshot.usage and snapshot.usage.used is not None:
        gauges.append((snapshot.usage.used, snapshot.usage.limit or None))
    limit = denials.quota_limit(main, record, now)
    condition, failure = _account_state(main, account, ledger)
    return AccountStatus(
        label=account.label,
        origin=account.origin,
        state=_state(denial),
        condition=condition,
        failure=failure,
        used_requests=sum(meter.used(main.quota, now)[0] for meter in record.meters.values()),
        quota_used=None if limit is None else denials.quota_used(main, record, now)[1],
        quota_limit=None if limit is None else int(limit),
        quota_warning=any(most is not None and used >= WARN_FROM * most for used, most in gauges),
        cooling=_cooling(denial),
        usage=snapshot.usage and snapshot.usage.model_copy(),
        usage_fetched_at=_moment(snapshot.fetched_at) if snapshot.usage else None,
        usage_error=snapshot.error,
        usage_failure=_outcome_in(snapshot.error) if snapshot.error else None,
        usage_asked_at=snapshot.asked_at,
        look_up_in_s=_look_up_in_s(main, account, record, now),
        checked_by=method_for(engines[0]) if account.key else None,
    )


def _engine_state(engine: ConfiguredEngine, denial: Denial | None, ledger: Ledger) -> _State:
    """The engine's own cooldown or failure if it has one, and otherwise the state of its best account."""
    keyless, record = _is_keyless(engine, engine.accounts[0]), ledger.engine(engine)
    if denial:
        return _State(_condition(denial, keyless=keyless))
    if failed := _after_failure([record.health, record.routes.get(engine.route_id)], ledger, keyless=keyless):
        return failed
    states = [_account_state(engine, account, ledger) for account in engine.accounts]
    for best in (_State(Condition.READY), _State(Condition.UNCHECKED)):
        if best in states:
            return best
    return next((state for state in states if state.failure), states[0])


def _account_state(engine: ConfiguredEngine, account: Account, ledger: Ledger) -> _State:
    keyless, record = _is_keyless(engine, account), ledger.account(account)
    if denial := next(denials.account_denials(engine, record, 1, ledger.clock()), None):
        return _State(_condition(denial, keyless=keyless))
    breakers = map(record.health.get, (EVERY_ROLE, engine.plugin.role))
    if failed := _after_failure(breakers, ledger, keyless=keyless):
        return failed
    return _State(Condition.UNCHECKED if account.key and not record.accepted else Condition.READY)


def _after_failure(
    breakers: Iterable[CircuitBreaker | None], ledger: Ledger, *, keyless: bool
) -> _State | None:
    """The state left by the latest failure that neither a success nor a renewed quota has cleared."""
    now = ledger.clock()
    failures = [breaker.failure for breaker in breakers if breaker and breaker.failure]
    standing = [it for it in failures if it.renews_at is None or now < it.renews_at]
    if not (latest := max(standing, key=lambda it: it.at, default=None)):
        return None
    failure = LastFailure(reason=_outcome_in(latest.outcome), at=_moment(latest.at))
    if latest.at <= now < latest.recent_until:
        return _State(Condition.FAILING, failure)
    rejected = failure.reason is Outcome.AUTH_FAILURE and not keyless
    return _State(Condition.REJECTED if rejected else Condition.UNCHECKED, failure)


def _look_up_in_s(
    engine: ConfiguredEngine, account: Account, record: AccountRecord, now: float
) -> float | None:
    if engine.absence or not (offers_usage(engine.plugin) and account.key):
        return None
    return max(0, engine.plugin.usage_interval_s - abs(now - record.snapshot.asked_at))


def _outcome_in(stored_error: str) -> Outcome:
    code = stored_error.partition(":")[0]
    return next((outcome for outcome in Outcome if outcome == code), Outcome.SERVER_ERROR)


def _is_keyless(engine: ConfiguredEngine, account: Account) -> bool:
    """A program's account has no key either, but it has a login that can be rejected."""
    return not account.key and not isinstance(engine.plugin, ProgramEngine)


def _condition(denial: Denial, *, keyless: bool) -> Condition:
    refused = keyless and denial.reason is Outcome.AUTH_FAILURE
    return Condition.COOLING if refused else _CONDITIONS.get(denial.reason, Condition.COOLING)


def _state(denial: Denial | None) -> str:
    if denial is None:
        return "active"
    if denial.reason is Outcome.AUTH_FAILURE:
        return "disabled(auth_failure)"
    return (
        f"blocked({denial.reason}, {denial.detail} left)" if denial.breaker else f"blocked({denial.reason})"
    )


def _cooling(denial: Denial | None) -> Cooling | None:
    return (
        Cooling(reason=denial.reason, seconds_left=max(1, round(denial.left_s)))
        if denial and denial.breaker
        else None
    )


def _profile(quota: Quota) -> str:
    limit = "?" if quota.limit is None else quota.limit
    if quota.type == "monthly":
        return f"monthly:{limit}@{'rolling' if quota.rolling else f'day{quota.reset_day}'}"
    return quota.type if quota.limit is None else f"{quota.type}:{limit}"


def _moment(timestamp: float) -> datetime:
    return datetime.fromtimestamp(int(timestamp), UTC)
