"""Brave Search."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

from search_failover import (
    ANY_FRESHNESS,
    AuthFailure,
    Context,
    EngineError,
    Filters,
    Hit,
    Options,
    QueryLimit,
    Quota,
    QuotaExhausted,
    Rate,
    SearchEngine,
    SearchRequest,
    ServerError,
    Usage,
    date_range,
    dig,
    hookimpl,
    http_error,
    json_body,
    language_code,
    objects,
    present,
    seconds,
    site_operators,
)

if TYPE_CHECKING:
    import httpx

API = "https://api.search.brave.com/res/v1"
COUNTRIES = """
AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE TR TW US ZA
"""
LANGUAGES = """
ar bg bn ca cs da de en es et eu fi fr gl gu he hi hr hu is it ja kn ko lt lv ml mr ms nb nl no pa pl pt ro ru
sk sl sr sv ta te th tr uk vi zh
"""
PER_SECOND, PER_MONTH = 0, 1


class Brave(SearchEngine):
    name = "brave"
    position = 60
    key_variable = "BRAVE_API_KEY"
    key_url = "https://api-dashboard.search.brave.com"
    rates = (Rate(1, 1.05),)
    # Use past the credit is billed, and Brave does not say on which day the credit renews.
    quota = Quota("monthly", 1000, rolling=True)
    query_limit = QueryLimit(chars=400, words=50)
    retention = "memory"
    filters = Filters(
        ANY_FRESHNESS,
        include_domains=5,
        exclude_domains=5,
        after=True,
        before=True,
        topic=("news",),
        country=COUNTRIES.split(),
        language=LANGUAGES.split(),
    )

    def operators(self, request: SearchRequest, now: datetime) -> str:
        return site_operators(request)

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        response = await context.http.get(
            context.url(f"{API}/{request.topic or 'web'}/search"),
            headers={"X-Subscription-Token": context.key, "Accept": "application/json"},
            params=_parameters(request, context.now),
        )
        context.usage = _monthly_usage(response)
        body = json_body(response)
        if not response.is_success:
            raise _error(response, body)
        if body.keys().isdisjoint(("web", "results")) and (
            body.get("type") == "search" or isinstance(body.get("query"), dict)
        ):
            return []
        return [
            Hit(
                item.get("url"),
                item.get("title"),
                item.get("description"),
                item.get("page_age") or item.get("age"),
            )
            for item in objects(body.get("results") if request.topic else dig(body, "web", "results"))
        ]


def _parameters(request: SearchRequest, now: datetime) -> dict[str, Any]:
    portuguese = "pt-pt" if request.country == "PT" else "pt-br"
    parameters = present(
        q=request.query,
        count=request.max_results,
        freshness=f"p{request.freshness[0]}" if request.freshness else date_range(request, now, "{}to{}"),
        country=request.country,
        search_lang=language_code(request, zh="zh-hans", zh_hant="zh-hant", ja="jp", no="nb", pt=portuguese),
    )
    return parameters if request.topic else parameters | {"text_decorations": False, "result_filter": "web"}


def _rate_header(response: "httpx.Response", name: str, bucket: int) -> float | None:
    buckets = response.headers.get(f"X-RateLimit-{name}", "").split(",")
    return seconds(buckets[bucket]) if bucket < len(buckets) else None


def _monthly_usage(response: "httpx.Response") -> Usage | None:
    limit = _rate_header(response, "Limit", PER_MONTH)
    remaining = _rate_header(response, "Remaining", PER_MONTH)
    if not limit or remaining is None:  # A limit of 0 means no cap.
        return None
    return Usage(used=limit - remaining, limit=limit, unit="requests", exhausted=remaining == 0 or None)


def _error(response: "httpx.Response", body: dict[str, Any]) -> EngineError:
    errors = body.get("errors")
    error = errors[0] if isinstance(errors, list) and errors else body.get("error")
    code, meta = dig(error, "code"), dig(error, "meta")
    if response.status_code == 429:
        if code == "QUOTA_LIMITED" or (not code and _past_quota(meta)):
            return http_error(
                response, code, QuotaExhausted, retry_after=_rate_header(response, "Reset", PER_MONTH)
            )
        return http_error(response, code, retry_after=_rate_header(response, "Reset", PER_SECOND), cooldown=1)
    if response.status_code in (401, 403):  # Without JSON it is a firewall's page.
        return http_error(response, code, AuthFailure if body else ServerError)
    rejected_key = code == "SUBSCRIPTION_TOKEN_INVALID" or "x-subscription-token" in str(dig(meta, "errors"))
    return http_error(response, code, AuthFailure if rejected_key else None)


def _past_quota(meta: Any) -> bool:
    used, limit = dig(meta, "quota_current"), dig(meta, "quota_limit")
    return isinstance(used, int) and isinstance(limit, int) and 0 < limit <= used


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [Brave()]
