"""The ways in which several providers spell a filter."""

from datetime import date, datetime, timedelta

from search_failover.models.locales import COUNTRY_NAMES
from search_failover.models.values import FRESHNESS_DAYS, SearchRequest
from search_failover.plugin.engine import ANY_FRESHNESS, Filters
from search_failover.plugin.wire import present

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
"""What a provider of Google's results can apply."""


def google_parameters(request: SearchRequest, now: datetime) -> dict[str, str]:
    """Those of `tbs`, `gl` and `hl` that the request needs."""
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
    """`before` for a provider that leaves the last day out."""
    return day and day + timedelta(1)


def language_code(request: SearchRequest, **spellings: str) -> str | None:
    """The language as the provider spells it. `zh_hant` names traditional Chinese; the rest are codes."""
    if request.traditional and "zh_hant" in spellings:
        return spellings["zh_hant"]
    return request.language and spellings.get(request.language, request.language)
