"""Bocha Web Search and its balance."""

from datetime import timedelta, timezone
from typing import TYPE_CHECKING, Any

from search_failover import (
    ANY_FRESHNESS,
    AuthFailure,
    Context,
    EngineError,
    Filters,
    Hit,
    Options,
    Quota,
    QuotaExhausted,
    Rate,
    RateLimited,
    RequestError,
    SearchEngine,
    SearchRequest,
    ServerError,
    Usage,
    date_range,
    dig,
    hookimpl,
    http_error,
    json_body,
    objects,
    present,
    usage_body,
)

if TYPE_CHECKING:
    import httpx

API = "https://api.bochaai.com/v1"
CHINA = timezone(timedelta(hours=8))
PRICE_CNY = 0.036
CODES: dict[str, type[EngineError]] = {
    "400": RequestError,
    "401": AuthFailure,
    "403": QuotaExhausted,
    "429": RateLimited,
}


class Bocha(SearchEngine):
    name = "bocha"
    position = 20
    key_variable = "BOCHA_API_KEY"
    key_url = "https://open.bochaai.com"
    languages = ("zh",)
    rates = (Rate(1, 1.05), Rate(30, 60))
    quota = Quota("one_time", 1000)  # The free pack does not renew, and the balance pays after it.
    filters = Filters(ANY_FRESHNESS, include_domains=20, exclude_domains=20, after=True, before=True)

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        days = date_range(request, context.now.astimezone(CHINA), "{}..{}")
        response = await context.http.post(
            context.url(f"{API}/web-search"),
            headers={"Authorization": f"Bearer {context.key}"},
            json=present(
                query=request.query,
                count=request.max_results,
                summary=True,
                freshness=f"one{request.freshness.title()}" if request.freshness else days,
                include=",".join(request.include_domains),
                exclude=",".join(request.exclude_domains),
            ),
        )
        pages = _data(response).get("webPages")
        return [] if pages is None else [_hit(item) for item in objects(dig(pages, "value"))]

    async def usage(self, context: Context[Options]) -> Usage:
        response = await context.http.get(
            context.url(f"{API}/fund/remaining"), headers={"Authorization": f"Bearer {context.key}"}
        )
        balance = float(dig(usage_body(response), "data", "remaining"))
        # Prepaid packs are not in this figure, so an empty balance proves nothing.
        return Usage(balance=balance, unit="CNY", exhausted=False if balance >= PRICE_CNY else None)


def _data(response: "httpx.Response") -> dict[str, Any]:
    body = json_body(response)
    code = str(body.get("code") if response.is_success else response.status_code)
    if code != "200":
        message = body.get("message") or body.get("msg")
        keyless = code == "400" and "api key" in str(message).lower()
        raise http_error(response, message, AuthFailure if keyless else CODES.get(code))
    if not isinstance(data := body.get("data"), dict):
        raise ServerError("invalid_response")
    return data


def _hit(item: dict[str, Any]) -> Hit:
    summary = item.get("summary")
    text = summary if isinstance(summary, str) and summary.strip() else item.get("snippet")
    # dateLastCrawled is really the publication time in China, whatever its Z says: the day is as written.
    return Hit(
        item.get("url"), item.get("name"), text, item.get("datePublished") or item.get("dateLastCrawled")
    )


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [Bocha()]
