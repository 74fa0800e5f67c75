"""The only place that picks engines and accounts. Pure: it reads a snapshot and changes nothing."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import accumulate
from typing import Protocol

from search_failover.config.accounts import Account
from search_failover.config.engines import ConfiguredEngine
from search_failover.config.resolved import ResolvedConfig
from search_failover.ledger import holds
from search_failover.ledger.holds import Hold
from search_failover.ledger.records import AccountRecord, EngineRecord
from search_failover.models.outcomes import Outcome
from search_failover.models.values import PageRequest, Role, SearchRequest
from search_failover.plugin.engine import FetchEngine, SearchEngine
from search_failover.plugin.tailoring import unapplied
from search_failover.text.scripts import possible_languages


class Snapshot(Protocol):
    def account(self, account: Account) -> AccountRecord: ...
    def engine(self, engine: ConfiguredEngine) -> EngineRecord: ...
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


@dataclass(frozen=True, slots=True)
class Candidate:
    """An engine that a race may ask, and on what terms."""

    engine: ConfiguredEngine
    rank: int
    """Its place had nothing been held back."""
    cost: float
    hold: Hold | None
    spares_money: bool = False
    """It is free, and a costly engine that ranks lower would be paid in its place."""


def allows(need: Need, engine: ConfiguredEngine) -> bool:
    """Whether the call may use this engine at all."""
    if need.provider not in (None, engine.name) or not (need.smart or engine.plugin.basic):
        return False
    if not (isinstance(engine.plugin, FetchEngine) and isinstance(need.request, PageRequest)):
        return True
    traits = engine.traits
    if not traits.on_machine and need.audience < (
        Audience.ITS_OWN_SITE if traits.first_party else Audience.ANY_PROVIDER
    ):
        return False
    if need.lightly and (traits.renders or engine.costly or not (traits.on_machine or traits.first_party)):
        return False
    with suppress(Exception):
        return bool(engine.plugin.claims(need.request.url))
    return False


def plan(need: Need, resolved: ResolvedConfig, snapshot: Snapshot, now: float) -> list[Candidate]:
    chain = resolved.engines[need.role] if need.provider else resolved.chains[need.role]
    engines = [engine for engine in chain if not engine.absence and allows(need, engine)]
    preferred = resolved.preferred.get(need.role)
    if need.request and not any(engine.traits.on_machine and not engine.traits.renders for engine in engines):
        # Whoever switches off plain reading from this machine has not asked for every page to be rendered.
        asked_for = (need.provider, preferred)
        engines = [
            engine
            for engine in engines
            if not engine.traits.renders or engine.placed or engine.name in asked_for
        ]
    candidates = [
        _assess(engine, rank, need, snapshot, now)
        for rank, engine in enumerate(_by_merit(engines, need, preferred))
    ]
    last_payable = max((it.rank for it in candidates if it.engine.costly and not it.hold), default=-1)
    candidates = [
        replace(it, spares_money=True) if it.rank < last_payable and not it.engine.costly else it
        for it in candidates
    ]
    if not any(candidate.hold for candidate in candidates):
        return candidates

    # One that is held goes behind the healthy, but a free one never behind a costly one that ranks lower.
    payables_so_far = list(accumulate(it.engine.costly and not it.hold for it in candidates))

    def place(candidate: Candidate) -> tuple[bool, float, bool]:
        engine, held = candidate.engine, candidate.hold is not None
        group = math.inf if held and engine.costly else payables_so_far[candidate.rank]
        return engine.trailing and engine.name != preferred, group, held

    return sorted(candidates, key=place)


def hold_on(engine: ConfiguredEngine, snapshot: Snapshot, now: float, cost: float = 1) -> Hold | None:
    """If none of the engine's accounts may send, the hold that ends first."""
    engine_record, found = snapshot.engine(engine), []
    for account in engine.accounts:
        if not (
            hold := next(holds.holds_on(engine, engine_record, snapshot.account(account), cost, now), None)
        ):
            return None
        found.append(hold)
    return min(found, key=lambda hold: hold.left_s, default=None)


def order_accounts(engine: ConfiguredEngine, snapshot: Snapshot, now: float) -> list[Account]:
    """Longest idle first, which shares the load evenly between processes too."""

    def load(account: Account) -> tuple[float, ...]:
        record = snapshot.account(account)
        return (
            snapshot.admitting(account),
            record.last_sent if record.last_sent <= now + 5 else 0,
            record.attempts,
        )

    return sorted(engine.accounts, key=load)


def _assess(engine: ConfiguredEngine, rank: int, need: Need, snapshot: Snapshot, now: float) -> Candidate:
    try:
        cost = float(engine.plugin.cost(need.request, engine.options)) if need.request else 1
        if not 0 <= cost < math.inf:
            raise ValueError
    except Exception as error:
        return Candidate(
            engine, rank, 0, Hold(Outcome.REQUEST_ERROR, f"its plugin failed with {type(error).__name__}")
        )
    return Candidate(engine, rank, cost, hold_on(engine, snapshot, now, cost))


def _by_merit(engines: list[ConfiguredEngine], need: Need, preferred: str | None) -> list[ConfiguredEngine]:
    request = need.request if isinstance(need.request, SearchRequest) else None
    if request and (languages := {language.code for language in possible_languages(request.query)}):
        engines = _speakers_first(engines, languages)
    if preferred:
        engines = sorted(engines, key=lambda engine: engine.name != preferred)
    if not request or not request.is_narrowed:
        return engines
    lacks: dict[ConfiguredEngine, float] = {}
    for engine in engines:
        # No filter moves a costly engine ahead of another.
        least = max(lacks.values(), default=0) if engine.costly else 0
        lacks[engine] = max(least, _filters_lacking(engine, request))
    return sorted(engines, key=lambda engine: (engine.trailing and engine.name != preferred, lacks[engine]))


def _speakers_first(engines: list[ConfiguredEngine], languages: set[str]) -> list[ConfiguredEngine]:
    """Among the engines that the config leaves in the default order."""
    speakers = [
        engine
        for engine in engines
        if not (engine.placed or engine.costly or languages.isdisjoint(engine.plugin.languages))
    ]
    start = next((index for index, engine in enumerate(engines) if not engine.placed), 0)
    return [*engines[:start], *speakers, *(engine for engine in engines[start:] if engine not in speakers)]


def _filters_lacking(engine: ConfiguredEngine, request: SearchRequest) -> float:
    assert isinstance(engine.plugin, SearchEngine)
    with suppress(Exception):
        lacking = unapplied(request, engine.plugin.filters_for(request, bool(engine.accounts[0].key)))
        # Without its include list, an engine's whole answer is likely to be dropped.
        return len(lacking) + 3 * ("include_domains" in lacking)
    return math.inf
