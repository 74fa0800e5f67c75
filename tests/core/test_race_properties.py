"""What must hold under any mix of faults, latencies, bursts and cancellations."""

import asyncio
import os
import random
from collections import defaultdict

import pytest

from search_failover import (
    AuthFailure,
    CallFailed,
    NetworkError,
    Quota,
    QuotaExhausted,
    Rate,
    RateLimited,
    RequestError,
    ServerError,
)
from tests.support.clock import virtual_time
from tests.support.fakes import HANG, Plugin, engine, gateway_with

FAULTS = [
    [],
    [],
    AuthFailure(),
    QuotaExhausted(),
    RateLimited(retry_after=2),
    NetworkError(),
    ServerError(),
    RequestError(),
]


def random_engine(dice, name):
    faults, hangs = dice.choice([0, 0.2, 0.9]), dice.choice([0, 0, 0.3])
    mostly_empty = dice.random() < 0.3

    def delay(seen):
        seen.takes = HANG if dice.random() < hangs else dice.lognormvariate(-1, 1)
        return seen.takes

    def answer(seen):
        seen.answer = [] if mostly_empty else dice.choice(FAULTS) if dice.random() < faults else None
        return seen.answer

    return engine(
        name,
        keys=dice.randint(1, 3),
        delay=delay,
        answer=answer,
        quota=Quota("one_time", dice.choice([3, 10, 1000])),
        rates=dice.choice([(), (Rate(1, 1),), (Rate(3, 10),), (Rate(2, 1), Rate(5, 30))]),
        **dice.choice([{}, {}, {}, {"opt_in": True}, {"last_resort": True}]),
    )


async def one_call(gateway, query, start, cancel_after):
    await asyncio.sleep(start)
    began = asyncio.get_running_loop().time()
    try:
        async with asyncio.timeout(cancel_after):
            reply = await gateway.search(query)
    except (CallFailed, TimeoutError):
        reply = None
    return query, reply, asyncio.get_running_loop().time() - began


# The scheduled workflow sets FIRST_SEED and SEEDS, to try fresh ones. The last three once failed.
FIRST_SEED = int(os.environ.get("FIRST_SEED", "0"))
SEEDS = [*range(FIRST_SEED, FIRST_SEED + int(os.environ.get("SEEDS", "60"))), 341, 374, 484]


@pytest.mark.parametrize("seed", dict.fromkeys(SEEDS))
@virtual_time
async def test_the_race_keeps_its_promises(seed):
    dice = random.Random(seed)
    engines = [random_engine(dice, name) for name in "abcd"[: dice.randint(1, 4)]]
    budget_s, observer = dice.choice([2, 8, 30]), Plugin()
    config = {"providers": [each.name for each in engines], "defaults": {"total_budget_ms": budget_s * 1000}}
    bursts = [dice.uniform(0, 200) for _ in range(6)]

    async with gateway_with(*engines, config=config, plugins=[observer], refresh_usage=False) as gateway:
        calls = await asyncio.gather(
            *(
                one_call(gateway, f"q{n}", dice.choice(bursts), dice.choice([None, None, dice.uniform(0, 3)]))
                for n in range(40)
            )
        )
        await asyncio.sleep(11)
        assert asyncio.all_tasks() == {asyncio.current_task()}, "a task leaked"

    for each in engines:
        sent = defaultdict(list)
        for seen in each.seen:
            sent[seen.key].append(seen.at)
        for times in sent.values():
            assert len(times) <= each.quota.limit
            for rate in each.rates:
                assert all(b - a >= rate.seconds for a, b in zip(times, times[rate.limit :], strict=False))
        latest = {}
        for seen in each.seen:
            if before := latest.get((seen.request.query, seen.key)):
                passing = isinstance(before.answer, RateLimited | NetworkError | ServerError)
                assert passing or before.cancelled, "asked again after a failure that cannot pass"
            latest[seen.request.query, seen.key] = seen

    for query, reply, took in calls:
        assert took <= budget_s + 1e-6
        asked = [(each, seen) for each in engines for seen in each.seen if seen.request.query == query]
        for each, seen in asked:
            beside = [other for _, other in asked if other.at < seen.at < other.ended - 1e-6]
            assert not (beside and (each.opt_in or each.last_resort)), "hedged to an engine that costs money"
        if reply and not reply.results:
            said_empty = {each.name for each, seen in asked if seen.answer == []}
            assert said_empty
            assert said_empty >= {each.name for each in engines if not each.last_resort}
    assert len(observer.attempts) == sum(len(each.seen) for each in engines)
