"""Adapts a search request to one engine, and has the helpers with which engines spell its filters."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from search_failover.models.domains import hosts_of
from search_failover.models.locales import COUNTRY_NAMES, language_of
from search_failover.models.notes import Note, Remark
from search_failover.models.values import FRESHNESS_DAYS, SearchRequest
from search_failover.plugin.engine import ANY_FRESHNESS, FILTER_NAMES, Filters, QueryLimit, SearchEngine
from search_failover.plugin.wire import present

# Operators may not squeeze the user's own words below this.
_LEAST_ROOM = 32
_NOTE_IF_DROPPED = {
    "freshness": Remark.FRESHNESS_IGNORED,
    "include_domains": Remark.DOMAINS_ENFORCED,
    "exclude_domains": Remark.DOMAINS_ENFORCED,
    "after": Remark.DATE_ENFORCED,
    "before": Remark.DATE_ENFORCED,
}

# Providers count from the Unix epoch, and some refuse that day itself.
FIRST_DAY = date(1970, 1, 2)
_GOOGLE_LANGUAGES = """
af ak am ar az be bg bh bn br bs ca co cs cy da de ee el en eo es et eu fa fi fo fr fy ga gd gl gn gu ha he hi
hr ht hu hy ia id ig is it ja jv ka kg kk km kn ko ku ky la lg ln lo lt lv mg mi mk ml mn mr ms mt nb ne nl nn
no ny oc om or pa pl ps pt qu rm rn ro ru rw sd si sk sl sn so sq sr st su sv sw ta te tg th ti tk tl tn to tr
tt tw ug uk ur uz vi wo xh yi yo zh zu
"""

GOOGLE_FILTERS = Filters(
    ANY_FRESHNESS,
    include_domains=5,
    exclude_domains=5,
    after=True,
    before=True,
    topic=("news",),
    # Resellers check a code against a list that is older than these.
    country=COUNTRY_NAMES.keys() - {"AX", "BL", "BQ", "CW", "GG", "IM", "JE", "ME", "MF", "SS", "SX"},
    language=frozenset(_GOOGLE_LANGUAGES.split()),
)
"""The filters that a provider of Google's results can apply."""


def unapplied(request: SearchRequest, filters: Filters) -> list[str]:
    """The request's filters that an engine with these `filters` cannot apply."""
    return [
        name
        for name in FILTER_NAMES
        if (value := _as_sent(request, name))
        and not filters.takes(name, value)
        and not (name == "freshness" and filters.after)
    ]


def adapt(
    request: SearchRequest, engine: SearchEngine, now: datetime, *, keyed: bool
) -> tuple[SearchRequest, list[Note]]:
    """The request within the engine's filters and query limit, and a note for each thing left out."""
    filters, limit = engine.filters_for(request, keyed), engine.query_limit
    lost = unapplied(request, filters)
    adapted = _with_filters_of_engine(request, filters, lost, now)
    operators = engine.operators(adapted, now)
    least = min(_LEAST_ROOM, len(_shortened(request.query, "", limit)))
    for name in ("exclude_domains", "include_domains"):
        if getattr(adapted, name) and len(_shortened(request.query, operators, limit)) < least:
            dropped: dict[str, Any] = {name: ()}
            adapted = replace(adapted, **dropped)
            operators = engine.operators(adapted, now)
            lost.append(name)
    words = _shortened(request.query, operators, limit)

    notes = (
        [Remark.QUERY_CUT_FOR_ENGINE(chars=len(words), engine=engine.name)] if words != request.query else []
    )
    notes += [
        _NOTE_IF_DROPPED.get(name, Remark.FILTER_IGNORED)(
            engine=engine.name, name=name, value=str(getattr(request, name))
        )
        for name in lost
    ]
    return replace(adapted, query=f"{words} {operators}".rstrip()), notes


def _as_sent(request: SearchRequest, name: str) -> Any:
    """A filter's value for an engine. Engines take bare hosts, so only core applies an excluded path."""
    if name == "include_domains":
        return hosts_of(request.include_domains)
    if name == "exclude_domains":
        return tuple(domain for domain in request.exclude_domains if "/" not in domain)
    return getattr(request, name)


def _with_filters_of_engine(
    request: SearchRequest, filters: Filters, lost: list[str], now: datetime
) -> SearchRequest:
    sent: dict[str, Any] = {name: None if name in lost else _as_sent(request, name) for name in FILTER_NAMES}
    # Part of an include list would hide the other domains; part of an exclude list still helps.
    sent["include_domains"] = sent["include_domains"] or ()
    sent["exclude_domains"] = _as_sent(request, "exclude_domains")[: filters.exclude_domains]
    if sent["freshness"] and request.freshness not in filters.freshness:
        sent["freshness"], sent["after"] = None, earliest_day(request, now)
    elif request.after and "after" in lost and not sent["before"]:
        # The shortest period that reaches back far enough leaves fewer results to be dropped.
        days = (now.date() - request.after).days
        covering = (period for period, length in FRESHNESS_DAYS.items() if days < length)
        sent["freshness"] = next((period for period in covering if period in filters.freshness), None)
    # Providers refuse days in the future or the distant past. Core enforces the true ones.
    today = now.date()
    sent["after"] = sent["after"] and min(max(sent["after"], FIRST_DAY), today)
    sent["before"] = max(sent["before"], FIRST_DAY) if sent["before"] and sent["before"] < today else None
    shown = language_of(request.query)
    # An engine that declares no languages may still want the hint.
    if shown and request.language in (None, shown.code) and not sent["language"]:
        takes_it = filters.language is False or filters.takes("language", shown.code)
        sent["language"], sent["traditional"] = shown if takes_it else (None, False)
    return replace(request, **sent)


def _shortened(query: str, operators: str, limit: QueryLimit) -> str:
    if limit.words:
        query = " ".join(query.split()[: max(0, limit.words - len(operators.split()))])
    room = limit.chars - (len(operators) + 1 if operators else 0)
    if len(query) * limit.non_ascii_weight <= room:
        return query
    for index, character in enumerate(query):
        room -= 1 if character.isascii() else limit.non_ascii_weight
        if room < 0:
            space = query.rfind(" ", index * 3 // 4, index + 1)
            return query[: space if space > 0 else index].rstrip()
    return query


def google_parameters(request: SearchRequest, now: datetime) -> dict[str, str]:
    """The request's dates, country and language as Google's `tbs`, `gl` and `hl`."""
    period = request.freshness and f"qdr:{request.freshness[0]}"
    return present(
        tbs=date_range(request, now, "cdr:1,cd_min:{:%m/%d/%Y},cd_max:{:%m/%d/%Y}") or period,
        gl=request.country and request.country.lower(),
        hl=language_code(request, zh="zh-cn", zh_hant="zh-tw", he="iw", jv="jw", nb="no"),
    )


def date_range(request: SearchRequest, now: datetime, spelling: str) -> str | None:
    """The request's dates in `spelling`, such as `{}to{}`, for a provider that needs both ends."""
    if not (request.after or request.before):
        return None
    return spelling.format(request.after or FIRST_DAY, request.before or now.date())


def date_operators(request: SearchRequest, now: datetime) -> str:
    """The request's freshness or dates as `after:` and `before:` operators."""
    days = present(after=earliest_day(request, now), before=day_after(request.before))
    return " ".join(f"{name}:{day}" for name, day in days.items())


def earliest_day(request: SearchRequest, now: datetime) -> date | None:
    """The first day that the request's freshness or dates allow."""
    return now.date() - timedelta(FRESHNESS_DAYS[request.freshness]) if request.freshness else request.after


def day_after(day: date | None) -> date | None:
    """The next day, which is `before` for a provider whose range excludes its end."""
    return day and day + timedelta(1)


def language_code(request: SearchRequest, **spellings: str) -> str | None:
    """The language as the provider spells it. `zh_hant` names traditional Chinese; the rest are codes."""
    if request.traditional and "zh_hant" in spellings:
        return spellings["zh_hant"]
    return request.language and spellings.get(request.language, request.language)
