"""Serper: Google results and the credit balance."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

from search_failover import (
    GOOGLE_FILTERS,
    AuthFailure,
    Context,
    Hit,
    Options,
    Quota,
    QuotaExhausted,
    Rate,
    SearchEngine,
    SearchRequest,
    Usage,
    dig,
    google_parameters,
    hookimpl,
    http_error,
    json_body,
    objects,
    site_operators,
    usage_body,
)

if TYPE_CHECKING:
    import httpx

API = "https://google.serper.dev"


class Serper(SearchEngine):
    name = "serper"
    position = 70
    key_variable = "SERPER_API_KEY"
    key_url = "https://serper.dev/api-keys"
    opt_in = True
    rates = (Rate(1, 1.05),)
    quota = Quota("one_time", 2500)
    filters = GOOGLE_FILTERS

    def operators(self, request: SearchRequest, now: datetime) -> str:
        return site_operators(request)

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        response = await context.http.post(
            context.url(f"{API}/{request.topic or 'search'}"),
            headers={"X-API-KEY": context.key},
            # No `num`: free accounts refuse it beside operators, and more than 10 costs a second credit.
            json={"q": request.query, **google_parameters(request, context.now)},
        )
        body = _read(response)
        section = request.topic or "organic"
        if section not in body and isinstance(body.get("searchParameters"), dict):
            return []
        return [
            Hit(item.get("link"), item.get("title"), item.get("snippet"), item.get("date"))
            for item in objects(body.get(section))
        ]

    async def usage(self, context: Context[Options]) -> Usage:
        response = await context.http.get(context.url(f"{API}/account"), headers={"X-API-KEY": context.key})
        balance = float(dig(usage_body(response, bad_key=403), "balance"))
        return Usage(balance=balance, exhausted=balance <= 0, prepaid=max(0, balance))


def _read(response: "httpx.Response") -> dict[str, Any]:
    body = json_body(response)
    if response.is_success:
        return body
    status, message = response.status_code, body.get("message")
    if status == 403 and body:
        raise http_error(response, kind=AuthFailure)
    if status == 429:
        raise http_error(response, cooldown=1)
    raise http_error(
        response, message, QuotaExhausted if "not enough credits" in str(message).lower() else None
    )


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [Serper()]
