"""Linkup: search, page fetching and the credit balance."""

from typing import Any

from search_failover import (
    AuthFailure,
    Context,
    Engine,
    EngineError,
    EngineTimeout,
    FetchEngine,
    Filters,
    Hit,
    Options,
    Page,
    PageError,
    PageNotFound,
    PageRequest,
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
    usage_body,
)

API = "https://api.linkup.so/v1"
SEARCH_USD, FREE_USD = 0.005, 20
# Statuses are shared, so the code decides.
CODES: dict[str, type[EngineError]] = {
    "INSUFFICIENT_FUNDS_CREDITS": QuotaExhausted,
    "EXCEED_BUDGET_LIMIT": QuotaExhausted,
    "X402_PAYMENT_REQUIRED": AuthFailure,
    "REQUEST_DEADLINE_EXCEEDED": EngineTimeout,
}


class Linkup(Engine):
    name = "linkup"
    position = 130
    key_variable = "LINKUP_API_KEY"
    key_url = "https://app.linkup.so"
    rates = (Rate(10, 1),)
    # Only some accounts have their $20 topped up each month. The balance shows it when they do.
    quota = Quota("one_time", 4000)

    async def usage(self, context: Context[Options]) -> Usage:
        response = await context.http.get(context.url(f"{API}/credits/balance"), headers=_bearer(context))
        balance = float(dig(usage_body(response), "balance"))
        return Usage(
            balance=balance,
            unit="USD",
            exhausted=balance < SEARCH_USD,
            # A larger balance is the user's own money.
            prepaid=max(0, balance) / SEARCH_USD if balance <= FREE_USD else None,
        )


class LinkupSearch(Linkup, SearchEngine):
    filters = Filters(include_domains=20, exclude_domains=20, after=True, before=True)

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        fields = present(
            q=request.query,
            depth="fast",
            outputType="searchResults",
            maxResults=request.max_results,
            includeDomains=request.include_domains,
            excludeDomains=request.exclude_domains,
            fromDate=request.after and f"{request.after}",
            toDate=request.before and f"{request.before}T23:59:59.999Z",
        )
        return [
            Hit(item.get("url"), item.get("name"), item.get("content"))
            for item in objects((await _post(context, "/search", fields)).get("results"))
            if item.get("type") != "image"
        ]


class LinkupFetch(Linkup, FetchEngine):
    async def fetch(self, request: PageRequest, context: Context[Options]) -> Page:
        # A page comes here once a plain download has failed, so its scripts are worth a search's price.
        return Page((await _post(context, "/fetch", {"url": request.url, "renderJs": True})).get("markdown"))


def _bearer(context: Context[Options]) -> dict[str, str]:
    return {"Authorization": f"Bearer {context.key}"}


async def _post(context: Context[Options], path: str, fields: dict[str, Any]) -> dict[str, Any]:
    response = await context.http.post(context.url(API + path), headers=_bearer(context), json=fields)
    body = json_body(response)
    if response.is_success:
        return body
    code = str(dig(body, "error", "code") or "")
    if code == "SEARCH_QUERY_NO_RESULT":
        return {"results": []}
    if code.startswith("FETCH_"):
        raise http_error(response, code, PageNotFound if code == "FETCH_TARGET_NOT_FOUND" else PageError)
    kind = CODES.get(code, AuthFailure if response.status_code == 403 and code else None)
    # Only the code is passed on: the message about funds holds the organisation's id.
    raise http_error(response, code, kind, cooldown=1 if code == "TOO_MANY_REQUESTS" else None)


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [LinkupSearch()]


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [LinkupFetch()]
