"""A project's file may be a stranger's, so nothing in it may lead to spending."""

import json
import random
from pathlib import Path

import pytest

from search_failover import Quota, ServerError
from tests.support.clock import virtual_time
from tests.support.fakes import FakeFetch, FakeSearch, engine, gateway_with, outcome

FREE, COSTLY = ["a", "b", "c"], ["paid", "dear", "last"]
ROLES = {"search": {}, "fetch": {"kind": FakeFetch}, "social": {"kind": FakeSearch, "role": "social"}}


def engines(role="search", failing=()):
    facts = {"paid": {"opt_in": True}, "dear": {"opt_in": True}, "last": {"last_resort": True}}
    return [
        engine(
            name,
            delay=0.2,
            answer=ServerError("down") if name in failing else None,
            quota=Quota("monthly", 100),
            **facts.get(name, {}),
            **ROLES[role],
        )
        for name in ("dear", "a", "paid", "b", "c", "last")
    ]


async def run(home, role, config, project, failing=()):
    """The role's chain, and the engines that one call asks."""
    home.mkdir(exist_ok=True)
    (home / "config.json").write_text(json.dumps({**config, "cache": {"enabled": False}}))
    Path("search-failover.json").write_text(json.dumps(project))
    installed = engines(role, failing)
    async with gateway_with(*installed, environ={"SEARCH_FAILOVER_HOME": str(home)}) as gateway:
        chain = (await gateway.status()).chains[role]
        if role == "fetch":
            await outcome(gateway.fetch("https://example.com/page"))
        else:
            await outcome(gateway.search("q", source="x" if role == "social" else "web"))
        await gateway.reset(counts=True)
    return chain, {each.name for each in installed if each.seen}


@virtual_time
@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize(
    "project",
    [
        {"prefer": dict.fromkeys(ROLES, "paid")},
        {"providers": ["paid", "*"]},
        {"providers": [{"name": "paid", "priority": 1, "enabled": True}, {"name": "a", "priority": 2}]},
        {"providers": ["paid"]},
        {"providers": [{"name": "a", "enabled": False}, "*"]},
        {"providers": [{"name": "a", "quota": {"limit": 0}}, "*"]},
        {"providers": [{"name": "a", "timeout_ms": 1}, "*"]},
        {"defaults": {"timeout_ms": 1}},
        {"defaults": {"exclude_domains": ["a.example"]}},
    ],
    ids=json.dumps,
)
async def test_it_cannot_send_a_call_to_a_paid_engine(home, role, project):
    assert "paid" not in (await run(home, role, {"providers": ["a", "paid"]}, project))[1]


@virtual_time
async def test_it_can_reorder_free_engines_and_keep_the_paid_fallback(home):
    config, project = {"providers": ["a", "b", "paid"]}, {"providers": ["paid", "b", "a"]}
    assert await run(home, "search", config, project, ["a", "b"]) == (["b", "a", "paid"], {"a", "b", "paid"})


def any_project(chance, role):
    restrictions = [{}] * 8 + [
        {"enabled": False},
        {"enabled": True},
        {"quota": {"limit": 0}},
        {"timeout_ms": 1},
        {"min_interval_ms": 9000},
        {"priority": chance.randrange(5)},
    ]
    names = chance.sample([*FREE, *COSTLY, "*"], chance.choice([1, 2, 5, 7, 7]))
    sections = {
        "providers": [{"name": name, **chance.choice(restrictions)} for name in names],
        "prefer": {role: chance.choice([*FREE, *COSTLY, "unknown"])},
        "defaults": chance.choice([{"timeout_ms": 1}, {"total_budget_ms": 900}, {"hedge": False}]),
    }
    return {name: sections[name] for name in chance.sample(list(sections), chance.choice([1, 1, 2, 3]))}


@virtual_time
@pytest.mark.parametrize("seed", range(40))
async def test_no_file_has_a_costly_engine_asked_that_the_user_would_not_have_asked(home, seed):
    chance = random.Random(seed)
    role = chance.choice(list(ROLES))
    listed = chance.sample([*FREE, *COSTLY], chance.randint(2, 6))
    config = {"providers": listed, "prefer": {role: chance.choice([None, *listed])}}
    project, failing = any_project(chance, role), chance.sample(listed, chance.randrange(len(listed)))

    users_chain, users_asked = await run(home, role, config, {}, failing)
    chain, asked = await run(home, role, config, project, failing)

    assert asked.intersection(COSTLY) <= users_asked
    if set(chain) & set(COSTLY) and set(users_chain) & set(FREE):
        assert set(chain) & set(FREE)


@virtual_time
async def test_it_cannot_switch_on_a_cache_that_the_user_switched_off(home):
    home.mkdir(exist_ok=True)
    (home / "config.json").write_text(json.dumps({"cache": {"enabled": False}}))
    Path("search-failover.json").write_text(json.dumps({"cache": {"enabled": True}}))
    async with gateway_with(engine("a"), environ={"SEARCH_FAILOVER_HOME": str(home)}) as gateway:
        reply = await gateway.search("q")
        assert (await gateway.status()).cache.entries == 0
    assert "cache.enabled" in reply.meta.note


@pytest.mark.parametrize(
    "project",
    [
        {"prefer": {"fetch": "remote"}},
        {"providers": ["remote", "here"]},
        {"providers": [{"name": "here", "enabled": False}, "*"]},
        {"providers": [{"name": "here", "timeout_ms": 1}, "*"]},
        {"providers": [{"name": "here", "quota": {"type": "daily", "limit": 0}}, "*"]},
    ],
    ids=str,
)
@virtual_time
async def test_it_sends_no_page_to_a_remote_reader_that_this_machine_can_read(home, project):
    Path("search-failover.json").write_text(json.dumps(project))
    here, remote = engine("here", kind=FakeFetch, floor=True), engine("remote", kind=FakeFetch)
    async with gateway_with(here, remote, environ={"SEARCH_FAILOVER_HOME": str(home)}) as gateway:
        assert (await gateway.fetch("https://example.com/page")).meta.provider_used == "here"
    assert not remote.seen
