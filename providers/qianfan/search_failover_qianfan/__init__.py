"""Baidu Qianfan web search."""

from dataclasses import replace
from datetime import datetime, timedelta, timezone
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
    RateLimited,
    RequestError,
    SearchEngine,
    SearchRequest,
    ServerError,
    date_range,
    earliest_day,
    hookimpl,
    http_error,
    json_body,
    objects,
    present,
    until_midnight,
)

if TYPE_CHECKING:
    import httpx

ENDPOINT = "https://qianfan.baidubce.com/v2/ai_search/web_search"
CHINA = timezone(timedelta(hours=8))
OTHER_MEDIA = ("image", "video", "aladdin")
DAILY_LIMITS = ("QUOTA_USER_DAILY_FREE", "QUOTA_USER_DAILY_REQUEST", "17")
CODES: dict[str, type[EngineError]] = {
    "216003": AuthFailure,
    "BILLING_INSUFFICIENT_BALANCE": QuotaExhausted,
    **dict.fromkeys(("400", "InvalidArgument"), RequestError),
    **dict.fromkeys(("500", "501", "502", "InternalError"), ServerError),
}


class Qianfan(SearchEngine):
    name = "qianfan"
    position = 50
    key_variable = "QIANFAN_API_KEY"
    key_url = "https://console.bce.baidu.com/iam/#/iam/apikey/list"
    opt_in = True
    languages = ("zh",)
    rates = (Rate(1, 1.05),)
    quota = Quota("daily", 50, utc_offset_hours=8)  # The month's 1,500 free calls are handed out daily.
    query_limit = QueryLimit(chars=72, non_ascii_weight=2)
    filters = Filters(ANY_FRESHNESS, include_domains=100, exclude_domains=20, after=True, before=True)

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        now = context.now.astimezone(CHINA)
        response = await context.http.post(
            context.url(ENDPOINT),
            headers={"Authorization": f"Bearer {context.key}"},
            json=_fields(request, now),
        )
        body = json_body(response)
        code = str(body.get("code") or 0)
        if code != "0" or not response.is_success:  # Errors also come inside a 200.
            raise _error(response, code, now)
        references = body.get("references")
        if references is None and (body.get("request_id") or body.get("requestId")):
            return []
        return [_hit(item) for item in objects(references) if item.get("type") not in OTHER_MEDIA]


def _hit(item: dict[str, Any]) -> Hit:
    content = item.get("content")
    text = content if isinstance(content, str) and content.strip() else item.get("snippet")
    return Hit(item.get("url"), item.get("title"), text, item.get("date"))


def _fields(request: SearchRequest, now: datetime) -> dict[str, Any]:
    if request.freshness == "day":  # The recency filter has no day.
        request = replace(request, freshness=None, after=earliest_day(request, now))
    search_filter: dict[str, Any] = {}
    if request.include_domains:
        search_filter["match"] = {"site": request.include_domains}
    if days := date_range(request, now, "{} {}"):
        first, last = days.split()
        search_filter["range"] = {"page_time": {"gte": first, "lte": last}}
    return present(
        messages=[{"role": "user", "content": request.query}],
        search_source="baidu_search_v2",
        resource_type_filter=[{"type": "web", "top_k": request.max_results}],
        search_recency_filter=request.freshness,
        search_filter=search_filter or None,
        block_websites=request.exclude_domains,
    )


def _error(response: "httpx.Response", code: str, now: datetime) -> EngineError:
    if code in DAILY_LIMITS:
        return http_error(response, code, QuotaExhausted, cooldown=until_midnight(now, 8))
    if code == "18" or code.startswith("RATE_LIMIT_"):
        return http_error(
            response, code, RateLimited, cooldown=2 if code in ("18", "RATE_LIMIT_SEARCH_QPS") else None
        )
    kind = CODES.get(code, AuthFailure if response.status_code == 403 else None)
    return http_error(response, None if code == "0" else code, kind)


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [Qianfan()]
