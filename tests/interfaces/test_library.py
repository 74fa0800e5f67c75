"""The library from code that is not async."""

import asyncio
import pickle

import pytest

import search_failover
from tests.simulator import Reply
from tests.support.site import text


@pytest.fixture
def configured(installation, monkeypatch):
    installation.configure("tavily", network={"allow": ["127.0.0.0/8"]})
    for name, value in installation.environ.items():
        monkeypatch.setenv(name, value)


def test_a_blocking_call_returns_models_and_raises_with_the_chain(configured, simulator, site):
    site.pages["/"] = text("Hello.")
    assert len(search_failover.search("q", max_results=3).results) == 3
    assert search_failover.fetch(site.url).content == "Hello."

    simulator["tavily"].fail("rate_limited")
    with pytest.raises(search_failover.CallFailed) as failure:
        search_failover.search("other")
    assert [step.outcome for step in pickle.loads(pickle.dumps(failure.value)).chain] == ["rate_limited"]
    assert simulator["tavily"].connections == 1


async def test_a_blocking_call_works_inside_a_running_loop(configured):
    assert search_failover.search("q").meta.provider_used == "tavily"


def test_a_key_set_between_two_blocking_calls_is_used(configured, simulator, monkeypatch):
    search_failover.search("one")
    monkeypatch.setenv("TAVILY_API_KEY", simulator["tavily"].key("b"))
    search_failover.search("two")
    assert simulator["tavily"].searches[1].key == simulator["tavily"].key("b")


def test_one_gateway_serves_one_asyncio_run_after_another(configured):
    gateway = search_failover.Gateway()
    assert [asyncio.run(gateway.search(query)).meta.fallback_chain for query in "ab"] == [[], []]


async def test_a_providers_malformed_redirect_is_its_failure(installation, simulator):
    installation.configure("tavily", "firecrawl")
    simulator["tavily"].fail(Reply(301, "", {"location": "mailto:someone"}))
    async with installation.gateway() as gateway:
        meta = (await gateway.search("tides")).meta
    assert (meta.provider_used, meta.fallback_chain[0].outcome) == ("firecrawl", "server_error")
