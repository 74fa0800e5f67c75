import json
import re
from importlib.metadata import EntryPoint

import pytest

from tests.simulator import Reply


@pytest.mark.parametrize(("charset", "bar"), [("utf-8", "█████████░"), ("cp1252", "#########-")])
def test_the_table_shows_usage_cooling_and_latency_in_80_columns(
    run, installation, simulator, key_file, charset, bar
):
    installation.configure("brave", "tavily", "firecrawl")
    key_file.add("firecrawl", simulator["firecrawl"].key(), "a very long label " * 3)
    simulator["tavily"].credit = 100
    simulator["firecrawl"].credit = 101
    simulator["brave"].fail("auth_failure")
    run("search", "anything")

    result = run("status", "--refresh", charset=charset)
    table, notes = result.stdout.split("\n\n")
    rows = {line.split()[0]: line for line in table.splitlines()}
    assert f"{bar} 90% of 1,000 credits" in rows["tavily"] and " ms " in rows["tavily"]
    assert "Researcher" in table
    assert "rejected" in rows["brave"] and "key rejected" in rows["key"]
    assert "Warning: tavily (env)" in notes and "Warning: firecrawl" not in notes
    assert max(map(len, table.splitlines())) <= 80
    assert "\x1b" not in result.stdout


def test_a_narrow_terminal_shows_usage_below_the_account(run, installation):
    installation.configure("tavily")
    assert "0% of 1,000 a month" in run("status", COLUMNS="40").stdout


def test_without_refresh_no_provider_is_asked(run, installation, simulator):
    installation.configure("tavily")
    providers = json.loads(run("status", "--json").stdout)["providers"]
    assert (providers[0]["name"], providers[0]["state"]) == ("tavily", "active")
    assert simulator["tavily"].requests == []


def test_what_a_provider_says_is_shown_as_text(run, installation, simulator):
    installation.configure("tavily")
    account = {"current_plan": "[/bold] :smile:\x1b[2J", "plan_usage": 5, "plan_limit": 5}
    simulator["tavily"].fail(Reply(200, {"account": account}), kind="usage")
    output = run("status", "--refresh").stdout
    assert "[/bold] :smile:," in output
    assert "spent" in output and "no credit left" in output


@pytest.mark.parametrize("command", ["status", "doctor"])
def test_a_broken_plugin_is_named(run, change_plugins, command):
    change_plugins(adding=[EntryPoint("faulty", "no_such_module", "search_failover")])
    assert "Broken plugin faulty: ModuleNotFoundError" in run(command).stdout


def test_a_refresh_that_comes_too_soon_says_when_it_can_be_made(run, installation):
    installation.configure("tavily")
    assert "asked again" not in run("status", "--refresh").stdout
    assert re.search(r"can be asked again in (\d+s|1m)", run("status", "--refresh").stdout)


@pytest.mark.parametrize("name", ["brave", "tavily"])
def test_a_spent_engine_is_paused_and_the_named_command_brings_it_back(run, installation, simulator, name):
    installation.configure(name)
    simulator[name].fail("quota_exhausted")
    run("search", "anything")
    run("status", "--refresh")
    for command in ("status", "doctor"):
        assert f"After a top-up, `search-failover reset {name}`" in run(command).stdout
    simulator[name].heal()
    run("reset", name)
    assert run("search", "anything").exit_code == 0


def test_the_trail_is_in_words(run, installation, simulator):
    installation.configure("tavily", "brave")
    simulator["tavily"].fail("quota_exhausted")
    assert "tavily: out of quota (HTTP 432) in " in run("search", "one").stderr
    assert "tavily: skipped, out of quota, paused for 6 hours" in run("search", "two").stderr


def test_a_refusal_of_keyless_use_is_no_rejected_key(run, installation, simulator):
    installation.configure("firecrawl", keys=False)
    simulator["firecrawl"].fail(Reply(401, {"error": "no"}))
    said = "".join(run(*words).output for words in (["search", "one"], ["status"], ["doctor"]))
    assert "firecrawl: refused" in said and "reject" not in said


async def test_a_rejected_key_stays_so_when_its_rest_is_over(installation, simulator, clock):
    installation.configure("tavily")
    simulator["tavily"].keys.clear()
    async with installation.gateway(clock=clock) as gateway:
        await gateway.status(refresh=True)
        clock.advance(7200)
        tavily = (await gateway.status()).providers[0]
    assert (tavily.condition, tavily.accounts[0].condition) == ("rejected", "rejected")


async def test_the_tool_is_brief_about_engines_that_are_not_in_use(installation):
    installation.configure("tavily", "brave", "firecrawl")
    async with installation.gateway() as gateway:
        for name in ("tavily", "brave", "firecrawl"):
            await gateway.search("anything", provider=name)
        status = await gateway.status(refresh=True)
    providers = {it["name"]: it for it in json.loads(status.to_text())["providers"]}
    assert len(providers) >= 30 and len(status.to_text()) < 3750
    assert providers["serper"] == {"name": "serper", "state": "disabled"}
    assert providers["tavily"]["accounts"][0]["usage"]["limit"] == 1000
    assert "it is opt-in" in status.to_json()


def test_text_sent_to_a_pipe_is_utf8(installation):
    installation.configure("tavily")
    assert "天气" in installation.run("search", "天气", environ={"PYTHONIOENCODING": "ascii"}).stdout
