"""Local quotas, rate limits and account pools."""

import asyncio
import itertools
import time
from collections import Counter
from datetime import datetime
from itertools import pairwise

import pytest

from search_failover import Quota, QuotaExhausted, Rate, ServerError
from tests.support.clock import virtual_time
from tests.support.fakes import FakeFetch, engine, gateway_with, outcome, trail

NO_CACHE = {"cache": {"enabled": False}}


def burst(gateway, count):
    return asyncio.gather(*(outcome(gateway.search(f"q{n}")) for n in range(count)))


@virtual_time
async def test_one_request_of_budget_serves_one_of_three_searches():
    async with gateway_with(engine("a", quota=Quota("monthly", 1)), engine("b")) as gateway:
        replies = await burst(gateway, 3)
    assert sorted(map(trail, replies)) == [[], ["a:skipped:quota_local"], ["a:skipped:quota_local"]]
    assert replies[-1].meta.fallback_chain[0].detail == "1/1"
    assert "reset a --counts" in replies[-1].meta.note


@pytest.mark.parametrize(
    ("quota", "spent", "still_blocked", "free"),
    [
        (Quota("daily", 1), datetime(2027, 3, 10, 9), datetime(2027, 3, 10, 23, 58), datetime(2027, 3, 11)),
        (Quota("monthly", 1, 15), datetime(2027, 12, 20), datetime(2028, 1, 14, 23), datetime(2028, 1, 15)),
        (Quota("monthly", 1, 31), datetime(2027, 2, 1), datetime(2027, 2, 27, 23), datetime(2027, 2, 28)),
        (Quota("monthly", 1, 31), datetime(2027, 2, 28), datetime(2027, 3, 30, 23), datetime(2027, 3, 31)),
        (
            Quota("monthly", 1, rolling=True),
            datetime(2027, 1, 31),
            datetime(2027, 3, 2),
            datetime(2027, 3, 3),
        ),
        (Quota("one_time", 1), datetime(2027, 1, 1), datetime(2031, 1, 1), None),
    ],
)
@virtual_time
async def test_a_quota_window_ends_on_its_reset_day(clock, quota, spent, still_blocked, free):
    async with gateway_with(engine("a", quota=quota), config=NO_CACHE, clock=clock) as gateway:
        clock.set(spent)
        await gateway.search("q")
        clock.set(still_blocked)
        assert trail(await outcome(gateway.search("q"))) == ["a:skipped:quota_local"]
        if free:
            clock.set(free)
        else:
            await gateway.reset(counts=True)
        assert (await gateway.search("q")).results


@virtual_time
async def test_a_new_window_does_not_lift_an_upstream_block(clock):
    first = engine("a", quota=Quota("daily", 5), answer=QuotaExhausted())
    async with gateway_with(first, engine("b"), config=NO_CACHE, clock=clock) as gateway:
        clock.set(datetime(2027, 3, 10, 23))
        await gateway.search("q")
        clock.advance(2 * 3600)
        assert trail(await gateway.search("q")) == ["a:skipped:quota_exhausted"]


@pytest.mark.parametrize(("per_role", "expected"), [(False, ["a:skipped:quota_local"]), (True, [])])
@virtual_time
async def test_roles_share_a_quota_at_their_own_cost_unless_it_is_per_role(per_role, expected):
    quota = Quota("daily", 2, per_role=per_role)
    fetcher = engine("a", kind=FakeFetch, keys=1, quota=quota, cost=lambda *_: 0.6)
    async with gateway_with(engine("a", keys=1, quota=quota), fetcher, config=NO_CACHE) as gateway:
        await gateway.fetch("https://example.com")
        await gateway.fetch("https://example.com")
        assert trail(await outcome(gateway.search("q"))) == expected


@virtual_time
async def test_failed_requests_count_and_cache_hits_do_not():
    only = engine("a", quota=Quota("monthly", 2), answer=ServerError())
    async with gateway_with(only) as gateway:
        await outcome(gateway.search("q"))
        only.answer = None
        for _ in range(3):
            await gateway.search("q")
        status = (await gateway.status()).providers[0]
    assert (status.used_requests, status.quota_warning, status.state) == (2, True, "blocked(quota_local)")


@virtual_time
async def test_waiting_searches_leave_a_gap_apart():
    only = engine("a")
    async with gateway_with(only, config={"providers": [{"name": "a", "min_interval_ms": 100}]}) as gateway:
        assert all(reply.results for reply in await burst(gateway, 3))
    assert [b.at - a.at for a, b in pairwise(only.seen)] == pytest.approx([0.1, 0.1], abs=0.002)


@virtual_time
async def test_a_window_allows_a_burst_and_min_interval_zero_removes_it():
    limited = engine("a", rates=(Rate(30, 60),))
    for entry, served in [({}, 30), ({"min_interval_ms": 0}, 40)]:
        async with gateway_with(
            limited, config={"providers": [{"name": "a", **entry}], **NO_CACHE}
        ) as gateway:
            replies = await burst(gateway, 40)
        assert sum(bool(reply.results) for reply in replies) == served
        assert max(reply.meta.elapsed_ms for reply in replies) == 200


@virtual_time
async def test_a_burst_spills_to_an_idle_engine():
    first = engine("a", rates=(Rate(1, 1),))
    async with gateway_with(first, engine("b")) as gateway:
        replies = await burst(gateway, 20)
    assert (max(reply.meta.elapsed_ms for reply in replies), len(first.seen)) == (200, 1)
    assert trail(replies[-1]) == ["a:skipped:local_rate"]


@pytest.mark.parametrize("costly", [{"opt_in": True}, {"last_resort": True}])
@virtual_time
async def test_a_burst_waits_rather_than_spill_to_an_engine_that_costs_money(costly):
    paid = engine("b", **costly)
    async with gateway_with(
        engine("a", rates=(Rate(1, 1),)), paid, config={"providers": ["a", "b"]}
    ) as gateway:
        assert {reply.meta.provider_used for reply in await burst(gateway, 20)} == {"a"}
    assert not paid.seen


@virtual_time
async def test_a_search_skips_an_engine_that_was_blocked_while_it_waited():
    first = engine("a", rates=(Rate(1, 1),), answer=QuotaExhausted())
    async with gateway_with(first, engine("b", last_resort=True)) as gateway:
        assert trail((await burst(gateway, 2))[1]) == ["a:skipped:quota_exhausted"]
    assert len(first.seen) == 1


@virtual_time
async def test_a_cancelled_wait_holds_no_slot_and_is_not_counted():
    only = engine("a", rates=(Rate(1, 2),))
    async with gateway_with(only) as gateway:
        await gateway.search("first")
        waiting = asyncio.create_task(gateway.search("cancelled"))
        await asyncio.sleep(0.5)
        waiting.cancel()
        await asyncio.sleep(0.1)
        await gateway.search("third")
        assert (await gateway.status()).providers[0].used_requests == 2
    assert only.seen[1].at == pytest.approx(2.1, abs=0.01)


@virtual_time
async def test_three_keys_share_the_load_and_the_last_one_serves_before_the_next_engine():
    pool, other = engine("a", keys=3), engine("b")
    async with gateway_with(pool, other, config=NO_CACHE) as gateway:
        await burst(gateway, 15)
        for _ in range(15):
            await gateway.search("q")
        assert sorted(Counter(seen.key for seen in pool.seen).values()) == [10, 10, 10]

        pool.answer = lambda seen: None if seen.key == pool.keys[2] else QuotaExhausted()
        replies = [await gateway.search("q") for _ in range(5)]
    assert {reply.meta.provider_used for reply in replies} == {"a"}
    assert sorted(step.account for reply in replies for step in reply.meta.fallback_chain) == ["env", "env-2"]
    assert not other.seen


@pytest.mark.parametrize(
    ("error", "siblings", "tries"),
    [
        (QuotaExhausted(), True, 3),
        (ServerError(), True, 2),
        (TimeoutError(), True, 1),
        (QuotaExhausted(), False, 1),
    ],
)
@virtual_time
async def test_how_many_accounts_are_tried_depends_on_the_failure(error, siblings, tries):
    pool = engine("a", keys=3, answer=error)
    async with gateway_with(
        pool, engine("b"), config={"defaults": {"try_sibling_accounts": siblings}}
    ) as gateway:
        await gateway.search("q")
    assert len({seen.key for seen in pool.seen}) == len(pool.seen) == tries


@pytest.mark.parametrize("jump", [-400 * 86400, -86400, -3600, 400 * 86400])
@virtual_time
async def test_a_jump_of_the_clock_and_back_loses_no_count_and_blocks_nothing(clock, jump):
    only = engine("a", quota=Quota("monthly", 3), rates=(Rate(1, 1),), answer=ServerError())
    async with gateway_with(only, clock=clock) as gateway:
        await outcome(gateway.search("before"))
        only.answer = None
        clock.advance(jump)
        assert (await gateway.search("during")).meta.elapsed_ms < 2000
        clock.advance(-jump)
        assert (await gateway.search("after")).meta.elapsed_ms < 2000
        assert (await gateway.status()).providers[0].used_requests == (3 if abs(jump) <= 86400 else 2)


@pytest.mark.parametrize(("rate", "paid_calls"), [(Rate(1, 1), 0), (Rate(28, 3600), 12)])
@virtual_time
async def test_a_burst_past_the_budget_reaches_a_last_resort_only_if_the_wait_is_long(rate, paid_calls):
    last = engine("z", last_resort=True)
    async with gateway_with(engine("a", rates=(rate,)), last) as gateway:
        replies = await burst(gateway, 40)
    assert (len(last.seen), sum(reply.meta.provider_used == "a" for reply in replies)) == (paid_calls, 28)


async def test_a_slot_that_comes_while_the_process_is_held_up_is_still_taken(monkeypatch):
    loop, stalls, ticks = asyncio.get_running_loop(), itertools.count(), itertools.count()
    monkeypatch.setattr(loop, "time", lambda: time.monotonic() + 0.2 * next(stalls))
    paced = engine("paced", delay=0, rates=(Rate(1, 0.001),))
    patient = {"defaults": {"timeout_ms": 3_600_000, "total_budget_ms": 3_600_000}}
    async with gateway_with(paced, config=patient, clock=lambda: 1.8e9 + 0.001 * next(ticks)) as gateway:
        for query in ("first", "second"):
            assert (await gateway.search(query)).results
