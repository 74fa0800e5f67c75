import json
import os
import re
import socket
import sys
from importlib.metadata import metadata
from types import SimpleNamespace

import pytest

from search_failover import installed_engines
from search_failover_hosts.accounts import catalogue
from search_failover_hosts.install.advice import how_to_install


def test_it_gives_chains_and_fixes_and_contacts_nobody(run, installation, simulator, home):
    installation.configure("tavily", "brave", network={"proxy": "http://me:hunter2@127.0.0.1:9"})
    result = run("doctor", "--all", BRAVE_API_KEY="")
    text = " ".join(result.stdout.split())
    assert result.exit_code == 0
    assert text.startswith("Set up, but not checked.")
    assert re.search("search tavily not checked fetch .*local ready", text)
    assert "set BRAVE_API_KEY or run `search-failover keys add brave`" in text
    assert str(home / "config.json") in text and str(home / "ledger.sqlite3") in text
    assert "127.0.0.1:9" in text and "hunter2" not in text
    assert simulator["tavily"].requests == []


def test_the_store_is_named_without_its_password(run, installation):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}/2"
        installation.configure("tavily", store=f"redis://me:hunter2@{address}")
        output = run("doctor").stdout
    assert f"redis://{address}" in output and "hunter2" not in output
    assert "The store is unavailable" in output


def test_it_fails_when_no_engine_can_search(run):
    result = run("doctor")
    assert result.exit_code == 1
    assert "No engine can search" in result.stdout


def test_it_leads_with_the_verdict_and_folds_the_rest_under_the_best_next_step(run, home):
    (home / "config.json").unlink()
    output = run("doctor").stdout
    assert re.match(r"Ready to search with \d+ engines", output)
    assert re.search(r"Next step: get a free \w+ key.*\n+Not in use: .*tavily", output)
    assert "TAVILY_API_KEY" not in output.partition("Not in use")[2]


@pytest.mark.parametrize("spent", ["by the provider's word", "by a look-up", "by the local count"])
def test_it_fails_when_spent_quotas_would_fail_every_search(run, installation, simulator, spent):
    limit = {"quota": {"limit": 1}} if spent == "by the local count" else {}
    installation.configure({"name": "tavily", **limit})
    assert run("doctor").exit_code == 0
    if not limit:
        simulator["tavily"].fail("quota_exhausted")
    run(*(["status", "--refresh"] if spent == "by a look-up" else ["search", "one"]))

    result = run("doctor")
    assert (result.exit_code, run("search", "two").exit_code) == (1, 1)
    assert result.stdout.startswith("Error: No engine can search")
    assert "search-failover reset tavily" in result.stdout

    installation.configure({"name": "tavily", **limit}, "brave")
    assert run("doctor").exit_code == 0


@pytest.mark.parametrize("file", ["config.json", "keys.json"])
def test_a_broken_file_is_reported_and_nothing_is_tried(run, installation, simulator, home, file):
    installation.configure("tavily")
    (home / file).write_text('{"version": 1,,}')
    result = run("doctor", "--json", "--live")
    report = json.loads(result.stdout)
    assert result.exit_code == 2
    assert file in report["config_error"] and "line 1" in report["config_error"]
    assert "live" not in report and simulator["tavily"].requests == []


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_a_key_file_that_others_can_read_gets_its_chmod(run, key_file):
    key_file.add("tavily", "the-key")
    assert "chmod" not in run("doctor").stdout
    key_file.path.chmod(0o644)
    assert f"chmod 600 {key_file.path}" in run("doctor").stdout


def test_live_tries_each_engine_in_use_once_and_no_other(run, installation, simulator):
    installation.configure(
        "tavily", "brave", {"name": "exa", "enabled": False}, {"name": "serper", "priority": 9}
    )
    simulator["brave"].fail("auth_failure")
    result = run("doctor", "--live", "--json")
    trials = {
        trial["engine"]: (trial["ok"], trial["steps"][0]["outcome"])
        for trial in json.loads(result.stdout)["live"]
    }
    assert trials == {"tavily": (True, "ok"), "brave": (False, "auth_failure")}
    assert result.exit_code == 1
    assert [len(simulator[name].requests) for name in ("tavily", "brave", "exa", "serper")] == [1, 1, 0, 0]

    again = run("doctor", "--live").stdout
    assert "skipped, key rejected" in again and "Not every live search worked" in again
    assert "Correct BRAVE_API_KEY" in again


def test_live_tries_an_x_engine_on_x(run, installation, simulator):
    installation.configure("tavily", "xai")
    assert run("doctor", "--live").exit_code == 0
    assert [len(simulator[name].searches) for name in ("tavily", "xai")] == [1, 1]


@pytest.mark.parametrize("sign", ["variable", "key file", "config"])
def test_an_engine_that_is_wanted_but_not_installed_gets_its_command(
    run, installation, key_file, change_plugins, sign
):
    change_plugins(without=["tavily", "brave"])
    if sign == "key file":
        key_file.add("tavily", "the-key")
    if sign == "config":
        installation.configure("tavily", keys=False)
    output = run("doctor", TAVILY_API_KEY="the-key" if sign == "variable" else "").stdout
    assert "tavily is not installed" in output and "search-failover[tavily] @ file:" in output
    assert "brave is not installed" not in output


def test_the_catalogue_agrees_with_the_real_engines():
    real = {
        catalogue.Extra(
            it.name, None if it.stored_keys_only else it.key_variable or it.base_url_variable, it.aliases
        )
        for it in installed_engines()
    }
    assert set(catalogue.EXTRAS) == real


FOLDER = {"url": "file:///src", "dir_info": {}}
GIT = {"url": "https://git.example/s", "vcs_info": {"vcs": "git", "commit_id": "abc"}}


@pytest.mark.skipif(os.name != "posix", reason="the quoting is a POSIX shell's")
@pytest.mark.parametrize(
    ("installer", "origin", "advice"),
    [
        ("pip", FOLDER, "Run: python -m pip install 'search-failover[exa] @ file:///src'"),
        ("pip", GIT, "Run: python -m pip install 'search-failover[exa] @ git+https://git.example/s@abc'"),
        ("pip", {}, "In the source folder, run: python -m pip install '.[exa]'"),
        ("uv", FOLDER, "Run: uv pip install --python python 'search-failover[exa] @ file:///src'"),
        ("uv tool", FOLDER, "Run: uv tool install 'search-failover[redis,exa] @ file:///src'"),
    ],
)
def test_the_install_command_follows_how_this_copy_was_installed(
    monkeypatch, tmp_path, installer, origin, advice
):
    files = {"INSTALLER": installer.split()[0], "direct_url.json": json.dumps(origin)}
    if installer == "uv tool":
        (tmp_path / "uv-receipt.toml").write_text('tool.requirements = [{name = "s", extras = ["redis"]}]')
    found = SimpleNamespace(read_text=files.get, metadata=metadata("search-failover"))
    monkeypatch.setattr("search_failover_hosts.install.advice.distribution", lambda name: found)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(sys, "executable", "python")
    assert str(how_to_install("exa")) == advice
