"""You.com: search and page contents through its API, and search without a key through its MCP server."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from search_failover import (
    ANY_FRESHNESS,
    Context,
    Engine,
    FetchEngine,
    Filters,
    Hit,
    Options,
    Page,
    PageRequest,
    Quota,
    RequestError,
    SearchEngine,
    SearchRequest,
    ServerError,
    call_tool,
    date_range,
    dig,
    hookimpl,
    http_error,
    joined,
    json_body,
    language_code,
    objects,
    present,
)

if TYPE_CHECKING:
    import httpx

API = "https://ydc-index.io/v1"
MCP = "https://api.you.com/mcp?profile=free"
COUNTRIES = """
AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE TR TW US ZA
"""
LANGUAGES = """
ar bg bn ca cs da de el en es et eu fi fr gl gu he hi hr hu is it ja kn ko lt lv ml mr ms nb nl no pa pl pt ro
ru sk sl sr sv ta te th tr uk vi zh
"""


class YouCom(Engine):
    name = "youcom"
    aliases = ("you",)
    position = 150
    keyless_position = 650
    key_variable = "YDC_API_KEY"
    key_url = "https://you.com/platform"
    quota = Quota("one_time", 2000)  # The $10 that every account starts with.
    keyless_quota = Quota("daily", 100, utc_offset_hours=0)


class YouComSearch(YouCom, SearchEngine):
    keyless = "default"
    filters = Filters(
        ANY_FRESHNESS,
        include_domains=500,
        exclude_domains=500,
        after=True,
        before=True,
        country=COUNTRIES.split(),
        language=LANGUAGES.split(),
    )

    def filters_for(self, request: SearchRequest, keyed: bool) -> Filters:
        return self.filters.with_one_list(request) if keyed else Filters(ANY_FRESHNESS)

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        period = date_range(request, context.now, "{}to{}") or request.freshness
        fields = present(query=request.query, count=request.max_results, freshness=period)
        if context.key:
            body = json_body(await _post(context, "/search", fields | _keyed_filters(request)))
        else:
            result = await call_tool(context, MCP, "you-search", fields)
            if not (body := result.json() or {}):
                raise result.error()
        if not isinstance(sections := body.get("results"), dict):
            raise ServerError("invalid_response")
        return [_hit(item) for name in ("web", "news") for item in objects(sections.get(name, []))]


class YouComFetch(YouCom, FetchEngine):
    def cost(self, request: PageRequest, options: Options) -> float:
        return 1 / 5

    async def fetch(self, request: PageRequest, context: Context[Options]) -> Page:
        fields = {
            "urls": [request.url],
            "formats": ["markdown"],
            "crawl_timeout": min(max(int(context.page_timeout), 1), 60),
            "max_age": 0,  # Otherwise a copy of any age may be served.
        }
        response = await _post(context, "/contents", fields)
        pages = None
        with suppress(ValueError, RecursionError):
            pages = response.json()  # A bare list.
        page, *_ = objects(pages) or [{}]
        return Page(page.get("markdown"), page.get("title"), page.get("url"))


def _keyed_filters(request: SearchRequest) -> dict[str, Any]:
    portuguese = "pt-pt" if request.country == "PT" else "pt-br"
    language = language_code(request, zh="zh-hans", zh_hant="zh-hant", no="nb", pt=portuguese)
    return present(
        include_domains=request.include_domains,
        exclude_domains=request.exclude_domains,
        country=request.country,
        language=language and language.upper(),
    )


async def _post(context: Context[Options], path: str, fields: dict[str, Any]) -> "httpx.Response":
    response = await context.http.post(
        context.url(API + path), headers={"X-API-Key": context.key}, json=fields
    )
    if response.is_success:
        return response
    if response.status_code == 403 and json_body(response):
        # A key may be for one role alone, and must not lose the other.
        raise http_error(response, "the key lacks this scope", RequestError)
    raise http_error(response)


def _hit(item: dict[str, Any]) -> Hit:
    text = joined(item.get("snippets")) or joined(dig(item, "contents", "highlights"))
    return Hit(
        item.get("url"), item.get("title"), joined([item.get("description"), text]), item.get("page_age")
    )


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [YouComSearch()]


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [YouComFetch()]
