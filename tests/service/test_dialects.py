"""Requests as other services' clients send them. tests/apps runs the clients themselves."""

import asyncio
from datetime import UTC, date, datetime, timedelta

import pytest

from search_failover import Gateway
from tests.local.pages import png
from tests.service.scenery import LONG_PAGE
from tests.simulator import Reply
from tests.support.site import redirect

IN_EACH_DIALECT = {
    "/searxng": {"q": "tides"},
    "/tavily/search": {"query": "tides"},
    "/v2/search": {"query": "tides"},
}


@pytest.fixture
def asked(monkeypatch):
    """The arguments of each call to the gateway, but for those that are absent."""
    calls = []

    def spy(name):
        method = getattr(Gateway, name)

        async def spying(gateway, subject, **options):
            calls.append({name: value for name, value in options.items() if value is not None})
            return await method(gateway, subject, **options)

        monkeypatch.setattr(Gateway, name, spying)

    spy("search")
    spy("fetch")
    return calls


def ago(days):
    return datetime.now(UTC).date() - timedelta(days)


async def test_filters_map_to_ours_and_unknown_or_empty_ones_are_left_out(service, asked):
    cases = [
        (
            "/searxng",
            {"language": "all", "time_range": "", "categories": "", "safesearch": 1, "pageno": 1},
            {},
        ),
        ("/searxng", {"language": "auto", "engines": "google,bing,duckduckgo", "categories": "it"}, {}),
        (
            "/searxng",
            {"language": "de-CH", "time_range": "week"},
            {"language": "de-CH", "country": "CH", "freshness": "week"},
        ),
        ("/searxng", {"language": "klingon", "time_range": "decade"}, {}),
        ("/searxng", {"categories": "news", "engines": "google,bing"}, {"topic": "news"}),
        ("/searxng", {"engines": "bing news"}, {"topic": "news"}),
        ("/searxng", {"engines": "reddit"}, {"include_domains": ["reddit.com"]}),
        ("/searxng", {"engines": "reddit,google"}, {}),
        (
            "/tavily/search",
            {"topic": "finance", "include_domains": [], "country": "", "time_range": None},
            {},
        ),
        ("/tavily/search", {"days": 3}, {}),
        ("/tavily/search", {"topic": "news", "days": 3}, {"topic": "news", "after": ago(3)}),
        (
            "/tavily/search",
            {"time_range": "w", "country": "united kingdom"},
            {"freshness": "w", "country": "united kingdom"},
        ),
        (
            "/tavily/search",
            {"start_date": "2026-01-02", "end_date": "2027-01-02"},
            {"after": "2026-01-02", "before": "2027-01-02"},
        ),
        ("/tavily/search", {"include_domains": ["a.example"], "include_domains_mode": "prefer"}, {}),
        ("/tavily/search", {"exclude_domains": ["a.example"]}, {"exclude_domains": ["a.example"]}),
        (
            "/v2/search",
            {"tbs": "sbd:1,qdr:m", "location": "Germany"},
            {"freshness": "month", "country": "Germany"},
        ),
        ("/v2/search", {"tbs": "qdr:h", "location": "Soho,London"}, {"freshness": "day"}),
        ("/v2/search", {"tbs": "qdr:w2", "sources": [{"type": "news"}]}, {"after": ago(14), "topic": "news"}),
        (
            "/v2/search",
            {"tbs": "cdr:1,cd_min:1/2/2026,cd_max:12/31/2026"},
            {"after": "2026-1-2", "before": "2026-12-31"},
        ),
        ("/v2/search", {"categories": [{"type": "github"}]}, {"include_domains": ["github.com"]}),
    ]
    async with service() as http:
        for path, fields, expected in cases:
            reply = await http.post(path, json=IN_EACH_DIALECT[path] | fields)
            assert reply.status_code == 200, (fields, reply.text)
            filters = asked.pop()
            assert filters.pop("crawl") is False
            assert (filters.pop("source"), filters.pop("max_results")) == (
                "web",
                8 if path == "/searxng" else 5,
            )
            assert {
                name: it for name, it in filters.items() if name != "budget_ms" and it != "web"
            } == expected
        ignoring = await http.post("/tavily/search", json={"query": "q", "topic": "finance"})
        assert "The topic that was asked for is unknown here" in ignoring.json()["note"]


async def test_searxng_answers_on_every_spelling_of_its_path_with_all_that_clients_read(service, web, site):
    async with service() as http:
        for path in ("/searxng", "/searxng/", "/searxng/search", "/searxng//search/"):
            got = await http.get(
                path, params={"q": "tides", "format": "json"}, headers={"accept": "text/html"}
            )
            assert (await http.post(f"{path}?q=tides")).json() == got.json()
            assert (await http.post(path, data={"q": "tides"})).json() == got.json()
        [engine] = (await http.get("/searxng/config")).json()["engines"]
    assert engine["enabled"] and {"general", "web"} <= set(engine["categories"])
    reply = got.json()
    assert reply.pop("results")[:2] == [
        {
            "url": f"{site.url}/{name}",
            "engine": engine["name"],
            "engines": [engine["name"]],
            "category": "general",
        }
        | dict(zip(("title", "content", "score", "publishedDate"), values, strict=True))
        for name, *values in (
            ("long", "Tides", "Why the sea moves.", 1, "2026-09-14T00:00:00"),
            ("short", "Short", "", 0.98, None),
        )
    ]
    empty = ("answers", "corrections", "infoboxes", "suggestions", "unresponsive_engines")
    assert reply == {"query": "tides", "number_of_results": 3} | {name: [] for name in empty}


async def test_searxngs_later_pages_go_on_from_the_first_and_then_end(service, simulator):
    async with service() as http:
        pages = [(await http.get("/searxng", params={"q": "q", "pageno": n})).json() for n in range(1, 5)]
    results = [result for page in pages for result in page["results"]]
    assert [result["title"] for result in results] == [f"q (tavily {n})" for n in range(1, 21)]
    assert [it["score"] for it in results] == sorted({it["score"] for it in results}, reverse=True)
    assert (len(simulator["tavily"].searches), "past the end" in pages[3]["note"]) == (3, True)


async def test_a_search_reads_whole_pages_when_asked_and_spends_nothing_on_them(service, web, site):
    site.pages["/gone"] = Reply(403, "<h1>Forbidden</h1>")
    async with service() as http:
        plain = (await http.post("/tavily/search", json={"query": "q", "include_raw_content": False})).json()
        assert (await http.post("/v2/search", json={"query": "q"})).json()["data"]["web"][1] == {
            "url": f"{site.url}/short", "title": "Short", "description": "", "position": 2
        }  # fmt: skip
        assert not site.requests
        tavily = (
            await http.post("/tavily/search", json={"query": "q", "include_raw_content": "markdown"})
        ).json()
        options = {"formats": [{"type": "markdown"}]}
        firecrawl = await http.post("/v2/search", json={"query": "q", "scrapeOptions": options})
    assert plain.keys() == {"query", "answer", "images", "results", "response_time", "request_id"}
    assert [result["raw_content"] for result in tavily["results"]] == [LONG_PAGE, "A short page.", None]
    assert tavily["results"][0]["content"] == "Why the sea moves."
    assert date.fromisoformat(tavily["results"][0]["published_date"]) == date(2026, 9, 14)
    results = firecrawl.json()["data"]["web"]
    assert [result.get("markdown") for result in results] == [LONG_PAGE, "A short page.", None]
    assert results[0]["metadata"]["sourceURL"] == f"{site.url}/long"
    assert "null" not in firecrawl.text
    assert tavily["note"] == firecrawl.json()["warning"] == "These results' pages could not be read: 3."


async def test_a_public_page_that_is_blocked_costs_quota_only_when_it_is_itself_asked_for(
    service, installation, simulator, site, monkeypatch
):
    async def public(name):
        return ["93.184.216.34"]

    monkeypatch.setitem(Gateway.__init__.__kwdefaults__, "resolver", public)
    engines = {"name": "tavily", "min_interval_ms": 0}, {"name": "browser", "enabled": False}
    installation.configure(*engines, network={"proxy": site.url})
    tavily, url = simulator["tavily"], "http://walled.example/page"
    tavily.results, site.pages["/page"] = [{"title": "Walled", "url": url}], Reply(401, "<h1>No</h1>")
    async with service() as http:
        await http.post("/tavily/search", json={"query": "q", "include_raw_content": True})
        await http.post("/v2/search", json={"query": "q", "scrapeOptions": {}})
        assert (len(site.requests), len(tavily.fetches)) == (2, 0)
        scraped = await http.post("/v2/scrape", json={"url": url})
    assert "as tavily read it" in scraped.json()["data"]["markdown"]


async def test_extract_and_scrape_give_whole_pages_under_the_address_that_was_asked(
    service, web, site, asked
):
    site.pages["/moved"] = redirect("/long")
    moved, gone = f"{site.url}/moved#moon", f"{site.url}/gone"
    async with service() as http:
        batch = (await http.post("/tavily/extract", json={"urls": [moved, gone, "ftp://x", moved]})).json()
        assert [(page["url"], page["raw_content"]) for page in batch["results"]] == [(moved, LONG_PAGE)]
        assert [failure["url"] for failure in batch["failed_results"]] == [gone, "ftp://x"]
        one = (await http.post("/tavily/extract", json={"urls": f"{site.url}/long", "query": "moon"})).json()
        assert one["failed_results"] == []
        assert "moon pulls" in (passages := one["results"][0]["raw_content"]) and len(passages) < 8000

        scraped = (
            await http.post("/v2/scrape", json={"url": moved, "formats": ["markdown", "rawHtml"]})
        ).json()
        assert (scraped["success"], scraped["data"]["markdown"]) == (True, LONG_PAGE)
        assert scraped["data"]["metadata"].items() >= {"sourceURL": moved, "statusCode": 200}.items()
        missing = await http.post("/v2/scrape", json={"url": gone})
        assert (missing.status_code, missing.json()["success"]) == (404, False)
        for fields, cached in (
            ({"maxAge": 14_400_000}, True),
            ({"maxAge": 0}, False),
            ({"storeInCache": False}, False),
        ):
            await http.post("/v2/scrape", json={"url": moved} | fields)
            assert asked.pop()["use_cache"] is cached


async def test_an_ignored_field_that_would_change_the_result_gets_a_note(service, web, site):
    page, search = {"url": f"{site.url}/short"}, {"query": "q"}
    defaults = {"onlyMainContent": True, "mobile": False, "waitFor": 0, "headers": {}, "parsers": ["pdf"]}
    cases = [
        ("/v2/scrape", page | defaults, None),
        ("/v2/scrape", page | {"headers": {"Cookie": "a"}, "includeTags": ["p"]}, "headers, includeTags"),
        ("/v2/scrape", page | {"onlyMainContent": False}, "main content"),
        ("/v2/scrape", page | {"parsers": [{"type": "pdf", "maxPages": 2}]}, "ignored maxPages"),
        ("/v2/search", search | {"scrapeOptions": {"excludeTags": ["nav"]}}, "ignored excludeTags"),
        ("/v2/search", search | {"categories": ["research"]}, "ignored categories"),
        ("/tavily/search", search | {"exact_match": False, "search_depth": "advanced"}, None),
        ("/tavily/search", search | {"exact_match": True}, "ignored exact_match"),
        ("/tavily/extract", {"urls": page["url"], "format": "text"}, "only as markdown"),
        ("/searxng", {"q": "q", "safesearch": "0", "categories": "general"}, None),
        ("/searxng", {"q": "q", "safesearch": "2"}, "ignored safesearch"),
        ("/searxng", {"q": "q", "categories": "science"}, "Only the category general"),
    ]
    async with service() as http:
        for path, fields, words in cases:
            reply = (await http.post(path, json=fields)).raise_for_status().json()
            note = reply.get("note") or reply.get("warning") or reply.get("data", {}).get("warning")
            assert words in note if words else note is None, fields


async def test_an_app_starts_no_crawl_and_gets_no_picture(service, installation, site):
    installation.configure("local", "site", network={"allow": ["127.0.0.0/8"]})
    site.pages["/docs/"] = Reply(
        200, "<h1>Tides</h1><p>The moon pulls the sea.", {"content-type": "text/html"}
    )
    site.pages["/a.png"] = Reply(200, png(), {"content-type": "image/png"})
    search, url = {"query": "moon", "include_domains": [f"{site.url}/docs/"]}, f"{site.url}/a.png"
    async with service() as http:
        assert (await http.post("/tavily/search", json=search)).status_code == 503
        assert not site.requests
        assert (await http.post("/v1/search", json=search)).json()["meta"]["provider_used"] == "site"
        assert "image" in (await http.post("/v1/fetch", json={"url": url, "format": "image"})).json()
        extracted = await http.post("/tavily/extract", json={"urls": url, "format": "image"})
        scraped = await http.post("/v2/scrape", json={"url": url, "format": "image"})
    assert all(len(reply.text) < 1000 and "iVBOR" not in reply.text for reply in (extracted, scraped))


async def test_what_is_not_offered_is_refused_in_words_and_costs_nothing(service, asked):
    cases = [
        ("/tavily/crawl", {"url": "a.example"}, "does not crawl"),
        ("/v2/map", {"url": "a.example"}, "does not crawl, map"),
        ("/v2/scrape", {"url": "a.example", "formats": ["screenshot"]}, "only as markdown"),
        ("/v2/scrape", {"url": "a.example", "actions": [{"type": "click"}]}, "no actions"),
        ("/v2/scrape", {"url": "a.example", "lockdown": True}, "no lockdown"),
        ("/v2/search", {"query": "q", "scrapeOptions": {"lockdown": True}}, "no lockdown"),
        ("/v1/search", {"query": "q", "limit": 5, "origin": "python-sdk@2"}, "at /v2"),
        ("/v1/search", {"query": "q", "scrapeOptions": {"formats": []}}, "at /v2"),
        ("/v2/search", {"query": "q", "sources": ["images"]}, "web and news"),
        ("/searxng", {"q": "q", "categories": "videos"}, "not for videos"),
        ("/searxng", {"q": "q", "engines": "bing images,google images"}, "not for images"),
        ("/tavily/extract", {"urls": [f"a.example/{n}" for n in range(21)]}, "1 to 20"),
    ]
    async with service() as http:
        for path, fields, words in cases:
            reply = await http.post(path, json=fields)
            assert (reply.status_code, words in reply.text) == (400, True), reply.text
    assert not asked


@pytest.mark.parametrize(
    ("fault", "statuses"),
    [("quota_exhausted", [503, 432, 402]), ("rate_limited", [503, 429, 429]), ("auth_failure", [503] * 3)],
)
async def test_a_failed_search_is_an_error_status_and_never_an_empty_answer(service, web, fault, statuses):
    web.fail(fault)
    async with service() as http:
        replies = [await http.post(path, json=fields) for path, fields in IN_EACH_DIALECT.items()]
    assert [reply.status_code for reply in replies] == statuses
    searxng, tavily, firecrawl = (reply.json() for reply in replies)
    for words in (searxng["error"], tavily["detail"]["error"], firecrawl["error"]):
        assert words.startswith("The search failed")


async def test_a_search_that_finds_nothing_is_an_empty_answer(service, simulator):
    simulator["tavily"].fail("no_results")
    async with service() as http:
        searxng, tavily, firecrawl = [
            (await http.post(path, json=it)).json() for path, it in IN_EACH_DIALECT.items()
        ]
    assert searxng["results"] == tavily["results"] == firecrawl["data"]["web"] == []


async def test_each_call_is_given_less_time_than_its_clients_wait(service, web, site, asked):
    url = f"{site.url}/short"
    cases = [
        ("/searxng", {"q": "q"}, 10_000),
        ("/tavily/search", {"query": "q"}, 15_000),
        ("/tavily/extract", {"urls": url}, 15_000),
        ("/tavily/extract", {"urls": url, "timeout": 30}, 30_000),
        ("/v2/search", {"query": "q", "timeout": 9000}, 9000),
        ("/v2/scrape", {"url": url}, 10_000),
        ("/v2/scrape", {"url": url, "timeout": 20_000}, 20_000),
    ]
    async with service() as http:
        for path, fields, patience_ms in cases:
            await http.post(path, json=fields)
            assert patience_ms - 2500 < asked.pop()["budget_ms"] <= patience_ms - 500
        web.fail("hang")
        async with asyncio.timeout(4):
            late = await http.post("/v2/search", json={"query": "hangs", "timeout": 900})
    assert (late.status_code, "ran out of time" in late.json()["error"]) == (503, True)
