"""A SearXNG instance of the user's own, through its JSON API."""

import re
from datetime import datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin, urlsplit

from search_failover import (
    ANY_FRESHNESS,
    AuthFailure,
    Context,
    EngineError,
    Filters,
    Hit,
    Options,
    RateLimited,
    RequestError,
    SearchEngine,
    SearchRequest,
    ServerError,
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
COMMAND = re.compile(r"(?<!\S)[!:<]\S+")
SUSPENSIONS_S = {"captcha": 3600, "too many requests": 180}
LIMITER_WINDOW_S = 3600


class SearXNG(SearchEngine):
    name = "searxng"
    position = 90
    base_url_variable = "SEARXNG_URL"
    filters = Filters(ANY_FRESHNESS, include_domains=1)

    def operators(self, request: SearchRequest, now: datetime) -> str:
        return site_operators(request)

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        response = await context.http.get(
            context.url("/search"),
            params=present(
                q=COMMAND.sub(r'"\g<0>"', request.query),
                format="json",
                categories="general",
                time_range=request.freshness,
                language=request.language,
            ),
        )
        body = json_body(response)
        if not response.is_success:
            raise _error(response, body)
        results = objects(body.get("results"))
        if not results and (failed := body.get("unresponsive_engines")):
            raise _incomplete(failed)
        return [
            Hit(item.get("url"), item.get("title"), item.get("content"), item.get("publishedDate"))
            for item in results
        ]


def _error(response: "httpx.Response", body: dict[str, Any]) -> EngineError:
    if response.status_code == 403:
        return http_error(response, "JSON is off: add json to search.formats in settings.yml", AuthFailure)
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
    """No results while some of the instance's engines failed, which proves nothing about the web."""
    pairs = failed if isinstance(failed, list) else []
    reasons = "; ".join(": ".join(map(str, pair)) for pair in pairs if isinstance(pair, list))
    detail = f"unresponsive_engines {reasons}"
    waits = [wait for reason, wait in SUSPENSIONS_S.items() if reason in reasons.lower()]
    return RateLimited(detail, cooldown=min(waits)) if waits else ServerError(detail)


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [SearXNG()]
