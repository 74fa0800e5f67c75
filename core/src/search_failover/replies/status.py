"""Reports the state of every installed engine and account."""

import json
from datetime import UTC, datetime
from typing import Any

from pydantic import Field, InstanceOf

from search_failover.answers.checking import Method, method_for
from search_failover.config.accounts import Account, Origin
from search_failover.config.lineup import ROLES, Lineup
from search_failover.config.seats import Seat
from search_failover.ledger import holds
from search_failover.ledger.cooling import BLIP_S
from search_failover.ledger.holds import Hold
from search_failover.ledger.ledger import Ledger
from search_failover.ledger.records import AccountRecord
from search_failover.models import Model, Role, Usage
from search_failover.notes import Note, Remark
from search_failover.outcomes import Condition, Outcome
from search_failover.plugin.engine import Quota, QuotaType, offers_usage
from search_failover.plugin.programs import ProgramEngine
from search_failover.replies.explaining import best_free_key
from search_failover.routing.planner import Need, hold_on, plan
from search_failover.routing.spending import worth_a_last_try

WARN_FROM = 0.9
_CONDITIONS = {
    Outcome.AUTH_FAILURE: Condition.REJECTED,
    Outcome.QUOTA_EXHAUSTED: Condition.SPENT,
    Outcome.USAGE: Condition.SPENT,
    Outcome.QUOTA_LOCAL: Condition.AT_LIMIT,
}


class Cooling(Model):
    reason: Outcome
    seconds_left: int


class AccountStatus(Model):
    label: str
    origin: Origin
    state: str
    condition: Condition
    used_requests: int
    quota_used: float | None = None
    """What counts against `quota_limit`, in ordinary searches."""
    quota_limit: int | None = None
    quota_warning: bool = False
    cooling: Cooling | None = None
    usage: Usage | None = None
    usage_fetched_at: datetime | None = None
    usage_error: str | None = None
    usage_failure: Outcome | None = Field(default=None, exclude=True)
    """`usage_error`, as a value."""
    look_up_in_s: float | None = Field(default=None, exclude=True)
    """How long until a refresh would ask about it; None if none would."""
    checked_by: Method | None = Field(default=None, exclude=True)
    """How its key can be checked."""


class RoleStatus(Model):
    state: str
    condition: Condition
    fix: str | None = None
    fixes: list[InstanceOf[Note]] = Field(default_factory=list, exclude=True)
    """`fix`, as values."""
    may_be_asked: bool = Field(default=False, exclude=True)
    """A call with no other engine left would ask it now, or after a moment's wait."""
    unchecked: bool = Field(default=False, exclude=True)
    """It is ready only with keys that the provider has not been seen to take."""
    cooling: Cooling | None = None
    latency_ms: int | None = None
    """The median of recent answers."""
    patience_ms: int | None = None
    """How long a request runs before it is hedged."""
    last_resort: bool | None = None
    """True for a last resort that the config has not promoted."""


class ProviderStatus(Model):
    name: str
    state: str
    condition: Condition
    in_chain: bool
    on_request: bool | None = None
    description: str | None = None
    credential_env: str | None = None
    used_requests: int = 0
    quota_profile: str
    quota_type: QuotaType = Field(default="unbounded", exclude=True)
    quota_warning: bool = False
    fail_streak: int = 0
    last_error: str | None = None
    roles: dict[Role, RoleStatus]
    accounts: list[AccountStatus]

    @property
    def in_use(self) -> bool:
        return self.in_chain or bool(self.on_request)


class CacheStatus(Model):
    entries: int
    hits: int
    misses: int


class ConfigStatus(Model):
    source: str
    error: str | None = None
    mistake: InstanceOf[Note] | None = Field(default=None, exclude=True)
    """`error`, as a value."""
    overrides: list[str] = Field(default_factory=list, exclude=True)
    """The variable and the project's file that are laid over the user's config, if any."""
    warnings: list[str] = Field(default_factory=list)
    notes: list[InstanceOf[Note]] = Field(default_factory=list, exclude=True)
    """`warnings`, as values."""


class NetworkStatus(Model):
    proxy: str | None = None


class Status(Model):
    version: str
    uptime_s: int
    providers: list[ProviderStatus]
    chains: dict[Role, list[str]]
    """Who would be asked now, in order."""
    plugin_errors: dict[str, str] | None = None
    cache: CacheStatus
    config: ConfigStatus
    network: NetworkStatus
    next_step: InstanceOf[Note] | None = Field(default=None, exclude=True)
    """The free key that would add the most searches."""

    @property
    def searchers(self) -> list[str]:
        """Those of the search chain that a search would ask now. With none, every search fails."""
        roles = {provider.name: provider.roles for provider in self.providers}
        return [name for name in self.chains.get("search", ()) if roles[name]["search"].may_be_asked]

    def to_text(self) -> str:
        """As the MCP tool sends it: a model pays for every character."""
        data = self.model_dump(mode="json", exclude_none=True) | {
            "providers": list(map(_brief, self.providers))
        }
        return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def _brief(provider: ProviderStatus) -> dict[str, Any]:
    if not provider.in_use:
        return {"name": provider.name, "state": provider.state}
    repeats = {"__all__": {"condition", "patience_ms"}}
    data = provider.model_dump(
        mode="json",
        exclude_none=True,
        exclude={"condition": True, "in_chain": True, "roles": repeats, "accounts": True},
    )
    # One account that has neither a key nor a limit says nothing that its provider does not.
    telling = (it for it in provider.accounts if it.origin != "keyless" or it.quota_limit or it.usage)
    data["accounts"] = [
        it.model_dump(
            mode="json",
            exclude_defaults=True,
            exclude=None if it.condition is not Condition.READY else {"condition"},
        )
        for it in telling
    ]
    return data


def next_step(lineup: Lineup) -> Note | None:
    if not (seat := best_free_key(lineup.seats["search"])):
        return None
    return Remark.BEST_FREE_KEY(engine=seat.name, url=seat.engine.key_url, variable=seat.engine.key_variable)


def describe_chains(lineup: Lineup, ledger: Ledger, *, smart: bool) -> dict[Role, list[str]]:
    return {
        role: [
            candidate.seat.name for candidate in plan(Need(role, smart=smart), lineup, ledger, ledger.clock())
        ]
        for role in ROLES
    }


def describe_provider(name: str, lineup: Lineup, ledger: Ledger) -> ProviderStatus:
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
