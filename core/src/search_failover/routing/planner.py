"""The only place that picks engines and accounts. Pure: it reads a snapshot and changes nothing."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import accumulate
from typing import Protocol

from search_failover.config.accounts import Account
from search_failover.config.lineup import Lineup
from search_failover.config.seats import Seat
from search_failover.ledger import holds
from search_failover.ledger.holds import Hold
from search_failover.ledger.records import AccountRecord, EngineRecord
from search_failover.models import declaring
from search_failover.models.outcomes import Outcome
from search_failover.models.values import PageRequest, Role, SearchRequest
from search_failover.plugin.engine import FetchEngine, SearchEngine
from search_failover.plugin.tailoring import unapplied
from search_failover.text.scripts import possible_languages


class Snapshot(Protocol):
    def account(self, account: Account) -> AccountRecord: ...
    def engine(self, seat: Seat) -> EngineRecord: ...
    def admitting(self, account: Account) -> int: ...


class Audience(IntEnum):
    """Who may be told a URL. Each includes those before it."""

    THIS_MACHINE = 0
    ITS_OWN_SITE = 1
    ANY_PROVIDER = 2


@dataclass(frozen=True, slots=True)
class Need:
    """What about a call bears on who should serve it."""

    role: Role
    request: SearchRequest | PageRequest | None = None
    """With only the filters that should order the engines. None stands for an ordinary call."""
    provider: str | None = None
    smart: bool = True
    audience: Audience = Audience.ANY_PROVIDER
    lightly: bool = False
    """The page is not worth any quota, nor the time to render it."""


@declaring.value
class Candidate:
    """An engine that a race may ask, and on what terms."""

    seat: Seat
    rank: int
    """Its place had nothing been held back."""
    cost: float
    hold: Hold | None
    spares_money: bool = False
    """It is free, and a costly engine that ranks lower would be paid in its place."""


def allows(need: Need, seat: Seat) -> bool:
    """Whether the call may use this engine at all."""
    if need.provider not in (None, seat.name) or not (need.smart or seat.engine.basic):
        return False
    if not (isinstance(seat.engine, FetchEngine) and isinstance(need.request, PageRequest)):
        return True
    traits = seat.traits
    if not traits.on_machine and need.audience < (
        Audience.ITS_OWN_SITE if traits.first_party else Audience.ANY_PROVIDER
    ):
        return False
    if need.lightly and (traits.renders or seat.costly or not (traits.on_machine or traits.first_party)):
        return False
    with suppress(Exception):
        return bool(seat.engine.claims(need.request.url))
    return False


def plan(need: Need, lineup: Lineup, snapshot: Snapshot, now: float) -> list[Candidate]:
    chain = lineup.seats[need.role] if need.provider else lineup.chains[need.role]
    seats = [seat for seat in chain if not seat.absence and allows(need, seat)]
    preferred = lineup.preferred.get(need.role)
    if need.request and not any(seat.traits.on_machine and not seat.traits.renders for seat in seats):
        # Whoever switches off plain reading from this machine has not asked for every page to be rendered.
        asked_for = (need.provider, preferred)
        seats = [seat for seat in seats if not seat.traits.renders or seat.placed or seat.name in asked_for]
    candidates = [
        _assess(seat, rank, need, snapshot, now)
        for rank, seat in enumerate(_by_merit(seats, need, preferred))
    ]
    last_payable = max((it.rank for it in candidates if it.seat.costly and not it.hold), default=-1)
    candidates = [
        replace(it, spares_money=True) if it.rank < last_payable and not it.seat.costly else it
        for it in candidates
    ]
    if not any(candidate.hold for candidate in candidates):
        return candidates

    # One that is held goes behind the healthy, but a free one never behind a costly one that ranks lower.
    payables_so_far = list(accumulate(it.seat.costly and not it.hold for it in candidates))

    def place(candidate: Candidate) -> tuple[bool, float, bool]:
        seat, held = candidate.seat, candidate.hold is not None
        group = math.inf if held and seat.costly else payables_so_far[candidate.rank]
        return seat.trailing and seat.name != preferred, group, held

    return sorted(candidates, key=place)


def hold_on(seat: Seat, snapshot: Snapshot, now: float, cost: float = 1) -> Hold | None:
    """If none of the engine's accounts may send, the hold that ends first."""
    engine, found = snapshot.engine(seat), []
    for account in seat.accounts:
        if not (hold := next(holds.holds_on(seat, engine, snapshot.account(account), cost, now), None)):
            return None
        found.append(hold)
    return min(found, key=lambda hold: hold.left_s, default=None)


def order_accounts(seat: Seat, snapshot: Snapshot, now: float) -> list[Account]:
    """Longest idle first, which shares the load evenly between processes too."""

    def load(account: Account) -> tuple[float, ...]:
        record = snapshot.account(account)
        return (
            snapshot.admitting(account),
            record.last_sent if record.last_sent <= now + 5 else 0,
            record.attempts,
        )

    return sorted(seat.accounts, key=load)


def _assess(seat: Seat, rank: int, need: Need, snapshot: Snapshot, now: float) -> Candidate:
    try:
        cost = float(seat.engine.cost(need.request, seat.options)) if need.request else 1
        if not 0 <= cost < math.inf:
            raise ValueError
    except Exception as error:
        return Candidate(
            seat, rank, 0, Hold(Outcome.REQUEST_ERROR, f"its plugin failed with {type(error).__name__}")
        )
    return Candidate(seat, rank, cost, hold_on(seat, snapshot, now, cost))


def _by_merit(seats: list[Seat], need: Need, preferred: str | None) -> list[Seat]:
    request = need.request if isinstance(need.request, SearchRequest) else None
    if request and (languages := {language.code for language in possible_languages(request.query)}):
        seats = _speakers_first(seats, languages)
    if preferred:
        seats = sorted(seats, key=lambda seat: seat.name != preferred)
    if not request or not request.is_narrowed:
        return seats
    lacks: dict[Seat, float] = {}
    for seat in seats:
        # No filter moves a costly engine ahead of another.
        least = max(lacks.values(), default=0) if seat.costly else 0
        lacks[seat] = max(least, _filters_lacking(seat, request))
    return sorted(seats, key=lambda seat: (seat.trailing and seat.name != preferred, lacks[seat]))


def _speakers_first(seats: list[Seat], languages: set[str]) -> list[Seat]:
    """Among the engines that the config leaves in the default order."""
    speakers = [
        seat
        for seat in seats
        if not (seat.placed or seat.costly or languages.isdisjoint(seat.engine.languages))
    ]
    start = next((index for index, seat in enumerate(seats) if not seat.placed), 0)
    return [*seats[:start], *speakers, *(seat for seat in seats[start:] if seat not in speakers)]


def _filters_lacking(seat: Seat, request: SearchRequest) -> float:
    assert isinstance(seat.engine, SearchEngine)
    with suppress(Exception):
        lacking = unapplied(request, seat.engine.filters_for(request, bool(seat.accounts[0].key)))
        # Without its include list, an engine's whole answer is likely to be dropped.
        return len(lacking) + 3 * ("include_domains" in lacking)
    return math.inf
