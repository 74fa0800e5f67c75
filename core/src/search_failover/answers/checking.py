"""Asks a provider whether it takes one key."""

from dataclasses import dataclass, replace
from typing import Literal

from search_failover.answers import usage
from search_failover.answers.asking import Session
from search_failover.answers.search import get_results
from search_failover.config.accounts import Account
from search_failover.config.seats import Seat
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


def method_for(seat: Seat) -> Method | None:
    if offers_usage(seat.engine):
        return "look_up"
    return "search" if isinstance(seat.engine, SearchEngine) else None


async def check(session: Session, seat: Seat, account: Account, *, spend: bool) -> KeyCheck:
    """By the free look-up; failing one, by a search if `spend`. The ledger learns the answer."""
    method = method_for(seat)
    await session.runtime.ledger.mirror.refresh()
    if method == "look_up":
        return KeyCheck(method, await usage.look_up_now(session.runtime, session.lineup, seat, account))
    if not (method and spend) or seat.unconfigured:
        return KeyCheck(method)
    await session.runtime.ledger.reset(seat.name, account, counts=False)
    # An engine may be tried before it is switched on.
    alone, role = replace(seat, accounts=(account,), disabled=None), seat.engine.role
    lineup = replace(session.lineup, seats={**session.lineup.seats, role: [alone]}, fingerprint=account.id)
    request = SearchRequest(_QUERY, max_results=1)
    need = Need(role, request, provider=seat.name)
    trail = (await get_results(replace(session, lineup=lineup, use_cache=False), request, need)).trail
    return KeyCheck(method, (trail.winner or trail.steps[-1]).reason)
