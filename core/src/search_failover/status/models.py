"""The reply to `status`: the state of every engine and account."""

import json
from datetime import datetime
from enum import StrEnum, auto
from typing import Any

from pydantic import Field, InstanceOf

from search_failover.config.accounts import Origin
from search_failover.models.notes import Note
from search_failover.models.outcomes import Outcome
from search_failover.models.values import Model, Role, Usage
from search_failover.plugin.engine import QuotaType
from search_failover.status.key_check import Method


class Condition(StrEnum):
    """The state of an engine or an account."""

    READY = auto()
    UNCHECKED = auto()
    """It will be asked, but has not worked since its key was added or since it last failed."""
    FAILING = auto()
    """It could not be reached just now. It has no cooldown, as this machine may be offline."""
    COOLING = auto()
    REJECTED = auto()
    """The provider refused its key or login."""
    SPENT = auto()
    """The provider says that it has no credit."""
    AT_LIMIT = auto()
    """It has reached the quota that this gateway counts."""
    UNCONFIGURED = auto()
    OFF = auto()


class Cooling(Model):
    """A cooldown that is in force."""

    reason: Outcome
    seconds_left: int


class LastFailure(Model):
    """A failure that no success has followed, though no cooldown is in force."""

    reason: Outcome
    at: datetime


class AccountStatus(Model):
    """One key of a provider, or its use without a key."""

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
    failure: LastFailure | None = None
    usage: Usage | None = None
    usage_fetched_at: datetime | None = None
    usage_error: str | None = None
    usage_failure: Outcome | None = Field(default=None, exclude=True)
    """The outcome that `usage_error` describes."""
    usage_asked_at: float = Field(default=0, exclude=True)
    """When the provider was last asked for its usage, whatever it answered."""
    look_up_in_s: float | None = Field(default=None, exclude=True)
    """Seconds until its usage may be looked up again. None if it has no look-up, or is not in use."""
    checked_by: Method | None = Field(default=None, exclude=True)
    """How its key can be checked."""


class RoleStatus(Model):
    """One engine: a provider in one of its roles."""

    state: str
    condition: Condition
    fix: str | None = None
    fixes: list[InstanceOf[Note]] = Field(default_factory=list, exclude=True)
    """The notes that `fix` puts into words."""
    cooling: Cooling | None = None
    failure: LastFailure | None = None
    latency_ms: int | None = None
    """The median of recent answers."""
    patience_ms: int | None = None
    """How long a request runs before it is hedged."""
    last_resort: bool | None = None
    """True for a last resort that the config has not promoted."""
    crawls: bool | None = None
    """True for an engine that can only search a site that the call names."""


class ProviderStatus(Model):
    """A provider with its roles and accounts. Its own state is that of its first usable role."""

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
    """The note that `error` puts into words."""
    overrides: list[str] = Field(default_factory=list, exclude=True)
    """The environment variable and the project's file that override the user's config, if any."""
    warnings: list[str] = Field(default_factory=list)
    notes: list[InstanceOf[Note]] = Field(default_factory=list, exclude=True)
    """The notes that `warnings` puts into words."""


class NetworkStatus(Model):
    proxy: str | None = None


class Status(Model):
    version: str
    uptime_s: int
    providers: list[ProviderStatus]
    chains: dict[Role, list[str]]
    """For each role, the engines that would be asked now, in order."""
    plugin_errors: dict[str, str] | None = None
    cache: CacheStatus
    config: ConfigStatus
    network: NetworkStatus
    next_step: InstanceOf[Note] | None = Field(default=None, exclude=True)
    """The free key that would add the most searches."""

    def to_text(self) -> str:
        """The compact JSON that the MCP tool sends."""
        data = self.model_dump(mode="json", exclude_none=True) | {
            "providers": list(map(_brief, self.providers))
        }
        return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def _brief(provider: ProviderStatus) -> dict[str, Any]:
    if not provider.in_use:
        return {"name": provider.name, "state": provider.state}
    left_out: dict[str, Any] = dict.fromkeys(("condition", "in_chain", "credential_env"), True)
    left_out["roles"] = {"__all__": {"condition", "patience_ms"}}
    data = provider.model_dump(mode="json", exclude_none=True, exclude=left_out)
    # An account with neither a key nor a limit says nothing that its provider does not.
    data["accounts"] = [
        account.model_dump(mode="json", exclude_defaults=True)
        for account in provider.accounts
        if account.origin != "keyless" or account.quota_limit or account.usage
    ]
    return data
