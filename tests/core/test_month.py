"""A month of a laptop's life on the virtual clock, with three processes sharing one ledger."""

import asyncio
import random
from contextlib import AsyncExitStack

import httpx
import pytest

from search_failover import Quota, Rate, RateLimited, ServerError
from tests.support.clock import virtual_time
from tests.support.fakes import engine, gateway_with, outcome

DAY = 86400
SITTINGS_A_DAY = 3


class World:
    """What is wrong, and until when. A request is received unless the machine is offline."""

    def __init__(self):
        self.offline_until = self.failing_until = 0
        self.error = None
        self.received = {"free": [], "paid": []}

    def answer(self, name, seen):
        if seen.at < self.offline_until:
            return httpx.ConnectError("no route")
        self.received[name].append(seen)
        return self.error if name == "free" and seen.at < self.failing_until else None

    def go_wrong(self, dice, now):
        """Returns when the free engine is back."""
        mishap = dice.choice(["none", "none", "blip", "blip", "throttled", "outage", "offline"])
        if mishap == "offline":
            self.offline_until = now + dice.choice([3, 600])
        elif mishap != "none":
            self.error = RateLimited(retry_after=1) if mishap == "throttled" else ServerError("http_502")
            self.failing_until = now + (300 if mishap == "outage" else dice.uniform(0, 3.5))
        return max(self.offline_until, self.failing_until)


@pytest.mark.parametrize("seed", range(3))
@virtual_time
async def test_counts_are_what_providers_received_and_only_an_outage_is_paid_for(seed, clock):
    dice, world, now = random.Random(seed), World(), asyncio.get_running_loop().time
    free = engine("free", keys=2, quota=Quota("one_time", 5000), rates=(Rate(5, 1),))
    paid = engine("paid", keys=1, last_resort=True)
    for each in (free, paid):
        each.answer = lambda seen, name=each.name: world.answer(name, seen)
    calls = []

    async def search(gateway, after_s, back_at):
        await asyncio.sleep(after_s)
        began = now()
        calls.append((began, back_at, await outcome(gateway.search(f"q{dice.random()}"))))

    async with AsyncExitStack() as stack:
        processes = [
            await stack.enter_async_context(gateway_with(free, paid, clock=clock, refresh_usage=False))
            for _ in range(3)
        ]
        for _ in range(30):
            for _ in range(SITTINGS_A_DAY):
                back_at = world.go_wrong(dice, now())
                spread_s = dice.choice([0, 8, 60])
                burst = range(dice.choice([1, 3, 12]))
                await asyncio.gather(
                    *(search(dice.choice(processes), dice.uniform(0, spread_s), back_at) for _ in burst)
                )
                await asyncio.sleep(3600)
            # Asleep, the wall clock runs on while the event loop's stands still.
            clock.advance(DAY - SITTINGS_A_DAY * 3600)
        counts = {
            provider.name: provider.used_requests for provider in (await processes[0].status()).providers
        }

    assert counts == {name: len(requests) for name, requests in world.received.items()}
    assert len(free.seen) > counts["free"] > 300, "the month had no offline spell"
    bought = [back_at - began for began, back_at, reply in calls if reply.meta.provider_used == "paid"]
    assert bought and min(bought) > 5
    assert all(reply.results for began, back_at, reply in calls if back_at - began < 5)
