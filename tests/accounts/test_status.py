import json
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
    assert "rejected" in rows["brave"] and "left" in rows["key"]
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
