"""DuckDuckGo, through its page for browsers without JavaScript."""

import re
from datetime import datetime
from typing import TYPE_CHECKING
from urllib.parse import unquote

from search_failover import (
    ANY_FRESHNESS,
    Context,
    Filters,
    Hit,
    Options,
    QueryLimit,
    Rate,
    RateLimited,
    RequestError,
    SearchEngine,
    SearchRequest,
    ServerError,
    hookimpl,
    http_error,
    present,
    site_operators,
)

if TYPE_CHECKING:
    from turbohtml import Element

ENDPOINT = "https://html.duckduckgo.com/html/"
# With httpx, Chrome's User-Agent is reported to pass; Firefox's, or a hand-set Content-Type, to fail.
HEADERS = {
    "User-Agent": "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/150.0.0.0 Safari/537.36",
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "en-US,en;q=0.9",
    "Referer": "https://html.duckduckgo.com/",
}
REGIONS = {"zh": "cn-zh", "ja": "jp-jp", "ko": "kr-kr"}
BLOCK_S = 3600
BANG = re.compile(r"(?<!\S)!\S*")
WRAPPED_LINK = re.compile(r"(?:(?:https?:)?//duckduckgo\.com)?/l/\?(?:[^&]*&)*?uddg=([^&]+)")
AD_LINK = re.compile(r"(?:https?:)?//(?:duckduckgo\.com/y\.js|(?:www\.)?bing\.com/aclick)")


class DuckDuckGo(SearchEngine):
    name = "duckduckgo"
    aliases = ("ddg",)
    position = 110
    rates = (Rate(1, 2),)
    cooldown_max_s = 6 * 3600
    query_limit = QueryLimit(chars=450)  # Of 499, leaving room to quote bangs.
    filters = Filters(ANY_FRESHNESS, include_domains=1, exclude_domains=5)

    def operators(self, request: SearchRequest, now: datetime) -> str:
        return site_operators(request)

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        from turbohtml import parse

        form = present(
            q=BANG.sub(r"'\g<0>'", request.query),
            kl=REGIONS.get(request.language or "", "wt-wt"),
            df=request.freshness and request.freshness[0],
        )
        response = await context.http.post(context.url(ENDPOINT), headers=HEADERS, data={**form, "b": ""})
        page = parse(response.text)
        if response.status_code in (202, 403, 429) or page.select_one(
            "#challenge-form, .anomaly-modal__title"
        ):
            raise http_error(response, "bot challenge", RateLimited, cooldown=BLOCK_S)
        if not response.is_success:
            raise http_error(response, kind=RequestError if response.is_redirect else None)
        results = page.select(".web-result:not(.result--ad):not(.result--no-result)")
        hits = [hit for hit in map(_hit, results) if not AD_LINK.match(hit.url)]
        if not hits and not page.select_one(".result--no-result, .no-results, .no-results__message"):
            raise ServerError("unknown_page")
        return hits


def _hit(result: "Element") -> Hit:
    link, snippet = result.select_one("a.result__a"), result.select_one(".result__snippet")
    date = result.select_one(".result__extras__url > span:not([class])")
    url = (link and link.attr("href")) or ""
    wrapped = WRAPPED_LINK.match(url)
    return Hit(
        unquote(wrapped[1]) if wrapped else url,
        link and link.inner_html,
        snippet and snippet.inner_html,
        date and date.text.strip()[:10],
    )


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [DuckDuckGo()]
