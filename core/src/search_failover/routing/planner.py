"""The only place that picks engines and accounts. Pure: it reads a snapshot and changes nothing."""

from dataclasses import dataclass
from typing import Protocol

from search_failover.config.accounts import Account
from search_failover.config.lineup import Lineup
from search_failover.config.seats import Seat
from search_failover.ledger import holds
from search_failover.ledger.holds import Hold
from search_failover.ledger.records import AccountRecord, EngineRecord
from search_failover.models import Role
from search_failover.plugin.engine import SearchEngine


class Snapshot(Protocol):
    def account(self, account: Account) -> AccountRecord: ...
    def engine(self, seat: Seat) -> EngineRecord: ...
    def admitting(self, account: Account) -> int: ...


@dataclass(frozen=True, slots=True)
class Need:
    """What about a call bears on who should serve it."""

    role: Role
    provider: str | None = None
    smart: bool = True
    private: bool = False
    """The URL must not be told to a provider."""
    language: str | None = None
    include_domains: int = 0
    exclude_domains: int = 0


@dataclass(frozen=True, slots=True)
class Candidate:
    seat: Seat
    rank: int
    """Its place had nothing been cooling."""
    cooling: Hold | None


def allows(need: Need, seat: Seat) -> bool:
    """Whether the call may use this engine at all."""
    return (
        need.provider in (None, seat.name)
        and (need.smart or seat.engine.basic)
        and (seat.floor or not need.private)
    )


def plan(need: Need, lineup: Lineup, snapshot: Snapshot, now: float) -> list[Candidate]:
    preferred = lineup.preferred.get(need.role)
    filtered = need.include_domains or need.exclude_domains

    def last(seat: Seat) -> bool:
        return seat.trailing and seat.name != preferred

    def merit(seat: Seat) -> tuple[bool, ...]:
        sortable = not seat.engine.last_resort
        filters = not filtered or (sortable and _applies_filters(seat, need))
        speaks = sortable and lineup.default_order and need.language in seat.engine.languages
        return last(seat), not filters, seat.name != preferred, not speaks

    seats = sorted((seat for seat in lineup.chains[need.role] if allows(need, seat)), key=merit)
    candidates = [
        Candidate(seat, rank, cooling(seat, lineup, snapshot, now)) for rank, seat in enumerate(seats)
    ]
    return sorted(candidates, key=lambda candidate: (last(candidate.seat), candidate.cooling is not None))


def cooling(seat: Seat, lineup: Lineup, snapshot: Snapshot, now: float) -> Hold | None:
    """The engine's own cooldown or, if all its accounts are held, the hold that ends first."""
    if hold := holds.cooling(snapshot.engine(seat).health, now):
        return hold
    found = []
    for account in seat.accounts:
        if not (hold := holds.upstream_hold(seat, snapshot.account(account), lineup.config.usage, now)):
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


def _applies_filters(seat: Seat, need: Need) -> bool:
    if not isinstance(seat.engine, SearchEngine):
        return True
    filters = seat.engine.filters
    return need.include_domains <= filters.include_domains and need.exclude_domains <= filters.exclude_domains
