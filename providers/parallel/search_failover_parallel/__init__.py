"""Parallel: search and page extraction, through its API with a key and its MCP server without."""

from typing import Any

from search_failover import (
    Context,
    Engine,
    FetchEngine,
    Filters,
    Hit,
    Options,
    Page,
    PageRequest,
    Quota,
    Rate,
    SearchEngine,
    SearchRequest,
    ServerError,
    call_tool,
    dig,
    hookimpl,
    http_error,
    joined,
    json_body,
    objects,
    page_error,
    present,
)

API = "https://api.parallel.ai/v1"
MCP = "https://search.parallel.ai/mcp"
KEYWORD_CHARS = 200
LEAST_MAX_AGE_S = 600


class Parallel(Engine):
    name = "parallel"
    position = 140
    keyless_position = 630
    key_variable = "PARALLEL_API_KEY"
    key_url = "https://platform.parallel.ai"
    rates = (Rate(600, 60),)
    # Use past the $5 of credit is billed, and the day on which it renews is not known.
    quota = Quota("monthly", 5000, rolling=True)
    retention = "none"


class ParallelSearch(Parallel, SearchEngine):
    keyless = "default"
    filters = Filters(include_domains=200, exclude_domains=200, after=True, country=True)

    def filters_for(self, request: SearchRequest, keyed: bool) -> Filters:
        return self.filters.with_one_list(request) if keyed else Filters()

    def cost(self, request: SearchRequest, options: Options) -> float:
        return 1 + max(request.max_results - 10, 0)  # A result past the tenth costs as much as a search.

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        wanted = {"objective": request.query, "search_queries": [request.query[:KEYWORD_CHARS]]}
        if context.key:
            # The default mode costs five times as much.
            fields = {**wanted, "mode": "fast", "advanced_settings": _settings(request, context)}
            body = await _post(context, "/search", fields)
        else:
            body = await _call(context, "web_search", wanted)
        return [
            Hit(item.get("url"), item.get("title"), joined(item.get("excerpts")), item.get("publish_date"))
            for item in objects(body.get("results"))
        ]


class ParallelFetch(Parallel, FetchEngine):
    keyless = "opt_in"

    async def fetch(self, request: PageRequest, context: Context[Options]) -> Page:
        if context.key:
            live = {
                "max_age_seconds": LEAST_MAX_AGE_S,
                "disable_cache_fallback": True,
                "timeout_seconds": context.page_timeout,
            }
            settings = {"full_content": True, "fetch_policy": live}
            body = await _post(context, "/extract", {"urls": [request.url], "advanced_settings": settings})
        else:
            body = await _call(context, "web_fetch", {"urls": [request.url], "full_content": True})
        if failures := objects(body.get("errors") or []):
            raise page_error(failures[0].get("http_status_code"), str(failures[0].get("error_type")))
        if not (pages := objects(body.get("results"))):
            raise ServerError("invalid_response")
        page = pages[0]
        if not (text := page.get("full_content")):
            text = joined(page.get("excerpts"))
            context.notes.append("parallel gave only excerpts of this page.")
        return Page(text, page.get("title"), page.get("url"), page.get("publish_date"))


def _settings(request: SearchRequest, context: Context[Options]) -> dict[str, Any]:
    sources = present(
        include_domains=request.include_domains,
        exclude_domains=request.exclude_domains,
        after_date=request.after and f"{request.after}",
    )
    return present(
        max_results=request.max_results,
        excerpt_settings={"max_chars_per_result": context.snippet_chars(request)},
        source_policy=sources or None,
        location=request.country and request.country.lower(),
    )


async def _post(context: Context[Options], path: str, fields: dict[str, Any]) -> dict[str, Any]:
    response = await context.http.post(
        context.url(API + path), headers={"x-api-key": context.key}, json=fields
    )
    body = json_body(response)
    if response.is_success:
        return body
    raise http_error(response, dig(body, "error", "message") if response.status_code in (400, 422) else None)


async def _call(context: Context[Options], tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    result = await call_tool(context, MCP, tool, arguments)
    if (body := result.json()) is None:
        raise result.error()
    return body


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [ParallelSearch()]


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [ParallelFetch()]
