"""The reply to `status`."""

import json
from datetime import datetime
from typing import Any

from pydantic import Field, InstanceOf

from search_failover.answers.checking import Method
from search_failover.config.accounts import Origin
from search_failover.models.notes import Note
from search_failover.models.outcomes import Condition, Outcome
from search_failover.models.values import Model, Role, Usage
from search_failover.plugin.engine import QuotaType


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
        """Those of the search chain that might answer now. With none, every search fails."""
        roles = {provider.name: provider.roles for provider in self.providers}
        chain = {name: roles[name]["search"] for name in self.chains.get("search", ())}
        return [
            name for name, it in chain.items() if it.may_be_asked and it.condition is not Condition.REJECTED
        ]

    def to_text(self) -> str:
        """As the MCP tool sends it: a model pays for every character."""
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
