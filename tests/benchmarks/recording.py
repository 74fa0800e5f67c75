"""The CPU time that keeping the daily totals adds to a search, and to a start on 90 full days.

The engine is in this process and answers at once, so the share is larger than with any real one.
"""

import asyncio
import tempfile
import time
from itertools import count

from search_failover_hosts.counting import add_to_daily_totals
from search_failover_hosts.usage import UsageRecorder
from tests.support.clock import Clock
from tests.support.fakes import engine, gateway_with

_FIGURES = dict.fromkeys(("calls", "requests", "failures", "rescued", "cached"), 1234) | {"cost": 1.2345}
_FULL_DAY = {
    f"{kind}/name-{n}": _FIGURES for kind, size in (("token", 30), ("engine", 10)) for n in range(size)
}


def gateway_in(home, *, recorded=False, **options):
    recorder = UsageRecorder("(benchmark)")
    recorder.gateway = gateway_with(
        engine("a", delay=0),
        environ={"SEARCH_FAILOVER_HOME": home},
        plugins=[recorder] if recorded else [],
        **options,
    )
    return recorder.gateway


async def per_search(home, queries):
    """Microseconds without and with the totals, taken in turns."""
    spent = [0, 0]
    async with gateway_in(f"{home}/plain") as plain, gateway_in(f"{home}/kept", recorded=True) as kept:
        await add_to_daily_totals(kept, _FULL_DAY)
        for turn in range(202):
            began = time.process_time()
            for _ in range(50):
                await (plain, kept)[turn % 2].search(next(queries))
            spent[turn % 2] += (time.process_time() - began) * (turn > 1)
    return [seconds / 5000 * 1e6 for seconds in spent]


async def first_search_ms(home):
    times = []
    for _ in range(30):
        began = time.process_time()
        async with gateway_in(home) as gateway:
            await gateway.search("q")
        times.append(time.process_time() - began)
    return min(times) * 1000


async def main():
    for name, queries in (("Uncached", map(str, count())), ("Cached", iter(lambda: "q", None))):
        with tempfile.TemporaryDirectory() as home:
            plain, kept = await per_search(home, queries)
        print(f"{name} search: {plain:.0f} µs without, {kept:.0f} µs with ({kept / plain - 1:+.1%})")
    with tempfile.TemporaryDirectory() as home:
        empty, clock = await first_search_ms(home), Clock()
        async with gateway_in(home, clock=clock) as gateway:
            for _ in range(90):
                await add_to_daily_totals(gateway, _FULL_DAY)
                clock.advance(-86400)
        print(f"First search: {empty:.1f} ms, and {await first_search_ms(home):.1f} ms with 90 days stored")


if __name__ == "__main__":
    asyncio.run(main())
