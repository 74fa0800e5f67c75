"""Exa: search and page contents, with a key or without."""

from datetime import datetime, timedelta
from typing import Any

from search_failover import (
    ANY_FRESHNESS,
    FRESHNESS_DAYS,
    AuthFailure,
    Context,
    Engine,
    EngineError,
    FetchEngine,
    Filters,
    Hit,
    Options,
    Page,
    PageError,
    PageRequest,
    Quota,
    Rate,
    RequestError,
    SearchEngine,
    SearchRequest,
    ServerError,
    dig,
    hookimpl,
    http_error,
    joined,
    json_body,
    objects,
    page_error,
    present,
)
from search_failover_exa import hosted

API = "https://api.exa.ai"
PAGE_COST = 1 / 7  # A page, or a result past the tenth, costs $0.001; a search $0.007.
TAGS: dict[str, type[EngineError]] = {
    "X402_PAYMENT_REQUIRED": AuthFailure,
    "TEAM_BLOCKED": AuthFailure,
    "NO_CONTENT_FOUND": PageError,
    "ROBOTS_FILTER_FAILED": PageError,
    "FETCH_DOCUMENT_ERROR": PageError,
}
COOLDOWNS_S = {429: 1, 503: 10}


class Exa(Engine):
    name = "exa"
    position = 80
    keyless_position = 620
    key_variable = "EXA_API_KEY"
    key_url = "https://dashboard.exa.ai/api-keys"
    rates = (Rate(10, 1.05),)
    quota = Quota("monthly", 800)
    keyless_rates = (Rate(2, 1),)
    keyless_quota = Quota("daily", 50, utc_offset_hours=0)

    async def _post(self, context: Context[Options], path: str, fields: dict[str, Any]) -> dict[str, Any]:
        response = await context.http.post(
            context.url(API + path), headers={"x-api-key": context.key}, json=fields
        )
        body = json_body(response)
        if response.is_success:
            return body
        status, tag, text = response.status_code, body.get("tag"), body.get("error")
        if "x-api-key" in str(text) and status == 400:
            raise http_error(response, "the key is invalid", AuthFailure)
        kind = TAGS.get(str(tag), RequestError if status == 403 and body else None)
        raise http_error(response, text if status == 400 else tag, kind, cooldown=COOLDOWNS_S.get(status))


class ExaSearch(Exa, SearchEngine):
    keyless = "default"
    filters = Filters(
        ANY_FRESHNESS,
        include_domains=100,
        exclude_domains=100,
        after=True,
        before=True,
        topic=("news",),
        country=True,
    )

    def filters_for(self, request: SearchRequest, keyed: bool) -> Filters:
        return self.filters.with_one_list(request)

    def cost(self, request: SearchRequest, options: Options) -> float:
        return 1 + max(request.max_results - 10, 0) * PAGE_COST

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        fields = present(
            query=request.query,
            numResults=request.max_results,
            type="auto",
            includeDomains=request.include_domains,
            excludeDomains=request.exclude_domains,
            startPublishedDate=_start(request, context.now),
            endPublishedDate=request.before and f"{request.before}T23:59:59.999Z",
            category=request.topic,
            userLocation=request.country,
        )
        chars = context.snippet_chars(request)
        if context.key:
            fields["contents"] = {"highlights": {"maxCharacters": chars}}
            results = (await self._post(context, "/search", fields)).get("results")
        else:
            results = await hosted.search(context, fields, chars)
        return [
            Hit(item.get("url"), item.get("title"), joined(item.get("highlights")), item.get("publishedDate"))
            for item in objects(results)
        ]


class ExaFetch(Exa, FetchEngine):
    keyless = "opt_in"

    def cost(self, request: PageRequest, options: Options) -> float:
        return PAGE_COST

    async def fetch(self, request: PageRequest, context: Context[Options]) -> Page:
        if not context.key:
            return await hosted.fetch(context, request.url)
        fields = {
            "urls": [request.url],
            "text": True,
            "maxAgeHours": 0,  # Otherwise a copy of any age may be served.
            "livecrawlTimeout": max(int(context.page_timeout * 1000), 1),
        }
        body = await self._post(context, "/contents", fields)
        for status in objects(body.get("statuses", [])):
            if status.get("status") == "error":
                tag = str(dig(status, "error", "tag") or "the page could not be read")
                raise page_error(dig(status, "error", "httpStatusCode") or hosted.SITE_STATUSES.get(tag), tag)
        if not (pages := objects(body.get("results"))):
            raise ServerError("invalid_response")
        return Page(pages[0].get("text"), pages[0].get("title"), pages[0].get("url"))


def _start(request: SearchRequest, now: datetime) -> str | None:
    if request.freshness:
        return f"{now - timedelta(FRESHNESS_DAYS[request.freshness]):%Y-%m-%dT%H:%M:%S}.000Z"
    return f"{request.after}T00:00:00.000Z" if request.after else None


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [ExaSearch()]


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [ExaFetch()]
