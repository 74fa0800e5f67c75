"""Day one: no key and no config."""

import asyncio
import json
from collections import Counter
from datetime import UTC, datetime

import pytest

from search_failover import Gateway
from tests.providers import rig as rigs
from tests.providers.keyless import KeylessWeb, ways_of
from tests.providers.rig import KEYLESS
from tests.simulator import Reply
from tests.simulator.tools import PROGRESS, result, rpc_error, stream
from tests.support.clock import Clock, virtual_time
from tests.support.fakes import outcome

DAY = 86400
# Requests in any so many seconds. The days are UTC days, and the test's is one.
PUBLISHED = {"keenable": [(10, 1), (1000, 3600)], "exa": [(2, 1), (50, DAY)], "youcom": [(100, DAY)]}
LIMITS = {
    "keenable": "quota_exhausted",
    "exa": "rate_limited",
    "parallel": "rate_limited",
    "firecrawl": "auth_failure",
    "youcom": "quota_exhausted",
    "duckduckgo": "rate_limited",
}


@pytest.fixture
def web():
    return KeylessWeb(Clock(datetime(2027, 3, 10, 1, tzinfo=UTC)))


async def test_those_without_a_key_come_behind_whatever_is_set_up(home):
    environ = {
        "SEARCH_FAILOVER_HOME": str(home),
        "YDC_API_KEY": "a-key-0123456789",
        "SEARXNG_URL": "http://127.0.0.1:9",
    }
    async with Gateway(environ=environ, refresh_usage=False) as gateway:
        chain = (await gateway.status()).chains["search"]
    assert chain == ["searxng", "youcom", "keenable", "exa", "parallel", "firecrawl", "duckduckgo", "site"]


@pytest.mark.parametrize("survivor", KEYLESS)
@virtual_time
async def test_a_search_is_answered_whichever_five_refuse_and_however(web, tmp_path, survivor):
    others = [name for name in KEYLESS if name != survivor]
    async with web.gateway(tmp_path) as gateway:
        for turn in range(max(len(ways_of(name)) for name in others)):
            ways = {name: ways_of(name)[turn % len(ways_of(name))] for name in others}
            for name, way in ways.items():
                web.providers[name].fail(way)
            reply = await gateway.search(f"question {turn}")
            ahead = KEYLESS[: KEYLESS.index(survivor)]
            classes = {"html": "server_error", "drop": "network"}
            assert (reply.meta.provider_used, len(reply.results), reply.meta.note) == (survivor, 8, None)
            assert [(step.provider, step.outcome) for step in reply.meta.fallback_chain] == [
                (name, classes.get(ways[name], ways[name].split()[0])) for name in ahead
            ]
            # No time is spent but the providers' own.
            assert reply.meta.elapsed_ms == 100 * (len(ahead) + 1)
            assert "Sign up" not in reply.to_json()
            await gateway.reset()
            await asyncio.sleep(60)


@virtual_time
async def test_when_all_six_refuse_the_note_says_for_how_long_and_gives_one_next_step(web, tmp_path):
    for name, way in LIMITS.items():
        web.providers[name].fail(way)
    async with web.gateway(tmp_path) as gateway:
        first = await outcome(gateway.search("one"))
        await asyncio.sleep(30)
        second = await outcome(gateway.search("two"))
    assert first.meta.note == (
        "The search failed, which does not mean that nothing exists. "
        "Without a key, these refused or are at their limit: keenable (paused for 40 min), "
        "exa (paused for 10 min), parallel (paused for 10 min), firecrawl (paused for 60 min), "
        "youcom (paused for 6 hours), duckduckgo (paused for 60 min). "
        "Next step: get a free keenable key (https://keenable.ai/console), "
        "then run `search-failover keys add keenable` or set KEENABLE_API_KEY."
    )
    assert second.meta.note.endswith("or set KEENABLE_API_KEY.")
    assert [len(times) for times in web.received.values()] == [1] * 6


@pytest.mark.parametrize("way", ["drop", "server_error"])
@virtual_time
async def test_no_key_is_advised_for_a_provider_that_is_out_of_reach_or_down(web, tmp_path, way):
    for name, fault in (LIMITS | {"keenable": way}).items():
        web.providers[name].fail(fault)
    async with web.gateway(tmp_path) as gateway:
        note = (await outcome(gateway.search("one"))).meta.note
    assert "get a free parallel key" in note


@pytest.mark.parametrize(
    ("way", "last_way", "note"),
    [
        (
            "drop",
            "drop",
            "keenable, exa, parallel, firecrawl, youcom, duckduckgo could not be reached "
            "(the connection was dropped): check the network and any proxy.",
        ),
        (
            "no_results",
            "rate_limited",
            "keenable, exa, parallel, firecrawl, youcom found nothing. "
            "duckduckgo is rate limited (http_202 bot challenge; paused for 60 min): try again later.",
        ),
    ],
)
@virtual_time
async def test_engines_that_fared_alike_share_a_sentence(web, tmp_path, way, last_way, note):
    for name in KEYLESS:
        web.providers[name].fail(last_way if name == KEYLESS[-1] else way)
    async with web.gateway(tmp_path) as gateway:
        reply = await outcome(gateway.search("one"))
    assert reply.meta.note == f"The search failed, which does not mean that nothing exists. {note}"


@pytest.mark.parametrize("refusing", [(), ("keenable",), ("keenable", "parallel", "firecrawl")], ids=len)
@virtual_time
async def test_two_hundred_searches_in_bursts_of_ten_keep_within_the_published_limits(
    web, tmp_path, refusing
):
    for name in refusing:
        web.providers[name].fail("auth_failure")
    answered = Counter()
    async with web.gateway(tmp_path) as gateway:
        for burst in range(20):
            replies = await asyncio.gather(*(gateway.search(f"question {burst} {n}") for n in range(10)))
            answered.update(reply.meta.provider_used for reply in replies)
            await asyncio.sleep(1800)
    assert answered.total() == 200 and answered.keys().isdisjoint(refusing)
    assert refusing or answered == {"keenable": 200}
    for name, windows in PUBLISHED.items():
        times = web.received[name]
        for most, seconds in windows:
            assert all(
                later - earlier >= seconds for earlier, later in zip(times, times[most:], strict=False)
            )


def test_the_installed_command_searches_with_five_refusing(installation, simulator):
    installation.configure(*KEYLESS, keys=False)
    for name in KEYLESS[:-1]:
        simulator[name].fail(LIMITS[name])
    answer = json.loads(installation.run("search", "tides", "--json").stdout)
    assert (answer["meta"]["provider_used"], len(answer["meta"]["fallback_chain"])) == ("duckduckgo", 5)


@pytest.mark.parametrize(
    ("name", "path"),
    [("keenable", ["snippet_max_length"]), ("exa", ["params", "arguments", "highlightsMaxCharacters"])],
)
@pytest.mark.parametrize(
    ("results", "budget", "chars"), [(8, 6000, 600), (20, 6000, 200), (1, 50_000, 10_000)]
)
async def test_no_more_text_is_asked_for_than_the_reply_can_use(rig, name, path, results, budget, chars):
    engine = rig(f"{name} keyless", config={"defaults": {"max_output_chars": budget}})
    assert rigs.outcome(await engine.search(max_results=results)) == "ok"
    sent = engine.provider.searches[0].json
    for step in path:
        sent = sent[step]
    assert sent == chars


FOUND = {"results": [{"url": "https://a.example/", "title": "台灣\u2028rate limit", "excerpts": ["429"]}]}
EVENT = json.dumps(result(FOUND), indent=1).replace("\n", "\r\ndata:")


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (stream(PROGRESS, result("", structuredContent=FOUND)), "ok"),
        (Reply(200, f": ping\r\n\r\nid: 1\r\ndata:\r\n\r\ndata: {EVENT}"), "ok"),
        (stream(PROGRESS), "server_error"),
        (stream(result(FOUND, isError=True)), "rate_limited"),
        (stream(result("Our terms have changed.")), "server_error"),
        (stream(result("Daily quota reached, please sign up.")), "quota_exhausted"),
        (Reply(200, rpc_error("Unknown tool", -32602)), "server_error"),
        (Reply(401, rpc_error("A rate limit is not the reason")), "auth_failure"),
    ],
)
async def test_a_tools_reply_is_read_in_any_framing_and_only_an_answer_is_a_result(rig, reply, expected):
    found = await rig("parallel keyless", reply).search()
    assert rigs.outcome(found) == expected
    assert [result.title for result in found.results] == (["台灣 rate limit"] if expected == "ok" else [])


async def test_exas_mark_is_a_limit_whatever_the_result_holds(rig):
    reply = stream(result(FOUND, _meta={"ai.exa/rateLimited": True}))
    assert rigs.outcome(await rig("exa keyless", reply).search()) == "rate_limited"


@pytest.mark.parametrize(
    ("name", "requests"), [("parallel", (2, 3)), ("brave", (1, 2)), ("keenable", (1, 1))], ids=str
)
async def test_answers_are_kept_only_where_the_providers_terms_allow(installation, simulator, name, requests):
    """Asked twice in one process, then once in the next."""
    installation.configure({"name": name, "min_interval_ms": 0})
    sent = []
    for calls in (2, 1):
        async with installation.gateway() as gateway:
            for _ in range(calls):
                await gateway.search("tides")
        sent.append(len(simulator[name].searches))
    assert tuple(sent) == requests
