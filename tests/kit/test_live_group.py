"""The live tests, pointed at the simulator."""

import pytest

from search_failover import CallFailed
from tests.kit import test_live as live


@pytest.fixture(autouse=True)
def config(installation, monkeypatch):
    installation.configure("tinyfish", "tavily", "brave")
    monkeypatch.setenv("SEARCH_FAILOVER_CONFIG", str(installation.home / "config.json"))


@pytest.fixture
async def ready(simulator, monkeypatch):
    tavily = simulator["tavily"]
    monkeypatch.setenv("TINYFISH_API_KEY", simulator["tinyfish"].key("a"))
    monkeypatch.setenv("TAVILY_API_KEY", f"{tavily.key('a')},{tavily.key('b')}")
    return await live.ready_engines()


async def test_they_pass_for_the_keys_that_are_set(ready, simulator):
    await live.test_accounts_share_the_load("tavily", ready)
    await live.test_a_search_finds_pages_with_and_without_a_domain_filter("tavily", ready)
    await live.test_a_rejected_key_fails_over_to_a_working_engine(ready)

    assert list(ready) == ["tinyfish", "tavily"]
    assert [request.status for request in simulator["tavily"].requests] == [200] * 6 + [401]


async def test_they_fail_when_the_provider_does(ready, simulator):
    simulator["tavily"].fail("server_error")
    with pytest.raises(CallFailed):
        await live.test_a_search_finds_pages_with_and_without_a_domain_filter("tavily", ready)


async def test_they_are_skipped_without_keys():
    ready = await live.ready_engines()
    for test in (
        live.test_a_search_finds_pages_with_and_without_a_domain_filter("brave", ready),
        live.test_a_rejected_key_fails_over_to_a_working_engine(ready),
        live.test_accounts_share_the_load("brave", ready),
    ):
        with pytest.raises(pytest.skip.Exception):
            await test
