"""Which engine reads a page, and who is never told its URL."""

import asyncio
import socket

import pytest

from search_failover import (
    CallFailed,
    Gateway,
    Hit,
    InvalidRequest,
    NetworkError,
    Page,
    PageBlocked,
    PageError,
    PageNotFound,
    PageRefused,
    ServerError,
    ThinPage,
)
from tests.simulator import Reply
from tests.support.clock import virtual_time
from tests.support.fakes import HANG, FakeFetch, Plugin, engine, gateway_with, outcome, trail

URL = "https://example.com/page"


def floor(**behaviour):
    return engine("floor", kind=FakeFetch, floor=True, basic=True, **behaviour)


def remote(name="remote", **behaviour):
    return engine(name, kind=FakeFetch, **behaviour)


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, ["floor", "remote"]),
        ({"providers": ["remote"]}, ["floor", "remote"]),
        ({"providers": []}, ["floor"]),
        ({"providers": ["remote", "floor"]}, ["remote", "floor"]),
        ({"prefer": {"fetch": "remote"}}, ["remote", "floor"]),
        ({"providers": [{"name": "floor", "enabled": False}, "*"]}, ["remote"]),
    ],
)
@virtual_time
async def test_the_floor_is_there_unless_disabled_and_first_unless_placed(config, expected):
    async with gateway_with(floor(), remote(), config=config) as gateway:
        assert (await gateway.status()).chains["fetch"] == expected


@virtual_time
async def test_a_slow_floor_is_never_hedged():
    other = remote()
    async with gateway_with(floor(delay=9), other) as gateway:
        assert (await gateway.fetch(URL)).meta.provider_used == "floor"
    assert not other.seen


@pytest.mark.parametrize("error", [NetworkError(), ServerError(), TimeoutError(), PageBlocked(), PageError()])
@virtual_time
async def test_one_sites_failure_moves_on_and_cools_nothing(error):
    async with gateway_with(floor(answer=error), remote(answer=PageBlocked()), remote("third")) as gateway:
        assert (await gateway.fetch(URL)).meta.provider_used == "third"
        assert {provider.state for provider in (await gateway.status()).providers} == {"active"}


@pytest.mark.parametrize("error", [PageNotFound(), PageRefused()])
@virtual_time
async def test_a_missing_or_refused_page_ends_the_chain_and_is_not_served_stale(error):
    first, other = floor(), remote()
    async with gateway_with(first, other) as gateway:
        await gateway.fetch(URL)
        await asyncio.sleep(4000)
        first.answer = error
        with pytest.raises(CallFailed, match="The fetch failed"):
            await gateway.fetch(URL)
    assert not other.seen


@virtual_time
async def test_an_outage_serves_the_page_from_yesterday():
    first = floor()
    async with gateway_with(first) as gateway:
        await gateway.fetch(URL)
        await asyncio.sleep(4000)
        first.answer = NetworkError()
        reply = await gateway.fetch(URL)
    assert (reply.meta.stale, reply.content) == (True, "The page, from floor.")


@virtual_time
async def test_a_wall_from_a_remote_engine_is_not_content_and_the_thin_page_is_the_last_word():
    wall = Page("Verify you are human by completing the action below.", "Just a moment...")
    async with gateway_with(floor(answer=ThinPage(Page("Loading", "App"))), remote(answer=wall)) as gateway:
        reply = await gateway.fetch(URL)
    assert (reply.content, trail(reply)) == ("Loading", ["floor:thin", "remote:blocked"])
    assert "JavaScript" in reply.meta.note


@pytest.mark.parametrize(
    "url",
    [
        "https://intranet.example/plans",
        "http://10.0.0.1/",
        "https://user:hunter2@example.com/",
        "https://example.com/f?X-Amz-Signature=abc",
    ],
)
@virtual_time
async def test_a_private_or_signed_url_reaches_no_provider_and_no_file(url, tmp_path):
    async def resolver(name):
        return ["10.0.0.1" if name.startswith("intranet") else "93.184.216.34"]

    first, other = floor(answer=PageBlocked()), remote()
    async with gateway_with(
        first, other, config={"prefer": {"fetch": "remote"}}, resolver=resolver
    ) as gateway:
        for provider in (None, "remote"):
            with pytest.raises(CallFailed, match="never sent to a remote engine") as failure:
                await gateway.fetch(url, provider=provider)
            assert "hunter2" not in failure.value.reply.to_text()
        first.answer = Page("confidential words")
        assert [(await gateway.fetch(url)).meta.cache_hit for _ in range(2)] == [False, True]
    assert not other.seen
    assert not any(b"confidential" in path.read_bytes() for path in tmp_path.rglob("ledger*"))


@virtual_time
async def test_cancelling_stops_the_chain():
    first, other = floor(delay=HANG), remote()
    async with gateway_with(first, other) as gateway:
        call = asyncio.create_task(gateway.fetch(URL))
        await asyncio.sleep(1)
        call.cancel()
        await asyncio.sleep(60)
    assert (first.seen[0].cancelled, other.seen) == (True, [])


@virtual_time
async def test_the_budget_covers_a_name_that_never_resolves():
    async def resolver(name):
        await asyncio.sleep(HANG)

    other = remote()
    async with gateway_with(
        floor(), other, resolver=resolver, config={"defaults": {"total_budget_ms": 1000}}
    ) as gateway:
        reply = await outcome(gateway.fetch(URL))
    assert (reply.meta.elapsed_ms, reply.meta.provider_used, other.seen) == (1000, None, [])
    assert "ran out of time" in reply.meta.note


@virtual_time
async def test_with_smart_search_off_only_the_floor_fetches():
    other = remote()
    async with gateway_with(floor(answer=PageBlocked()), other) as gateway:
        assert trail(await outcome(gateway.fetch(URL, smart=False))) == ["floor:blocked"]
    assert not other.seen


@pytest.mark.parametrize(
    "url",
    [
        "",
        None,
        "file:///etc/passwd",
        "javascript:alert(1)",
        "ftp://a.example",
        "two words",
        "http://",
        "http://a:99999",
    ],
)
@virtual_time
async def test_a_bad_url_is_explained(url):
    async with gateway_with(floor()) as gateway:
        with pytest.raises(InvalidRequest, match="url"):
            await gateway.fetch(url)


@pytest.mark.parametrize("url", ["example.com:8443/a b", " <https://EXAMPLE.com:8443/a%20b> "])
@virtual_time
async def test_a_url_is_taken_as_people_paste_it(url):
    async with gateway_with(floor()) as gateway:
        assert (await gateway.fetch(url)).url == "https://example.com:8443/a%20b"


HEX = "9f86d081884c7d659a2feaa0c55ad015"
UNLISTED = f"https://docs.example/d/{HEX}/edit"


@pytest.mark.parametrize("tail", [f"?oobCode={HEX}", f"?accessCode={HEX}", f"?id#{HEX}", f"/{HEX}"])
@virtual_time
async def test_a_random_looking_value_keeps_a_url_here(tail):
    other = remote()
    async with gateway_with(floor(answer=PageBlocked()), other) as gateway:
        for provider in (None, "remote"):
            with pytest.raises(CallFailed, match="never sent to a remote engine"):
                await gateway.fetch(URL + tail, provider=provider)
    assert not other.seen


@pytest.mark.parametrize(
    ("url", "facts", "query", "goes_out"),
    [
        (UNLISTED, {}, "q", True),
        (UNLISTED, {}, f"what is {UNLISTED}", False),
        (UNLISTED, {"base_url_variable": "WIKI_URL"}, "q", False),
        (f"{UNLISTED}?token={HEX}", {}, "q", False),
    ],
)
@virtual_time
async def test_a_url_that_a_public_search_returned_may_go_out_from_any_process(
    clock, url, facts, query, goes_out
):
    engines = engine("web", answer=[Hit(url)], **facts), floor(answer=PageBlocked()), remote()
    options = {"environ": {"WIKI_URL": "http://wiki.internal"}, "clock": clock}
    async with gateway_with(*engines, **options) as gateway:
        await gateway.search(query)
    async with gateway_with(*engines, **options) as gateway:
        await outcome(gateway.fetch(url))
    assert bool(engines[2].seen) == goes_out


@virtual_time
async def test_network_public_frees_a_sites_random_looking_urls_but_not_its_secrets():
    other = remote()
    async with gateway_with(
        floor(answer=PageBlocked()), other, config={"network": {"public": ["docs.example"]}}
    ) as gateway:
        for url in (UNLISTED, f"{UNLISTED}?sig=abc", UNLISTED.replace("docs", "other")):
            await outcome(gateway.fetch(url))
    assert [seen.request.url for seen in other.seen] == [UNLISTED]


@pytest.mark.parametrize(
    ("fragment", "sent"), [("#usage", ""), ("#:~:text=my%20plan", ""), ("#/guide", "#/guide")]
)
@virtual_time
async def test_no_fragment_is_sent_but_a_plain_route(fragment, sent):
    other = remote()
    async with gateway_with(floor(answer=PageBlocked()), other) as gateway:
        await gateway.fetch(URL + fragment)
        await outcome(gateway.fetch(f"{URL}#/post?id=1"))
    assert [seen.request.url for seen in other.seen] == [URL + sent]


@pytest.mark.parametrize("error", [ServerError("http_500"), TimeoutError()])
@virtual_time
async def test_a_fetch_engine_cools_only_after_failing_on_three_sites(error):
    async with gateway_with(remote(answer=error)) as gateway:
        states = []
        for host in "aaaabc":
            await outcome(gateway.fetch(f"https://{host}.example/"))
            states.append((await gateway.status()).providers[0].state == "active")
    assert states == [True] * 5 + [False]


def site_api(**behaviour):
    claims = lambda self, url: "docs.example" in url  # noqa: E731
    return engine("api", kind=FakeFetch, first_party=True, leads=True, claims=claims, **behaviour)


@virtual_time
async def test_a_sites_own_api_leads_for_its_urls_and_is_told_their_ids_but_no_secret():
    api = site_api()
    async with gateway_with(api, floor(), config={"providers": []}) as gateway:
        urls = (UNLISTED, URL, f"{UNLISTED}?token={HEX}")
        assert [(await gateway.fetch(url)).meta.provider_used for url in urls] == ["api", "floor", "floor"]
        api.answer = PageError()
        assert trail(await gateway.fetch("https://docs.example/")) == ["api:request_error"]


@pytest.mark.parametrize("providers", [None, ["remote"], ["floor", "*"]])
@pytest.mark.parametrize(
    ("found", "expected"),
    [(PageBlocked(), "renderer"), (ThinPage(Page("")), "renderer"), (TimeoutError(), "remote")],
)
@virtual_time
async def test_a_renderer_follows_the_floor_for_thin_and_blocked_pages_alone(providers, found, expected):
    renderer = engine("renderer", kind=FakeFetch, on_machine=True, leads=True, renders=True, hedged=False)
    async with gateway_with(
        floor(answer=found), remote(), renderer, config={"providers": providers}
    ) as gateway:
        assert (await gateway.fetch(URL)).meta.provider_used == expected


@pytest.mark.parametrize(("named", "expected"), [([], "remote"), (["renderer"], "renderer")])
@virtual_time
async def test_a_renderer_does_not_take_the_place_of_a_disabled_floor_unasked(named, expected):
    renderer = engine("renderer", kind=FakeFetch, on_machine=True, leads=True, renders=True)
    config = {"providers": [{"name": "floor", "enabled": False}, *named, "*"]}
    async with gateway_with(floor(), remote(), renderer, config=config) as gateway:
        assert (await gateway.fetch(URL)).meta.provider_used == expected
        assert (await gateway.fetch(URL, provider="renderer")).meta.provider_used == "renderer"


@virtual_time
async def test_waiting_for_a_turn_on_this_machine_is_not_the_sites_time():
    async def fetch(self, request, context):
        with context.queued():
            await asyncio.sleep(15)
        await asyncio.sleep(9)
        return Page("Converted.")

    other = remote()
    async with gateway_with(floor(fetch=fetch), other) as gateway:
        assert (await gateway.fetch(URL)).content == "Converted."
    assert not other.seen


@virtual_time
async def test_no_hedge_tells_a_url_while_the_sites_own_api_is_deciding():
    refusal, other = PageError(), remote()
    refusal.status = 404
    async with gateway_with(site_api(delay=6, answer=refusal), floor(answer=PageBlocked()), other) as gateway:
        await outcome(gateway.fetch("https://docs.example/private"))
    assert not other.seen


async def no_such_name(name):
    raise socket.gaierror(socket.EAI_NONAME, "no such name")


@pytest.mark.parametrize(
    ("config", "arguments", "url", "goes_out"),
    [
        ({}, {}, URL, False),
        ({"prefer": {"fetch": "remote"}}, {}, URL, False),
        ({"providers": [{"name": "floor", "enabled": False}, "*"]}, {}, URL, False),
        ({}, {"provider": "remote"}, URL, True),
        ({"network": {"public": ["example.com"]}}, {}, URL, True),
        ({}, {"provider": "remote"}, "https://wiki.corp/page", False),
        ({"network": {"public": ["example.com"]}}, {}, f"{URL}?token={HEX}", False),
    ],
)
@virtual_time
async def test_failover_sends_on_no_name_that_does_not_resolve(config, arguments, url, goes_out):
    other = remote()
    async with gateway_with(
        floor(answer=NetworkError()), other, config=config, resolver=no_such_name
    ) as gateway:
        reply = await outcome(gateway.fetch(url, **arguments))
    assert bool(other.seen) == goes_out
    assert goes_out or "remote engine" in reply.meta.note


@virtual_time
async def test_a_recent_public_result_may_go_out_though_its_name_does_not_resolve(clock):
    engines = engine("web", answer=[Hit(URL)]), floor(answer=NetworkError()), remote()
    async with gateway_with(*engines, clock=clock, resolver=no_such_name) as gateway:
        await gateway.search("q")
    async with gateway_with(*engines, clock=clock, resolver=no_such_name) as gateway:
        for url in (URL, f"{URL}/other"):
            await outcome(gateway.fetch(url))
    assert [seen.request.url for seen in engines[2].seen] == [URL]


@pytest.mark.parametrize(("status", "goes_out"), [(403, True), (502, False)])
async def test_a_name_that_only_the_proxy_resolves_may_go_out_once_the_site_has_answered(
    site, status, goes_out
):
    site.pages["/page"], other = Reply(status, "No."), remote(delay=0)
    config = {"providers": ["remote"], "network": {"proxy": site.url}}
    async with Gateway(
        config, plugins=[Plugin(other)], without=["browser"], environ={}, resolver=no_such_name
    ) as gateway:
        await outcome(gateway.fetch("http://news.example/page"))
    assert site.requests
    assert bool(other.seen) == goes_out


@virtual_time
async def test_an_archived_copy_neither_continues_nor_retires_the_live_page():
    live = engine("live", kind=FakeFetch, floor=True, answer=Page("Live words. " * 50))
    archive = engine("archive", kind=FakeFetch, on_request=True, answer=Page("Old words. " * 50))
    url = "https://example.com/page"
    async with gateway_with(live, archive) as gateway:
        await gateway.fetch(url, max_length=120)
        await gateway.fetch(url, provider="archive", max_length=110)
        later = await gateway.fetch(url, start_index=120)
        assert (later.meta.provider_used, later.meta.note) == ("live", None)
        assert (await gateway.fetch(url)).meta.cache_hit
        assert (await gateway.fetch(url, provider="archive", start_index=110)).meta.note is None
    assert (len(live.seen), len(archive.seen)) == (1, 1)
