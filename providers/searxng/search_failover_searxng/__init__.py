"""A SearXNG instance of the user's own, through its JSON API."""

import re
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin, urlsplit

from search_failover import (
    ANY_FRESHNESS,
    Context,
    EngineError,
    Filters,
    Hit,
    Options,
    RateLimited,
    RequestError,
    SearchEngine,
    SearchRequest,
    hookimpl,
    http_error,
    json_body,
    objects,
    present,
    site_operators,
)

if TYPE_CHECKING:
    import httpx

# Unquoted, such a word would pick an engine, a language or a timeout, or redirect off-site.
COMMAND = re.compile(r"(?<!\S)[!?:<]\S+")
LIMITER_WINDOW_S = 3600


class SearXNG(SearchEngine):
    name = "searxng"
    position = 90
    base_url_variable = "SEARXNG_URL"
    filters = Filters(ANY_FRESHNESS, include_domains=1, topic=("news",), country=True, language=True)

    def filters_for(self, request: SearchRequest, keyed: bool) -> Filters:
        # A country is only ever part of a language, as in `de-CH`.
        return self.filters if request.language else replace(self.filters, country=False)

    def operators(self, request: SearchRequest, now: datetime) -> str:
        return site_operators(request)

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        category = request.topic or "general"
        response = await context.http.get(
            context.url("/search"),
            params=present(
                q=COMMAND.sub(r'"\g<0>"', request.query),
                format="json",
                categories=category,
                time_range=request.freshness,
                language=_language(request),
                locale="en",  # Of the reasons in `unresponsive_engines`.
            ),
        )
        body = json_body(response)
        if not response.is_success:
            raise _error(response, body)
        results = objects(body.get("results"))
        if not results and (failed := body.get("unresponsive_engines")):
            raise _incomplete(failed)
        if not results and (request.freshness or request.topic):
            await _check_that_it_searched(request, category, context)
        return [
            Hit(item.get("url"), item.get("title"), item.get("content"), item.get("publishedDate"))
            for item in results
        ]


def _language(request: SearchRequest) -> str | None:
    country = request.country or ("TW" if request.traditional else None)
    return "-".join(filter(None, (request.language, country))) or None


async def _check_that_it_searched(request: SearchRequest, category: str, context: Context[Options]) -> None:
    """An instance passes in silence over the engines that cannot apply a filter, even if that is all."""
    engines = json_body(await context.http.get(context.url("/config"))).get("engines")
    if not any(
        engine.get("enabled")
        and isinstance(engine.get("categories"), list)
        and category in engine["categories"]
        and (engine.get("time_range_support") or not request.freshness)
        for engine in objects(engines or [])
    ):
        asked = " with ".join(present(topic=request.topic, freshness=request.freshness))
        raise RequestError(f"none of the instance's engines is known to support {asked}")


def _error(response: "httpx.Response", body: dict[str, Any]) -> EngineError:
    if response.status_code == 403:
        return http_error(response, "JSON is off: add json to search.formats in settings.yml", RequestError)
    if response.status_code == 404:
        return http_error(response, "the URL should be the instance's front page, without /search")
    if response.status_code == 429:
        return http_error(response, "refused by the instance's limiter", cooldown=LIMITER_WINDOW_S)
    if not response.is_redirect:
        return http_error(response, body.get("error"))
    target = urlsplit(urljoin(str(response.url), response.headers.get("location", "")))
    if response.status_code in (301, 307, 308):
        return http_error(response, f"the instance has moved to {target.scheme}://{target.hostname}")
    if target.hostname == response.url.host:
        return http_error(response, "the instance's limiter suspects a bot", RateLimited)
    return http_error(response, "the query redirects to another site", RequestError)


def _incomplete(failed: Any) -> EngineError:
    """No results while some of its engines failed proves nothing. The instance rests those itself."""
    pairs = failed if isinstance(failed, list) else []
    reasons = "; ".join(": ".join(map(str, pair)) for pair in pairs if isinstance(pair, list))
    return RequestError(f"no results, but some of its engines failed: {reasons}")


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [SearXNG()]
