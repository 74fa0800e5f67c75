"""Firecrawl: search, scraping and the credit balance."""

import math
import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pydantic import Field

from search_failover import (
    GOOGLE_FILTERS,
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
    QueryLimit,
    Quota,
    QuotaExhausted,
    Rate,
    SearchEngine,
    SearchRequest,
    ServerError,
    Usage,
    dig,
    google_parameters,
    hookimpl,
    http_error,
    json_body,
    keyless_error,
    objects,
    page_error,
    present,
    seconds,
    usage_body,
)

if TYPE_CHECKING:
    import httpx

API = "https://api.firecrawl.dev/v2"
SEARCH_CREDITS = 2


class FirecrawlOptions(Options):
    max_pdf_pages: int = Field(default=20, ge=1, le=10_000)
    """Each page of a PDF costs a credit."""


class Firecrawl(Engine):
    name = "firecrawl"
    position = 100
    keyless_position = 640
    key_variable = "FIRECRAWL_API_KEY"
    key_url = "https://www.firecrawl.dev/app/api-keys"
    rates = keyless_rates = (Rate(10, 60),)
    quota = Quota("monthly", 1000 // SEARCH_CREDITS)
    options = FirecrawlOptions

    async def usage(self, context: Context[FirecrawlOptions]) -> Usage:
        response = await context.http.get(context.url(f"{API}/team/credit-usage"), headers=_headers(context))
        if response.status_code == 404 and json_body(response):
            return Usage(detail="the team has no credit record")
        credits = usage_body(response).get("data")
        left, plan = float(dig(credits, "remainingCredits")), float(dig(credits, "planCredits") or 0)
        within_plan = 0 <= left <= plan  # Coupons and packs can lift the remainder above the plan.
        renewal = dig(credits, "billingPeriodEnd")
        return Usage(
            balance=left,
            used=plan - left if within_plan else None,
            limit=plan if within_plan else None,
            detail=f"renews on {renewal[:10]}" if renewal else None,
            exhausted=None if 0 < left < SEARCH_CREDITS else left <= 0,
            prepaid=max(0, left) / SEARCH_CREDITS,
        )


class FirecrawlSearch(Firecrawl, SearchEngine):
    keyless = "default"
    query_limit = QueryLimit(chars=500)
    filters = replace(GOOGLE_FILTERS, include_domains=20, exclude_domains=20, language=False)

    def filters_for(self, request: SearchRequest, keyed: bool) -> Filters:
        filters = self.filters.with_one_list(request)
        return replace(filters, freshness=(), after=False, before=False) if request.topic else filters

    def cost(self, request: SearchRequest, options: FirecrawlOptions) -> float:
        return math.ceil(request.max_results / 10)

    async def search(self, request: SearchRequest, context: Context[FirecrawlOptions]) -> list[Hit]:
        source = request.topic or "web"
        response = await context.http.post(
            context.url(f"{API}/search"),
            headers=_headers(context),
            json=present(
                query=request.query,
                limit=request.max_results,
                sources=[source],
                highlights=False,
                tbs=google_parameters(request, context.now).get("tbs"),
                country=request.country,
                includeDomains=request.include_domains,
                excludeDomains=request.exclude_domains,
            ),
        )
        data = _data(response, context)
        return [
            Hit(
                item.get("url"),
                item.get("title"),
                item.get("description") or item.get("snippet"),
                item.get("date"),
            )
            for item in objects(data.get(source))
        ]


class FirecrawlFetch(Firecrawl, FetchEngine):
    keyless = "opt_in"

    def cost(self, request: PageRequest, options: FirecrawlOptions) -> float:
        is_pdf = urlsplit(request.url).path.lower().endswith(".pdf")
        return (options.max_pdf_pages if is_pdf else 1) / SEARCH_CREDITS

    async def fetch(self, request: PageRequest, context: Context[FirecrawlOptions]) -> Page:
        max_pages = context.options.max_pdf_pages
        response = await context.http.post(
            context.url(f"{API}/scrape"),
            headers=_headers(context),
            json={
                "url": request.url,
                "formats": ["markdown"],
                "onlyMainContent": True,
                "parsers": [{"type": "pdf", "maxPages": max_pages}],
                "timeout": min(max(int(context.page_timeout * 1000), 1000), 300_000),
                # By default it serves two-day-old copies, indexes the page and ignores bad certificates.
                "maxAge": 0,
                "storeInCache": False,
                "skipTlsVerification": False,
            },
        )
        data = _data(response, context, scraping=True)
        status, title, pages = (dig(data, "metadata", name) for name in ("statusCode", "title", "numPages"))
        if isinstance(status, int) and status >= 400:
            raise page_error(status)
        if pages == max_pages and dig(data, "metadata", "totalPages") != pages:
            context.notes.append(
                f"firecrawl read only the first {max_pages} PDF pages (option max_pdf_pages)."
            )
        title = title[0] if isinstance(title, list) and title else title
        return Page(data.get("markdown"), title, dig(data, "metadata", "url"))


def _headers(context: Context[FirecrawlOptions]) -> dict[str, str]:
    return {"Authorization": f"Bearer {context.key}"} if context.key else {}


def _data(
    response: "httpx.Response", context: Context[FirecrawlOptions], *, scraping: bool = False
) -> dict[str, Any]:
    body = json_body(response)
    if not response.is_success or body.get("success") is False:
        raise _error(response, body, keyless=not context.key, scraping=scraping)
    if body.get("success") is not True or not isinstance(data := body.get("data"), dict):
        raise ServerError("invalid_response")
    if not data:
        # That may be this one request's doing, so the rest is short.
        raise ServerError("its back end gave no answer", cooldown=5)
    return data


def _error(response: "httpx.Response", body: dict[str, Any], *, keyless: bool, scraping: bool) -> EngineError:
    """The class of a failure. Texts about limits are withheld: they urge the reader to sign up or pay."""
    status, code, text = response.status_code, body.get("code"), str(body.get("error", ""))
    if status == 429:
        return _limit_error(response, body, text, keyless=keyless)
    if keyless and (status == 401 or (status == 403 and (not scraping or "looks suspicious" in text))):
        return keyless_error(response)
    if scraping and (status in (403, 408) or str(code).startswith("SCRAPE_")):
        return http_error(response, code or "the page could not be scraped", PageError)
    return http_error(
        response, text if status in (400, 413, 422) else code, AuthFailure if status == 403 and body else None
    )


def _limit_error(
    response: "httpx.Response", body: dict[str, Any], text: str, *, keyless: bool
) -> EngineError:
    wait = seconds(body.get("retry_after_seconds"))
    if body.get("reason") == "credits":
        return http_error(response, kind=QuotaExhausted, retry_after=wait)
    if keyless:
        return keyless_error(response, wait)
    if wait is None and "retry-after" not in response.headers:
        named = re.search(r"retry after (\d+)s", text, re.IGNORECASE)
        wait = seconds(named and named[1])
    return http_error(response, retry_after=wait)


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [FirecrawlSearch()]


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [FirecrawlFetch()]
