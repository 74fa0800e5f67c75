"""What the page writes to the config."""

import asyncio
import json
import re

import pytest

from search_failover_hosts import jsonc_edit


async def shown(client):
    return (await client.post("/api/state", json={})).json()["settings"]


async def save(client, changes, was=None):
    was = was or await shown(client)
    body = {"changes": {place: {"was": was.get(place), "now": now} for place, now in changes.items()}}
    return await client.post("/api/settings", json=body)


async def put_first(client, name):
    order = (await shown(client))["order"]
    move = ["search", name, (await client.post("/api/state", json={})).json()["rows"]["search"][0]["name"]]
    moved = (await client.post("/api/preview", json={"changes": {}, "move": move})).json()["order"]
    assert moved != order
    response = await save(client, {"order": moved})
    assert response.status_code == 200, response.text


def providers(file):
    return jsonc_edit.loads(file.read_text())["providers"]


async def test_comments_and_settings_that_the_page_does_not_show_are_kept(client, config_file, key_file):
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
    key_file.add("brave", "a-key")
    await save(client, {"defaults.timeout_ms": 4000})
    await put_first(client, "duckduckgo")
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
        ("on.tavly", True),
        ("on.tavily", "yes"),
        ("order", 3),
    ],
)
async def test_an_invalid_value_is_refused_at_its_place_and_nothing_is_saved(
    client, config_file, place, value
):
    before = config_file.read_bytes()
    response = await save(client, {"defaults.hedge": False, place: value})
    assert (response.status_code, list(response.json()["places"])) == (422, [place])
    assert config_file.read_bytes() == before


async def test_an_edit_made_elsewhere_is_kept_and_a_clash_is_refused(client, config_file):
    was = await shown(client)
    config_file.write_text('{"defaults": {"timeout_ms": 7000}} // elsewhere')
    clash = await save(client, {"defaults.timeout_ms": 4000}, was)
    assert (clash.status_code, clash.json()) == (409, {"theirs": {"defaults.timeout_ms": 7000}})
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


@pytest.mark.parametrize("text", ['{"providers": [', "[]", "", '{"defaults": {"hedge": 7}}'])
async def test_a_broken_config_is_reported_and_left_alone(client, config_file, text):
    config_file.write_text(text)
    state = (await client.post("/api/state", json={})).json()
    assert "settings" not in state and "config.json" in state["status"]["config"]["mistake"]["text"]
    assert (await save(client, {"usage.preflight": False}, {"usage.preflight": True})).status_code == 422
    assert config_file.read_text() == text


async def test_switching_an_engine_off_and_on_again_names_no_other(client, config_file, key_file):
    config_file.write_text("// nothing yet")
    key_file.add("brave", "a-key")
    at_first = await shown(client)
    await save(client, {"on.brave": False})
    assert providers(config_file) == [{"name": "*"}, {"name": "brave", "enabled": False}]
    assert (await shown(client))["order"] == at_first["order"]
    await save(client, {"on.brave": True})
    assert providers(config_file) == [{"name": "*"}]


async def test_numbers_are_stored_as_numbers(client, config_file):
    config_file.write_text("{}")
    assert (await save(client, {"defaults.timeout_ms": "10.000"})).status_code == 422
    await save(client, {"defaults.timeout_ms": 15000.0, "usage.refresh_minutes": 2.0})
    assert set(re.findall(r": ([^{\s]+)", config_file.read_text())) == {"15000", "2"}


async def test_instances_and_engines_that_are_not_installed_survive_every_edit(client, config_file, key_file):
    wiki = {"name": "wiki", "engine": "searxng", "base_url": "http://127.0.0.1:9", "on_request": True}
    absent = {"name": "quillfeather", "timeout_ms": 5}
    config_file.write_text(json.dumps({"providers": [wiki, "brave", absent, "duckduckgo"]}))
    key_file.add("brave", "a-key")
    await put_first(client, "duckduckgo")
    await save(client, {"on.brave": False, "on.wiki": False})
    await save(client, {"on.brave": True, "on.wiki": True})
    await client.post(
        "/api/address", json={"engine": "wiki", "address": "http://127.0.0.1:10", "check": False}
    )
    assert providers(config_file) == [
        wiki | {"enabled": True, "base_url": "http://127.0.0.1:10"},
        "duckduckgo",
        absent,
        {"name": "brave", "enabled": True},
    ]


async def test_an_address_is_saved_only_in_a_form_that_answers(client, config_file, simulator, site):
    async def saving(address):
        reply = await client.post("/api/address", json={"engine": "searxng", "address": address})
        return reply.json().get("failure")

    config_file.write_text('{"providers": [{"name": "searxng", "enabled": false}]}')
    front_page = simulator["searxng"].base_url
    for typed in (front_page, f" {front_page}/search/", f"{front_page}/search?q=<query>"):
        assert await saving(typed) is None
        assert providers(config_file) == [{"name": "searxng", "enabled": False, "base_url": front_page}]
    assert (await saving(site.url))["status"] == 404
    assert providers(config_file)[0]["base_url"] == front_page
    await saving(None)
    assert providers(config_file) == [{"name": "searxng", "enabled": False}]


async def test_overrides_are_named_and_never_written_to_the_users_file(
    config_file, key_file, monkeypatch, tmp_path, page_client
):
    config_file.write_text('{"providers": ["duckduckgo", "brave"]}')
    key_file.add("brave", "a-key")
    monkeypatch.setenv("SEARCH_FAILOVER_PROVIDERS", "serper")
    (tmp_path / "cwd" / "search-failover.json").write_text('{"defaults": {"hedge": false}}')
    async with page_client() as (_, client):
        await put_first(client, "brave")
        state = (await client.post("/api/state", json={})).json()
    assert len(state["status"]["config"]["overrides"]) == 2 and state["settings"]["defaults.hedge"] is True
    assert json.loads(config_file.read_text()) == {"providers": ["brave", "duckduckgo"]}
