"""Keenable: search and page fetching, with a key or without."""

import re
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from search_failover import (
    AuthFailure,
    Context,
    Engine,
    FetchEngine,
    Filters,
    Hit,
    Options,
    Page,
    PageError,
    PageRequest,
    Quota,
    Rate,
    SearchEngine,
    SearchRequest,
    hookimpl,
    http_error,
    json_body,
    keyless_error,
    objects,
    page_error,
    present,
)

if TYPE_CHECKING:
    import httpx

API = "https://api.keenable.ai/v1"
PAGE_CHARS = 50_000
LAST_TIMESTAMP = 2**32
ABOUT_THE_KEY = re.compile("api.?key|authenticat", re.IGNORECASE)


class Keenable(Engine):
    name = "keenable"
    position = 120
    keyless_position = 610
    key_variable = "KEENABLE_API_KEY"
    key_url = "https://keenable.ai/console"
    rates = (Rate(10, 1),)
    quota = Quota("monthly", 100_000, rolling=True)
    keyless_rates = (Rate(10, 1), Rate(1000, 3600))
    keyless_quota = Quota(per_role=True)


class KeenableSearch(Keenable, SearchEngine):
    keyless = "default"
    filters = Filters(include_domains=1, after=True, before=True)

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        fields = present(
            query=request.query,
            max_results=request.max_results,
            snippet_max_length=context.snippet_chars(request),
            site="".join(request.include_domains),
            published_after=request.after and f"{request.after}",
            published_before=request.before and f"{request.before}",
        )
        response = await _send(context, "POST", "search", json=fields)
        return [
            Hit(
                item.get("url"),
                item.get("title"),
                item.get("snippet") or item.get("description"),
                item.get("published_at"),
            )
            for item in objects(_read(response, context).get("results"))
        ]


class KeenableFetch(Keenable, FetchEngine):
    keyless = "opt_in"

    async def fetch(self, request: PageRequest, context: Context[Options]) -> Page:
        # Unless it is live, the page is the index's copy, of any age.
        fields = {"url": request.url, "live": True, "max_chars": PAGE_CHARS}
        response = await _send(context, "GET", "fetch", params=fields)
        status, error = response.status_code, json_body(response).get("error")
        if error and (status == 404 or (status == 403 and "upstream" in response.text.lower())):
            raise page_error(status)
        if status == 422:
            raise PageError("the page could not be read")
        page = _read(response, context)
        if page.get("truncated") or len(str(page.get("content"))) >= PAGE_CHARS:
            context.notes.append(f"keenable read only the page's first {PAGE_CHARS} characters.")
        return Page(
            page.get("content"), page.get("title"), page.get("url"), _moment(page.get("published_at"))
        )


async def _send(context: Context[Options], method: str, endpoint: str, **fields: Any) -> "httpx.Response":
    url = f"{API}/{endpoint}" if context.key else f"{API}/{endpoint}/public"
    headers = {"X-API-Key": context.key} if context.key else {"X-Keenable-Title": "search-failover"}
    return await context.http.request(method, context.url(url), headers=headers, **fields)


def _read(response: "httpx.Response", context: Context[Options]) -> dict[str, Any]:
    body, status = json_body(response), response.status_code
    if response.is_success:
        return body
    if status == 400:
        # A key of the wrong shape gets 400 too. The message is left out then, as it may quote the key.
        if context.key and ABOUT_THE_KEY.search(
            f"{body.get('error')} {body.get('message')} {body.get('code')}"
        ):
            raise http_error(response, kind=AuthFailure)
        raise http_error(response, body.get("message") or body.get("error"))
    if not context.key:
        raise keyless_error(response)
    raise http_error(response, kind=AuthFailure if status == 403 and body else None)


def _moment(published: Any) -> Any:
    """A page's date may be in Unix seconds."""
    in_seconds = isinstance(published, int) and 0 < published < LAST_TIMESTAMP
    return datetime.fromtimestamp(published, UTC) if in_seconds else published


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [KeenableSearch()]


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [KeenableFetch()]
