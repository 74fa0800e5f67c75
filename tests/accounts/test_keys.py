import json
import os
import re
import subprocess
import sys

import pytest

from search_failover import ConfigError
from tests.simulator import Reply

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs file modes and terminals")


@pytest.fixture(autouse=True)
def providers(installation, simulator):
    """Whoever is asked about a key here is simulated, and takes the keys that these tests make up."""
    installation.configure("tavily", "brave", "official", {"name": "serper", "enabled": False}, keys=False)
    for name in ("tavily", "official", "serper"):
        simulator[name].keys |= {"secret-one", "secret-two", "the-key", "key-a", "new-key", "typed-secret"}


def stored(key_file):
    return [(account.engine, account.label, account.key) for account in key_file.accounts()]


def test_an_account_is_added_rekeyed_renamed_and_removed_and_only_show_prints_its_key(run, key_file):
    key_file.add("tavily", "secret-other", "other")
    outputs = [run("keys", "add", "Tavily", "--label", "work", input="secret-one\n")]
    outputs.append(run("keys", "edit", "tavily", "--label", "work", input="secret-two\n"))
    assert stored(key_file) == [("tavily", "other", "secret-other"), ("tavily", "work", "secret-two")]

    outputs.append(run("keys", "edit", "tavily", "work", input="\n"))
    outputs.append(run("keys", "edit", "tavily", "work", "--new-label", "办公"))
    assert run("keys", "show", "tavily", "办公").stdout == "secret-two\n"

    outputs += [run(*words.split()) for words in ("keys list", "keys list --json", "status", "doctor --json")]
    outputs.append(run("keys", "remove", "tavily", "--label", "办公"))
    assert stored(key_file) == [("tavily", "other", "secret-other")]
    assert all(result.output and "secret-" not in result.output for result in outputs)


@pytest.mark.parametrize(
    "typed", ["the-key", "the-key\r\n", '"the-key" \n', "\ufeffthe-key\n", "the-key\r\n".encode("utf-16")]
)
def test_a_key_is_taken_as_shells_pipe_it_and_an_alias_names_the_engine(run, key_file, typed):
    assert run("keys", "add", "deepseek", input=typed).exit_code == 0
    assert stored(key_file) == [("official", "key-1", "the-key")]


@pytest.mark.parametrize(
    ("arguments", "typed", "message"),
    [
        ("add tavly", "new-key", "Did you mean 'tavily'?"),
        ("add ddg", "new-key", "duckduckgo takes no key"),
        ("add tavily", "", "the key is blank"),
        ("add tavily", "one\ntwo", "line break"),
        ("add tavily", "TAVILY_API_KEY=new-key", "without the variable's name"),
        ("add tavily", "key-a", "already has this key"),
        ("add tavily --label a", "new-key", "already has an account called 'a'"),
        ("add tavily new-key", "", "at the prompt or on stdin"),
        ("edit tavily a --new-label b", "", "already has an account called 'b'"),
        ("remove tavily", "", "Choose from: a, b"),
        ("remove tavily a --label b", "", "Give one label"),
        ("show tavly", "", "Did you mean 'tavily'?"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(run, key_file, arguments, typed, message):
    key_file.add("tavily", "key-a", "a")
    key_file.add("tavily", "key-b", "b")
    before = key_file.path.read_bytes()
    result = run("keys", *arguments.split(), input=typed)
    assert (result.exit_code, key_file.path.read_bytes()) == (2, before)
    assert message in result.stderr
    assert "new-key" not in result.output


def test_an_empty_label_does_not_name_the_only_account(run, key_file):
    key_file.add("tavily", "the-key")
    assert run("keys", "remove", "tavily", "--label", "").exit_code == 2
    assert key_file.accounts()


def test_a_key_for_an_opt_in_engine_comes_with_the_way_to_enable_it(run, installation):
    installation.configure()
    added = run("keys", "add", "serper", "--no-check", input="the-key")
    assert '{"name": "serper", "enabled": true}' in added.stdout


def test_a_rejected_key_is_not_stored_and_replaces_none(run, key_file, simulator):
    assert "tavily accepted the key" in run("keys", "add", "tavily", input="the-key").stdout
    for command in ("add", "add", "edit"):
        refused = run("keys", command, "tavily", input="wrong-key")
        assert (refused.exit_code, stored(key_file)) == (1, [("tavily", "key-1", "the-key")])
        assert "tavily rejected the key" in refused.stderr
    assert (len(simulator["tavily"].lookups), simulator["tavily"].searches) == (4, [])
    assert re.search("tavily +key-1 +ready", run("status").stdout)


def test_an_unchecked_key_is_never_called_ready(run, simulator):
    assert "not checked" in run("keys", "add", "tavily", "--no-check", input="wrong-key").stdout
    assert simulator["tavily"].requests == []
    assert all("not checked" in run(command).stdout for command in ("status", "doctor"))

    assert re.search("tavily +key-1 +rejected", run("status", "--refresh").stdout)
    assert "tavily rejected the key of 'key-1'" in run("doctor").stdout
    simulator["tavily"].keys.add("wrong-key")
    assert run("keys", "test", "tavily").exit_code == 0
    assert re.search("tavily +key-1 +ready", run("status").stdout)


@pytest.mark.parametrize(("fault", "why"), [("drop", "unreachable"), ("rate_limited", "rate limited")])
def test_a_provider_that_gives_no_verdict_rejects_nothing(run, key_file, simulator, fault, why):
    simulator["tavily"].fail(fault, kind="usage")
    added = run("keys", "add", "tavily", input="the-key")
    assert (added.exit_code, len(stored(key_file))) == (0, 1)
    assert f"not checked ({why})" in added.stdout


def test_with_no_free_look_up_only_a_test_spends_and_only_from_its_own_account(run, simulator):
    brave = simulator["brave"]
    added = run("keys", "add", "brave", "-l", "good", input=brave.key())
    assert "To spend one search on it, run: search-failover keys test brave good" in added.stdout
    run("keys", "add", "brave", "-l", "bad", input="wrong-key")
    assert brave.requests == []
    results = [run("keys", "test", "brave", label) for label in ("bad", "good")]
    assert [(it.exit_code, it.stdout) for it in results] == [
        (1, "brave rejected the key.\n"),
        (0, "brave accepted the key.\n"),
    ]
    assert [request.key for request in brave.requests] == ["wrong-key", brave.key()]


def test_a_key_that_the_provider_repeats_is_kept_out_of_the_ledger(run, simulator):
    simulator["tavily"].fail(Reply(400, {"detail": {"error": "what is secret-one?"}}), kind="usage")
    run("keys", "add", "tavily", input="secret-one")
    assert "what is [redacted]" in run("status", "--json").stdout


def test_a_key_for_an_engine_that_is_not_installed_is_refused_with_the_command(run, change_plugins):
    change_plugins(without=["official"])
    result = run("keys", "add", "deepseek", input="the-key")
    assert result.exit_code == 2
    assert "install" in result.stderr and "[official]" in result.stderr


def test_the_list_gives_each_origin(run, installation, key_file):
    installation.configure(credentials={"EXA_API_KEY": "from-config"})
    key_file.add("tavily", "from-file", "work")
    assert json.loads(run("keys", "list", "--json", BRAVE_API_KEY="one,two").stdout) == [
        {"engine": "brave", "label": "env", "origin": "environment", "variable": "BRAVE_API_KEY"},
        {"engine": "brave", "label": "env-2", "origin": "environment", "variable": "BRAVE_API_KEY"},
        {"engine": "exa", "label": "config", "origin": "config", "variable": "EXA_API_KEY"},
        {"engine": "tavily", "label": "work", "origin": "file"},
    ]


def test_keys_can_be_managed_while_the_config_is_broken(run, home):
    (home / "config.json").write_text('{"providers": [')
    assert run("keys", "add", "tavily", "-l", "work", "--no-check", input="the-key").exit_code == 0
    listed = run("keys", "list", BRAVE_API_KEY="one", SEARXNG_URL="not a url")
    assert "work" in listed.stdout and "BRAVE_API_KEY" in listed.stdout
    assert "line 1, column 16" in listed.stderr
    assert run("keys", "remove", "tavily").exit_code == 0


def test_a_damaged_key_file_is_never_overwritten(key_file, installation):
    key_file.path.write_text('{"accounts": [{"engine": "tavily", "key": "precious"')
    with pytest.raises(ConfigError, match=r"keys\.json"):
        key_file.add("brave", "another")
    assert "precious" in key_file.path.read_text()


@posix_only
def test_every_edit_leaves_the_file_private(key_file):
    key_file.add("tavily", "one")
    key_file.path.chmod(0o644)
    key_file.add("tavily", "two")
    assert key_file.path.stat().st_mode & 0o777 == 0o600


@posix_only
def test_the_prompt_does_not_echo_the_key(installation, key_file):
    ours, theirs = os.openpty()
    with installation.spawn("keys", "add", "tavily", stdin=theirs, start_new_session=True) as process:
        prompt = b""
        while not prompt.rstrip().endswith(b":"):
            prompt += (piece := process.stderr.read1())
            assert piece
        os.write(ours, b"typed-secret\n")
        printed = b"".join(process.communicate(timeout=30))
    os.write(theirs, b"end")
    echoed = os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)
    assert key_file.find("tavily").key == "typed-secret"
    assert b"typed-secret" not in echoed + printed


EDITOR = """
import pathlib, sys
from search_failover_hosts.accounts.key_file import KeyFile
file, me = KeyFile(pathlib.Path(sys.argv[1])), sys.argv[2]
print(flush=True)
sys.stdin.read()
for number in range(6):
    file.add("tavily", f"old-{me}{number}", f"{me}{number}")
    file.edit("tavily", f"{me}{number}", new_key=f"new-{me}{number}")
file.remove("tavily", f"{me}0")
"""


def test_edits_from_several_processes_at_once_are_all_kept(key_file):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    editors = [subprocess.Popen([sys.executable, "-c", EDITOR, key_file.path, me], **pipes) for me in "abc"]
    for editor in editors:
        editor.stdout.readline()
        editor.stdout.close()
    for editor in editors:
        editor.stdin.close()
    assert [editor.wait(60) for editor in editors] == [0, 0, 0]
    expected = [("tavily", f"{me}{number}", f"new-{me}{number}") for me in "abc" for number in range(1, 6)]
    assert sorted(stored(key_file)) == expected
