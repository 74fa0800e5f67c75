"""The one verdict on whether searches will work, which `doctor` and the settings page both show."""

from typing import Literal

from pydantic import BaseModel

from search_failover import Status
from search_failover.hosting import Condition


class Verdict(BaseModel):
    """Whether searches will work, and the search engines by state."""

    kind: Literal["broken_config", "no_engine", "failing", "unchecked", "degraded", "alone", "ready"]
    ready: list[str]
    never_checked: list[str]
    """The provider has not yet been seen to accept the key."""
    not_checked_since: list[str]
    """They failed, and have not been asked since."""
    out: list[str]
    """They are cooling, spent, rejected or unreachable now."""

    @property
    def level(self) -> Literal["ok", "warning", "error"]:
        if self.kind in ("broken_config", "no_engine", "failing"):
            return "error"
        return "ok" if self.kind == "ready" else "warning"


def web_engines(status: Status) -> list[str]:
    """The search chain, without the engines that cannot search the whole web."""
    crawlers = {it.name for it in status.providers if any(role.crawls for role in it.roles.values())}
    return [name for name in status.chains.get("search", []) if name not in crawlers]


def verdict_on(status: Status) -> Verdict:
    roles = {provider.name: provider.roles for provider in status.providers}
    chain = web_engines(status)
    verdict = Verdict(kind="ready", ready=[], never_checked=[], not_checked_since=[], out=[])
    for name in chain:
        engine = roles[name]["search"]
        if engine.condition is Condition.READY:
            verdict.ready.append(name)
        elif engine.failure and engine.condition is not Condition.FAILING:
            verdict.not_checked_since.append(name)
        elif engine.condition is Condition.UNCHECKED:
            verdict.never_checked.append(name)
        else:
            verdict.out.append(name)
    if status.config.mistake:
        verdict.kind = "broken_config"
    elif len(verdict.out) == len(chain):
        verdict.kind = "failing" if chain else "no_engine"
    elif not verdict.ready:
        verdict.kind = "unchecked"
    elif verdict.out:
        verdict.kind = "degraded"
    elif len(chain) == 1:
        verdict.kind = "alone"
    return verdict
