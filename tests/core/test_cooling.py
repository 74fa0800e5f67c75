"""How long a failure keeps an engine or account out, and what brings it back."""

import asyncio

import pytest

from search_failover import (
    AuthFailure,
    CallFailed,
    EngineTimeout,
    NetworkError,
    QuotaExhausted,
    RateLimited,
    RequestError,
    ServerError,
)
from tests.support.clock import virtual_time
from tests.support.fakes import HANG, FakeFetch, engine, gateway_with, outcome, trail

NO_CACHE = {"cache": {"enabled": False}}


async def seconds_left(gateway, role="search"):
    cooling = (await gateway.status()).providers[0].roles[role].cooling
    return cooling.seconds_left if cooling else 0


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (AuthFailure(), 3600),
        (QuotaExhausted(), 21600),
        (QuotaExhausted(retry_after=500_000), 500_000),
        (QuotaExhausted(retry_after=0), 21600),
        (QuotaExhausted(retry_after=-5), 21600),
        (QuotaExhausted(retry_after=float("inf")), 21600),
        (RateLimited(), 60),
        (RateLimited(retry_after=1), 1),
        (RateLimited(retry_after=0), 0),
        (RateLimited(retry_after=float("nan")), 60),
        (RateLimited(retry_after=99_999), 3600),
        (RateLimited(cooldown=300), 300),
        (EngineTimeout(), 30),
        (NetworkError(), 30),
        (ServerError(), 60),
        (RequestError(), 0),
        ([], 0),
    ],
)
@virtual_time
async def test_each_class_cools_for_its_own_time(error, expected):
    async with gateway_with(engine("a", answer=error), engine("b", delay=0)) as gateway:
        await gateway.search("q")
        assert await seconds_left(gateway) == expected


@virtual_time
async def test_quota_retry_s_sets_the_block_in_either_place():
    for entry, expected in [
        ({"quota": {"quota_retry_s": 50}}, 50),
        ({"quota": {"quota_retry_s": 50}, "quota_retry_s": 0}, 0),
    ]:
        config = {"providers": [{"name": "a", "base_url": f"http://{expected}.example", **entry}]}
        async with gateway_with(engine("a", answer=QuotaExhausted()), config=config) as gateway:
            await outcome(gateway.search("q"))
            assert await seconds_left(gateway) == expected


@virtual_time
async def test_a_cooling_engine_shows_as_skipped_and_returns_in_time():
    first = engine("a", answer=ServerError())
    async with gateway_with(first, engine("b", delay=0), config=NO_CACHE) as gateway:
        await gateway.search("q")
        first.answer = None
        await asyncio.sleep(20)
        skipped = (await gateway.search("q")).meta.fallback_chain
        assert [(step.outcome, step.detail) for step in skipped] == [("skipped:server_error", "40s")]
        await asyncio.sleep(41)
        assert (await gateway.search("q")).meta.provider_used == "a"


@virtual_time
async def test_repeated_failures_double_up_to_the_cap_and_a_success_clears_the_streak():
    first = engine("a", answer=NetworkError())
    config = {**NO_CACHE, "defaults": {"cooldown_max_s": 200}}
    async with gateway_with(first, engine("b", delay=0), config=config) as gateway:
        lengths = []
        for answer in [NetworkError()] * 5 + [None, NetworkError()]:
            first.answer = answer
            await gateway.search("q")
            lengths.append(await seconds_left(gateway))
            await asyncio.sleep(lengths[-1] + 1)
    assert lengths == [30, 60, 120, 200, 200, 0, 30]


@pytest.mark.parametrize(("behaviour", "expected"), [({"answer": ServerError()}, 60), ({"delay": HANG}, 30)])
@virtual_time
async def test_failures_in_flight_together_count_once(behaviour, expected):
    async with gateway_with(engine("a", **behaviour)) as gateway:
        await asyncio.gather(*(outcome(gateway.search(f"q{n}")) for n in range(10)))
        assert await seconds_left(gateway) == expected
        assert (await gateway.status()).providers[0].fail_streak == 1


@pytest.mark.parametrize("late", [None, ServerError(), RateLimited(), AuthFailure()])
@virtual_time
async def test_an_older_request_does_not_lift_or_shorten_a_newer_block(late):
    first = engine(
        "a",
        delay=lambda seen: 2 if seen.request.query == "old" else 0.1,
        answer=lambda seen: late if seen.request.query == "old" else QuotaExhausted(),
    )
    async with gateway_with(first) as gateway:
        await asyncio.gather(outcome(gateway.search("old")), outcome(gateway.search("new")))
        assert (await gateway.status()).providers[0].accounts[0].cooling.seconds_left == 21598


@pytest.mark.parametrize("late", [ServerError(), QuotaExhausted(), RateLimited()])
@virtual_time
async def test_an_older_failure_does_not_override_a_newer_success(late):
    first = engine("a", delay=2, answer=late)
    async with gateway_with(first) as gateway:
        old = asyncio.create_task(outcome(gateway.search("old")))
        await asyncio.sleep(0.5)
        first.delay, first.answer = 0.1, None
        await gateway.search("new")
        await old
        assert await seconds_left(gateway) == 0


@virtual_time
async def test_a_cooling_engine_is_probed_once_a_minute_ahead_of_the_last_resort():
    spent, last = engine("a", answer=QuotaExhausted()), engine("z", last_resort=True)
    async with gateway_with(spent, last, config=NO_CACHE) as gateway:
        await gateway.search("q")
        assert trail(await gateway.search("q")) == ["a:skipped:quota_exhausted"]
        await asyncio.sleep(61)
        await asyncio.gather(*(gateway.search(f"q{n}") for n in range(5)))
        assert len(spent.seen) == 2
        spent.answer = None
        await asyncio.sleep(61)
        assert (await gateway.search("q")).meta.provider_used == "a"
        assert await seconds_left(gateway) == 0


@pytest.mark.parametrize("kind", [QuotaExhausted, RateLimited, ServerError])
@virtual_time
async def test_nothing_is_sent_before_a_time_that_the_provider_named(kind):
    only = engine("a", answer=kind(retry_after=600))
    async with gateway_with(only) as gateway:
        await outcome(gateway.search("q"))
        await asyncio.sleep(590)
        assert trail(await outcome(gateway.search("q"))) == [f"a:skipped:{kind.outcome}"]


@virtual_time
async def test_after_a_transient_failure_an_engine_is_tried_whenever_nothing_else_is_left():
    only = engine("a", answer=NetworkError())
    async with gateway_with(only) as gateway:
        for _ in range(3):
            assert trail(await outcome(gateway.search("q"))) == ["a:network"]
        assert (await gateway.status()).providers[0].fail_streak == 1
        only.answer = None
        assert trail(await gateway.search("q")) == []


@pytest.mark.parametrize(
    ("error", "fetch_left"), [(QuotaExhausted(), 21600), (RateLimited(), 0), (ServerError(), 0)]
)
@virtual_time
async def test_only_auth_and_quota_cool_the_other_role_too(error, fetch_left):
    async with gateway_with(
        engine("a", keys=1, answer=error), engine("a", keys=1, kind=FakeFetch)
    ) as gateway:
        await outcome(gateway.search("q"))
        assert await seconds_left(gateway, "fetch") == fetch_left


@virtual_time
async def test_a_new_key_or_a_reset_starts_fresh():
    only = engine("a", keys=1, answer=AuthFailure())
    async with gateway_with(only) as gateway:
        await outcome(gateway.search("q"))
        assert (await gateway.status()).providers[0].state == "disabled(auth_failure)"
    only.answer = None
    async with gateway_with(only, environ={"A_API_KEY": "another-secret"}) as gateway:
        assert (await gateway.search("one")).results
    async with gateway_with(only) as gateway:
        assert trail(await outcome(gateway.search("two"))) == ["a:skipped:auth_failure"]
        async with gateway_with(only, environ={"A_API_KEY": ""}) as shell_without_the_key:
            await shell_without_the_key.reset("A")
        assert (await gateway.search("two")).results


@virtual_time
async def test_a_named_wait_is_obeyed_during_a_cooldown_of_our_own():
    only = engine("a")
    async with gateway_with(only) as gateway:
        for only.answer in (ServerError(), ServerError(retry_after=30), None):
            await outcome(gateway.search("q"))
    assert len(only.seen) == 2


@virtual_time
async def test_a_cooling_engine_may_confirm_an_empty_answer_before_a_last_resort_is_paid():
    first, last = engine("a", answer=ServerError()), engine("z", last_resort=True)
    second = engine("b")
    async with gateway_with(first, second, last) as gateway:
        await gateway.search("one")
        first.answer = second.answer = []
        assert trail(await gateway.search("two")) == ["b:no_results", "a:no_results"]
    assert not last.seen


@virtual_time
async def test_a_rejected_key_beside_an_empty_answer_is_a_failure_that_says_both():
    async with gateway_with(engine("a", keys=1, answer=AuthFailure()), engine("b", answer=[])) as gateway:
        for _ in range(2):
            with pytest.raises(CallFailed, match=r"a rejected its key.*A_API_KEY.*b found nothing"):
                await gateway.search("q")
