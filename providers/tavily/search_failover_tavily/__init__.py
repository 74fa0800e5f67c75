"""Tavily: search, page extraction and plan usage."""

from dataclasses import replace
from typing import Any

from search_failover import (
    ANY_FRESHNESS,
    COUNTRY_NAMES,
    Context,
    Engine,
    EngineError,
    FetchEngine,
    Filters,
    Hit,
    Options,
    Page,
    PageError,
    PageRequest,
    Quota,
    QuotaExhausted,
    Rate,
    RateLimited,
    RequestError,
    SearchEngine,
    SearchRequest,
    ServerError,
    Usage,
    day_after,
    dig,
    hookimpl,
    http_error,
    json_body,
    objects,
    present,
    seconds,
    usage_body,
)

API = "https://api.tavily.com"
STATUSES: dict[int, type[EngineError]] = {403: RequestError, 432: QuotaExhausted, 433: QuotaExhausted}
LIVE_FETCH_BUSY = 434
COUNTRIES = """
AD AE AF AL AM AO AR AT AU AZ BA BB BD BE BF BG BH BI BJ BN BO BR BS BT BW BY BZ CA CF CG CH CL CM CN CO CR CU
CV CY CZ DE DJ DK DO DZ EC EE EG ER ES ET FI FJ FR GA GB GE GH GM GN GQ GR GT HN HR HT HU ID IE IL IN IQ IR IS
IT JM JO JP KE KG KH KM KP KR KW KZ LB LI LK LR LS LT LU LV LY MA MC MD ME MG MK ML MM MN MR MT MU MV MW MX MY
MZ NA NE NG NI NL NO NP NZ OM PA PE PG PH PK PL PT PY QA RO RS RU RW SA SD SE SG SI SK SN SO SS SV SY TD TG TH
TJ TM TN TR TT TW TZ UA UG US UY UZ VE VN YE ZA ZM ZW
"""


class Tavily(Engine):
    name = "tavily"
    position = 40
    key_variable = "TAVILY_API_KEY"
    key_url = "https://app.tavily.com"
    keyless = "opt_in"
    rates = (Rate(100, 60),)
    # Credits renew on the 1st in a zone that Tavily does not name; the 2nd is after that everywhere.
    quota = Quota("monthly", 1000, reset_day=2)
    usage_interval_s = 60

    async def usage(self, context: Context[Options]) -> Usage:
        body = usage_body(await context.http.get(context.url(f"{API}/usage"), headers=_headers(context)))
        plan = dig(body, "account", "current_plan")
        plan_meter = _meter(dig(body, "account", "plan_usage"), dig(body, "account", "plan_limit"))
        key_meter = _meter(dig(body, "key", "usage"), dig(body, "key", "limit"))
        if not (meters := [meter for meter in (plan_meter, key_meter) if meter]):
            return Usage(used=float(dig(body, "key", "usage")), plan=plan)
        used, limit = min(meters, key=lambda meter: meter[1] - meter[0])
        paygo_used = float(dig(body, "account", "paygo_usage") or 0)
        paygo_limit = float(dig(body, "account", "paygo_limit") or 0)
        spent = used >= limit and paygo_used >= paygo_limit
        # Paying as it goes extends the plan, but may not extend a key's own limit.
        key_capped = key_meter and key_meter[0] >= key_meter[1]
        return Usage(
            used=used,
            limit=limit,
            plan=plan,
            detail=f"pay as you go: {paygo_used:.0f} of {paygo_limit:.0f}" if paygo_limit else None,
            exhausted=None if key_capped and not spent else spent,
            prepaid=max(0, limit - used) if plan_meter else None,
        )

    async def _post(self, context: Context[Options], path: str, fields: dict[str, Any]) -> dict[str, Any]:
        response = await context.http.post(context.url(API + path), headers=_headers(context), json=fields)
        body = json_body(response)
        if isinstance(cap := dig(body, "error", "code"), str):
            # Only the code of a keyless cap is passed on: its message urges the reader to act.
            kind = QuotaExhausted if cap.startswith(("daily_cap", "monthly_cap")) else RateLimited
            wait = seconds(dig(body, "error", "retry_after_seconds"))
            raise http_error(response, cap, kind, retry_after=wait)
        if response.is_success:
            return body
        if response.status_code == LIVE_FETCH_BUSY:
            raise http_error(response, "live fetching is busy", ServerError, cooldown=10)
        detail = body.get("detail")
        reason = dig(detail[0], "msg") if isinstance(detail, list) and detail else dig(detail, "error")
        refused = response.status_code in (400, 403, 422)
        raise http_error(response, reason if refused else None, STATUSES.get(response.status_code))


class TavilySearch(Tavily, SearchEngine):
    filters = Filters(
        ANY_FRESHNESS,
        include_domains=300,
        exclude_domains=150,
        after=True,
        before=True,
        topic=("news",),
        country=COUNTRIES.split(),
        language=True,
    )

    def filters_for(self, request: SearchRequest, keyed: bool) -> Filters:
        # A language rules the others out, which a guess from the query's script should not.
        filters = self.filters if request.language else replace(self.filters, language=())
        return replace(filters, country=False) if request.topic else filters

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        # Both dates are inclusive, but Tavily refuses two that are the same. Core drops the extra day.
        last_day = day_after(request.before) if request.before == request.after else request.before
        fields = present(
            query=request.query,
            max_results=request.max_results,
            search_depth="basic",
            include_published_date=True,
            time_range=request.freshness,
            start_date=request.after and f"{request.after}",
            end_date=last_day and f"{last_day}",
            # Without this, pages of unknown age pass a date filter, and many of those are old.
            filter_by_published_date=any((request.freshness, request.after, request.before)) or None,
            include_domains=request.include_domains,
            exclude_domains=request.exclude_domains,
            topic=request.topic,
            country=request.country and COUNTRY_NAMES[request.country].lower(),
            language=request.language,
            filter_by_language=bool(request.language) or None,  # Without this it is only a preference.
        )
        body = await self._post(context, "/search", fields)
        return [
            Hit(item.get("url"), item.get("title"), item.get("content"), item.get("published_date"))
            for item in objects(body.get("results"))
        ]


class TavilyFetch(Tavily, FetchEngine):
    def cost(self, request: PageRequest, options: Options) -> float:
        return 1 / 5

    async def fetch(self, request: PageRequest, context: Context[Options]) -> Page:
        fields = {
            "urls": [request.url],
            "format": "markdown",
            "extract_depth": "basic",
            "timeout": min(max(int(context.page_timeout), 1), 60),
        }
        body = await self._post(context, "/extract", fields)
        if failures := objects(body.get("failed_results", [])):
            raise PageError(str(failures[0].get("error") or "the page could not be read"))
        page, *_ = objects(body.get("results")) or [{}]
        return Page(page.get("raw_content"), page.get("title"), page.get("url"))


def _headers(context: Context[Options]) -> dict[str, str]:
    return {"Authorization": f"Bearer {context.key}"} if context.key else {"X-Tavily-Access-Mode": "keyless"}


def _meter(used: Any, limit: Any) -> tuple[float, float] | None:
    return None if used is None or limit is None else (float(used), float(limit))


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [TavilySearch()]


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [TavilyFetch()]
