"""Asks a provider whether it takes one key."""

from dataclasses import dataclass, replace
from typing import Literal

from search_failover.config.accounts import Account
from search_failover.config.engines import ConfiguredEngine
from search_failover.models.outcomes import SEARCHED, Outcome
from search_failover.models.values import SearchRequest
from search_failover.plugin.engine import SearchEngine, offers_usage
from search_failover.routing import usage
from search_failover.routing.runtime import CallContext
from search_failover.searching.answers import search_engines
from search_failover.searching.queries import Query

Method = Literal["look_up", "search"]
_QUERY = "python programming language"


@dataclass(frozen=True, slots=True)
class KeyCheck:
    """The result of checking a key."""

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
    return "search" if isinstance(engine.plugin, SearchEngine) and not engine.traits.crawls else None


async def check(call: CallContext, engine: ConfiguredEngine, account: Account, *, spend: bool) -> KeyCheck:
    """Check a key by the free usage look-up or, if there is none and `spend` allows, by one search."""
    method = method_for(engine)
    await call.runtime.ledger.records.refresh()
    if method == "look_up":
        return KeyCheck(method, await usage.look_up_now(call.runtime, call.resolved, engine, account))
    if not (method and spend) or engine.unconfigured:
        return KeyCheck(method)
    await call.runtime.ledger.reset(engine.name, account, counts=False)
    # An engine may be tried before it is switched on.
    alone, role = replace(engine, accounts=(account,), disabled=None), engine.plugin.role
    resolved = replace(
        call.resolved, engines={**call.resolved.engines, role: [alone]}, fingerprint=account.id
    )
    request = SearchRequest(_QUERY, max_results=1)
    query = Query(_QUERY, request, request, provider=engine.name)
    race = (await search_engines(replace(call, resolved=resolved), query, role)).race
    return KeyCheck(method, (race.winner or race.steps[-1]).reason)
