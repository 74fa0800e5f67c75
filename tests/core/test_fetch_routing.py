"""Which engine reads a page, and who is never told its URL."""

import asyncio

import pytest

from search_failover import (
    CallFailed,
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
from tests.support.clock import virtual_time
from tests.support.fakes import HANG, FakeFetch, engine, gateway_with, outcome, trail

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
