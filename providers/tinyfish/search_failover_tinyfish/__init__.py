"""TinyFish: search, page fetching and the wallet's balance."""

import re
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from search_failover import (
    ANY_FRESHNESS,
    FRESHNESS_DAYS,
    Context,
    Engine,
    EngineError,
    FetchEngine,
    Filters,
    Hit,
    Options,
    Page,
    PageBlocked,
    PageError,
    PageNotFound,
    PageRequest,
    Quota,
    Rate,
    RequestError,
    SearchEngine,
    SearchRequest,
    ServerError,
    Usage,
    dig,
    hookimpl,
    http_error,
    json_body,
    objects,
    page_error,
    present,
    until_midnight,
    usage_body,
)

if TYPE_CHECKING:
    import httpx

SEARCH = "https://api.search.tinyfish.ai/"
FETCH = "https://api.fetch.tinyfish.ai/"
WALLET = "https://agent.tinyfish.ai/v1/wallet"
REDIRECT_TARGET = re.compile(r"/url\?(?:[^&]*&)*?(?:q|url)=(http[^&]+)")
PAGE_ERRORS = {"page_not_found": PageNotFound, "bot_blocked": PageBlocked, "login_required": PageBlocked}


class TinyFish(Engine):
    name = "tinyfish"
    position = 10
    key_variable = "TINYFISH_API_KEY"
    key_url = "https://agent.tinyfish.ai/api-keys"

    async def usage(self, context: Context[Options]) -> Usage:
        response = await context.http.get(context.url(WALLET), headers={"X-API-Key": context.key})
        if dig(json_body(response), "error", "code") == "FEATURE_NOT_AVAILABLE":
            return Usage(detail="the account has no wallet")
        wallet = usage_body(response)
        balance = float(dig(wallet, "available_balance"))
        return Usage(
            balance=balance,
            unit=wallet.get("currency") or "USD",
            detail=f"auto-reload: {dig(wallet, 'auto_reload', 'state') or 'unknown'}",
            exhausted=False if balance > 0 else None,  # An empty wallet does not stop free calls.
        )


class TinyFishSearch(TinyFish, SearchEngine):
    rates = (Rate(30, 60), Rate(500, 3600))
    quota = Quota("daily", 12_000, utc_offset_hours=0, per_role=True)
    filters = Filters(
        ANY_FRESHNESS,
        include_domains=20,
        exclude_domains=20,
        after=True,
        before=True,
        topic=("news",),
        country=True,
        language=True,
    )

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        response = await context.http.get(
            context.url(SEARCH),
            headers={"X-API-Key": context.key},
            params=present(
                query=request.query,
                recency_minutes=request.freshness and FRESHNESS_DAYS[request.freshness] * 24 * 60,
                include_domains=",".join(request.include_domains),
                exclude_domains=",".join(request.exclude_domains),
                after_date=request.after,
                before_date=request.before,
                domain_type=request.topic,
                location=request.country,
                language=request.language,
            ),
        )
        return [
            Hit(_unwrap(item.get("url")), item.get("title"), item.get("snippet"), item.get("date"))
            for item in objects(_read(response, context).get("results"))
        ]


class TinyFishFetch(TinyFish, FetchEngine):
    rates = (Rate(150, 60),)
    quota = Quota("daily", 1000, utc_offset_hours=0, per_role=True)

    async def fetch(self, request: PageRequest, context: Context[Options]) -> Page:
        response = await context.http.post(
            context.url(FETCH),
            headers={"X-API-Key": context.key},
            json={
                "urls": [request.url],
                "format": "markdown",
                "ttl": 0,  # Otherwise a copy of any age may be served.
                "per_url_timeout_ms": min(max(int(context.page_timeout * 1000), 1), 110_000),
            },
        )
        body = _read(response, context, forbidden=RequestError)
        if failures := objects(body.get("errors", [])):
            reason, status = str(failures[0].get("error")), failures[0].get("status")
            if reason in PAGE_ERRORS:
                raise PAGE_ERRORS[reason](reason)
            raise page_error(status) if status else PageError(reason)
        if not (pages := objects(body.get("results"))):
            raise ServerError("invalid_response")
        return Page(pages[0].get("text"), pages[0].get("title"), pages[0].get("final_url"))


def _read(
    response: "httpx.Response", context: Context[Options], forbidden: type[EngineError] = ServerError
) -> dict[str, Any]:
    body = json_body(response)
    if response.is_success:
        return body
    status = response.status_code
    raise http_error(
        response,
        dig(body, "error", "message" if status in (400, 422) else "code"),
        forbidden if status == 403 else None,
        cooldown=until_midnight(context.now) if status == 402 else None,
    )


def _unwrap(url: Any) -> Any:
    """The target of a relative `/url?q=` redirect, decoded once so that `%25` survives."""
    redirect = REDIRECT_TARGET.match(url) if isinstance(url, str) else None
    return unquote(redirect[1]) if redirect else url


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [TinyFishSearch()]


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [TinyFishFetch()]
