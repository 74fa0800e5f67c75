"""SDKs and frameworks' own search tools, given nothing but our address and a token."""

from given import ADDRESS, GONE, LONG, LONG_PAGE, SEARXNG, SHORT, TAVILY, TOKEN, URLS, raises


def check_tavily_python():
    from tavily import TavilyClient

    client = TavilyClient(TOKEN, api_base_url=TAVILY)
    found = client.search("tides", topic="finance", include_raw_content=True)["results"]
    assert [(it["url"], it["raw_content"]) for it in found] == [
        (LONG, LONG_PAGE),
        (SHORT, "A short page."),
        (GONE, None),
    ]
    assert client.extract(LONG)["results"][0]["raw_content"] == LONG_PAGE
    assert [it["url"] for it in client.extract(URLS)["failed_results"]] == [GONE]
    with raises("503"):
        client.search("doomed")
    with raises("BadRequestError: Of Tavily's API"):
        client.crawl(LONG)
    with raises("InvalidAPIKeyError: The token is missing"):
        TavilyClient("wrong", api_base_url=TAVILY).search("tides")


async def check_tavily_python_async():
    from tavily import AsyncTavilyClient

    client = AsyncTavilyClient(TOKEN, api_base_url=TAVILY)
    assert [it["url"] for it in (await client.search("tides"))["results"]] == URLS
    assert (await client.extract([LONG]))["results"][0]["raw_content"] == LONG_PAGE


def check_langchain_tavily():
    from langchain_tavily import TavilyExtract, TavilySearch

    search = TavilySearch(tavily_api_key=TOKEN, api_base_url=TAVILY)
    assert [it["url"] for it in search.invoke({"query": "tides"})["results"]] == URLS
    assert "The search failed" in str(search.invoke({"query": "doomed"})["error"])
    pages = TavilyExtract(tavily_api_key=TOKEN, api_base_url=TAVILY).invoke({"urls": [LONG]})
    assert pages["results"][0]["raw_content"] == LONG_PAGE


def check_langchain_searx():
    from langchain_community.utilities import SearxSearchWrapper

    searx = SearxSearchWrapper(searx_host=SEARXNG)
    assert [it["link"] for it in searx.results("tides", 5)] == URLS
    assert "Why the sea moves." in searx.run("tides")
    with raises("The search failed"):
        searx.run("doomed")


def check_firecrawl_py_and_langchains_loader():
    from firecrawl import Firecrawl, V1FirecrawlApp
    from langchain_community.document_loaders import FireCrawlLoader

    client = Firecrawl(api_key=TOKEN, api_url=ADDRESS)
    assert [it.url for it in client.search("tides", limit=3).web] == URLS
    with raises("served at /v2"):
        V1FirecrawlApp(api_key=TOKEN, api_url=ADDRESS).search("tides")
    assert client.scrape(SHORT).warning is None
    assert "ignored includeTags" in client.scrape(SHORT, include_tags=["p"]).warning
    assert [it.url for it in client.search("tides", sources=["news"]).news] == URLS
    first, _, last = client.search("tides", scrape_options={"formats": ["markdown"]}).web
    assert (first.markdown, first.metadata.source_url, last.url) == (LONG_PAGE, LONG, GONE)
    page = client.scrape(LONG, formats=["markdown"])
    assert (page.markdown, page.metadata.status_code) == (LONG_PAGE, 200)
    assert client.get_credit_usage().remaining_credits == 94
    [document] = FireCrawlLoader(LONG, api_key=TOKEN, api_url=ADDRESS, mode="scrape").load()
    assert document.page_content == LONG_PAGE
    with raises("The search failed"):
        client.search("doomed")
    with raises("does not exist"):
        client.scrape(GONE)
    with raises("does not crawl"):
        client.crawl(LONG)


async def check_pydantic_ais_tavily_tool():
    from pydantic_ai.common_tools.tavily import tavily_search_tool
    from tavily import AsyncTavilyClient

    tool = tavily_search_tool(client=AsyncTavilyClient(TOKEN, api_base_url=TAVILY))
    assert [it["url"] for it in await tool.function("tides")] == URLS


def check_llama_index():
    from llama_index.tools.tavily_research import TavilyToolSpec
    from tavily import TavilyClient

    spec = TavilyToolSpec(TOKEN)
    spec.client = TavilyClient(TOKEN, api_base_url=TAVILY)
    assert [document.metadata["url"] for document in spec.search("tides")] == URLS
    assert spec.extract([LONG])[0].text == LONG_PAGE


def check_litellm():
    import litellm

    for provider, base in (
        ("searxng", f"{ADDRESS}/searxng"),
        ("tavily", TAVILY),
        ("firecrawl", f"{ADDRESS}/v2"),
    ):
        settings = {"search_provider": provider, "api_key": TOKEN, "api_base": base}
        assert [it.url for it in litellm.search(query="tides", **settings).results] == URLS
        with raises("The search failed"):
            litellm.search(query="doomed", **settings)
