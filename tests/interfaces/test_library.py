"""The blocking calls."""

import pickle

import pytest

import search_failover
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
