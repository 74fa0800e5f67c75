"""Reusing answers, and serving old ones during an outage."""

import asyncio

import pytest

from search_failover import CallFailed, Hit, ServerError
from tests.support.clock import virtual_time
from tests.support.fakes import engine, gateway_with, trail


@virtual_time
async def test_a_hit_has_the_same_results_and_notes_and_survives_a_restart(clock):
    engines = engine("a", answer=ServerError()), engine("b")
    async with gateway_with(*engines, clock=clock) as gateway:
        first = await gateway.search("Hello  World", freshness="week")
    async with gateway_with(*engines, clock=clock) as gateway:
        again = await gateway.search("hello world", freshness="WEEK")
    assert (again.meta.cache_hit, again.meta.provider_used, trail(again)) == (True, "b", [])
    assert (again.results, again.meta.note) == (first.results, first.meta.note)
    assert "ignores freshness" in again.meta.note


@pytest.mark.parametrize(
    "change",
    [
        {"query": "cats OR dogs"},
        {"max_results": 9},
        {"freshness": "year"},
        {"include_domains": ["a.example"]},
        {"exclude_domains": ["b.example"]},
        {"use_cache": False},
        {"provider": "a"},
    ],
)
@virtual_time
async def test_whatever_can_change_the_answer_misses(change):
    async with gateway_with(engine("a", answer=[Hit("https://a.example")])) as gateway:
        await gateway.search("cats or dogs")
        assert not (await gateway.search(**{"query": "cats or dogs", **change})).meta.cache_hit


@pytest.mark.parametrize("config", [{"providers": ["b", "a"]}, {"defaults": {"max_output_chars": 500}}])
@virtual_time
async def test_a_config_that_changes_the_answer_misses(clock, config):
    for settings in ({}, config):
        async with gateway_with(engine("a"), engine("b"), config=settings, clock=clock) as gateway:
            assert not (await gateway.search("q")).meta.cache_hit


@pytest.mark.parametrize(("freshness", "ttl"), [(None, 3600), ("day", 900)])
@virtual_time
async def test_answers_expire(freshness, ttl):
    async with gateway_with(engine("a")) as gateway:
        hits = []
        for pause in (0, ttl - 1, 2):
            await asyncio.sleep(pause)
            hits.append((await gateway.search("q", freshness=freshness)).meta.cache_hit)
    assert hits == [False, True, False]


@virtual_time
async def test_empty_answers_and_calls_without_the_cache_are_not_stored():
    only = engine("a")
    async with gateway_with(only) as gateway:
        await gateway.search("one", use_cache=False)
        only.answer = []
        await gateway.search("two")
        assert (await gateway.status()).cache.entries == 0


@virtual_time
async def test_a_full_cache_drops_what_expired_then_what_was_least_recently_used():
    async with gateway_with(engine("a"), config={"cache": {"max_entries": 3}}) as gateway:

        async def hits(*queries):
            return [(await gateway.search(query)).meta.cache_hit for query in queries]

        await hits("one", "two")
        await gateway.search("short-lived", freshness="day")
        await asyncio.sleep(1000)
        assert await hits("three", "one", "four", "one", "three", "two") == [
            False,
            True,
            False,
            True,
            True,
            False,
        ]


@virtual_time
async def test_the_cache_is_bounded_in_bytes():
    async with gateway_with(engine("a"), config={"cache": {"max_bytes": 2000}}) as gateway:
        for number in range(10):
            await gateway.search(f"q{number}")
        assert 0 < (await gateway.status()).cache.entries < 4


@pytest.mark.parametrize(
    ("freshness", "age", "served"), [(None, 7200, True), ("day", 7200, False), (None, 90000, False)]
)
@virtual_time
async def test_an_outage_serves_an_answer_under_a_day_old(freshness, age, served):
    only = engine("a")
    async with gateway_with(only) as gateway:
        await gateway.search("q", freshness=freshness)
        await asyncio.sleep(age)
        only.answer = ServerError()
        if not served:
            with pytest.raises(CallFailed):
                await gateway.search("q", freshness=freshness)
            return
        reply = await gateway.search("q")
    assert (reply.meta.stale, len(reply.results), trail(reply)) == (True, 8, ["a:server_error"])
    assert "2 hours old" in reply.meta.note


@virtual_time
async def test_a_short_answer_is_cached_but_not_for_a_larger_request_and_store_size_has_no_effect():
    only = engine("a", answer=[Hit("https://a.example")])
    async with gateway_with(only, config={"cache": {"store_size": 2}}) as gateway:
        for count in (3, 3, 8):
            await gateway.search("q", max_results=count)
    assert [seen.request.max_results for seen in only.seen] == [3, 8]
