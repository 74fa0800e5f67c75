"""The mirror, against a store whose round trips take time and can fail at any point."""

import asyncio

import pytest

from search_failover import Quota
from search_failover.stores import SqliteStore, StoreUnavailable
from tests.support.clock import virtual_time
from tests.support.fakes import StorePlugin, engine, gateway_with


class FarStore:
    """One process's way to a shared store."""

    def __init__(self, shared):
        self.shared = shared
        self.broken = ()
        self.swaps = 0

    def __getattr__(self, name):
        async def travel(*arguments):
            await asyncio.sleep(0.01)
            if name in self.broken:
                raise StoreUnavailable("unplugged")
            self.swaps += name == "swap"
            reply = await getattr(self.shared, name)(*arguments)
            await asyncio.sleep(0.01)
            return reply

        return travel

    def unplug(self):
        self.broken = ("changes", "swap", "get_answer", "put_answer", "count_answers")

    async def aclose(self):
        pass


@pytest.fixture
def join(clock):
    """Gives a gateway and its way to the one store."""
    shared = SqliteStore()
    only = engine("a", quota=Quota("monthly", 10_000))

    async def joined():
        way = FarStore(shared)
        gateway = gateway_with(
            only, plugins=[StorePlugin(way)], clock=clock, config={"cache": {"enabled": False}}
        )
        await gateway.status()
        return gateway, way

    joined.engine = only
    yield joined
    asyncio.run(shared.aclose())


async def used(gateway):
    return (await gateway.status()).providers[0].used_requests


async def search_steadily(gateway, seconds):
    """A new search every 5 ms, so that some change always arrives during a round trip."""
    calls = []
    for n in range(round(seconds * 200)):
        calls.append(asyncio.create_task(gateway.search(f"q{n}")))
        await asyncio.sleep(0.005)
    return await asyncio.gather(*calls)


@virtual_time
async def test_an_outage_ends_under_constant_load_with_every_request_counted_once(join):
    (gateway, way), (other, _) = await join(), await join()
    async with gateway, other:
        way.unplug()
        asyncio.get_running_loop().call_later(0.5, setattr, way, "broken", ())
        await other.search("meanwhile")
        replies = await search_steadily(gateway, 1.2)
        assert "in memory" in replies[0].meta.note
        assert replies[-1].meta.note is None
        assert await used(other) == len(join.engine.seen) == 241


@virtual_time
async def test_changes_share_round_trips_and_cancelled_callers_double_nobodys_count(join):
    gateway, way = await join()
    async with gateway:
        calls = [asyncio.create_task(gateway.search(f"q{n}")) for n in range(30)]
        # The first has been admitted alone; the write for the other 29 has arrived, but not its reply.
        await asyncio.sleep(0.055)
        for call in calls[:-2]:
            call.cancel()
        await asyncio.wait(calls)
        assert all(call.result().results for call in calls[-2:])
        assert await used(gateway) == 30
        assert way.swaps <= 6


@virtual_time
async def test_a_store_that_reads_but_will_not_write_is_one_outage_not_many(join, caplog):
    gateway, way = await join()
    async with gateway:
        way.broken = ("swap",)
        for n in range(30):
            assert "in memory" in (await gateway.search(f"q{n}")).meta.note
        assert len(caplog.records) == 1
        way.broken = ()
        await asyncio.sleep(2)
        assert (await gateway.status()).config.warnings == []
        assert await used(gateway) == 30


@virtual_time
async def test_rejoining_does_not_undo_a_reset_made_meanwhile(join):
    (gateway, way), (other, _) = await join(), await join()
    async with gateway, other:
        await gateway.search("before")
        way.unplug()
        await gateway.status()
        await other.reset(counts=True)
        way.broken = ()
        await asyncio.sleep(2)
        assert await used(gateway) == await used(other) == 0


@virtual_time
async def test_closing_during_an_outage_saves_the_counts_if_it_can(join):
    (gateway, way), (other, _) = await join(), await join()
    async with gateway:
        way.unplug()
        await gateway.search("q")
        way.broken = ()
    async with other:
        assert await used(other) == 1


@virtual_time
async def test_a_process_that_loses_every_race_goes_on_from_memory(join):
    gateway, way = await join()

    async def outrun(key, old, new):
        await asyncio.sleep(0.02)
        return False, b"{}"

    async with gateway:
        way.swap = outrun
        assert "write contention" in (await gateway.search("q")).meta.note
        del way.swap
