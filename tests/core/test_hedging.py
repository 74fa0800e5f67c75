"""Not waiting for a sick engine, without paying for it when all are well."""

import asyncio
import random

import pytest

from search_failover import GatewayError, ServerError
from tests.support.clock import virtual_time
from tests.support.fakes import HANG, Plugin, engine, gateway_with, trail

NO_CACHE = {"cache": {"enabled": False}}


@virtual_time
async def test_an_engine_that_starts_to_hang_costs_half_a_second_until_it_is_cooled():
    first, observer = engine("a"), Plugin()
    async with gateway_with(first, engine("b"), config=NO_CACHE, plugins=[observer]) as gateway:
        for _ in range(20):
            await gateway.search("q")
        first.delay = HANG
        replies = [await gateway.search("q") for _ in range(20)]
    assert (replies[0].meta.elapsed_ms, trail(replies[0])) == (700, ["a:overtaken"])
    assert max(reply.meta.elapsed_ms for reply in replies) == 700
    assert (replies[-1].meta.elapsed_ms, trail(replies[-1])) == (200, ["a:skipped:timeout"])
    assert (observer.attempts[20].provider, observer.attempts[20].hedge) == ("b", True)


@pytest.mark.parametrize("sigma", [0.3, 0.6, 1.0])
@virtual_time
async def test_healthy_traffic_draws_at_most_five_percent_hedges(sigma):
    dice = random.Random(7)
    first, second = (engine(name, delay=lambda _: 0.4 * dice.lognormvariate(0, sigma)) for name in "ab")
    async with gateway_with(first, second, config=NO_CACHE) as gateway:
        for _ in range(300):
            await gateway.search("q")
    assert len(first.seen) + len(second.seen) <= 315


@virtual_time
async def test_a_steadily_slow_engine_keeps_its_place_and_stops_drawing_hedges():
    spare = engine("b")
    async with gateway_with(engine("a", delay=3.5), spare, config=NO_CACHE) as gateway:
        winners = [(await gateway.search("q")).meta.provider_used for _ in range(12)]
    assert winners[2:] == ["a"] * 10
    assert len(spare.seen) <= 2


@virtual_time
async def test_what_one_short_lived_gateway_learned_serves_the_next(clock):
    engines, winners = (engine("a", delay=3.5), engine("b")), []
    for _ in range(3):
        async with gateway_with(*engines, config=NO_CACHE, clock=clock) as gateway:
            winners.append((await gateway.search("q")).meta.provider_used)
    assert winners == ["b", "a", "a"]


@virtual_time
async def test_three_hung_engines_do_not_hide_a_healthy_fourth():
    async with gateway_with(*(engine(name, delay=HANG) for name in "abc"), engine("d")) as gateway:
        reply = await gateway.search("q")
    assert trail(reply) == ["a:overtaken", "b:overtaken", "c:overtaken"]
    assert reply.meta.elapsed_ms == 7700


@pytest.mark.parametrize(
    ("facts", "defaults", "elapsed_ms"),
    [({"opt_in": True}, {}, 15300), ({"last_resort": True}, {}, 15300), ({}, {"hedge": False}, 10200)],
)
@virtual_time
async def test_without_a_hedge_the_next_engine_starts_only_after_the_timeout(facts, defaults, elapsed_ms):
    config = {"providers": ["a", "b"], "defaults": defaults}
    async with gateway_with(engine("a", delay=HANG), engine("b", **facts), config=config) as gateway:
        reply = await gateway.search("q")
    assert (trail(reply), reply.meta.elapsed_ms) == (["a:timeout"], elapsed_ms)


@virtual_time
async def test_the_first_engine_can_still_win_after_its_hedge_failed():
    async with gateway_with(engine("a", delay=4), engine("b", answer=ServerError())) as gateway:
        reply = await gateway.search("q")
    assert (reply.meta.provider_used, trail(reply)) == ("a", ["b:server_error"])


@virtual_time
async def test_identical_calls_share_one_request_but_not_their_results():
    only = engine("a")
    async with gateway_with(only, config=NO_CACHE) as gateway:
        replies = await asyncio.gather(
            *(gateway.search("q") for _ in range(20)), gateway.search("q", max_results=3)
        )
    assert len(only.seen) == 2
    replies[0].results[0].title = "changed"
    assert replies[1].results[0].title == "Title 0"


@virtual_time
async def test_one_caller_cancelling_leaves_the_others_served_and_the_last_stops_the_request():
    only = engine("a", delay=1)
    async with gateway_with(only, config=NO_CACHE) as gateway:
        for cancelled in (1, 2):
            calls = [asyncio.create_task(gateway.search("q")) for _ in range(2)]
            await asyncio.sleep(0.5)
            for call in calls[:cancelled]:
                call.cancel()
            await asyncio.wait(calls)
            assert [call.cancelled() for call in calls] == [True, cancelled == 2]
        await asyncio.sleep(0.01)
        assert [seen.cancelled for seen in only.seen] == [False, True]


@virtual_time
async def test_short_lived_gateways_stop_waiting_for_an_engine_that_hangs(clock):
    first, waits = engine("a"), []
    for call in range(28):
        first.delay = 0.2 if call < 20 else HANG
        async with gateway_with(first, engine("b"), config=NO_CACHE, clock=clock) as gateway:
            waits.append((await gateway.search("q")).meta.elapsed_ms)
    assert waits[20:] == [700, 1250, 2075, 200, 200, 200, 200, 200]


@virtual_time
async def test_a_stall_of_this_process_draws_no_hedge():
    first, spare = engine("a"), engine("b")
    async with gateway_with(first, spare, config=NO_CACHE) as gateway:
        for _ in range(10):
            await gateway.search("q")
        first.delay, loop = 0.9, asyncio.get_running_loop()
        loop.call_later(0.1, loop.stall, 0.7)
        assert (await gateway.search("q")).meta.provider_used == "a"
    assert not spare.seen


@virtual_time
async def test_closing_the_gateway_fails_a_call_instead_of_cancelling_its_caller():
    async with gateway_with(engine("a", delay=HANG)) as gateway:
        call = asyncio.create_task(gateway.search("q"))
        await asyncio.sleep(1)
    with pytest.raises(GatewayError, match="closed"):
        await call
