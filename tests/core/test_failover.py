"""Who is asked, in what order, and what counts as an answer."""

import asyncio

import pytest

from search_failover import (
    AuthFailure,
    CallFailed,
    EngineTimeout,
    Filters,
    Hit,
    InvalidRequest,
    NetworkError,
    Options,
    QuotaExhausted,
    RateLimited,
    RequestError,
    ServerError,
)
from tests.support.clock import virtual_time
from tests.support.fakes import HANG, engine, gateway_with, outcome, trail


@pytest.mark.parametrize(
    "error",
    [AuthFailure, QuotaExhausted, RateLimited, EngineTimeout, NetworkError, ServerError, RequestError],
)
@virtual_time
async def test_any_failure_moves_on_and_is_named_in_the_chain(error):
    async with gateway_with(engine("a", answer=error("why")), engine("b")) as gateway:
        reply = await gateway.search("q")
    assert reply.meta.provider_used == "b"
    assert trail(reply) == [f"a:{error.outcome}"]
    assert reply.meta.fallback_chain[0].detail == "why"


@pytest.mark.parametrize(
    "bug", [KeyError("x"), asyncio.CancelledError(), SystemExit(1), "text", [None], [Hit(None)]]
)
@virtual_time
async def test_a_bug_in_an_engine_is_its_server_error(bug):
    async with gateway_with(engine("a", answer=bug), engine("b")) as gateway:
        assert trail(await gateway.search("q")) == ["a:server_error"]


class Required(Options):
    region: str


@pytest.mark.parametrize(
    "facts",
    [{"options": Required}, *({name: lambda *_: 1 / 0} for name in ("cost", "missing", "timeout_for"))],
)
@virtual_time
async def test_an_engine_that_cannot_be_set_up_stops_no_other(facts):
    async with gateway_with(engine("a", **facts), engine("b")) as gateway:
        assert (await gateway.search("q")).meta.provider_used == "b"


@virtual_time
async def test_empty_is_an_answer_only_when_every_engine_found_nothing():
    first, second = engine("a", answer=[]), engine("b", answer=[])
    async with gateway_with(first, second) as gateway:
        reply = await gateway.search("q")
        assert (reply.results, trail(reply)) == ([], ["a:no_results", "b:no_results"])

        second.answer = ServerError()
        for expected in ("b:server_error", "b:server_error"):
            with pytest.raises(CallFailed, match="does not mean that nothing exists") as failure:
                await gateway.search("q")
            assert sorted(trail(failure.value.reply)) == ["a:no_results", expected]


@virtual_time
async def test_a_failure_names_the_keys_that_would_help():
    keyless, keyed = engine("a", answer=NetworkError("refused")), engine("b", key_variable="B_API_KEY")
    async with gateway_with(keyless, keyed) as gateway:
        with pytest.raises(CallFailed, match=r"a could not be reached \(refused\).*B_API_KEY") as failure:
            await gateway.search("q")
    assert [step.provider for step in failure.value.chain] == ["a"]


@virtual_time
async def test_an_empty_chain_is_a_failure():
    async with gateway_with(engine("a"), config={"providers": []}) as gateway:
        with pytest.raises(CallFailed, match="No search engine is available"):
            await gateway.search("q")


@virtual_time
async def test_a_last_resort_serves_after_failures_but_not_after_true_empties():
    first, last = engine("a", answer=[]), engine("z", last_resort=True)
    async with gateway_with(last, first) as gateway:
        assert (await gateway.search("one")).results == []
        assert not last.seen
        first.answer = ServerError()
        assert (await gateway.search("two")).meta.provider_used == "z"


@virtual_time
async def test_only_the_config_promotes_a_last_resort():
    last = engine("z", last_resort=True, languages=("zh",), filters=Filters(include_domains=5))
    engines = engine("a"), engine("b"), last
    for providers, expected in [(None, "a"), (["*", "a"], "b"), (["z", "*"], "z")]:
        async with gateway_with(*engines, config={"providers": providers}) as gateway:
            assert (await gateway.search("天气", include_domains="example")).meta.provider_used == expected


@virtual_time
async def test_a_forced_provider_has_no_fallback_and_no_cache():
    first, second = engine("a"), engine("b", aliases=("bee",))
    async with gateway_with(first, second) as gateway:
        await gateway.search("q", provider="BEE")
        second.answer = ServerError()
        with pytest.raises(CallFailed):
            await gateway.search("q", provider="b")
    assert (len(first.seen), len(second.seen)) == (0, 2)


@virtual_time
async def test_a_key_alone_does_not_switch_on_or_allow_forcing_an_opt_in_engine():
    paid = engine("paid", keys=1, opt_in=True)
    async with gateway_with(paid, engine("b")) as gateway:
        assert (await gateway.search("q")).meta.provider_used == "b"
        with pytest.raises(InvalidRequest, match="opt-in"):
            await gateway.search("q", provider="paid")
    assert not paid.seen


@virtual_time
async def test_the_preferred_engine_leads_and_a_bad_name_gives_a_note():
    async with gateway_with(
        engine("alpha"), engine("beta"), config={"prefer": {"search": "Beta"}}
    ) as gateway:
        assert (await gateway.search("q")).meta.provider_used == "beta"
    async with gateway_with(engine("alpha"), engine("beta"), config={"prefer": {"search": "bta"}}) as gateway:
        meta = (await gateway.search("q")).meta
    assert meta.provider_used == "alpha"
    assert "Did you mean 'beta'" in meta.note


@virtual_time
async def test_engines_that_can_filter_go_first_and_only_the_winners_notes_appear():
    plain, able = engine("a"), engine("b", filters=Filters(include_domains=1), answer=ServerError())
    async with gateway_with(plain, able) as gateway:
        reply = await gateway.search("q", include_domains=["a.example"], freshness="day")
    assert trail(reply) == ["b:server_error"]
    assert "a cannot apply include_domains" in reply.meta.note
    assert "a ignores freshness" in reply.meta.note
    assert "b ignores" not in reply.meta.note


@virtual_time
async def test_an_answer_that_the_filter_empties_is_filtered_and_cools_nothing():
    off_domain, empty = engine("a"), engine("b", answer=[])
    async with gateway_with(off_domain, empty) as gateway:
        assert trail(await gateway.search("q", include_domains="python.org")) == [
            "a:filtered",
            "b:no_results",
        ]
        with pytest.raises(CallFailed):
            await gateway.search("q", include_domains="python.org", provider="a")
        assert (await gateway.search("q")).meta.provider_used == "a"


@pytest.mark.parametrize(
    ("query", "providers", "expected"),
    [
        ("北京天气", None, "cn"),
        ("東京の天気", None, "a"),
        ("weather", None, "a"),
        ("北京天气", ["*", "posts"], "cn"),
        ("北京天气", ["a", "cn"], "a"),
    ],
)
@virtual_time
async def test_chinese_engines_lead_for_chinese_under_the_default_order(query, providers, expected):
    async with gateway_with(
        engine("a"),
        engine("cn", languages=("zh",)),
        engine("posts", role="social"),
        config={"providers": providers},
    ) as gateway:
        assert (await gateway.search(query)).meta.provider_used == expected


@virtual_time
async def test_the_budget_ends_the_call_and_penalises_nobody():
    slow = engine("a", delay=HANG)
    config = {"defaults": {"total_budget_ms": 2000}}
    async with gateway_with(slow, engine("b"), config=config) as gateway:
        reply = await outcome(gateway.search("q"))
        assert trail(reply) == ["a:budget_exhausted", "b:skipped:budget_exhausted"]
        assert reply.meta.elapsed_ms == 2000
        assert {provider.state for provider in (await gateway.status()).providers} == {"active"}


@virtual_time
async def test_cancelling_stops_the_chain_with_a_count_but_no_penalty_and_no_cache():
    first, second = engine("a", delay=1), engine("b")
    async with gateway_with(first, second) as gateway:
        call = asyncio.create_task(gateway.search("q"))
        await asyncio.sleep(0.5)
        call.cancel()
        await asyncio.sleep(20)
        status = await gateway.status()
    assert first.seen[0].cancelled
    assert not second.seen
    assert (status.providers[0].state, status.providers[0].used_requests, status.cache.entries) == (
        "active",
        1,
        0,
    )


@virtual_time
async def test_with_smart_search_off_only_the_basic_engine_is_touched():
    other, basic = engine("a"), engine("z", basic=True, last_resort=True)
    async with gateway_with(other, basic) as gateway:
        off, on = await asyncio.gather(gateway.search("q", smart=False), gateway.search("q"))
        assert (off.meta.provider_used, on.meta.provider_used) == ("z", "a")
        assert (await gateway.search("q", smart=False)).meta.provider_used == "z"
        basic.answer = ServerError()
        with pytest.raises(CallFailed, match="Smart search is off"):
            await gateway.search("new", smart=False)
        with pytest.raises(InvalidRequest, match="smart search is off"):
            await gateway.search("new", smart=False, provider="a")
    assert len(other.seen) == 1
