"""Builds a call's queries from its filters, the `site:` operators in its text, and the user's defaults."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from search_failover.config.model import Defaults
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
    own: SearchRequest
    """The request with only the call's own filters, which alone may change the order of engines."""
    provider: str | None = None


def queries_of(
    given: Mapping[str, Any], defaults: Defaults, providers: Sequence[str], notes: list[Note]
) -> list[Query]:
    """A `Query` for each wording and each named engine. `given` holds the call's arguments."""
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
    queries: list[Query] = []
    for typed in dict.fromkeys([given["query"], *given.get("more_queries", ())]):
        own = _with_sites_as_filters(
            SearchRequest(typed, given.get("max_results", defaults.max_results), **filters)
        )
        if own.include_domains and all(under(domain, own.exclude_domains) for domain in own.include_domains):
            raise InvalidRequest(Mistake.DOMAINS_CROSS())
        # A site that the call asks for is wanted, even if the user's defaults exclude it.
        standing = [
            it
            for it in defaults.exclude_domains
            if not any(under(site, [it]) for site in own.include_domains)
        ]
        request = replace(
            own,
            country=country,
            language=language.code or None,
            traditional=language.traditional,
            exclude_domains=tuple(dict.fromkeys([*own.exclude_domains, *standing])),
        )
        queries += (Query(typed, request, own, provider) for provider in providers or (None,))
    return queries


def _with_sites_as_filters(request: SearchRequest) -> SearchRequest:
    """Move `site:` operators into the filters. Some engines take one for a word, and none can be trusted."""
    if "site:" not in request.query.lower():
        return request
    included, excluded = set(request.include_domains), set(request.exclude_domains)

    def take(run: re.Match[str]) -> str:
        operators = re.findall(_SITE, run["sites"] or "", re.IGNORECASE)
        domains = [(minus, domain_named((quoted or bare).rstrip(",;"))) for minus, quoted, bare in operators]
        if not domains or not all(domain for _, domain in domains):
            return run[0]
        for minus, domain in domains:
            (excluded if minus else included).add(domain or "")
        return ""

    words = " ".join(_SITES.sub(take, request.query).split())
    if not (words := words or " ".join(hosts_of(sorted(included)))):
        raise InvalidRequest(Mistake.EMPTY_QUERY())
    return replace(
        request, query=words, include_domains=tuple(sorted(included)), exclude_domains=tuple(sorted(excluded))
    )
