"""DuckDuckGo, through its page for browsers without JavaScript."""

import re
from dataclasses import replace
from datetime import datetime

from search_failover import (
    ANY_FRESHNESS,
    BROWSER_HANDSHAKE,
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
    hookimpl,
    http_error,
    present,
    site_operators,
)
from search_failover_duckduckgo.regions import COUNTRIES, languages_in, region_of

ENDPOINT = "https://html.duckduckgo.com/html/"
# As the page's own form is sent. The first two matter only where Chrome's handshake is not available:
# there, Chrome's User-Agent is reported to pass; Firefox's, or a hand-set Content-Type, to fail.
HEADERS = {
    "User-Agent": "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/150.0.0.0 Safari/537.36",
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "en-US,en;q=0.9",
    "Origin": "https://html.duckduckgo.com",
    "Referer": "https://html.duckduckgo.com/",
    "Sec-Fetch-Site": "same-origin",
}
BLOCK_S = 3600
LONGEST_QUERY = 499
BANG = re.compile(r"(?<!\S)!+(\S*)")


class DuckDuckGo(SearchEngine):
    name = "duckduckgo"
    aliases = ("ddg",)
    position = 110
    keyless_position = 660
    rates = (Rate(1, 2),)
    cooldown_max_s = 6 * 3600
    query_limit = QueryLimit(chars=LONGEST_QUERY)
    filters = Filters(
        ANY_FRESHNESS, include_domains=1, exclude_domains=5, country=COUNTRIES, language=languages_in(None)
    )

    def filters_for(self, request: SearchRequest, keyed: bool) -> Filters:
        return replace(self.filters, language=languages_in(request.country))

    def operators(self, request: SearchRequest, now: datetime) -> str:
        return site_operators(request)

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        from search_failover_duckduckgo.page import ResultsPage  # It loads the HTML parser.

        form = present(
            q=_without_bangs(request.query),
            kl=region_of(request),
            df=request.freshness and request.freshness[0],
        )
        response = await context.http.post(
            context.url(ENDPOINT), headers=HEADERS, data={**form, "b": ""}, extensions=BROWSER_HANDSHAKE
        )
        page = ResultsPage(response.text)
        if response.status_code in (202, 403, 429) or page.is_challenge():
            raise http_error(response, "bot challenge", RateLimited, cooldown=BLOCK_S)
        if not response.is_success:
            raise http_error(response, kind=RequestError if response.is_redirect else None)
        return page.hits()


def _without_bangs(query: str) -> str:
    """A `!word` would redirect, so it is quoted or, with no room for quotes, loses its mark."""
    quoted = BANG.sub(r"'\g<0>'", query)
    return quoted if len(quoted) <= LONGEST_QUERY else BANG.sub(r"\1", query)


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [DuckDuckGo()]
