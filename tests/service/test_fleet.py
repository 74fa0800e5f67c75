"""Two real replicas on one real Redis. They are slow to start, so the tests share them."""

import asyncio
import itertools
import sys
from contextlib import ExitStack

import httpx
import pytest

from tests.service.caller import LEGACY, MODERN, Caller, call_once
from tests.service.servers import REDIS_SERVER, RedisServer, Replica, until
from tests.simulator import Simulator
from tests.support.installation import Installation

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM"),
    pytest.mark.skipif(not REDIS_SERVER, reason="redis-server is not installed"),
]
UNLIMITED = {"min_interval_ms": 0, "quota": {"limit": 100_000}}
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
    """Tests are independent of each other, since those that count or cool an engine each have their own."""

    def __init__(self, stack, folder):
        self._stack, self.folder = stack, folder
        self.simulator = stack.enter_context(Simulator())
        self.redis = stack.enter_context(RedisServer(folder))
        self.installation = Installation(folder / "shared", self.simulator)
        self.one = self.two = None
        for name in ("tavily", "brave", "exa", "bocha", "serper"):
            self.installation.environ[f"{name.upper()}_API_KEY"] = self.simulator[name].key("a")

    def revive(self):
        self.use()
        if self.redis.process.poll() is not None:
            self.redis.start()
        self.one, self.two = self._running("one", self.one), self._running("two", self.two)

    def _running(self, name, replica):
        if replica and replica.process.poll() is None:
            return replica
        # As on two machines, they have the same config but no folder in common.
        config = str(self.installation.home / "config.json")
        environ = {"SEARCH_FAILOVER_CONFIG": config, "SEARCH_FAILOVER_HOME": str(self.folder / name)}
        process = self.installation.spawn("--http", "--port", "0", environ=environ, cwd=self.folder)
        return self._stack.enter_context(Replica(process))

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


@pytest.fixture(scope="module")
def shared_fleet(tmp_path_factory):
    pytest.importorskip("redis")
    with ExitStack() as stack:
        yield Fleet(stack, tmp_path_factory.mktemp("fleet"))


@pytest.fixture
def fleet(shared_fleet, home):
    """With any process that an earlier test ended started again."""
    shared_fleet.revive()
    return shared_fleet


async def test_they_send_exactly_the_local_limit(fleet):
    fleet.use({"name": "tavily", "quota": {"limit": 25}})
    replies = await fleet.search_together(80)
    assert len(fleet.simulator["tavily"].searches) == sum(not reply["failed"] for reply in replies) == 25


async def test_they_keep_one_request_a_second_between_them(fleet):
    brave = fleet.simulator["brave"]
    fleet.use({"name": "brave", "local_qps": 1})
    replicas = (fleet.one, fleet.two, fleet.two)
    replies = await asyncio.gather(*(call_once(each.url, "search", query=next(queries)) for each in replicas))
    assert not any(reply["failed"] for reply in replies)
    # A request arrives some time after its slot is taken, and a busy machine can make that uneven.
    assert min(later.at - earlier.at for earlier, later in itertools.pairwise(brave.searches)) > 0.7


async def test_they_share_cooling_and_cache(fleet):
    fleet.use("bocha", {"name": "exa", "min_interval_ms": 0})
    fleet.simulator["bocha"].fail("quota_exhausted")
    first = await call_once(fleet.one.url, "search", query="shared")
    again = await call_once(fleet.two.url, "search", query="shared")
    assert again["meta"]["cache_hit"]
    assert again["results"] == first["results"]
    for reply in await fleet.search_together(10):
        assert reply["meta"]["fallback_chain"][0]["outcome"] == "skipped:quota_exhausted"
    assert len(fleet.simulator["bocha"].searches) == 1


async def test_they_outlive_redis_and_add_their_counts_back(fleet):
    serper = fleet.simulator["serper"]
    serper.latency = 0.1
    fleet.use({"name": "exa", **UNLIMITED})
    await fleet.search_together(2)
    counted_before = await fleet.counted(fleet.two, "exa")
    fleet.use({"name": "serper", "enabled": True, **UNLIMITED})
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
    assert await fleet.counted(fleet.two, "exa") == counted_before > 0


async def test_they_outlive_each_other(fleet):
    fleet.simulator["exa"].latency = 0.1
    fleet.use({"name": "exa", **UNLIMITED})
    doomed, surviving = Load(fleet.one), Load(fleet.two)
    await doomed.goes_on(in_memory=False)
    fleet.one.process.kill()
    fleet.one.wait()
    await surviving.goes_on(in_memory=False)
    await asyncio.gather(doomed.stop(), surviving.stop())
    assert (doomed.dropped, surviving.dropped) == (6, 0)
    assert not any(reply["failed"] for reply in surviving.replies)


async def test_they_drain_on_sigterm(fleet):
    exa, replica = fleet.simulator["exa"], fleet.two
    exa.latency, before = 0.7, len(exa.searches)
    fleet.use({"name": "exa", **UNLIMITED})
    httpx.get(replica.url.replace("/mcp", "/metrics?token=in-the-query"), verify=False)
    async with Caller(replica.url, MODERN) as modern, Caller(replica.url, LEGACY) as legacy:
        calls = asyncio.gather(*(caller.call("search", query=next(queries)) for caller in (modern, legacy)))
        await until(lambda: len(exa.searches) == before + 2)
        for _ in range(2):
            replica.process.terminate()
            await asyncio.sleep(0.15)
        assert all(reply["results"] for reply in await calls)
        assert replica.wait() == 0
    assert b"in-the-query" not in replica.log
    assert b"Traceback" not in replica.log
