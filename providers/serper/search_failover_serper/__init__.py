"""Serper: Google results and the credit balance."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

from search_failover import (
    ANY_FRESHNESS,
    AuthFailure,
    Context,
    Filters,
    Hit,
    Options,
    Quota,
    QuotaExhausted,
    Rate,
    SearchEngine,
    SearchRequest,
    Usage,
    dig,
    hookimpl,
    http_error,
    json_body,
    objects,
    present,
    site_operators,
)

if TYPE_CHECKING:
    import httpx

API = "https://google.serper.dev"
LANGUAGES = {"zh": "zh-cn", "ja": "ja", "ko": "ko"}


class Serper(SearchEngine):
    name = "serper"
    position = 70
    key_variable = "SERPER_API_KEY"
    key_url = "https://serper.dev/api-keys"
    opt_in = True
    rates = (Rate(1, 1.05),)
    quota = Quota("one_time", 2500)
    filters = Filters(ANY_FRESHNESS, include_domains=5, exclude_domains=5)

    def operators(self, request: SearchRequest, now: datetime) -> str:
        return site_operators(request)

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        response = await context.http.post(
            context.url(f"{API}/search"),
            headers={"X-API-KEY": context.key},
            # No `num`: free accounts refuse it beside operators, and more than 10 costs a second credit.
            json=present(
                q=request.query,
                tbs=request.freshness and f"qdr:{request.freshness[0]}",
                hl=LANGUAGES.get(request.language or ""),
            ),
        )
        body = _read(response)
        if "organic" not in body and isinstance(body.get("searchParameters"), dict):
            return []
        return [
            Hit(item.get("link"), item.get("title"), item.get("snippet"), item.get("date"))
            for item in objects(body.get("organic"))
        ]

    async def usage(self, context: Context[Options]) -> Usage:
        response = await context.http.get(context.url(f"{API}/account"), headers={"X-API-KEY": context.key})
        balance = float(dig(_read(response), "balance"))
        return Usage(balance=balance, exhausted=balance <= 0, prepaid=max(0, balance))


def _read(response: "httpx.Response") -> dict[str, Any]:
    body = json_body(response)
    if response.is_success:
        return body
    status, message = response.status_code, body.get("message")
    if status == 403:
        raise http_error(response, kind=AuthFailure)
    if status == 429:
        raise http_error(response, cooldown=1)
    raise http_error(
        response, message, QuotaExhausted if "not enough credits" in str(message).lower() else None
    )


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [Serper()]
