"""Open WebUI's own retrieval functions, unchanged."""

from given import ADDRESS, LONG, LONG_PAGE, SEARXNG, SHORT, TOKEN, URLS, raises


async def check_searxng():
    from open_webui.retrieval.web.searxng import search_searxng

    assert [it.link for it in await search_searxng(f"{SEARXNG}/search?q=<query>", "tides", 5)] == URLS
    with raises("503"):
        await search_searxng(SEARXNG, "doomed", 5)


def check_tavily():
    from open_webui.retrieval.loaders.tavily import TavilyLoader
    from open_webui.retrieval.web.tavily import search_tavily

    assert [it.link for it in search_tavily(TOKEN, "tides", 5)] == URLS
    with raises("503"):
        search_tavily(TOKEN, "doomed", 5)
    pages = TavilyLoader(URLS, TOKEN, continue_on_failure=False).load()
    assert [(it.metadata["source"], it.page_content) for it in pages] == [
        (LONG, LONG_PAGE),
        (SHORT, "A short page."),
    ]
    assert TavilyLoader(LONG, TOKEN).load()[0].page_content == LONG_PAGE


def check_firecrawl():
    from open_webui.retrieval.web.firecrawl import scrape_firecrawl_url, search_firecrawl

    assert [it.link for it in search_firecrawl(ADDRESS, TOKEN, "tides", 3)] == URLS
    page = scrape_firecrawl_url(ADDRESS, TOKEN, LONG, timeout=20)
    assert (page.metadata["source"], page.page_content) == (LONG, LONG_PAGE)
