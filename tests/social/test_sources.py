"""Budgets, caching and merging across the two sources, in virtual time."""

import asyncio
from functools import wraps

import pytest

from search_failover import CallFailed, Hit, ServerError
from tests.social.programs import POST_ID
from tests.support.clock import run_in_virtual_time
from tests.support.fakes import HANG, engine, gateway_with, outcome, trail

OPTED_IN = {"providers": ["posts", "*"]}


def in_virtual_time(test):
    return wraps(test)(lambda **fixtures: run_in_virtual_time(test(**fixtures)))


def social(name="posts", **script):
    return engine(name, role="social", timeout_ms=120_000, **script)


def statuses(reply):
    return {entry.source: entry.status for entry in reply.meta.sources}


@in_virtual_time
async def test_x_may_take_longer_than_the_webs_whole_budget():
    async with gateway_with(engine("web"), social(delay=39), config={}) as gateway:
        assert statuses(await gateway.search("uv", source="x")) == {"x": "ok"}


@pytest.mark.parametrize(("budget_ms", "cut_at_ms"), [(50_000, 40_000), (8000, 4000)])
@in_virtual_time
async def test_the_end_of_the_social_budget_is_kept_for_the_web(budget_ms, cut_at_ms):
    x = social(delay=HANG)
    config = {"defaults": {"social_budget_ms": budget_ms}}
    async with gateway_with(engine("web", delay=1), x, config=config) as gateway:
        reply = await gateway.search("uv", source="x")
    assert (statuses(reply), trail(reply)) == ({"web": "degraded"}, ["posts:timeout"])
    assert (reply.meta.elapsed_ms, x.seen[0].cancelled) == (cut_at_ms + 1000, True)
    assert "social_budget_ms" in reply.meta.note


@pytest.mark.parametrize("pause_s", [0, 20, 60])
@in_virtual_time
async def test_a_search_that_outlasts_the_call_runs_on_and_a_repeat_gets_its_posts(pause_s):
    x = social(delay=75, opt_in=True)
    async with gateway_with(engine("web"), x, config=OPTED_IN) as gateway:
        first = await gateway.search("uv", source="x")
        await asyncio.sleep(pause_s)
        again = await gateway.search("uv", source="x")
    assert (statuses(first), statuses(again), len(x.seen)) == ({"web": "degraded"}, {"x": "ok"}, 1)
    assert first.meta.elapsed_ms < 41_000 and "repeat this call" in first.meta.note


@in_virtual_time
async def test_no_other_engine_is_paid_once_the_call_has_ended():
    slow, paid = social(delay=60, answer=ServerError("down"), opt_in=True), social("paid", last_resort=True)
    async with gateway_with(engine("web"), slow, paid, config=OPTED_IN) as gateway:
        await gateway.search("uv", source="x")
        await asyncio.sleep(300)
    assert (slow.seen[0].cancelled, paid.seen) == (False, [])


@in_virtual_time
async def test_a_cancelled_call_leaves_nothing_running():
    x = social(delay=75, opt_in=True)
    async with gateway_with(engine("web"), x, config=OPTED_IN) as gateway:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(gateway.search("uv", source="x"), 30)
        await asyncio.sleep(1)
        assert x.seen[0].cancelled


@in_virtual_time
async def test_the_budget_holds_when_the_web_hangs_too():
    async with gateway_with(
        engine("web", delay=HANG, timeout_ms=60_000), social(delay=HANG), config={}
    ) as gateway:
        with pytest.raises(
            CallFailed, match=r"X could not be searched.*The web could not be searched"
        ) as failure:
            await gateway.search("uv", source="x")
    assert failure.value.reply.meta.elapsed_ms == 50_000
    assert statuses(failure.value.reply) == {"x": "unavailable", "web": "unavailable"}


@in_virtual_time
async def test_joining_a_slower_call_does_not_use_up_the_time_for_degrading():
    x = social(delay=HANG)
    async with gateway_with(engine("web"), x, config={}) as gateway:
        both = asyncio.create_task(gateway.search("uv", source="both", use_cache=False))
        await asyncio.sleep(0.05)
        alone = await gateway.search("uv", source="x", use_cache=False)
        assert statuses(alone) == {"web": "degraded"}
        assert statuses(await both) == {"web": "ok", "x": "unavailable"}
    assert len(x.seen) == 1


@in_virtual_time
async def test_both_sources_run_side_by_side():
    async with gateway_with(engine("web", delay=2), social(delay=45), config={}) as gateway:
        reply = await gateway.search("uv", source="both")
    assert (statuses(reply), reply.meta.elapsed_ms) == ({"web": "ok", "x": "ok"}, 45_000)


@in_virtual_time
async def test_a_paid_engine_follows_a_failure_but_is_never_a_hedge():
    paid = social("paid", opt_in=True)
    config = {"providers": [{"name": "posts"}, {"name": "paid"}]}
    async with gateway_with(social(delay=20, answer=ServerError()), paid, config=config) as gateway:
        reply = await gateway.search("uv", source="x")
    assert (reply.meta.provider_used, paid.seen[0].at) == ("paid", pytest.approx(25.1))


@in_virtual_time
async def test_nothing_on_x_is_an_answer_but_nothing_on_the_web_does_not_excuse_a_failed_x():
    web, x = engine("web", answer=[]), social(answer=[])
    async with gateway_with(web, x, config={}) as gateway:
        reply = await gateway.search("uv", source="x")
        assert (reply.results, statuses(reply), web.seen) == ([], {"x": "ok"}, [])
        assert "Only X was searched" in reply.meta.note
        x.answer = ServerError()
        for source in ("x", "both"):
            with pytest.raises(CallFailed, match="X could not be searched"):
                await gateway.search("uv", source=source)


@in_virtual_time
async def test_a_degraded_answer_is_never_cached_as_an_answer_from_x():
    web, x = engine("web"), social(answer=ServerError())
    async with gateway_with(web, x, config={}) as gateway:
        await gateway.search("uv", source="x")
        plain = await gateway.search("uv")
        assert (plain.meta.cache_hit, plain.meta.sources, plain.meta.note) == (True, None, None)
        x.answer = None
        assert statuses(await gateway.search("uv", source="x")) == {"x": "ok"}
        assert (await gateway.search("uv", source="both")).meta.cache_hit
    assert (len(web.seen), len(x.seen)) == (1, 2)


@in_virtual_time
async def test_both_share_one_output_budget_and_list_a_post_once():
    def long_hits(host):
        return [Hit(f"https://{host}/{n}", "Title", "A sentence about uv. " * 100) for n in range(8)]

    post = Hit(f"https://x.com/ada/status/{POST_ID}", "Post", source="x.com")
    copy = Hit(f"https://twitter.com/ada/status/{POST_ID}?lang=en", "Copy")
    web, x = (
        engine("web", answer=[copy, *long_hits("a.example")[:3]]),
        social(answer=[post, *long_hits("x.com")[:3]]),
    )
    async with gateway_with(web, x, config={}) as gateway:
        results = (await gateway.search("uv", source="both")).results
    assert [result.title for result in results] == ["Post", *["Title"] * 6]
    assert 5000 < sum(len(f"{r.title}{r.url}{r.snippet or ''}") for r in results) <= 6000


@in_virtual_time
async def test_domain_filters_bind_the_web_alone_and_the_reply_says_so():
    async with gateway_with(engine("web"), social(), config={}) as gateway:
        reply = await gateway.search("uv", source="both", include_domains="web.example", max_results=2)
    assert [result.url for result in reply.results] == ["https://web.example/0", "https://posts.example/0"]
    assert "Domain filters do not apply to posts" in reply.meta.note


@in_virtual_time
async def test_with_smart_search_off_no_x_engine_is_touched():
    x = social()
    async with gateway_with(engine("web", basic=True), x, config={}) as gateway:
        reply = await outcome(gateway.search("tweets about uv", smart=False))
    assert (statuses(reply), x.seen) == ({"web": "degraded"}, [])
