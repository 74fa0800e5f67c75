"""Turns an engine's hits into results, the same way for every engine."""

import re
from collections.abc import Sequence
from datetime import date, datetime

from search_failover.models.domains import under
from search_failover.models.errors import EngineError, ServerError
from search_failover.models.outcomes import Outcome
from search_failover.models.values import Hit, Result, SearchRequest
from search_failover.text.dates import read_date
from search_failover.text.plain import plain, shorten
from search_failover.text.redaction import Redactor

MAX_URL_CHARS = 2048
_MAX_RAW_CHARS = 20_000
_MAX_HITS = 200
_URL = re.compile(
    r"https?://(?:[^/?#\\@]*@)?(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?"
    r"(?P<path>/[^?#]*)?(?:\?(?P<query>[^#]*))?(?:#(?P<fragment>.*))?",
    re.IGNORECASE,
)
# `ref` and `from` often choose the content, so they are not here.
_TRACKING = re.compile(r"(utm_\w+|fbclid|gclid|msclkid|mc_[ec]id|igshid|ref_src|spm|vd_source)(=|$)")


class NoResults(EngineError):
    """The engine worked, and found nothing."""

    outcome = Outcome.NO_RESULTS


class Filtered(EngineError):
    """The engine worked, but found nothing within the domain and date filters."""

    outcome = Outcome.FILTERED


class Forbidden(Filtered):
    """The engine worked, but the policy forbids all its results. `detail` names a rule."""


def clean(hits: Sequence[Hit], request: SearchRequest, redactor: Redactor, now: datetime) -> list[Result]:
    """At least one result, with no limit on their number or their snippets' length."""
    if not isinstance(hits, Sequence):
        raise ServerError("invalid_response")
    if not hits:
        raise NoResults
    unique: dict[tuple[str, ...], Result] = {}
    usable = 0
    for hit in hits[:_MAX_HITS]:
        if not (url := _parse_url(hit.url)):
            continue
        usable += 1
        host, day = _ascii_host(url["host"]), read_date(hit.published, now)
        if not _within_filters(host + (url["path"] or ""), day, request):
            continue
        result = Result(
            title=_text(hit.title) or url[0],
            url=url[0],
            snippet=_text(hit.snippet) or None,
            published_date=day,
            source=shorten(_text(hit.source), 60) or None,
        )
        first = unique.setdefault(_identity(url, host), result)
        if len(result.snippet or "") > len(first.snippet or ""):
            first.snippet = result.snippet
        first.published_date = first.published_date or result.published_date
    if not usable:
        raise ServerError("invalid_response: no result had a usable URL")
    if not unique:
        raise Filtered("all results were outside the domain or date filter")
    return _redacted(list(unique.values()), redactor)


def _parse_url(value: object) -> re.Match[str] | None:
    if not isinstance(value, str) or len(value) > MAX_URL_CHARS or not value.strip().isprintable():
        return None
    return _URL.fullmatch(value.strip().replace(" ", "%20"))


def _ascii_host(host: str) -> str:
    host = host.lower().rstrip(".")
    try:
        return host if host.isascii() else host.encode("idna").decode()
    except UnicodeError:
        return host


def _within_filters(place: str, day: date | None, request: SearchRequest) -> bool:
    if day and not (request.after or day) <= day <= (request.before or day):
        return False
    included = not request.include_domains or under(place, request.include_domains)
    return included and not under(place, request.exclude_domains)


def identity(url: str) -> tuple[str, ...]:
    """Equal for two spellings of one result's address."""
    parsed = _parse_url(url)
    return _identity(parsed, _ascii_host(parsed["host"])) if parsed else (url,)


def _identity(url: re.Match[str], host: str) -> tuple[str, ...]:
    port = "" if url["port"] in (None, "80", "443") else url["port"]
    query = (pair for pair in (url["query"] or "").split("&") if pair and not _TRACKING.match(pair))
    route = url["fragment"] if (url["fragment"] or "").startswith(("/", "!")) else ""
    return host, port, url["path"] or "/", route, *query


def _text(value: object) -> str:
    return plain(value[:_MAX_RAW_CHARS]) if isinstance(value, str) else ""


def _redacted(results: list[Result], redactor: Redactor) -> list[Result]:
    # One scan of everything keeps the usual case cheap, however many keys there are.
    if redactor.finds("".join(f"{r.title}{r.url}{r.snippet}{r.source}" for r in results)):
        for result in results:
            for name in ("title", "url", "snippet", "source"):
                if text := getattr(result, name):
                    setattr(result, name, redactor.content(text))
    return results
