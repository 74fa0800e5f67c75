"""Nothing is paid for that a free engine would have answered within a few seconds."""

import asyncio

import httpx
import pytest

from search_failover import (
    AuthFailure,
    CallFailed,
    NetworkError,
    Quota,
    QuotaExhausted,
    Rate,
    RateLimited,
    ServerError,
    Usage,
)
from tests.simulator import Reply
from tests.support.clock import virtual_time
from tests.support.fakes import HANG, engine, gateway_with, outcome, trail

NO_CACHE = {"cache": {"enabled": False}}
COSTLY = pytest.mark.parametrize("costly", [{"last_resort": True}, {"opt_in": True}], ids=str)
LISTED = {"providers": ["a", "z"], **NO_CACHE}


def failing_until(moment, error):
    return lambda seen: error if seen.at < moment else None


@COSTLY
@pytest.mark.parametrize("error", [ServerError("http_502"), NetworkError(), RateLimited(), TimeoutError()])
@pytest.mark.parametrize("lasts_s", [0.1, 4.5])
@virtual_time
async def test_a_blip_is_waited_out_and_later_searches_stay_free(costly, error, lasts_s):
    paid = engine("z", **costly)
    async with gateway_with(
        engine("a", answer=failing_until(lasts_s, error)), paid, config=LISTED
    ) as gateway:
        replies = [await gateway.search("q") for _ in range(62)]
    assert not paid.seen
    assert len(replies[0].meta.fallback_chain) == 1
    assert replies[0].meta.elapsed_ms <= 5200


@virtual_time
async def test_calls_that_arrive_during_a_blip_do_not_pay_either():
    paid = engine("z", last_resort=True)

    async def search_at(moment):
        await asyncio.sleep(moment)
        await gateway.search(f"q{moment}")

    async with gateway_with(engine("a", answer=failing_until(3.5, ServerError())), paid) as gateway:
        await asyncio.gather(*(search_at(tenth / 10) for tenth in range(60)))
    assert not paid.seen


@virtual_time
async def test_another_free_engine_answers_a_blip_without_any_wait():
    first, paid = engine("a", answer=ServerError()), engine("z", opt_in=True)
    async with gateway_with(first, paid, engine("b"), config={"providers": ["a", "z", "b"]}) as gateway:
        reply = await gateway.search("q")
    assert (reply.meta.provider_used, reply.meta.elapsed_ms, paid.seen) == ("b", 400, [])


@COSTLY
@virtual_time
async def test_an_outage_is_paid_for_after_five_seconds_then_at_once_and_the_reply_says_so(costly):
    free = engine("a", answer=failing_until(20, ServerError()))
    async with gateway_with(free, engine("z", **costly), config=LISTED) as gateway:
        first, second = await gateway.search("q"), await gateway.search("q")
        await asyncio.sleep(15)
        assert (await gateway.search("q")).meta.provider_used == "a"
    assert 5000 <= first.meta.elapsed_ms <= 5500
    assert (second.meta.elapsed_ms, trail(second)) == (200, ["a:skipped:server_error"])
    assert all("z, which costs money" in reply.meta.note for reply in (first, second))


@virtual_time
async def test_a_failure_that_another_engine_covered_is_not_skipped_when_that_one_is_spent():
    first, second = engine("a", answer=ServerError()), engine("b", quota=Quota("daily", 1))
    paid = engine("z", last_resort=True)
    async with gateway_with(first, second, paid, config=NO_CACHE) as gateway:
        await gateway.search("q")
        first.answer = None
        assert (await gateway.search("q")).meta.provider_used == "a"


@pytest.mark.parametrize(
    "error",
    [
        QuotaExhausted(),
        QuotaExhausted(retry_after=1),
        AuthFailure(),
        RateLimited(retry_after=9),
        RateLimited(cooldown=600),
    ],
)
@virtual_time
async def test_a_lasting_refusal_passes_at_once(error):
    async with gateway_with(engine("a", answer=error), engine("z", last_resort=True)) as gateway:
        assert (await gateway.search("q")).meta.elapsed_ms == 400


@virtual_time
async def test_retries_leave_the_paid_engine_its_share_of_a_short_budget():
    config = {"defaults": {"total_budget_ms": 3000}}
    async with gateway_with(
        engine("a", answer=ServerError()), engine("z", last_resort=True, delay=1), config=config
    ) as gateway:
        assert (await gateway.search("q")).meta.provider_used == "z"


@pytest.mark.parametrize(("budget_ms", "expected"), [(9500, "z"), (6000, None)])
@virtual_time
async def test_a_hang_leaves_the_paid_engine_some_of_a_short_budget_but_only_after_five_seconds(
    budget_ms, expected
):
    async with gateway_with(engine("a", delay=HANG), engine("z", last_resort=True)) as gateway:
        assert (await outcome(gateway.search("q", budget_ms=budget_ms))).meta.provider_used == expected


@virtual_time
async def test_a_paid_engine_that_the_user_put_first_is_no_fallback():
    async with gateway_with(
        engine("a"), engine("z", opt_in=True), config={"providers": ["z", "a"]}
    ) as gateway:
        assert (await gateway.search("q")).meta.note is None


@pytest.mark.parametrize("others", [[], [{"last_resort": True}], [{"answer": []}]], ids=str)
@pytest.mark.parametrize(
    "error", [RateLimited(retry_after=1), RateLimited(retry_after=5), ServerError(retry_after=2)]
)
@virtual_time
async def test_a_short_named_wait_is_waited_out_rather_than_fail_or_pay(others, error):
    only = engine("a", answer=failing_until(0.1, error))

    async def a_moment_later():
        await asyncio.sleep(0.5)
        return await gateway.search("later")

    async with gateway_with(only, *(engine("z", **facts) for facts in others)) as gateway:
        replies = await asyncio.gather(gateway.search("q"), a_moment_later())
    assert [reply.meta.provider_used for reply in replies] == ["a", "a"]
    assert min(seen.at for seen in only.seen[1:]) >= 0.2 + error.retry_after


@virtual_time
async def test_a_named_wait_is_not_waited_out_beside_a_free_engine_nor_for_ever():
    first, second = engine("a", answer=RateLimited(retry_after=1)), engine("b")
    async with gateway_with(first, second) as gateway:
        assert (await gateway.search("one")).meta.elapsed_ms == 400
        await asyncio.sleep(2)
        assert (await outcome(gateway.search("two", provider="a"))).meta.elapsed_ms <= 5500


@pytest.mark.parametrize("error", [httpx.ConnectError("refused"), httpx.ConnectTimeout("")])
@virtual_time
async def test_searches_made_offline_are_not_counted_and_cool_nobody(error):
    limits = {"quota": Quota("one_time", 10), "rates": (Rate(5, 3600),), "answer": error}
    engines = [engine(name, keys=1, **limits) for name in "abcd"]
    async with gateway_with(*engines) as gateway:
        for number in range(20):
            with pytest.raises(CallFailed, match="the network is down"):
                await gateway.search(f"q{number}")
        providers = (await gateway.status()).providers
        engines[0].answer = None
        assert trail(await gateway.search("q")) == []
    assert {(provider.state, provider.used_requests) for provider in providers} == {("active", 0)}


@virtual_time
async def test_a_failure_to_connect_cools_an_engine_only_for_that_route(clock):
    first, second = engine("a", answer=httpx.ConnectError("refused")), engine("b")
    behind_a_proxy = {"HTTPS_PROXY": "http://proxy.example:1"}
    async with gateway_with(first, second, environ=behind_a_proxy, config=NO_CACHE, clock=clock) as gateway:
        await gateway.search("q")
        first.answer = None
        assert trail(await gateway.search("q")) == ["a:skipped:network"]
    async with gateway_with(first, second, config=NO_CACHE, clock=clock) as gateway:
        assert (await gateway.search("q")).meta.provider_used == "a"


def on_a_plan(prepaid):
    async def usage(self, context):
        return Usage(prepaid=prepaid - len(self.seen), exhausted=False)

    return engine("a", keys=1, quota=Quota("monthly", 3), usage=usage)


@pytest.mark.parametrize(("quota", "served"), [(None, 7), ({"limit": 5}, 5), ({"reset_day": 5}, 7)])
@virtual_time
async def test_an_allowance_that_is_paid_for_replaces_the_default_limit_but_not_the_users(quota, served):
    only = on_a_plan(7)
    config = {"providers": [{"name": "a", "quota": quota}], **NO_CACHE}
    async with gateway_with(only, config=config, refresh_usage=False) as gateway:
        for _ in range(10):
            await outcome(gateway.search("q"))
        [account] = (await gateway.status()).providers[0].accounts
    assert (len(only.seen), account.quota_limit, account.state) == (served, served, "blocked(quota_local)")


async def test_a_paid_tavily_plan_is_used_and_pay_as_you_go_is_not(installation, simulator):
    installation.configure("tavily")
    for plan_usage, limit in [(1000, 3000), (4000, 0)]:
        account = {"plan_usage": plan_usage, "plan_limit": 4000, "paygo_usage": 0, "paygo_limit": 9000}
        installation.environ["TAVILY_API_KEY"] = simulator["tavily"].key(str(plan_usage))
        simulator["tavily"].fail(Reply(200, {"key": {"usage": plan_usage}, "account": account}), kind="usage")
        async with installation.gateway() as gateway:
            [status] = (await gateway.status(refresh=True)).providers[0].accounts
            reply = await outcome(gateway.search("q", use_cache=False))
        assert (status.quota_limit, bool(reply.results)) == (limit, limit > 0)


@pytest.mark.parametrize("offset", [0, 3, 7])
@virtual_time
async def test_one_stall_in_eight_is_hedged_however_long_it_goes_on(offset):
    first = engine("a", delay=lambda _: 6 if len(first.seen) % 8 == offset else 0.2)
    async with gateway_with(first, engine("b"), config=NO_CACHE) as gateway:
        waits = [(await gateway.search("q")).meta.elapsed_ms for _ in range(200)]
    # Nothing is known of an engine until it has answered three times.
    assert max(waits[3:]) <= 1500


@virtual_time
async def test_commands_hedge_one_stall_in_eight_too(clock):
    first, waits = engine("a", delay=lambda _: HANG if len(first.seen) % 8 == 0 else 0.2), []
    for _ in range(80):
        async with gateway_with(first, engine("b"), config=NO_CACHE, clock=clock) as gateway:
            waits.append((await gateway.search("q")).meta.elapsed_ms)
    assert max(waits) <= 1500


@virtual_time
async def test_an_engine_that_found_nothing_is_not_asked_again_for_a_siblings_rate_limit():
    pool = engine("a", keys=2, answer=lambda _: RateLimited(retry_after=2) if len(pool.seen) == 1 else [])
    async with gateway_with(pool) as gateway:
        assert (await gateway.search("q")).results == []
    assert len(pool.seen) == 2


@COSTLY
@pytest.mark.parametrize("error", [ServerError(), ServerError(retry_after=1), NetworkError(), TimeoutError()])
@virtual_time
async def test_a_costly_request_that_may_have_been_billed_is_not_sent_again(costly, error):
    paid = engine("z", keys=2, answer=error, **costly)
    async with gateway_with(paid, config={"providers": ["z"]}) as gateway:
        await outcome(gateway.search("q"))
    assert len(paid.seen) == 1


@pytest.mark.parametrize(("facts", "elapsed_ms"), [({}, 700), ({"last_resort": True}, 950)], ids=str)
@virtual_time
async def test_a_hung_usage_look_up_leaves_the_next_engine_its_time(facts, elapsed_ms):
    async def usage(self, context):
        await asyncio.sleep(HANG)

    limited = engine("a", keys=1, quota=Quota("monthly", 1), usage=usage)
    async with gateway_with(limited, engine("b", delay=0.7, **facts), refresh_usage=False) as gateway:
        await gateway.search("first")
        meta = (await gateway.search("second", budget_ms=1000)).meta
    assert (meta.provider_used, meta.elapsed_ms) == ("b", elapsed_ms)
