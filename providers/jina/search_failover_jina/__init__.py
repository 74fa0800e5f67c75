"""Jina: search, and pages through its Reader."""

import math
import re
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pydantic import Field

from search_failover import (
    GOOGLE_FILTERS,
    AuthFailure,
    Context,
    Engine,
    EngineError,
    FetchEngine,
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
    date_operators,
    google_parameters,
    hookimpl,
    http_error,
    json_body,
    keyless_error,
    objects,
    page_error,
    present,
    site_operators,
)

if TYPE_CHECKING:
    import httpx

SEARCH, READER = "https://s.jina.ai/", "https://r.jina.ai/"
SEARCH_TOKENS = 10_000
NEWS_COST = 5
OVER_BUDGET = 409
SITE_ERROR = re.compile(r"Target URL returned error (\d{3})")
KINDS: dict[int, type[EngineError]] = {
    400: RequestError,
    401: AuthFailure,
    402: QuotaExhausted,
    422: RequestError,
    429: RateLimited,
    451: RequestError,
}


class JinaOptions(Options):
    max_page_tokens: int = Field(default=50_000, ge=1000)
    """A page costs its length, and a longer one is refused free of charge."""


class Jina(Engine):
    name = "jina"
    position = 160
    key_variable = "JINA_API_KEY"
    key_url = "https://jina.ai/api-dashboard"
    quota = Quota("one_time", 10_000_000 // SEARCH_TOKENS)
    options = JinaOptions


class JinaSearch(Jina, SearchEngine):
    rates = (Rate(100, 60),)
    filters = replace(GOOGLE_FILTERS, freshness=())

    def cost(self, request: SearchRequest, options: JinaOptions) -> float:
        return math.ceil(request.max_results / 10) * (NEWS_COST if request.topic else 1)

    def operators(self, request: SearchRequest, now: datetime) -> str:
        return f"{site_operators(request)} {date_operators(request, now)}".strip()

    async def search(self, request: SearchRequest, context: Context[JinaOptions]) -> list[Hit]:
        google = google_parameters(request, context.now)
        fields = present(
            q=request.query,
            num=request.max_results,
            type=request.topic,
            gl=google.get("gl"),
            hl=google.get("hl"),
        )
        # Otherwise every result is read, and charged for.
        response = await _post(context, SEARCH, {"X-Respond-With": "no-content"}, fields)
        body = json_body(response)
        if _code(response, body) == 422 and str(body.get("message")).startswith("No search results"):
            return []
        return [
            Hit(item.get("url"), item.get("title"), item.get("description"), item.get("date"))
            for item in objects(_data(response, body, context))
        ]


class JinaFetch(Jina, FetchEngine):
    keyless = "opt_in"
    rates = (Rate(500, 60),)
    keyless_rates = (Rate(20, 60),)

    def cost(self, request: PageRequest, options: JinaOptions) -> float:
        return options.max_page_tokens / SEARCH_TOKENS

    async def fetch(self, request: PageRequest, context: Context[JinaOptions]) -> Page:
        headers = {
            "X-Timeout": str(min(max(int(context.page_timeout), 1), 180)),
            "X-Token-Budget": str(context.options.max_page_tokens),
            "X-Retain-Images": "none",
            "X-No-Cache": "true",
            "DNT": "1",  # Keeps the page out of Jina's cache and logs.
        }
        response = await _post(context, READER, headers, {"url": request.url})
        body = json_body(response)
        if (code := _code(response, body)) == OVER_BUDGET:
            raise PageError("the page is longer than the option max_page_tokens allows")
        if code in (422, 451):
            raise http_error(response, body.get("name"), PageError)
        if not isinstance(page := _data(response, body, context), dict):
            raise ServerError("invalid_response")
        # The site's own error page comes as a success.
        warned = SITE_ERROR.search(str(page.get("warning")))
        status = int(warned[1]) if warned else page.get("httpStatus")
        if isinstance(status, int) and status >= 400:
            raise page_error(status)
        return Page(page.get("content"), page.get("title"), page.get("url"), page.get("publishedTime"))


async def _post(
    context: Context[JinaOptions], url: str, headers: dict[str, str], fields: dict[str, Any]
) -> "httpx.Response":
    bearer = {"Authorization": f"Bearer {context.key}"} if context.key else {}
    headers = {"Accept": "application/json", **bearer, **headers}
    return await context.http.post(context.url(url), headers=headers, json=fields)


def _code(response: "httpx.Response", body: dict[str, Any]) -> int:
    """An error may come inside a 200."""
    code = body.get("code")
    return code if response.is_success and isinstance(code, int) else response.status_code


def _data(response: "httpx.Response", body: dict[str, Any], context: Context[JinaOptions]) -> Any:
    if (code := _code(response, body)) == 200:
        return body.get("data")
    if not context.key and not response.is_success:
        raise keyless_error(response)
    raise http_error(response, body.get("name"), KINDS.get(code))


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [JinaSearch()]


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [JinaFetch()]
