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
    dig,
    hookimpl,
    http_error,
    json_body,
    objects,
    present,
    seconds,
    site_operators,
)

if TYPE_CHECKING:
    import httpx

ENDPOINT = "https://api.search.brave.com/res/v1/web/search"
LANGUAGES = {"zh": "zh-hans", "ja": "jp", "ko": "ko"}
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
    filters = Filters(ANY_FRESHNESS, include_domains=5, exclude_domains=5)

    def operators(self, request: SearchRequest, now: datetime) -> str:
        return site_operators(request)

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        response = await context.http.get(
            context.url(ENDPOINT),
            headers={"X-Subscription-Token": context.key, "Accept": "application/json"},
            params=present(
                q=request.query,
                count=request.max_results,
                freshness=request.freshness and f"p{request.freshness[0]}",
                search_lang=LANGUAGES.get(request.language or ""),
                text_decorations=False,
                result_filter="web",
            ),
        )
        context.usage = _monthly_usage(response)
        body = json_body(response)
        if not response.is_success:
            raise _error(response, body)
        if "web" not in body and (body.get("type") == "search" or isinstance(body.get("query"), dict)):
            return []
        return [
            Hit(
                item.get("url"),
                item.get("title"),
                item.get("description"),
                item.get("page_age") or item.get("age"),
            )
            for item in objects(dig(body, "web", "results"))
        ]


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
