"""The things to ask a real provider, and what its engine should make of each."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from search_failover.models.values import PageRequest, SearchRequest
from search_failover.plugin.engine import Engine, FetchEngine, SearchEngine, offers_usage
from search_failover.testing.attempts import Request

QUERY = "python release notes"
_FEW = 2


@dataclass(frozen=True, slots=True)
class Scenario:
    name: str
    """The cassette's file name, less `.yaml`."""
    purpose: str
    request: Request
    outcomes: tuple[str, ...] = ("ok",)
    """The right readings, best first."""
    wrong_key: bool = False
    may_succeed: bool = False
    """Some providers answer this anyway, which shows nothing about the engine."""


def scenarios(engine: Engine) -> list[Scenario]:
    role = engine.role
    found = _searches(engine) if isinstance(engine, SearchEngine) else _fetches(engine)
    if engine.key_variable:
        name, purpose = f"{role}-auth_failure", f"a {role} request with a made-up key"
        found.append(
            Scenario(name, purpose, found[0].request, ("auth_failure",), wrong_key=True, may_succeed=True)
        )
    if offers_usage(engine):
        found.insert(0, Scenario("usage-ok", "a usage look-up", None))
    return found


def _searches(engine: SearchEngine) -> list[Scenario]:
    role, filters = engine.role, engine.filters
    plain = SearchRequest(QUERY, _FEW)
    filtered = SearchRequest(
        QUERY,
        _FEW,
        freshness=filters.freshness[-1] if filters.freshness else None,
        include_domains=("python.org",) if filters.include_domains else (),
    )
    with_filters = Scenario(f"{role}-ok-filters", "a search with filters", filtered, ("ok", "no_results"))
    nonsense = SearchRequest('"qzxjvk wqpfhg 73019482 zzkqxv"', _FEW)
    return [
        Scenario(f"{role}-ok", "a search", plain),
        *([with_filters] if filtered != plain else []),
        Scenario(f"{role}-no_results", "a search for nonsense", nonsense, ("no_results",), may_succeed=True),
    ]


def _fetches(engine: Engine) -> list[Scenario]:
    assert isinstance(engine, FetchEngine)
    page, missing = map(PageRequest, engine.probe_urls)
    return [
        Scenario("fetch-ok", f"a fetch of {urlsplit(page.url).hostname}", page),
        # Not every provider tells the site's status.
        Scenario("fetch-missing-page", "a fetch of a missing page", missing, ("not_found", "request_error")),
    ]
