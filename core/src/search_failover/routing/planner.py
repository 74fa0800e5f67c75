"""The planner, which decides which engines may serve a request and in what order. It changes nothing."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import accumulate

from search_failover.config.accounts import Account
from search_failover.config.engines import ConfiguredEngine
from search_failover.config.resolved import ResolvedConfig
from search_failover.ledger import denials
from search_failover.ledger.counts import is_in_the_future
from search_failover.ledger.denials import Denial
from search_failover.ledger.ledger import Ledger
from search_failover.models.locales import possible_languages
from search_failover.models.outcomes import Outcome
from search_failover.models.values import PageRequest, Role, SearchRequest
from search_failover.plugin.engine import FetchEngine, SearchEngine
from search_failover.plugin.requests import unapplied


class Audience(IntEnum):
    """Who may be told a URL. Each includes those before it."""

    THIS_MACHINE = 0
    ITS_OWN_SITE = 1
    ANY_PROVIDER = 2


@dataclass(frozen=True, slots=True)
class RoutingRequest:
    """The facts about a search or a fetch that decide which engines may serve it."""

    role: Role
    request: SearchRequest | PageRequest | None = None
    """The request, with only the filters that should affect the order. None stands for an ordinary one."""
    provider: str | None = None
    """The engine that the call names, if any."""
    smart: bool = True
    audience: Audience = Audience.ANY_PROVIDER
    site: str | None = None
    """The host of the page that is being fetched."""
    unresolved: bool = False
    """That host's name does not resolve here, so no third party is told it until the site has answered."""
    lightly: bool = False
    """The page is not worth any quota, nor the time to render it."""
    as_image: bool = False
    fragment: str = ""
    """With `as_image`: the place in the page that the picture is to show."""
    with_links: bool = False
    """All of the page's links are wanted, as well as its text."""
    crawl: Callable[[str], bool] | None = None
    """Set for a page that a search engine reads as it crawls. It says which URLs may be requested."""
    may_crawl: bool = True
    """False if this search must not go to an engine that crawls."""
    limited_by_policy: bool = False
    """The search's sites are those of `policy.only`, not the call's own."""

    @property
    def sites(self) -> tuple[str, ...]:
        """The sites, each perhaps with a path, to which a search is limited."""
        return self.request.include_domains if isinstance(self.request, SearchRequest) else ()

    @property
    def is_under_a_path(self) -> bool:
        return any("/" in site for site in self.sites)


@dataclass(frozen=True, slots=True)
class Candidate:
    """An engine in a plan."""

    engine: ConfiguredEngine
    rank: int
    """Its place in the order before cooldowns and limits are considered."""
    cost: float
    denial: Denial | None
    """Why none of its accounts should send now, if that is so."""
    saves_money: bool = False
    """It is free, and a costly engine that ranks lower would be paid in its place."""


def allows(routing: RoutingRequest, engine: ConfiguredEngine) -> bool:
    """Whether the call may use this engine at all."""
    if routing.provider not in (None, engine.name) or not (routing.smart or engine.plugin.basic):
        return False
    traits = engine.traits
    if traits.crawls:
        return routing.may_crawl and (
            len(routing.sites) == 1 or routing.provider is not None or not routing.request
        )
    if not (isinstance(engine.plugin, FetchEngine) and isinstance(routing.request, PageRequest)):
        return routing.audience is Audience.ANY_PROVIDER or not engine.searches_the_public_web
    if routing.crawl and not traits.on_machine:
        return False
    if not traits.on_machine and routing.audience < (
        Audience.ITS_OWN_SITE if traits.first_party else Audience.ANY_PROVIDER
    ):
        return False
    if routing.as_image and not traits.on_machine:
        return False
    if routing.lightly and (traits.renders or engine.costly or engine.is_third_party):
        return False
    with suppress(Exception):
        return bool(engine.plugin.claims(routing.request.url))
    return False


def plan(routing: RoutingRequest, resolved: ResolvedConfig, ledger: Ledger, now: float) -> list[Candidate]:
    """The engines that may serve the request, in the order in which to ask them."""
    listed = resolved.engines[routing.role] if routing.provider else resolved.automatic[routing.role]
    engines = [engine for engine in listed if not engine.absence and allows(routing, engine)]
    preferred = resolved.preferred.get(routing.role)
    if routing.request and not any(it.traits.on_machine and not it.traits.renders for it in engines):
        # Whoever switches off plain reading from this machine has not asked for every page to be rendered.
        asked_for = (routing.provider, preferred)
        engines = [it for it in engines if not it.traits.renders or it.placed or it.name in asked_for]
    ranked = enumerate(_crawlers_after_the_free(_by_merit(engines, routing, preferred), preferred))
    candidates = [_assess(engine, rank, routing, ledger, now) for rank, engine in ranked]
    last_costly = max((it.rank for it in candidates if it.engine.costly and not it.denial), default=-1)
    candidates = [
        replace(it, saves_money=True) if it.rank < last_costly and not it.engine.costly else it
        for it in candidates
    ]
    return _healthy_first(candidates, preferred) if any(it.denial for it in candidates) else candidates


def denial_of(engine: ConfiguredEngine, ledger: Ledger, now: float, cost: float = 1) -> Denial | None:
    """If none of the engine's accounts should send now, the denial that ends first."""
    engine_record, found = ledger.engine(engine), []
    for account in engine.accounts:
        standing = denials.denials_of(engine, engine_record, ledger.account(account), cost, now)
        if not (denial := next(standing, None)):
            return None
        found.append(denial)
    return min(found, key=lambda denial: denial.left_s, default=None)


def order_accounts(engine: ConfiguredEngine, ledger: Ledger, now: float, cost: float) -> Iterator[Account]:
    """The engine's accounts, healthy and longest idle first, which spreads the load between processes too."""

    def load(account: Account) -> tuple[float, ...]:
        record = ledger.account(account)
        last_sent = 0 if is_in_the_future(record.last_sent, now) else record.last_sent
        return ledger.reserving(account), last_sent, record.attempts

    denied = []
    for account in sorted(engine.accounts, key=load):
        if len(engine.accounts) > 1 and any(
            denials.account_denials(engine, ledger.account(account), cost, now)
        ):
            denied.append(account)
        else:
            yield account
    yield from denied


def _healthy_first(candidates: list[Candidate], preferred: str | None) -> list[Candidate]:
    """Move denied engines behind healthy ones, but never a free one behind a costly one that ranks lower."""
    costly_so_far = list(accumulate(it.engine.costly and not it.denial for it in candidates))

    def place(candidate: Candidate) -> tuple[bool, float, bool]:
        engine, denied = candidate.engine, candidate.denial is not None
        group = math.inf if denied and engine.costly else costly_so_far[candidate.rank]
        return engine.trailing and engine.name != preferred, group, denied or _is_backup(engine, preferred)

    return sorted(candidates, key=place)


def _assess(
    engine: ConfiguredEngine, rank: int, routing: RoutingRequest, ledger: Ledger, now: float
) -> Candidate:
    try:
        cost = float(engine.plugin.cost(routing.request, engine.options)) if routing.request else 1
        if not 0 <= cost < math.inf:
            raise ValueError
    except Exception as error:
        return Candidate(
            engine, rank, 0, Denial(Outcome.REQUEST_ERROR, f"its plugin failed with {type(error).__name__}")
        )
    return Candidate(engine, rank, cost, denial_of(engine, ledger, now, cost))


def _by_merit(
    engines: list[ConfiguredEngine], routing: RoutingRequest, preferred: str | None
) -> list[ConfiguredEngine]:
    """Order the engines by the filters that they can apply, then by preference, then by language."""
    request = routing.request if isinstance(routing.request, SearchRequest) else None
    if request and (languages := {language.code for language in possible_languages(request.query)}):
        engines = _by_language(engines, languages)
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


def _crawlers_after_the_free(
    engines: list[ConfiguredEngine], preferred: str | None
) -> list[ConfiguredEngine]:
    if not (backups := [engine for engine in engines if _is_backup(engine, preferred)]):
        return engines
    others = [engine for engine in engines if engine not in backups]
    after = max((index + 1 for index, engine in enumerate(others) if not engine.costly), default=0)
    return [*others[:after], *backups, *others[after:]]


def _is_backup(engine: ConfiguredEngine, preferred: str | None) -> bool:
    return engine.traits.crawls and engine.name != preferred


def _by_language(engines: list[ConfiguredEngine], languages: set[str]) -> list[ConfiguredEngine]:
    """Put engines for the query's language first, among those that the config leaves in the default order."""
    suited = [
        engine
        for engine in engines
        if not (engine.placed or engine.costly or languages.isdisjoint(engine.plugin.languages))
    ]
    start = next((index for index, engine in enumerate(engines) if not engine.placed), 0)
    return [*engines[:start], *suited, *(engine for engine in engines[start:] if engine not in suited)]


def _filters_lacking(engine: ConfiguredEngine, request: SearchRequest) -> float:
    assert isinstance(engine.plugin, SearchEngine)
    with suppress(Exception):
        lacking = unapplied(request, engine.plugin.filters_for(request, bool(engine.accounts[0].key)))
        # Without its include list, an engine's whole answer is likely to be dropped.
        return len(lacking) + 3 * ("include_domains" in lacking)
    return math.inf
