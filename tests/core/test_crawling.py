"""When an engine that crawls a site is asked, and how it reads pages."""

import asyncio
from dataclasses import replace

import pytest

from search_failover import (
    Caching,
    EngineError,
    Filters,
    Gateway,
    Hit,
    InvalidRequest,
    NetworkError,
    Page,
    PageNotFound,
    PageRefused,
    ServerError,
    ThinPage,
)
from tests.simulator import Reply
from tests.support.clock import virtual_time
from tests.support.fakes import (
    HANG,
    FakeFetch,
    FakeSearch,
    Plugin,
    engine,
    gateway_with,
    outcome,
    public_resolver,
    trail,
)
from tests.support.site import redirect

FOUND = [Hit("https://docs.example/3.2/page")]
SITE, PATH = ["docs.example"], ["docs.example/3.2"]


def crawler(**facts):
    return engine("crawler", crawls=True, filters=Filters(include_domains=20), **{"answer": FOUND, **facts})


@pytest.mark.parametrize(
    ("index_says", "arguments", "crawls"),
    [
        (FOUND, {"include_domains": PATH}, False),
        ([], {"include_domains": SITE}, False),
        ([], {"include_domains": PATH}, True),
        ([Hit("https://docs.example/4.0/page")], {"include_domains": PATH}, True),
        (ServerError(), {"include_domains": SITE}, True),
        (ServerError(), {}, False),
        (ServerError(), {"include_domains": [*SITE, "other.example"]}, False),
        (ServerError(), {"include_domains": SITE, "crawl": False}, False),
    ],
)
@virtual_time
async def test_it_backs_up_a_search_of_one_site_and_is_never_a_hedge(index_says, arguments, crawls):
    engines = crawler(), engine("index", delay=6, answer=index_says)
    async with gateway_with(*engines) as gateway:
        await outcome(gateway.search("q", **arguments))
    assert [seen.at for seen in engines[0].seen] == [6] * crawls


@virtual_time
async def test_it_is_asked_before_a_costly_engine():
    engines = engine("paid", last_resort=True), crawler(), engine("index", answer=ServerError())
    async with gateway_with(*engines) as gateway:
        assert (await gateway.search("q", include_domains=SITE)).meta.provider_used == "crawler"
    assert not engines[0].seen


@pytest.mark.parametrize(
    ("index_says", "crawler_says", "note"),
    [(ServerError(), [], "The search failed"), ([], NetworkError(), "The search worked and found nothing")],
)
@virtual_time
async def test_it_changes_neither_a_failure_nor_an_empty_answer(index_says, crawler_says, note):
    engines = engine("index", answer=index_says), crawler(answer=crawler_says)
    async with gateway_with(*engines) as gateway:
        reply = await outcome(gateway.search("q", include_domains=PATH))
    assert note in reply.meta.note
    assert len(engines[1].seen) == 1


@pytest.mark.parametrize(
    ("query", "domains", "start"),
    [
        ("q", ["http://ada:secret@Docs.example:8080/API/v2/"], "http://Docs.example:8080/API/v2/"),
        ("q", ["www.docs.example"], "https://www.docs.example"),
        ("q site:docs.example/Guide/*", None, "https://docs.example/Guide/"),
    ],
)
@virtual_time
async def test_it_alone_gets_the_address_as_typed(query, domains, start):
    engines = engine("index", answer=ServerError()), crawler()
    async with gateway_with(*engines) as gateway:
        await gateway.search(query, include_domains=domains)
    assert [each.seen[0].request.start_urls for each in engines] == [(), (start,)]


@virtual_time
async def test_named_it_needs_a_site_and_its_empty_answer_stands():
    async with gateway_with(engine("index"), crawler(answer=[])) as gateway:
        with pytest.raises(InvalidRequest, match="include_domains"):
            await gateway.search("q", provider="crawler")
        assert trail(await gateway.search("q", provider="crawler", include_domains=SITE)) == [
            "crawler:no_results"
        ]


@pytest.mark.parametrize(
    ("allow", "site"), [("wiki.corp", "wiki.corp"), ("10.0.0.0/8", "http://10.1.2.3:81")]
)
@virtual_time
async def test_an_allowed_private_host_is_told_to_no_remote_engine(allow, site):
    remote, own = engine("remote"), engine("own", answer=[], base_url_variable="OWN_URL")
    config, environ = {"network": {"allow": [allow]}}, {"OWN_URL": "http://search.corp"}
    async with gateway_with(remote, own, crawler(answer=[]), config=config, environ=environ) as gateway:
        await outcome(gateway.search("q", include_domains=[f"{site}/docs"]))
        await outcome(gateway.search("q", include_domains=[site], provider="remote"))
    assert (len(remote.seen), len(own.seen)) == (0, 1)


class Reading(FakeSearch):
    """Reads the pages that the query lists, and allows any address without "off" in it."""

    async def search(self, request, context):
        def allow(url):
            self.asked.append(url.rpartition("/")[2])
            return "off" not in url

        self.asked, self.read = [], {}
        for name in request.query.split():
            try:
                self.read[name] = await context.read_page(f"http://docs.example/{name}", allow)
            except EngineError as error:
                self.read[name] = error
        context.notes.append(f"Looked at {len(self.read)} pages.")
        return []


async def test_it_reads_through_the_cache_and_decides_on_each_request(site):
    page = f"<nav><a href=/guide>Guide</a></nav><main><p>{'Welcome to the manual. ' * 30}</p></main>"
    site.pages = {
        "/home": Reply(200, page, {"content-type": "text/html"}),
        "/moved": redirect("/off"),
        "/wall": Reply(403, "No."),
    }
    reader = engine("crawler", kind=Reading, crawls=True)
    config = {"providers": ["crawler"], "network": {"proxy": site.url}}
    async with Gateway(config, plugins=[Plugin(reader)], environ={}, resolver=public_resolver) as gateway:
        await gateway.fetch("http://docs.example/home")
        reply = await gateway.search("home moved missing wall", include_domains=SITE)
        assert "Looked at 4 pages." in reply.meta.note
        assert reader.asked == ["home", "moved", "off", "missing", "wall"]
        assert ("http://docs.example/guide", "Guide") in reader.read["home"].links
        assert isinstance(reader.read["moved"], PageRefused)

        await gateway.search("home missing", include_domains=SITE)
        assert not reader.asked
        assert isinstance(reader.read["missing"], PageNotFound)
    assert len(site.requests) == 5


@pytest.mark.parametrize("crawl", [True, False])
@virtual_time
async def test_a_private_host_whose_name_begins_with_www_is_private_too(crawl):
    remote, config = engine("remote"), {"network": {"allow": ["www.wiki.example"]}}
    async with gateway_with(remote, crawler(), config=config) as gateway:
        await outcome(gateway.search("q", include_domains=["www.wiki.example"], crawl=crawl))
    assert not remote.seen


@pytest.mark.parametrize(("budget_ms", "elapsed_ms"), [(300, 300), (5000, 1200)])
@virtual_time
async def test_slow_dns_delays_a_search_of_many_sites_once_and_within_its_budget(budget_ms, elapsed_ms):
    async def hung(name):
        await asyncio.sleep(HANG)

    index, sites = engine("index", answer=[]), [f"site{number}.example" for number in range(8)]
    async with gateway_with(index, config={"network": {"allow": ["10.0.0.0/8"]}}, resolver=hung) as gateway:
        reply = await outcome(gateway.search("q", include_domains=sites, budget_ms=budget_ms))
    assert (reply.meta.elapsed_ms, len(index.seen)) == (elapsed_ms, elapsed_ms < budget_ms)


WHOLE = Page("The whole page. " * 40)


class Plain(FakeFetch):
    async def fetch(self, request, context):
        if self.answer == "thin":
            raise ThinPage(Page("Loading.", links=[]))
        return Page("The page, with its menus.", links=[])


@pytest.mark.parametrize("crawled_first", [False, True])
@pytest.mark.parametrize(
    ("plain_says", "better"),
    [("thin", {"on_machine": True, "renders": True}), ("thin", {}), (None, {"first_party": True})],
)
@virtual_time
async def test_what_it_reads_never_replaces_a_better_engines_copy(plain_says, better, crawled_first):
    readers = [
        engine("plain", kind=Plain, floor=True, answer=plain_says),
        engine("better", kind=FakeFetch, leads=bool(better), answer=WHOLE, **better),
    ]
    readers.sort(key=lambda it: not it.first_party)
    url = "http://docs.example/home"
    async with gateway_with(engine("crawler", kind=Reading, crawls=True), *readers) as gateway:
        if crawled_first:
            await gateway.search("home", include_domains=SITE)
        first = await gateway.fetch(url, max_length=160)
        await gateway.search("home", include_domains=SITE)
        replies = [first, await gateway.fetch(url, start_index=160), await gateway.fetch(url)]
    assert [(it.meta.provider_used, it.meta.note) for it in replies] == [("better", None)] * 3
    assert replies[2].meta.cache_hit


@virtual_time
async def test_nor_does_a_thin_page_that_read_got_replace_the_one_being_read():
    whole = replace(WHOLE, caching=Caching(no_store=True))
    engines = (
        engine("index", answer=FOUND),
        engine("plain", kind=Plain, floor=True, answer="thin"),
        engine("better", kind=FakeFetch, answer=whole),
    )
    async with gateway_with(*engines) as gateway:
        await gateway.search("q", read=1)
        await gateway.fetch(FOUND[0].url, max_length=160)
        await gateway.search("q", read=1)
        later = await gateway.fetch(FOUND[0].url, start_index=160)
    assert (later.meta.provider_used, later.meta.note) == ("better", None)
