import asyncio
import re
from contextlib import asynccontextmanager

import httpx
import pytest

from search_failover_hosts.server.http import serve_http
from tests.service.scenery import spend_the_first_provider
from tests.service.servers import REDIS_SERVER, RedisServer

ACCEPT = {"accept": "application/json, text/event-stream"}


@pytest.fixture
def redis(tmp_path):
    pytest.importorskip("redis")
    if not REDIS_SERVER:
        pytest.skip("redis-server is not installed")
    with RedisServer(tmp_path) as server:
        yield server


@pytest.fixture
def quick_rejoin(monkeypatch):
    monkeypatch.setattr("search_failover.ledger.store_cache.REJOIN_EVERY_S", 0.02)


@pytest.fixture
def service(installation, monkeypatch, capsys, caplog):
    """Runs the service in this process, and gives an HTTP client for it."""
    installation.configure({"name": "tavily", "quota": {"limit": 50}, "min_interval_ms": 0})
    for tuning in ("gc.freeze", "gc.set_threshold"):
        monkeypatch.setattr(tuning, lambda *arguments: None)

    @asynccontextmanager
    async def serving(port=0, smart=None, **environ):
        for name, value in (installation.environ | environ).items():
            monkeypatch.setenv(name, value)
        task = asyncio.create_task(serve_http("127.0.0.1", port, smart=smart, without=()))
        while not (address := re.search(r"(http://\S+)/mcp", capsys.readouterr().err)):
            assert not task.done(), task.result()
            await asyncio.sleep(0.005)
        try:
            async with httpx.AsyncClient(base_url=address[1], headers=ACCEPT, verify=False) as http:
                http.mcp = address[0]
                yield http
        finally:
            task.cancel()
            await task
        assert not [
            record for record in caplog.records if record.name.startswith(("uvicorn", "mcp", "asyncio"))
        ]

    return serving


@pytest.fixture
def web(installation, site, service):
    """The first provider is spent, and the second finds three pages on `site`, of which the last is gone."""
    return spend_the_first_provider(installation, site)
