"""Real searches, for whichever keys are in the environment: `pytest -m live`.

A key alone does not switch an opt-in engine on here either. To tune engines or opt in, name a config in
SEARCH_FAILOVER_CONFIG. Each engine spends two searches, and two more for each key if it has several.
"""

import os

import pytest

from search_failover import Gateway, installed_engines

pytestmark = [pytest.mark.live, pytest.mark.enable_socket]

ENGINES = {
    engine.name: engine
    for engine in installed_engines()
    if engine.role == "search" and (engine.key_variable or engine.base_url_variable)
}
each_engine = pytest.mark.parametrize("name", ENGINES)


@pytest.fixture
async def ready():
    return await ready_engines()


async def ready_engines():
    """The config entry of each engine that is switched on and has its variable set."""
    async with Gateway(refresh_usage=False) as gateway:
        chain = (await gateway.status()).chains["search"]
        tuning = {it.name: it.model_dump(exclude_unset=True) for it in gateway.config.providers or ()}
    entries = {}
    for name, engine in ENGINES.items():
        if name in chain and os.environ.get(variable_of(name), "").strip():
            given = next((tuning[word] for word in (name, *engine.aliases) if word in tuning), {})
            entries[name] = {**given, "name": name, "enabled": True, "priority": None}
    return entries


def variable_of(name):
    return ENGINES[name].key_variable or ENGINES[name].base_url_variable


def entry_of(name, ready):
    if name not in ready:
        pytest.skip(f"{variable_of(name)} is not set, or {name} is not switched on")
    return ready[name]


def gateway_of(*entries, **variables):
    environ = {**os.environ, "SEARCH_FAILOVER_PROVIDERS": "", **variables}
    config = {"providers": list(entries), "cache": {"enabled": False}, "defaults": {"hedge": False}}
    return Gateway(config, environ=environ, refresh_usage=False)


@each_engine
async def test_a_search_finds_pages_with_and_without_a_domain_filter(name, ready):
    async with gateway_of(entry_of(name, ready)) as gateway:
        plain = await gateway.search("python release notes", max_results=3)
        filtered = await gateway.search("python.org asyncio tutorial", include_domains=["python.org"])

    assert plain.meta.provider_used == filtered.meta.provider_used == name
    assert any(result.snippet and result.title != result.url for result in plain.results)


async def test_a_rejected_key_fails_over_to_a_working_engine(ready):
    keyed = [name for name in ready if ENGINES[name].key_variable]
    if not keyed or len(ready) < 2:
        pytest.skip("this needs the variables of two engines")
    rejected = keyed[-1]
    working = next(name for name in ready if name != rejected)

    wrong_key = {variable_of(rejected): "search-failover-made-up-key"}
    async with gateway_of(ready[rejected], ready[working], **wrong_key) as gateway:
        meta = (await gateway.search("python release notes")).meta

    assert [(step.provider, step.outcome) for step in meta.fallback_chain] == [(rejected, "auth_failure")]
    assert meta.provider_used == working


@each_engine
async def test_accounts_share_the_load(name, ready):
    async with gateway_of(entry_of(name, ready)) as gateway:

        async def counts():
            provider = next(it for it in (await gateway.status()).providers if it.name == name)
            return [account.used_requests for account in provider.accounts]

        if (accounts := len(await counts())) < 2:
            pytest.skip(f"this needs two keys for {name}, with a comma between them")
        for number in range(2 * accounts):
            assert (await gateway.search(f"python 3.{number + 8} release notes")).meta.fallback_chain == []
        assert await counts() == [2] * accounts
