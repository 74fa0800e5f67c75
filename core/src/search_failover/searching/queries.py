"""Builds a call's queries from its filters, the `site:` operators in its text, and the user's defaults."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from search_failover.config.resolved import ResolvedConfig
from search_failover.models.domains import domain_named, hosts_of, under
from search_failover.models.errors import InvalidRequest
from search_failover.models.locales import Language, language_named
from search_failover.models.notes import Mistake, Note, Remark
from search_failover.models.values import SearchRequest
from search_failover.plugin.engine import FILTER_NAMES

_SITE = r"""(-?)site:(?:"([^"\s]+)"|([^\s()"]+))"""
_SITES = re.compile(
    rf'"[^"]*"|(?<!\S)(?P<open>\( ?)?(?P<sites>{_SITE}(?: (?:OR |AND |\| )?{_SITE})*)(?(open) ?\))(?!\S)',
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Query:
    """One query of a call, for one named engine or for the usual ones."""

    typed: str
    """The text as the caller gave it, operators included."""
    request: SearchRequest
    """What to ask, with the user's default filters added."""
    without_defaults: SearchRequest
    """The request with only the call's own filters, which alone may change the order of engines."""
    provider: str | None = None
    addresses: Mapping[str, str] = field(default_factory=dict)
    """Each site to which it is limited, with that site's address as it was typed."""
    may_crawl: bool = False
    limited_by_policy: bool = False
    """The call named no sites, so they are those of `policy.only`."""

    @property
    def start_urls(self) -> tuple[str, ...]:
        """Where an engine that crawls would start. It is empty if the call allows no crawling."""
        return tuple(self.addresses.values()) if self.may_crawl else ()

    def limited_to(self, sites: Iterable[str]) -> "Query":
        """This query of the whole web, narrowed to some of the sites that the policy allows."""
        domains = tuple(sorted(sites))
        return replace(
            self,
            request=replace(self.request, include_domains=domains),
            without_defaults=replace(self.without_defaults, include_domains=domains),
            addresses={site: _address(site) for site in domains},
            limited_by_policy=True,
        )


def queries_of(
    given: Mapping[str, Any], resolved: ResolvedConfig, providers: Sequence[str], notes: list[Note]
) -> list[Query]:
    """A `Query` for each wording and each named engine. `given` holds the call's arguments."""
    defaults = resolved.config.defaults
    filters = {name: given[name] for name in FILTER_NAMES if name in given}
    if given.keys() & {"after", "before"} and filters.pop("freshness", None):
        notes.append(Remark.FRESHNESS_DROPPED())
    if "after" in given and given["after"] > given.get("before", given["after"]):
        raise InvalidRequest(Mistake.DATES_CROSS())
    country = filters.pop("country", defaults.country) or None
    language = (
        filters.pop("language", None)
        or (defaults.language and language_named(defaults.language))
        or Language("")
    )
    typed_sites, excluded = filters.pop("include_domains", {}), filters.pop("exclude_domains", ())
    queries: list[Query] = []
    for typed in dict.fromkeys([given["query"], *given.get("more_queries", ())]):
        words, sites, unwanted = _split_off_sites(typed)
        sites |= typed_sites
        _check_policy(sites, resolved)
        own = SearchRequest(
            words or " ".join(hosts_of(sorted(sites))),
            given.get("max_results", defaults.max_results),
            include_domains=tuple(sorted(sites)),
            exclude_domains=tuple(sorted({*excluded, *unwanted})),
            **filters,
        )
        if not own.query:
            raise InvalidRequest(Mistake.EMPTY_QUERY())
        if own.include_domains and all(under(domain, own.exclude_domains) for domain in own.include_domains):
            raise InvalidRequest(Mistake.DOMAINS_CROSS())
        # A site that the call asks for is wanted, even if the user's defaults exclude it.
        by_default = [
            it
            for it in defaults.exclude_domains
            if not any(under(site, [it]) for site in own.include_domains)
        ]
        request = replace(
            own,
            country=country,
            language=language.code or None,
            traditional=language.traditional,
            exclude_domains=tuple(dict.fromkeys([*own.exclude_domains, *by_default])),
        )
        addresses, may_crawl = (
            {site: _address(word) for site, word in sites.items()},
            given.get("crawl", True),
        )
        queries += (Query(typed, request, own, name, addresses, may_crawl) for name in providers or (None,))
    return queries


def _check_policy(sites: Iterable[str], resolved: ResolvedConfig) -> None:
    """Refuse a search that is limited to sites which are all forbidden."""
    rules = {site: resolved.network.policy.refusal(f"https://{site}", any_page=True) for site in sites}
    if rules and all(rules.values()):
        site, rule = min(rules.items())
        raise InvalidRequest(Mistake.FORBIDDEN(what=site, rule=rule))


def _split_off_sites(query: str) -> tuple[str, dict[str, str], dict[str, str]]:
    """The query's words, and the domains of its `site:` and `-site:` operators, each with its typed form.

    The operators become filters, because some engines take one for a word.
    """
    included, excluded = dict[str, str](), dict[str, str]()

    def take(run: re.Match[str]) -> str:
        operators = re.findall(_SITE, run["sites"] or "", re.IGNORECASE)
        typed = [(minus, (quoted or bare).rstrip(",;")) for minus, quoted, bare in operators]
        if not typed or not all(domain_named(word) for _, word in typed):
            return run[0]
        for minus, word in typed:
            (excluded if minus else included)[domain_named(word) or ""] = word
        return ""

    return (
        " ".join(_SITES.sub(take, query).split()) if "site:" in query.lower() else query,
        included,
        excluded,
    )


def _address(site: str) -> str:
    """A site as it was typed, as an address: https unless it says otherwise, and with no password."""
    found = re.fullmatch(r"(?i)(?:site:)?(?:([a-z]+)://)?(?:[^/@]*@)?\*?\.?(.*?)\**", site)
    assert found
    return f"{'http' if (found[1] or '').lower() == 'http' else 'https'}://{found[2]}"
