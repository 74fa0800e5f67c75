"""Runs in the SDKs' own environment: `python clients.py CLIENT BASE_URL KEY` prints what that SDK read.

Each function gives the URLs of a search, then a page's text and the credit left, where it can.
"""

import json
import sys
from datetime import date

QUERY, PAGE, SITES, DAY = "rust", "https://site.example/article", ["a.com"], "2026-03-01"


def exa(base_url, key):
    from exa_py import Exa

    client = Exa(key, base_url=base_url)
    found = client.search(
        QUERY,
        include_domains=SITES,
        start_published_date=f"{DAY}T00:00:00.000Z",
        category="news",
        user_location="GB",
        contents={"highlights": {"max_characters": 600}},
    )
    return [it.url for it in found.results], client.get_contents([PAGE], text=True).results[0].text


def firecrawl(base_url, key):
    from firecrawl import Firecrawl

    client = Firecrawl(api_key=key, api_url=base_url)
    web = client.search(QUERY, include_domains=SITES, tbs="qdr:w").web
    assert client.search(QUERY, sources=["news"]).news[0].snippet
    page = client.scrape(PAGE, formats=["markdown"], max_age=0)
    return [it.url for it in web], page.markdown, client.get_credit_usage().remaining_credits


def keenable(base_url, key):
    from keenable import Keenable

    client = Keenable(key, base_url=base_url)
    found = client.search(QUERY, site=SITES[0], published_after=DAY, snippet_max_length=600)
    return [it.url for it in found.results], client.fetch(PAGE).content


def linkup(base_url, key):
    from linkup import LinkupClient

    client = LinkupClient(key, base_url=f"{base_url}/v1")
    found = client.search(
        QUERY, depth="fast", output_type="searchResults", include_domains=SITES, from_date=date(2026, 3, 1)
    )
    return [it.url for it in found.results], client.fetch(PAGE, render_js=True).markdown


def parallel(base_url, key):
    from parallel import Parallel

    client = Parallel(api_key=key, base_url=base_url, _strict_response_validation=True)
    settings = {"source_policy": {"include_domains": SITES, "after_date": DAY}, "location": "gb"}
    found = client.search(search_queries=[QUERY], mode="fast", advanced_settings=settings)
    pages = client.extract(urls=[PAGE], advanced_settings={"full_content": True})
    return [it.url for it in found.results], pages.results[0].full_content


def perplexity(base_url, key):
    from perplexity import Perplexity

    client = Perplexity(api_key=key, base_url=base_url, _strict_response_validation=True)
    found = client.search.create(
        query=QUERY, search_domain_filter=SITES, country="GB", search_language_filter=["ja"]
    )
    return ([it.url for it in found.results],)


def serpapi(base_url, key):
    from serpapi import Client

    client = Client(api_key=key)
    client.BASE_DOMAIN = base_url
    found = client.search(engine="google", q=f"{QUERY} site:{SITES[0]}", gl="gb")
    return [it["link"] for it in found["organic_results"]], None, client.account()["total_searches_left"]


def tavily(base_url, key):
    from tavily import TavilyClient

    client = TavilyClient(key, api_base_url=base_url)
    found = client.search(QUERY, include_domains=SITES, start_date=DAY, country="united kingdom")
    return [it["url"] for it in found["results"]], client.extract([PAGE])["results"][0]["raw_content"]


def tinyfish(base_url, key):
    from tinyfish import TinyFish

    client = TinyFish(api_key=key, base_url=base_url)
    found = client.search.query(QUERY, include_domains=SITES[0], after_date=DAY, domain_type="news")
    page = client.fetch.get_contents([PAGE], format="markdown").results[0]
    return [it.url for it in found.results], page.text, float(client.wallet.get().available_balance)


def youcom(base_url, key):
    from youdotcom import You

    client = You(api_key_auth=key)
    filters = {
        "include_domains": SITES,
        "freshness": f"{DAY}to2026-03-31",
        "country": "GB",
        "language": "ZH-HANT",
    }
    found = client.search(query=QUERY, **filters, server_url=base_url)
    pages = client.contents(urls=[PAGE], formats=["markdown"], max_age=0, server_url=base_url)
    return [it.url for it in found.results.web], pages[0].markdown


if __name__ == "__main__":
    name, base_url, key = sys.argv[1:]
    try:
        print(json.dumps(globals()[name](base_url, key)))
    except Exception as error:
        print(type(error).__name__)
        raise
