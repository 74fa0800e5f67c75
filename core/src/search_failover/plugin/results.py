"""Turns whatever an engine returns, raises or reports into values that are safe to store and show."""

import math
import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta

import httpx
from pydantic import ValidationError

from search_failover.models.domains import under
from search_failover.models.errors import EngineError, ServerError
from search_failover.models.notes import Note, Remark
from search_failover.models.outcomes import ACCOUNT_FAULTS, SEARCHED, TRANSIENT, Outcome
from search_failover.models.values import Hit, Result, SearchRequest, Usage
from search_failover.net import clients
from search_failover.plugin.wire import http_error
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
# `www.example.com`, `m.example.com` and `en.m.example.com` serve the same pages, but `m.me` is a site.
_MIRROR = re.compile(r"(?:^www\.|(?<![^.])m\.)(?=[^.]+\.)")
_TRACKING = re.compile(r"(utm_\w+|fbclid|gclid|msclkid|mc_[ec]id|igshid|ref_src|srsltid|spm|vd_source)(=|$)")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_CALENDAR = [
    re.compile(pattern)
    for pattern in (
        r"^(?P<year>\d{4})\s*[-/.年]\s*(?P<month>\d{1,2})\s*[-/.月]\s*(?P<day>\d{1,2})(?!\d)",
        rf"\b{_DAY}[ -]{_MONTH},?[ -](?P<year>\d{{4}})\b",
        rf"\b{_MONTH} {_DAY},? (?P<year>\d{{4}})\b",
    )
]
_UNIT_HOURS = {
    **dict.fromkeys(("sec", "秒"), 1 / 3600),
    **dict.fromkeys(("min", "分钟"), 1 / 60),
    **dict.fromkeys(("hour", "hr", "小时"), 1),
    **dict.fromkeys(("day", "天"), 24),
    **dict.fromkeys(("week", "周"), 7 * 24),
    **dict.fromkeys(("month", "个月"), 30 * 24),
    **dict.fromkeys(("year", "年"), 365 * 24),
}
_AGO = re.compile(rf"(\d{{1,4}}|an?)\s*({'|'.join(_UNIT_HOURS)})[a-z]*\s*(?:ago|前)")
_DAYS_BACK = {"today": 0, "just now": 0, "今天": 0, "yesterday": 1, "昨天": 1}

_PAGE_FAULTS = (Outcome.THIN, Outcome.BLOCKED, Outcome.NOT_FOUND)
_ALLOWED_OUTCOMES = (*ACCOUNT_FAULTS, *TRANSIENT, *SEARCHED, *_PAGE_FAULTS, Outcome.REQUEST_ERROR)


class NoResults(EngineError):
    """The engine worked, and found nothing."""

    outcome = Outcome.NO_RESULTS


class Filtered(EngineError):
    """The engine worked, but found nothing within the domain and date filters."""

    outcome = Outcome.FILTERED


class Forbidden(Filtered):
    """The engine worked, but the policy forbids all its results. `detail` names a rule."""


def clean(hits: Sequence[Hit], request: SearchRequest, redactor: Redactor, now: datetime) -> list[Result]:
    """The hits as results, filtered and without duplicates. Raises if none is left, and trims nothing."""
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
    """A key that is equal for two spellings of one address."""
    parsed = _parse_url(url)
    return _identity(parsed, _ascii_host(parsed["host"])) if parsed else (url,)


def _identity(url: re.Match[str], host: str) -> tuple[str, ...]:
    port = "" if url["port"] in (None, "80", "443") else url["port"]
    query = (pair for pair in (url["query"] or "").split("&") if pair and not _TRACKING.match(pair))
    route = url["fragment"] if (url["fragment"] or "").startswith(("/", "!")) else ""
    return _MIRROR.sub("", host), port, (url["path"] or "").removesuffix("/"), route, *query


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


def read_date(value: object, now: datetime) -> date | None:
    """The day that a provider wrote, in its own time zone; or None if the value names no single day."""
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    if not isinstance(value, str):
        return None
    text = value[:80].strip().lower()
    try:
        for pattern in _CALENDAR:
            if found := pattern.search(text):
                month = _MONTHS.index(found["month"]) + 1 if found["month"].isalpha() else int(found["month"])
                day = date(int(found["year"]), month, int(found["day"]))
                # Year 1 and the Unix epoch stand in for "unknown".
                return day if day.year > 1000 and day != date(1970, 1, 1) else None
        if found := _AGO.fullmatch(text):
            count = int(found[1]) if found[1].isdigit() else 1
            return (now - timedelta(hours=count * _UNIT_HOURS[found[2]])).date()
    except (ValueError, OverflowError):
        return None
    return (now - timedelta(days=_DAYS_BACK[text])).date() if text in _DAYS_BACK else None


def classify(error: BaseException) -> EngineError:
    return http_error(error.response) if isinstance(error, httpx.HTTPStatusError) else clients.classify(error)


def safe_error(raised: BaseException, redactor: Redactor) -> EngineError:
    """Any exception of an engine, as an `EngineError` with no key in it."""
    error = classify(raised)
    if error.outcome not in _ALLOWED_OUTCOMES:
        error = ServerError(error.detail)
    vars(error)["outcome"] = Outcome(error.outcome)
    # An engine that crawls and finds nothing explains, in several sentences, how much it saw.
    error.detail = redactor.message(str(error.detail), 600 if isinstance(error, NoResults) else 200)
    error.status = error.status if isinstance(error.status, int) else None
    error.args = (error.detail,)
    return error


def safe_usage(reported: object, redactor: Redactor) -> Usage | None:
    """The usage figures that an engine reported, without keys; or None if they are malformed."""
    if reported is None:
        return None
    try:
        usage = Usage.model_validate(vars(reported) if isinstance(reported, Usage) else reported)
    except ValidationError:
        return None
    if not all(
        math.isfinite(figure or 0) for figure in (usage.used, usage.limit, usage.balance, usage.prepaid)
    ):
        return None
    texts = {name: getattr(usage, name) for name in ("unit", "plan", "detail")}
    return usage.model_copy(update={name: redactor.message(text) for name, text in texts.items() if text})


def safe_notes(notes: object, redactor: Redactor) -> list[Note]:
    """The notes that an engine wrote, shortened and without keys."""
    said = notes if isinstance(notes, list | tuple) else filter(None, [notes])
    return [Remark.SAID(text=redactor.message(str(note), 300)) for note in list(said)[:10]]
