"""Two real replicas on one real Redis. They are slow to start, so one test takes them through it all."""

import asyncio
import itertools
import sys

import httpx
import pytest

from tests.service.caller import LEGACY, MODERN, Caller, call_once
from tests.service.servers import Replica, until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
queries = (f"query {number}" for number in itertools.count())


class Load:
    """Clients of both eras that search without pause until told to stop, or their server dies."""

    def __init__(self, replica):
        self.replies = []
        self.dropped = 0
        self._stopping = False
        self._clients = asyncio.gather(*(self._client(replica.url, era) for era in [MODERN, LEGACY] * 3))

    async def _client(self, url, era):
        async with Caller(url, era) as caller:
            try:
                while not self._stopping and len(self.replies) < 5000:
                    self.replies.append(await caller.call("search", query=next(queries)))
            except (OSError, asyncio.IncompleteReadError):
                self.dropped += 1

    async def goes_on(self, *, in_memory):
        before = len(self.replies)
        await until(lambda: len(self.replies) > before + 12 and self._in_memory() == in_memory)

    async def stop(self):
        self._stopping = True
        await self._clients

    def _in_memory(self):
        return "in memory" in self.replies[-1]["meta"].get("note", "")


class Fleet:
    def __init__(self, installation, redis, one, two):
        self.installation, self.simulator, self.redis = installation, installation.simulator, redis
        self.one, self.two = one, two

    def use(self, *providers):
        self.installation.configure(*providers, store=self.redis.url)

    async def search_together(self, count):
        replicas = [self.one, self.two] * (count // 2)
        return await asyncio.gather(
            *(call_once(each.url, "search", query=next(queries)) for each in replicas)
        )

    async def counted(self, replica, name):
        async with httpx.AsyncClient() as http:
            providers = (await http.get(httpx.URL(replica.url).join("/v1/status"))).json()["providers"]
        return next(provider["used_requests"] for provider in providers if provider["name"] == name)


async def test_two_replicas_act_as_one_gateway_and_outlive_each_other_and_redis(
    installation, redis, tmp_path
):
    installation.configure(store=redis.url)
    # As on two machines, they have the same config but no folder in common.
    config = str(installation.home / "config.json")
    for name in ("tavily", "brave", "exa", "bocha", "serper"):
        installation.environ[f"{name.upper()}_API_KEY"] = installation.simulator[name].key("a")

    def replica(name):
        environ = {"SEARCH_FAILOVER_CONFIG": config, "SEARCH_FAILOVER_HOME": str(tmp_path / name)}
        return Replica(installation.spawn("--http", "--port", "0", environ=environ))

    with replica("one") as one, replica("two") as two:
        fleet = Fleet(installation, redis, one, two)
        await send_exactly_the_local_limit(fleet)
        await keep_one_request_a_second_between_them(fleet)
        await share_cooling_and_cache(fleet)
        await outlive_redis_and_add_their_counts_back(fleet)
        await outlive_each_other(fleet)
        await drain_on_sigterm(fleet)


async def send_exactly_the_local_limit(fleet):
    fleet.use({"name": "tavily", "quota": {"limit": 25}})
    replies = await fleet.search_together(80)
    assert len(fleet.simulator["tavily"].searches) == sum(not reply["failed"] for reply in replies) == 25


async def keep_one_request_a_second_between_them(fleet):
    brave = fleet.simulator["brave"]
    fleet.use({"name": "brave", "local_qps": 1})
    replicas = (fleet.one, fleet.two, fleet.two)
    replies = await asyncio.gather(*(call_once(each.url, "search", query=next(queries)) for each in replicas))
    assert not any(reply["failed"] for reply in replies)
    # A request arrives some time after its slot is taken, and a busy machine can make that uneven.
    assert min(later.at - earlier.at for earlier, later in itertools.pairwise(brave.searches)) > 0.7


async def share_cooling_and_cache(fleet):
    fleet.use("bocha", {"name": "exa", "min_interval_ms": 0})
    fleet.simulator["bocha"].fail("quota_exhausted")
    first = await call_once(fleet.one.url, "search", query="shared")
    again = await call_once(fleet.two.url, "search", query="shared")
    assert again["meta"]["cache_hit"]
    assert again["results"] == first["results"]
    for reply in await fleet.search_together(10):
        assert reply["meta"]["fallback_chain"][0]["outcome"] == "skipped:quota_exhausted"
    assert len(fleet.simulator["bocha"].searches) == 1


async def outlive_redis_and_add_their_counts_back(fleet):
    serper = fleet.simulator["serper"]
    serper.latency = 0.1
    fleet.use({"name": "serper", "enabled": True, "min_interval_ms": 0, "quota": {"limit": 100_000}})
    loads = [Load(fleet.one), Load(fleet.two)]
    await asyncio.gather(*(load.goes_on(in_memory=False) for load in loads))
    fleet.redis.kill()
    await asyncio.gather(*(load.goes_on(in_memory=True) for load in loads))
    fleet.redis.start()
    await asyncio.gather(*(load.goes_on(in_memory=False) for load in loads))
    await asyncio.gather(*(load.stop() for load in loads))
    assert not any(load.dropped or reply["failed"] for load in loads for reply in load.replies)
    # Only the requests that the 12 clients were making as Redis died are in doubt.
    assert await fleet.counted(fleet.one, "serper") == pytest.approx(len(serper.searches), abs=12)
    assert await fleet.counted(fleet.two, "tavily") == 25


async def outlive_each_other(fleet):
    doomed, surviving = Load(fleet.one), Load(fleet.two)
    await doomed.goes_on(in_memory=False)
    fleet.one.process.kill()
    await surviving.goes_on(in_memory=False)
    await asyncio.gather(doomed.stop(), surviving.stop())
    assert (doomed.dropped, surviving.dropped) == (6, 0)
    assert not any(reply["failed"] for reply in surviving.replies)


async def drain_on_sigterm(fleet):
    serper, replica = fleet.simulator["serper"], fleet.two
    serper.latency, before = 0.7, len(serper.searches)
    httpx.get(replica.url.replace("/mcp", "/metrics?token=in-the-query"), verify=False)
    async with Caller(replica.url, MODERN) as modern, Caller(replica.url, LEGACY) as legacy:
        calls = asyncio.gather(*(caller.call("search", query=next(queries)) for caller in (modern, legacy)))
        await until(lambda: len(serper.searches) == before + 2)
        for _ in range(2):
            replica.process.terminate()
            await asyncio.sleep(0.15)
        assert all(reply["results"] for reply in await calls)
        assert replica.wait() == 0
    assert b"in-the-query" not in replica.log
    assert b"Traceback" not in replica.log
