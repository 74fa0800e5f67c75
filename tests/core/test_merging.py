"""Several engines, queries and instances in one call."""

import asyncio
import json

import pytest

from search_failover import CallFailed, ConfigError, Hit, InvalidRequest, ServerError
from search_failover_hosts.accounts.key_file import KeyFile
from search_failover_hosts.install.advice import how_to_install
from tests.support.clock import virtual_time
from tests.support.fakes import HANG, FakeFetch, engine, gateway_with, outcome, trail


def hits(letters, snippet=""):
    return [Hit(f"https://{letter}.example/", letter, snippet) for letter in letters]


def titles(reply):
    return "".join(result.title for result in reply.results)


@virtual_time
async def test_engines_are_asked_side_by_side_and_merged_by_reciprocal_rank():
    again = Hit("http://c.example?utm_source=feed", "c", "A longer snippet.")
    engines = (
        engine("one", answer=hits("abc")),
        engine("two", answer=[*hits("d"), again, *hits("e")]),
        engine("idle"),
    )
    async with gateway_with(*engines) as gateway:
        reply = await gateway.search("q", provider="one, TWO", max_results=4)
    assert (titles(reply), reply.results[0].snippet) == ("cadb", "A longer snippet.")
    assert (reply.meta.provider_used, reply.meta.elapsed_ms, engines[2].seen) == ("one+two", 200, [])


@virtual_time
async def test_a_failed_engine_is_named_and_the_rest_are_kept():
    good, bad = engine("good"), engine("bad", answer=ServerError("http_500"))
    async with gateway_with(good, bad) as gateway:
        reply = await gateway.search("q", provider="good,bad")
        assert (len(reply.results), trail(reply)) == (8, ["bad:server_error"])
        assert "bad failed, so its results are missing. bad failed on its side (http_500)" in reply.meta.note
        good.answer = []
        with pytest.raises(CallFailed):
            await gateway.search("q", provider="good,bad")


@virtual_time
async def test_each_query_has_its_own_failover_and_cache_and_all_share_one_budget():
    answers = {
        "one": hits("ab", "Long text. " * 400),
        "two": ServerError(),
        "void": [],
        "lost": ServerError(),
    }
    first = engine("first", answer=lambda seen: answers[seen.request.query])
    second = engine(
        "second",
        answer=lambda seen: (
            hits("bc", "More. " * 900) if seen.request.query == "two" else answers[seen.request.query]
        ),
    )
    async with gateway_with(first, second) as gateway:
        reply = await gateway.search("one", more_queries='["two", "void", "lost", "one"]')
        assert (await gateway.search("two")).meta.cache_hit
    assert (titles(reply), reply.meta.provider_used, reply.meta.elapsed_ms) == ("bac", "first+second", 400)
    assert sum(len(f"{result.title}{result.url}{result.snippet}") for result in reply.results) <= 6000
    assert "Nothing was found for 'void'. The search for 'lost' failed." in reply.meta.note


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"provider": "a,b,c,d"}, "at most 3"),
        ({"more_queries": list("abcde")}, "at most 4"),
        ({"provider": "a,nope"}, "nope"),
    ],
)
@virtual_time
async def test_too_much_is_refused_before_anything_is_sent(arguments, words):
    engines = [engine(name) for name in "abcd"]
    async with gateway_with(*engines) as gateway:
        with pytest.raises(InvalidRequest, match=words):
            await gateway.search("q", **arguments)
    assert not engines[0].seen


@virtual_time
async def test_calls_that_share_a_race_keep_their_own_deadlines():
    only = engine("a", delay=3)
    async with gateway_with(only) as gateway:
        hurried, patient = await asyncio.gather(
            outcome(gateway.search("one", budget_ms=1000)), gateway.search("one")
        )
        assert (hurried.meta.elapsed_ms, len(patient.results)) == (1000, 8)
        only.delay = HANG
        _, hurried = await asyncio.gather(
            outcome(gateway.search("two")), outcome(gateway.search("two", budget_ms=1000))
        )
        assert hurried.meta.elapsed_ms == 1100


WIKI = {"name": "wiki", "engine": "a", "base_url": "http://wiki.internal", "description": "our wiki"}


@virtual_time
async def test_an_instance_has_its_own_keys_and_counts_and_on_request_stays_out_of_the_chain(home):
    original = engine("a", keys=1)
    config, environ = {"providers": ["*", {**WIKI, "on_request": True}]}, {"SEARCH_FAILOVER_HOME": str(home)}
    async with gateway_with(original, config=config, environ=environ) as gateway:
        with pytest.raises(InvalidRequest, match="keys add wiki"):
            await gateway.search("q", provider="wiki")
        KeyFile(home / "keys.json", gateway.engines).add("wiki", "wiki-secret")
        assert (await gateway.search("q", provider="wiki")).meta.provider_used == "wiki"
        status = await gateway.status()
    assert [seen.key for seen in original.seen] == ["wiki-secret"]
    assert status.chains["search"] == ["a"]
    assert {provider.name: provider.used_requests for provider in status.providers} == {"a": 0, "wiki": 1}


async def test_the_tool_description_names_an_instance_that_is_on_request(installation, simulator):
    wiki = {**WIKI, "engine": "searxng", "base_url": simulator["searxng"].base_url, "on_request": True}
    (installation.home / "config.json").write_text(json.dumps({"providers": [wiki]}))
    async with installation.mcp() as client:
        assert "wiki (our wiki)" in (await client.list_tools()).tools[0].description
        assert not (await client.call_tool("search", {"query": "q", "provider": "wiki"})).is_error


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({**WIKI, "name": "beta", "engine": "alpha"}, "name of its own"),
        ("alpah", "Did you mean 'alpha'"),
        ({**WIKI, "engine": "alpah"}, r"\.engine: .*'alpha'"),
    ],
)
@virtual_time
async def test_a_taken_or_misspelt_name_is_a_mistake(entry, words):
    with pytest.raises(ConfigError, match=words):
        await gateway_with(engine("alpha"), engine("beta"), config={"providers": [entry]}).search("q")


@pytest.mark.parametrize(
    ("name", "command"), [("tavily", "search-failover[tavily] @ file:"), ("quill", "search-failover-quill")]
)
@virtual_time
async def test_an_engine_that_is_no_longer_installed_is_left_out_with_its_install_command(name, command):
    async with gateway_with(
        engine("a"), config={"providers": [name, "*"]}, install_advice=how_to_install
    ) as gateway:
        reply = await gateway.search("q")
    assert reply.meta.provider_used == "a"
    assert f"{name}, which is not installed" in reply.meta.note and command in reply.meta.note


@virtual_time
async def test_with_read_each_query_has_its_best_page_read():
    lists = {"one": hits("axy"), "two": hits("bxy"), "three": hits("cyx")}
    reader = engine("reader", kind=FakeFetch, floor=True)
    async with gateway_with(
        engine("index", answer=lambda seen: lists[seen.request.query]), reader
    ) as gateway:
        merged = await gateway.search("one", more_queries=["two", "three"], max_results=4)
        read = await gateway.search("one", more_queries=["two", "three"], max_results=4, read=3)
    assert (titles(merged), titles(read)) == ("xyab", "abcx")
    assert sorted(seen.request.url for seen in reader.seen) == [hit.url for hit in hits("abc")]
