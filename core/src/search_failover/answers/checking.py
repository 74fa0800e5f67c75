"""Asks a provider whether it takes one key."""

from dataclasses import dataclass, replace
from typing import Literal

from search_failover.answers import usage
from search_failover.answers.asking import Session
from search_failover.answers.search import get_results
from search_failover.config.accounts import Account
from search_failover.config.engines import ConfiguredEngine
from search_failover.models.outcomes import SEARCHED, Outcome
from search_failover.models.values import SearchRequest
from search_failover.plugin.engine import SearchEngine, offers_usage
from search_failover.routing.planner import Need

Method = Literal["look_up", "search"]
_QUERY = "python programming language"


@dataclass(frozen=True, slots=True)
class KeyCheck:
    """What came of asking. A key that is neither accepted nor rejected is not checked."""

    method: Method | None
    """How this engine's keys are checked, if they can be."""
    outcome: Outcome | None = None
    """None if nothing was asked."""

    @property
    def verdict(self) -> Literal["accepted", "rejected", "unchecked"]:
        if self.outcome in (Outcome.OK, *SEARCHED):
            return "accepted"
        return "rejected" if self.outcome is Outcome.AUTH_FAILURE else "unchecked"


def method_for(engine: ConfiguredEngine) -> Method | None:
    if offers_usage(engine.plugin):
        return "look_up"
    return "search" if isinstance(engine.plugin, SearchEngine) else None


async def check(session: Session, engine: ConfiguredEngine, account: Account, *, spend: bool) -> KeyCheck:
    """By the free look-up; failing one, by a search if `spend`. The ledger learns the answer."""
    method = method_for(engine)
    await session.runtime.ledger.mirror.refresh()
    if method == "look_up":
        return KeyCheck(method, await usage.look_up_now(session.runtime, session.resolved, engine, account))
    if not (method and spend) or engine.unconfigured:
        return KeyCheck(method)
    await session.runtime.ledger.reset(engine.name, account, counts=False)
    # An engine may be tried before it is switched on.
    alone, role = replace(engine, accounts=(account,), disabled=None), engine.plugin.role
    resolved = replace(
        session.resolved, engines={**session.resolved.engines, role: [alone]}, fingerprint=account.id
    )
    request = SearchRequest(_QUERY, max_results=1)
    need = Need(role, request, provider=engine.name)
    trail = (await get_results(replace(session, resolved=resolved, use_cache=False), request, need)).trail
    return KeyCheck(method, (trail.winner or trail.steps[-1]).reason)
