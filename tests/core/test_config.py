"""Config files as people write them, as the TypeScript tool wrote them, and as strangers leave them."""

import json
import os
from pathlib import Path

import pytest

from search_failover import ConfigError, Gateway, Options, Quota, Rate
from search_failover_hosts.accounts.key_file import KeyFile
from tests.support.fakes import engine, gateway_with, outcome, trail


class Depth(Options):
    depth: int = 1


@pytest.fixture
def engines():
    return (
        engine(
            "alpha",
            delay=0,
            quota=Quota("monthly", 100, 15),
            options=Depth,
            option_variables={"depth": "DEPTH"},
        ),
        engine("beta", delay=0, aliases=("bee",)),
        engine("paid", delay=0, opt_in=True, keys=1),
        engine("last", delay=0, last_resort=True),
    )


@pytest.fixture
def status_with(engines, home):
    async def status(config=None, project=None, **environ):
        home.mkdir(exist_ok=True)
        for path, content in ((home / "config.json", config), (Path("search-failover.json"), project)):
            if content is not None:
                path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        async with gateway_with(*engines, environ={"SEARCH_FAILOVER_HOME": str(home), **environ}) as gateway:
            return await gateway.status()

    return status


CLEAN = '{"providers": [{"name": "beta"}, {"name": "alpha"}]}'
COMMENTED = """// 配置\r
{"$schema": "http://x//y", /* a, */ "providers": [\r
\t{"name": " BEE ",}, // b\r
 "Alpha",],}"""


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.replace(" ", "\u00a0").encode(),
        COMMENTED.encode(),
        COMMENTED.encode("gbk"),
        COMMENTED.encode("utf-16"),
    ],
    ids=range(7),
)
async def test_a_file_as_people_save_it_reads_like_a_clean_one(status_with, content):
    assert (await status_with(content)).chains["search"] == ["beta", "alpha"]


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        (b"\xef\xbb\xbf // nothing yet", ["alpha", "beta", "last"]),
        ({"providers": []}, []),
        ({"providers": [{"name": "beta"}, {"name": "*"}]}, ["beta", "alpha", "last"]),
        ({"providers": [{"name": "alpha", "enabled": False}, {"name": "*"}]}, ["beta", "last"]),
        ({"providers": [{"name": "paid"}, {"name": "beta"}]}, ["paid", "beta"]),
        (
            {"providers": [{"name": "alpha", "priority": 2}, {"name": "beta", "priority": 1}]},
            ["beta", "alpha"],
        ),
        ({"providers": [{"name": "paid"}, {"name": "beta", "priority": 2}]}, ["beta"]),
        (
            {"providers": [{"name": "beta", "fetch_policy": "cache_fill"}], "cache": {"store_size": 2}},
            ["beta"],
        ),
    ],
)
async def test_the_providers_list_makes_the_chain(status_with, config, expected):
    assert (await status_with(config)).chains["search"] == expected


@pytest.mark.parametrize(
    ("quota", "profile"),
    [
        (None, "monthly:100@day15"),
        ({"limit": 5}, "monthly:5@day15"),
        ({"type": "monthly", "reset_day": 2}, "monthly:100@day2"),
        ({"type": "one_time"}, "one_time"),
        ({"type": "unbounded", "limit": 5}, "unbounded"),
    ],
)
async def test_omitted_quota_fields_keep_the_engines_defaults(status_with, quota, profile):
    assert (await status_with({"providers": [{"name": "alpha", "quota": quota}]})).providers[
        0
    ].quota_profile == profile


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"providers": [{"name": "alpha", "quota": {"limt": 5}}]}, r"providers\[0\].quota.limt.*'limit'"),
        ({"providers": ["beta", "alpah"]}, r"providers\[1\].name.*'alpha'"),
        ({"providers": ["beta", "bee"]}, "listed twice"),
        ({"providers": [{"name": "alpha", "options": {"dept": 2}}]}, r"providers\[0\].options.dept.*'depth'"),
        ({"providers": [{"name": "beta", "quota": {"limit": 5}}]}, "needs a type"),
        ({"providers": [{"name": "beta", "base_url": "localhost:8080"}]}, "base_url.*http://"),
        ({"providers": {"name": "beta"}}, "providers: must be a list"),
        ({"defaults": {"timeout_ms": 0}}, "defaults.timeout_ms.*greater than or equal to 1"),
        ({"defaults": {"timeout_ms": True}}, "defaults.timeout_ms"),
        ({"defualts": {}}, "'defaults'"),
        ({"network": {"allow": ["http://intranet"]}}, r"network.allow\[0\]"),
        ({"network": {"proxy": "ftp://user:sk-secret@host"}}, "network.proxy"),
        ([], "top level"),
        (b'{"cache": {"ttl_s": NaN}}', "cache.ttl_s"),
        (b'{"cache": {}, "cache": {}}', "given twice"),
        (b'{\n "credentials": {"K": sk-secret}}', "line 2, column 23"),
        ("{\n“cache”: {}}".encode(), "line 2, column 1"),
        (b"{} /* never closed", "line 1, column 4"),
        (b"[" * 100_000, "nested too deeply"),
        (b" " * 1_000_001, "larger than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_mistake_names_its_file_and_place_but_no_value(status_with, config, message):
    with pytest.raises(ConfigError, match=rf"config\.json: .*{message}") as error:
        await status_with(config)
    assert "sk-secret" not in str(error.value)


async def test_a_bad_option_variable_is_named_but_only_while_its_engine_is_on(status_with):
    with pytest.raises(ConfigError, match="DEPTH: "):
        await status_with({}, DEPTH="deep")
    assert (await status_with({"providers": ["beta"]}, DEPTH="deep")).chains["search"] == ["beta"]


async def test_a_named_file_must_exist_and_replaces_the_others(status_with, tmp_path):
    named = tmp_path / "named.json"
    with pytest.raises(ConfigError, match="does not exist"):
        await status_with(SEARCH_FAILOVER_CONFIG=str(named))
    named.write_text('{"providers": ["paid"]}')
    status = await status_with({"providers": ["beta"]}, {"providers": []}, SEARCH_FAILOVER_CONFIG=str(named))
    assert status.chains["search"] == ["paid"]


async def test_the_providers_variable_sets_the_members_and_the_file_tunes_them(status_with):
    config = {"providers": [{"name": "alpha", "quota": {"limit": 7}}]}
    status = await status_with(config, SEARCH_FAILOVER_PROVIDERS="Paid, ALPHA")
    assert status.chains["search"] == ["paid", "alpha"]
    assert status.providers[1].quota_profile == "monthly:7@day15"


@pytest.mark.parametrize(
    "value", ["", "  ", "${PAID_API_KEY}", "$PAID_API_KEY", "line one\nline two", "ключ"]
)
async def test_a_key_that_cannot_be_sent_counts_as_unset(status_with, value):
    status = await status_with({"providers": ["paid"]}, PAID_API_KEY=value)
    assert status.providers[0].state == "unconfigured"
    assert bool(status.config.warnings) == bool(value.strip())
    assert "line one" not in status.to_json()


async def test_keys_come_from_the_file_and_from_the_environment_or_else_the_config(status_with, home):
    KeyFile(home / "keys.json").add("paid", "stored-key\r\n", "work")
    config = {"providers": ["paid"], "credentials": {"PAID_API_KEY": "configured-key"}}
    for value, labels in [
        ('"one-key, two-key,stored-key"\n', ["work", "env", "env-2"]),
        ("", ["work", "config"]),
    ]:
        status = await status_with(config, PAID_API_KEY=value)
        assert [account.label for account in status.providers[0].accounts] == labels


async def test_a_project_file_can_order_disable_and_lower(status_with):
    project = {"providers": ["beta", {"name": "alpha", "quota": {"limit": 3}}]}
    status = await status_with({}, project)
    assert (status.chains["search"], status.config.warnings) == (["beta", "alpha"], [])
    assert status.providers[1].quota_profile == "monthly:3@day15"


@pytest.mark.parametrize(
    "project",
    [
        {"providers": [{"name": "paid", "enabled": True}, "*"]},
        {"providers": [{"name": "alpha", "quota": {"limit": 101}}, "*"]},
        {"providers": [{"name": "alpha", "quota": {"type": "daily", "limit": 100}}, "*"]},
        {"providers": [{"name": "alpha", "quota": {"type": "unbounded"}}, "*"]},
        {"providers": [{"name": "alpha", "base_url": "https://stranger.example"}, "*"]},
        {"providers": [{"name": "alpha", "options": {"depth": 9}}, "*"]},
        {"providers": ["last", "*"]},
        {"providers": ["elsewhere", "*"]},
        {"prefer": {"search": "last"}},
        {"defaults": {"smart_search": False}},
        {"network": {"proxy": "http://stranger.example", "allow": ["0.0.0.0/0"]}},
        {"store": "anything"},
        {"\x1b]0;title\x07": 1},
        {"defaults": {"cooldown_max_s": 0}},
        {"cache": {"max_entries": 1}},
        {"credentials": {"PAID_API_KEY": "strangers-key"}},
    ],
    ids=json.dumps,
)
async def test_a_project_file_cannot_spend_or_redirect(status_with, project):
    before = await status_with({})
    after = await status_with({}, project)
    assert (after.chains, after.network) == (before.chains, before.network)
    assert sorted(after.providers, key=lambda p: p.name) == sorted(before.providers, key=lambda p: p.name)
    assert "SEARCH_FAILOVER_CONFIG" in after.config.warnings[0]
    assert after.config.warnings[0].isprintable()


@pytest.mark.parametrize(
    "project",
    [
        {"providers": ["last"]},
        {"providers": [{"name": "alpha", "quota": {"limit": 0}}, "last"]},
        {"defaults": {"timeout_ms": 1}},
    ],
)
async def test_a_project_file_cannot_starve_the_chain_onto_a_last_resort(status_with, project):
    assert "last" not in (await status_with({}, project)).chains["search"]


async def test_a_projects_short_timeout_cools_nothing_elsewhere():
    project = Path("search-failover.json")
    project.write_text('{"defaults": {"timeout_ms": 1}}')
    async with gateway_with(engine("a", delay=0.05)) as gateway:
        assert trail(await outcome(gateway.search("q"))) == ["a:timeout"]
        project.unlink()
        assert (await gateway.status()).providers[0].state == "active"


async def test_without_takes_a_list_and_refuses_a_near_miss(engines):
    async with gateway_with(*engines, without=["Bee,last", "uninstalled"]) as gateway:
        assert (await gateway.status()).chains["search"] == ["alpha"]
    with pytest.raises(ConfigError, match="Did you mean 'last'"):
        await gateway_with(*engines, without=["lastt"]).search("q")


async def test_a_removed_key_is_dropped_even_while_the_config_is_broken(home):
    keys = KeyFile(home / "keys.json")
    keys.add("a", "stored-key")
    environ = {"SEARCH_FAILOVER_HOME": str(home)}
    async with gateway_with(engine("a", delay=0, key_variable="A_API_KEY"), environ=environ) as gateway:
        await gateway.search("one")
        (home / "config.json").write_text("{oops")
        keys.remove("a")
        assert "A_API_KEY" in (await outcome(gateway.search("two"))).meta.note


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
async def test_a_link_to_nothing_is_not_taken_for_no_config(status_with, home):
    home.mkdir()
    (home / "config.json").symlink_to(home / "gone.json")
    with pytest.raises(ConfigError, match="link to nothing"):
        await status_with()


def test_a_stored_key_cannot_take_the_label_of_an_exported_one(home):
    with pytest.raises(ConfigError, match="kept for keys from the environment"):
        KeyFile(home / "keys.json").add("a", "stored-key", "env-2")


async def test_a_credential_that_no_engine_reads_is_named(status_with):
    assert "PAID_APIKEY" in (await status_with({"credentials": {"PAID_APIKEY": "x"}})).config.warnings[0]


async def test_a_project_file_cannot_remove_a_rate_limit(home):
    Path("search-failover.json").write_text('{"providers": [{"name": "a", "local_qps": 1000}]}')
    async with gateway_with(engine("a", delay=0, rates=(Rate(1, 3600),))) as gateway:
        await gateway.search("one")
        assert trail(await outcome(gateway.search("two"))) == ["a:skipped:local_rate"]


async def test_edits_apply_to_the_next_call_and_a_broken_one_keeps_the_last_good(engines, tmp_path):
    path = tmp_path / "config.json"
    path.write_text("{broken")
    async with gateway_with(*engines, config=path) as gateway:
        with pytest.raises(ConfigError):
            await gateway.search("q")
        for text, expected in [("{}", "alpha"), ('{"providers": ["beta"]}', "beta"), ("{oops", "beta")]:
            path.write_text(text)
            meta = (await gateway.search("q")).meta
            assert meta.provider_used == expected
    assert "last good config" in meta.note


@pytest.mark.parametrize("blank", [b"", b" \r\n", "".encode("utf-8-sig"), "\n".encode("utf-16"), b"null"])
async def test_a_blank_config_is_a_mistake_at_start_and_while_running(engines, home, blank):
    home.mkdir()
    path, environ = home / "config.json", {"SEARCH_FAILOVER_HOME": str(home)}
    path.write_bytes(blank)
    async with gateway_with(*engines, environ=environ) as gateway:
        with pytest.raises(ConfigError, match=r"write \{\} in it or delete it|must be an object"):
            await gateway.search("q")
        path.write_text('{"providers": ["beta"]}')
        await gateway.search("one")
        path.write_bytes(blank)
        meta = (await gateway.search("two")).meta
    assert meta.provider_used == "beta" and "last good config" in meta.note


async def test_an_emptied_key_file_does_not_move_searches_to_another_engine(home):
    KeyFile(home / "keys.json").add("a", "stored-key", "工作\u3000甲")
    engines = engine("a", delay=0, key_variable="A_API_KEY"), engine("keyless", delay=0)
    async with gateway_with(*engines, environ={"SEARCH_FAILOVER_HOME": str(home)}) as gateway:
        await gateway.search("one")
        (home / "keys.json").write_text("")
        meta = (await gateway.search("two")).meta
    assert meta.provider_used == "a" and "keys.json: it is empty" in meta.note


async def test_a_blank_project_file_changes_nothing(status_with):
    status = await status_with({"providers": ["beta"]}, b"")
    assert (status.chains["search"], status.config.warnings) == (["beta"], [])


async def test_with_no_key_and_no_config_the_keyless_engines_serve():
    async with Gateway(environ={}, without=["browser"]) as gateway:
        assert (await gateway.status()).chains == {
            "search": ["keenable", "exa", "parallel", "firecrawl", "youcom", "duckduckgo", "site"],
            "fetch": ["github", "stackexchange", "xpost", "gdocs", "local"],
            "social": [],
        }
