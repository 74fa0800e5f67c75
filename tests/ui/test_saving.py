"""What the page writes to the config. Nothing here searches, so engines need no simulator."""

import asyncio
import json
import random

import pytest

from search_failover import Gateway
from search_failover_hosts import jsonc_edit


async def shown(client):
    return (await client.post("/api/state", json={})).json()["settings"]


async def save(client, changes, was=None):
    was = was or await shown(client)
    body = {"changes": {place: {"was": was[place], "now": now} for place, now in changes.items()}}
    return await client.post("/api/settings", json=body)


async def save_engines(client, *, first=(), off=()):
    """Put these engines first after those that lead, switching them on if need be."""
    names = (await shown(client))["providers"]
    leading = [name for name in names if name in ("github", "stackexchange", "local", "browser")]
    rest = [name for name in names if name not in (*leading, *first, *off)]
    response = await save(client, {"providers": [*leading, *first, *rest]})
    assert response.status_code == 200, response.text


def providers(file):
    return jsonc_edit.loads(file.read_text())["providers"]


async def test_comments_and_settings_that_the_page_does_not_show_are_kept(client, config_file):
    text = """// mine
{
  "providers": [
    {"name": "Brave", "quota": {"limit": 5}}, // cheap
    "DDG", /* spare */
    {"name": "*"},
  ],
  "defaults": {"max_results": 3, "timeout_ms": 1 /* too low */},
  "credentials": {"TAVILY_API_KEY": "kept"},
}
"""
    config_file.write_text(text)
    await save(client, {"defaults.timeout_ms": 4000})
    await save_engines(client, first=["duckduckgo"])
    brave, ddg = text.splitlines(keepends=True)[3:5]
    assert config_file.read_text() == text.replace(brave + ddg, ddg + brave).replace(": 1 /*", ": 4000 /*")


async def test_only_overrides_are_written(client, config_file):
    config_file.unlink()
    await save(client, {"defaults.hedge": False, "defaults.timeout_ms": 10000, "usage.refresh_minutes": 0.5})
    await save(client, {"defaults.hedge": True})
    assert json.loads(config_file.read_text()) == {"defaults": {}, "usage": {"refresh_minutes": 0.5}}


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("defaults.timeout_ms", 0),
        ("defaults.timeout_ms", 1.5),
        ("usage.refresh_minutes", "soon"),
        ("providers", ["tavly"]),
        ("providers", ["tavily", "tavily"]),
    ],
)
async def test_an_invalid_value_is_refused_at_its_place_and_nothing_is_saved(
    client, config_file, place, value
):
    before = config_file.read_bytes()
    response = await save(client, {"defaults.hedge": False, place: value})
    assert (response.status_code, list(response.json()["mistakes"])) == (422, [place])
    assert config_file.read_bytes() == before


async def test_an_edit_made_elsewhere_is_kept_and_a_clash_is_refused(client, config_file):
    was = await shown(client)
    config_file.write_text('{"defaults": {"timeout_ms": 7000}} // elsewhere')
    clash = await save(client, {"defaults.timeout_ms": 4000}, was)
    assert "changed elsewhere" in clash.json()["mistakes"]["defaults.timeout_ms"]
    await save(client, {"defaults.hedge": False}, was)
    assert config_file.read_text() == '{"defaults": {"timeout_ms": 7000, "hedge": false}} // elsewhere'


async def test_a_comment_in_a_legacy_encoding_survives_a_save(client, config_file):
    config_file.write_bytes('// 我的配置\n{"defaults": {"timeout_ms": 1}}'.encode("gbk"))
    await save(client, {"defaults.timeout_ms": 2})
    assert config_file.read_text("gbk") == '// 我的配置\n{"defaults": {"timeout_ms": 2}}'


async def test_saves_at_the_same_moment_are_all_kept(client):
    was, changes = (
        await shown(client),
        {"defaults.hedge": False, "usage.preflight": False, "defaults.timeout_ms": 9},
    )
    await asyncio.gather(*(save(client, {place: now}, was) for place, now in changes.items()))
    assert await shown(client) == was | changes


@pytest.mark.parametrize("text", ['{"providers": [', "[]", '{"defaults": {"hedge": 7}}'])
async def test_a_broken_config_is_reported_and_left_alone(client, config_file, text):
    config_file.write_text(text)
    state = (await client.post("/api/state", json={})).json()
    assert state["settings"] is None and "config.json" in state["status"]["config"]["error"]
    assert (await save(client, {"usage.preflight": False}, {"usage.preflight": True})).status_code == 422
    assert config_file.read_text() == text


async def test_switching_an_engine_off_and_on_again_names_no_other(client, config_file):
    config_file.write_text("")
    at_first = await shown(client)
    await save_engines(client, off=["brave"])
    assert providers(config_file) == [{"name": "*"}, {"name": "brave", "enabled": False}]
    await save(client, {"providers": at_first["providers"]})
    assert providers(config_file) == [{"name": "*"}]


@pytest.mark.parametrize(
    ("before", "first", "after"),
    [
        pytest.param(None, ["exa"], [{"name": "exa"}, {"name": "*"}], id="the star is kept"),
        pytest.param(
            None, ["serper"], [{"name": "serper", "enabled": True}, {"name": "*"}], id="one opt-in is enabled"
        ),
        pytest.param(
            ["tavily", "deepseek"],
            ["tavily", "exa"],
            ["tavily", {"name": "exa", "enabled": True}, "deepseek"],
            id="no star is added and the last resort stays last",
        ),
        pytest.param(
            [{"name": "*", "timeout_ms": 900}],
            ["exa"],
            [{"name": "exa", "timeout_ms": 900}, {"name": "*", "timeout_ms": 900}],
            id="an engine keeps what the star gave it",
        ),
        pytest.param(
            [{"name": name, "priority": priority} for priority, name in enumerate(["zhipu", "exa", "brave"])],
            ["brave"],
            [{"name": "zhipu", "enabled": False}, {"name": "brave"}, {"name": "exa"}],
            id="priorities go and an opt-in engine stays off",
        ),
        pytest.param(
            [{"name": "zhipu"}, {"name": "exa", "priority": 1}, {"name": "brave", "priority": 2}],
            ["brave"],
            [{"name": "zhipu", "enabled": False}, {"name": "brave"}, {"name": "exa"}],
            id="so does one that had no priority of its own",
        ),
    ],
)
async def test_reordering_writes_the_least_list(client, config_file, before, first, after):
    config_file.write_text(json.dumps({"providers": before}))
    await save_engines(client, first=first)
    assert providers(config_file) == after


async def test_overrides_are_named_and_never_written_to_the_users_file(
    client, config_file, monkeypatch, tmp_path
):
    config_file.write_text('{"providers": ["exa", "brave"]}')
    monkeypatch.setenv("SEARCH_FAILOVER_PROVIDERS", "serper")
    (tmp_path / "cwd" / "search-failover.json").write_text('{"defaults": {"hedge": false}}')
    await save_engines(client, first=["brave"])
    state = (await client.post("/api/state", json={})).json()
    assert len(state["overrides"]) == 2 and state["settings"]["defaults.hedge"] is True
    assert json.loads(config_file.read_text()) == {"providers": ["brave", "exa"]}


@pytest.mark.parametrize("seed", range(6))
async def test_from_any_list_exactly_the_wanted_engines_run_in_the_wanted_order(client, config_file, seed):
    chance = random.Random(seed)
    ordinary = ["tinyfish", "zhipu", "tavily", "brave", "serper", "exa", "duckduckgo"]
    tunings = [{}, {}, {"enabled": True}, {"enabled": False}, {"priority": chance.randrange(9)}]
    names = chance.sample([*ordinary, "local", "official", "*", "*"], chance.randrange(9))
    entries = [{"name": name, **chance.choice(tunings)} for name in dict.fromkeys(names)]
    config_file.write_text(json.dumps({"providers": entries}))

    wanted = [*chance.sample(ordinary, chance.randrange(1, 8)), "official"]
    response = await save(client, {"providers": ["local", *wanted]})
    assert response.status_code == 200, response.text
    keys = {engine.key_variable: "a-key" for engine in Gateway().engines if engine.key_variable}
    async with Gateway(config_file, environ=keys, refresh_usage=False) as gateway:
        status = await gateway.status()
    official = next(provider for provider in status.providers if provider.name == "official")
    assert (status.chains["search"], status.chains["fetch"][0]) == (wanted, "local")
    assert official.roles["search"].last_resort and status.chains["social"] == []
    assert any(entry["name"] == "*" for entry in providers(config_file)) == ("*" in names)
