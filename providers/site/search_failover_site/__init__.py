"""The `site` engine for search-failover: searches one site by reading its pages."""

from search_failover import Context, Filters, Hit, Options, SearchEngine, SearchRequest, hookimpl


class Site(SearchEngine):
    name = "site"
    position = 700
    crawls = True
    timeout_ms = 15_000
    filters = Filters(include_domains=20, exclude_domains=20)

    async def search(self, request: SearchRequest, context: Context[Options]) -> list[Hit]:
        from search_failover_site.searching import search_sites

        return await search_sites(request, context)


@hookimpl
def search_engines() -> list[SearchEngine]:
    return [Site()]
