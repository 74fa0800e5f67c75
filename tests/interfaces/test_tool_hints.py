"""The tool list recommends only engines that a call could use."""

import json

import pytest
from mcp import Client

from search_failover import Gateway
from search_failover_hosts.server.handlers import Handlers


async def recommended(handlers):
    async with Client(handlers.server()) as client:
        search, fetch, _ = (await client.list_tools()).tools
    hints = {"site": "provider to site" in search.description, "wayback": "wayback" in fetch.description}
    return {name for name, is_there in hints.items() if is_there}


@pytest.mark.parametrize(
    ("providers", "variable", "without", "expected"),
    [
        (None, "", (), {"site", "wayback"}),
        (["local"], "", (), set()),
        (["local", {"name": "site"}], "", (), {"site"}),
        (["*", {"name": "site", "enabled": False}], "", (), {"wayback"}),
        (["*"], "local,site", (), {"site"}),
        (["*"], "", ("wayback",), {"site"}),
    ],
)
async def test_it_is_the_same_before_and_after_the_gateway_loads(
    providers, variable, without, expected, tmp_path, monkeypatch
):
    (tmp_path / "config.json").write_text(json.dumps({"providers": providers} if providers else {}))
    monkeypatch.setenv("SEARCH_FAILOVER_HOME", str(tmp_path))
    monkeypatch.setenv("SEARCH_FAILOVER_PROVIDERS", variable)
    early, late = (Handlers(lambda: Gateway(without=without), without=without) for _ in range(2))
    assert late.gateway
    assert (await recommended(early), await recommended(late)) == (expected, expected)


async def test_none_is_recommended_when_smart_search_is_off(installation):
    assert not await recommended(Handlers(installation.gateway, smart=False))
