"""What the `site` engine never asks for, when it stops, and when it is asked at all."""

import threading

import pytest

from search_failover import Gateway, ServerError
from search_failover_hosts.accounts.verdict import verdict_on
from tests.simulator import Reply
from tests.site.pages import ANSWER, HOME, QUERY, asked, file, found, haystack, page, search
from tests.support.fakes import engine, outcome
from tests.support.site import redirect

FAILED = "The search failed"


async def test_it_stays_under_the_address_and_off_links_that_act(site, gateway):
    links = [
        "/3.1/quokka",
        "/3.20/quokka",
        "/3.2/%2e%2e/quokka",
        "http://other.example/3.2/quokka",
        "http://docs.example:8080/3.2/quokka",
        "old/quokka",
        "quokka.zip",
        "quokka/7/delete",
        "quokka?action=delete",
        "moved",
        "https://www.docs.example/3.2/here",
    ]
    site.pages = {
        "/3.2/": page("Handbook", links=[(link, QUERY) for link in links]),
        "/3.2/moved": redirect("/3.1/quokka"),
        "/3.2/here": page("Quokkas", ANSWER),
    }
    reply = await search(gateway, start=f"{HOME}/3.2/", exclude_domains=["docs.example/3.2/old"])
    assert found(reply) == ["/3.2/here"]
    pages = {url for url, _ in site.requests if not url.endswith((".txt", ".xml", ".js", ".json"))}
    assert pages == {f"{HOME}/3.2/{name}" for name in ("", "moved", "here")}


RULES = (
    "User-agent: *\nDisallow: /\n\nUser-agent: search-failover\nDisallow: /private\nAllow: /private/open$\n"
)


@pytest.mark.parametrize("media_type", ["text/plain", "text/html"])
async def test_it_obeys_robots_txt_even_for_redirects(site, gateway, media_type):
    paths = ["/private/quokka", "/moved", "/private/open"]
    site.pages = {path: page("Quokkas", f"{ANSWER} {path}") for path in paths} | {
        "/robots.txt": file(RULES, media_type),
        "/": page("Handbook", links=[(path, "Quokkas") for path in paths]),
        "/moved": redirect("/private/quokka"),
    }
    assert found(await search(gateway)) == ["/private/open"]
    assert [path for path in asked(site) if "private" in path] == ["/private/open"]


@pytest.mark.parametrize(
    "robots",
    [
        file("User-agent: search\nAllow: /\n\nUser-agent: *\nDisallow: /"),
        Reply(503, "Later."),
        Reply(429, ""),
    ],
)
async def test_a_site_that_may_not_be_read_is_a_failure(site, gateway, robots):
    site.pages = {"/robots.txt": robots, "/": page("Quokkas", ANSWER)}
    reply = await search(gateway)
    assert FAILED in reply.meta.note
    assert ("429" if robots.status == 429 else "robots.txt") in reply.meta.note
    assert asked(site) == ["/robots.txt"]


class Crowd:
    """Serves `pages`, holding each request for a moment to see how many come at once."""

    def __init__(self, site, pages):
        self.now = self.most = 0
        self._lock, self._pages = threading.Lock(), pages
        site.pages = dict.fromkeys(pages, self)

    def __call__(self, handler):
        with self._lock:
            self.now += 1
            self.most = max(self.most, self.now)
        threading.Event().wait(0.01)
        with self._lock:
            self.now -= 1
        reply = self._pages[handler.path.removeprefix(HOME)]
        reply.headers |= {"connection": "close", "cache-control": "no-store"}
        handler.wfile.write(reply.head(len(reply.content())) + reply.content())


@pytest.mark.parametrize(("robots", "at_once"), [("", 4), ("User-agent: *\nCrawl-delay: 1", 1)])
async def test_a_call_makes_24_requests_in_all_and_a_few_at_a_time(site, gateway, robots, at_once):
    pages = haystack() | {"/robots.txt": file(robots or "#"), "/p0.html": page("Part 0", ANSWER)}
    crowd = Crowd(site, pages | {"/p1.html": redirect("/p59.html")})
    reply = await search(gateway, more_queries=["part 41", "part 52 grounds"], read=3, use_cache=False)
    assert ANSWER in reply.results[0].content
    assert len(set(asked(site))) == len(site.requests) == 24
    assert reply.meta.note.count("Looked at") == 1
    assert crowd.most <= at_once


async def test_a_second_question_reuses_what_was_read(site, gateway):
    site.pages = haystack(5) | {"/p3.html": page("Part 3", f"{ANSWER} Wombats dig burrows.")}
    await search(gateway)
    site.requests.clear()
    assert found(await search(gateway, "wombat burrows", read=1)) == ["/p3.html"]
    assert not site.requests


@pytest.mark.parametrize(("text", "paths"), [(ANSWER, ["/p0.html"]), ("", [])])
async def test_it_stops_at_a_429_and_keeps_what_it_found(site, gateway, text, paths):
    site.pages = haystack() | {"/p0.html": page("Part 0", text), "/p1.html": Reply(429, "Slow down.")}
    reply = await search(gateway)
    assert found(reply) == paths
    assert "429" in reply.meta.note and (FAILED in reply.meta.note) == (not paths)
    assert len(site.requests) <= asked(site).index("/p1.html") + 4


async def test_a_page_that_hangs_does_not_lose_the_others(site, gateway):
    over = threading.Event()
    site.pages = haystack(2) | {"/p0.html": lambda _: over.wait(30), "/p1.html": page("Part 1", ANSWER)}
    site.pages["/"] = page("Quokkas", ANSWER, links=[("/p0.html", QUERY)])
    try:
        reply = await search(gateway, budget_ms=2000)
    finally:
        over.set()
    assert found(reply) == ["/"]
    assert "the time ran out" in reply.meta.note


@pytest.mark.parametrize(
    ("front", "why"),
    [
        (Reply(404, "No."), "404"),
        (redirect("http://elsewhere.example/"), "redirects to http://elsewhere.example/"),
        (file('<div id="root"></div><script src="/app.js"></script>', "text/html"), "JavaScript"),
    ],
)
async def test_a_site_that_cannot_be_read_is_a_failure_with_its_reason(site, gateway, front, why):
    site.pages = {"/": front}
    reply = await search(gateway)
    assert FAILED in reply.meta.note and why in reply.meta.note
    assert all(url.startswith(HOME) for url, _ in site.requests)


async def test_it_follows_the_front_page_to_www_and_reads_the_rules_there(site, gateway):
    def front(handler):
        reply = page("Quokkas", ANSWER) if "www." in handler.path else redirect("http://www.docs.example/")
        handler.wfile.write(reply.head(len(reply.content())) + reply.content())

    site.pages = {"/": front}
    assert [result.url for result in (await search(gateway)).results] == ["http://www.docs.example/"]
    assert "http://www.docs.example/robots.txt" in [url for url, _ in site.requests]


async def test_a_private_address_is_read_only_if_it_is_allowed(site):
    site.pages = {"/": page("Quokkas", ANSWER)}
    for allow, paths in (([], []), (["127.0.0.1/32"], ["/"])):
        async with Gateway({"providers": ["site"], "network": {"allow": allow}}, environ={}) as gateway:
            assert found(await search(gateway, start=site.url)) == paths
            assert bool(site.requests) == bool(allow)


async def test_it_asks_for_no_page_that_the_policy_forbids(site, gateway_for):
    site.pages = haystack(2) | {"/p1.html": page("Part 1", ANSWER)}
    async with gateway_for(config={"policy": {"deny": ["docs.example/p1.html"]}}) as gateway:
        assert not (await search(gateway)).results
    assert "/p0.html" in asked(site) and "/p1.html" not in asked(site)


@pytest.mark.parametrize(
    ("index_says", "text", "paths", "note"),
    [
        (ServerError(), ANSWER, ["/3.2/"], "Looked at 1 page"),
        ([], ANSWER, ["/3.2/"], "Looked at 1 page"),
        (ServerError(), "", [], FAILED),
        ([], "", [], "found nothing"),
    ],
)
async def test_unnamed_it_backs_up_the_other_engines(site, gateway_for, index_says, text, paths, note):
    site.pages = {"/3.2/": page("Handbook", text)}
    async with gateway_for(engine("index", delay=0, answer=index_says)) as gateway:
        reply = await outcome(gateway.search(f"{QUERY} site:{HOME}/3.2/"))
    assert found(reply) == paths
    assert note in reply.meta.note


async def test_a_providers_list_without_it_leaves_it_out(site, gateway_for):
    async with gateway_for(engine("index", delay=0, answer=[]), config={"providers": ["index"]}) as gateway:
        await search(gateway, start=f"{HOME}/3.2/", provider=None)
    assert not site.requests


async def test_it_does_not_count_as_an_engine_that_can_search_the_web(gateway):
    status = await gateway.status()
    assert (status.chains["search"], verdict_on(status).kind) == (["site"], "no_engine")


@pytest.mark.parametrize(
    ("start", "target", "is_followed"),
    [("/en/stable/", "/en/5.1/", True), ("/en/4.2/", "/en/5.1/", False), ("/en/stable/", "/de/5.1/", False)],
)
async def test_only_a_name_for_the_newest_version_may_lead_to_another_path(
    site, gateway, start, target, is_followed
):
    site.pages = {start: redirect(target), target: page("Quokkas", ANSWER)}
    assert found(await search(gateway, start=HOME + start)) == [target] * is_followed
    assert (target in asked(site)) == is_followed


async def test_a_policy_that_hides_robots_txt_does_not_lift_its_rules(site, gateway_for):
    site.pages = {"/3.2/": page("Quokkas", ANSWER)}
    async with gateway_for(config={"policy": {"deny": ["docs.example/robots.txt"]}}) as gateway:
        assert "robots.txt" in (await search(gateway, start=f"{HOME}/3.2/")).meta.note
    assert not site.requests


async def test_a_policy_that_allows_only_part_of_a_site_lets_it_be_searched(site, gateway_for):
    site.pages = {"/3.2/": page("Quokkas", ANSWER)}
    async with gateway_for(config={"policy": {"only": ["docs.example/3.2"]}}) as gateway:
        assert found(await search(gateway, start=f"{HOME}/3.2/")) == ["/3.2/"]
    assert [path for path in asked(site) if not path.startswith("/3.2/")] == ["/robots.txt"]
