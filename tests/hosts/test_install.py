import json
import os
import re
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from search_failover.hosting import Locations
from search_failover_hosts.accounts.key_file import KeyFile
from search_failover_hosts.cli import install as commands
from search_failover_hosts.install import environment
from search_failover_hosts.install.places import config_files
from search_failover_hosts.install.specs import HOSTS
from search_failover_hosts.jsonc_edit import loads

NAME = "search-failover"
BY_NAME = {host.name: host for host in HOSTS}
COMMAND = f"{NAME}.exe" if sys.platform == "win32" else NAME


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home and working directory, and an environment that holds nothing else."""
    for name in set(os.environ) - {"SYSTEMROOT", "PATHEXT", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for folder in ("home", "project"):
        (tmp_path / folder).mkdir(exist_ok=True)
    for name in ("HOME", "USERPROFILE", "PATH"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "home"


@pytest.fixture
def run(home):
    """Runs `install` or `uninstall`, checks the exit code and returns what it printed."""

    def run(command, *arguments, exit_code=0, typed=None):
        result = CliRunner().invoke(
            getattr(commands, command), arguments, input=typed, catch_exceptions=False
        )
        assert result.exit_code == exit_code, result.output
        return result.output

    return run


def file_of(host, text=None):
    file = config_files(BY_NAME[host], project=False)[0]
    if text is not None:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
    return file


def entry_of(host, file=None):
    file = file or file_of(host)
    table = (tomllib.loads if file.suffix == ".toml" else loads)(file.read_text("utf-8-sig"))
    for key in BY_NAME[host].servers:
        table = table[key]
    return table[NAME]


@pytest.mark.parametrize(
    ("host", "user_file", "project_file", "table", "fields"),
    [
        ("claude-code", ".claude.json", ".mcp.json", "mcpServers", {"type": "stdio"}),
        ("claude-desktop", "APP/Claude/claude_desktop_config.json", None, "mcpServers", {}),
        (
            "codex",
            ".codex/config.toml",
            ".codex/config.toml",
            "mcp_servers",
            {"startup_timeout_sec": 60, "tool_timeout_sec": 60},
        ),
        ("cursor", ".cursor/mcp.json", ".cursor/mcp.json", "mcpServers", {"type": "stdio"}),
        ("gemini", ".gemini/settings.json", ".gemini/settings.json", "mcpServers", {"timeout": 60_000}),
        (
            "opencode",
            ".config/opencode/opencode.json",
            "opencode.json",
            "mcp",
            {"type": "local", "timeout": 60_000},
        ),
        ("vscode", "APP/Code/User/mcp.json", ".vscode/mcp.json", "servers", {"type": "stdio"}),
        (
            "zcode",
            ".zcode/cli/config.json",
            ".zcode/config.json",
            "mcp",
            {"type": "stdio", "timeoutMs": 60_000},
        ),
    ],
)
def test_each_host_gets_its_own_kind_of_entry_and_loses_it_again(
    run, home, host, user_file, project_file, table, fields
):
    app = {"darwin": "Library/Application Support", "win32": "AppData/Roaming"}.get(sys.platform, ".config")
    scopes = {(): home / user_file.replace("APP", app)}
    scopes |= {("--project",): Path(project_file)} if project_file else {}
    for flags, file in scopes.items():
        run("install", host, *flags)
        assert table in file.read_text()
        entry = entry_of(host, file)
        command = Path(entry.pop("command")[0] if host == "opencode" else entry.pop("command"))
        assert (command.is_absolute(), command.is_file(), command.name.lower()) == (True, True, COMMAND)
        assert entry == fields | ({} if host == "opencode" else {"args": []})
        run("uninstall", host, *flags)
        assert not file.exists()


def test_opencode_2s_table_of_servers_is_used_where_the_file_has_one(run):
    file = file_of("opencode", '{"mcp": {"servers": {"a": {"type": "local", "command": ["a"]}}}}')
    run("install", "opencode")
    servers = loads(file.read_text())["mcp"]["servers"]
    assert servers[NAME]["timeout"] == {"catalog": 60_000, "execution": 60_000}

    # An earlier release did not see that entry, and added a second.
    servers[NAME]["timeout"] = {"startup": 1, "execution": 99_000}
    file.write_text(json.dumps({"mcp": {"servers": servers, NAME: {"type": "local", "command": [NAME]}}}))
    run("install", "opencode")
    timeout = loads(file.read_text())["mcp"]["servers"][NAME]["timeout"]
    assert timeout == {"startup": 1, "execution": 99_000, "catalog": 60_000}
    run("uninstall", "opencode")
    assert loads(file.read_text()) == {"mcp": {"servers": {"a": servers["a"]}}}


@pytest.mark.parametrize(("servers", "is_table"), [("{}", True), ('{"type": "local"}', False)])
def test_opencode_1_may_have_a_server_that_is_called_servers(run, servers, is_table):
    file = file_of("opencode", text := f'{{"mcp": {{"servers": {servers}}}}}')
    run("install", "opencode")
    assert (NAME in loads(file.read_text())["mcp"]["servers"]) is is_table
    run("uninstall", "opencode")
    assert file.read_text() == text


USERS_FILES = [
    ("cursor", '{\n  "mcpServers": {\n    // mine\n    "a": {"command": "a"}, // too\n  },\n}\n'),
    ("cursor", '\ufeff{\r\n\t"theme": "黑"\r\n}'),
    ("cursor", '{\n  "mcpServers": {\n    // none yet\n  }\n}\n'),
    ("zcode", '{"mcp": {"on": true}}'),
    ("codex", 'model = "m" # mine\n\n[mcp_servers.a]\ncommand = "a"\n\n# profiles\n[profiles.x]\nb = 1\n'),
    ("codex", '\ufeffmodel = "黑"\r\n\r\n[mcp_servers]\r\na = { command = "a" }'),
    ("codex", 'mcp_servers.a.command = "a"\n\n\n'),
    ("codex", 'mcp_servers = {a = {command = "a"}}\n'),
    ("codex", "# nothing yet\n"),
    ("codex", "a = 1\r\nb = 2\n"),
    ("codex", "a = 1\nb = 2\r\n"),
    ("codex", ""),
    ("cursor", "{}\n"),
    ("cursor", '{\n  "mcpServers": {}\n}\n'),
    ("zcode", '{\n  "a": 1,\n  "mcp": {}\n}\n'),
]


@pytest.mark.parametrize(("host", "text"), USERS_FILES, ids=range(len(USERS_FILES)))
def test_installing_twice_is_installing_once_and_uninstalling_restores_every_byte(
    run, monkeypatch, host, text
):
    monkeypatch.setenv("SEARCH_FAILOVER_HOME", "state")
    file = file_of(host, text)
    run("install", host)
    installed = file.read_bytes()
    assert entry_of(host)["env"] == {"SEARCH_FAILOVER_HOME": str(Path.cwd() / "state")}
    assert set(re.findall(r"\r?\n", installed.decode())) <= set(re.findall(r"\r?\n", text) or "\n")
    assert "up to date" in run("install", host)
    assert file.read_bytes() == installed
    run("uninstall", host)
    assert file.read_bytes() == text.encode()
    assert "nothing to remove" in run("uninstall", host)


def test_codex_is_told_to_wait_for_the_server_unless_the_user_has_chosen_how_long(run):
    file = file_of("codex", "#:schema x\n")
    run("install", "codex")
    assert file.read_text().startswith("#:schema x\nmcp_optional_startup_grace_ms = 5000")
    file.write_text("mcp_optional_startup_grace_ms = 5000\n")
    run("install", "codex")
    run("uninstall", "codex")
    assert file.read_text() == "mcp_optional_startup_grace_ms = 5000\n"


def test_a_comment_above_the_next_toml_table_survives_uninstalling(run):
    rest = '# about b\n[mcp_servers.b]\ncommand = "b"\n'
    file = file_of(
        "codex", f'[mcp_servers.{NAME}]\ncommand = "x"\n[mcp_servers.{NAME}.env]\nA = "1"\n\n{rest}'
    )
    run("uninstall", "codex")
    assert file.read_text() == rest


@pytest.mark.parametrize(
    ("host", "text"),
    [
        (
            "codex",
            f'[mcp_servers.{NAME}]\ncommand = "/old/{NAME}" # why\nargs = ["-x"]\ntool_timeout_sec = 99\n',
        ),
        (
            "codex",
            f'[mcp_servers]\n{NAME} = {{command = "{NAME}", args = ["-x"], tool_timeout_sec = 99}} # why\n',
        ),
        ("opencode", f'{{"mcp": {{"{NAME}": {{"command": ["{NAME}", "-x"], /* why */ "timeout": 99000}}}}}}'),
    ],
    ids=range(3),
)
def test_reinstalling_moves_the_command_and_keeps_what_the_user_added(run, monkeypatch, host, text):
    monkeypatch.setenv("SEARCH_FAILOVER_HOME", "state")
    file = file_of(host, text)
    run("install", host)
    entry = entry_of(host)
    command, *arguments = entry["command"] if host == "opencode" else [entry["command"], *entry["args"]]
    assert Path(command).is_file()
    assert (arguments, entry.get("tool_timeout_sec") or entry["timeout"] / 1000) == (["-x"], 99)
    assert "SEARCH_FAILOVER_HOME" in entry[BY_NAME[host].env_key]
    assert "why" in file.read_text()


def test_another_program_under_our_name_is_replaced_aloud_and_its_keys_stay(run):
    env = {"TAVILY_API_KEY": "tvly-secret", "SEARCH_FAILOVER_CONFIG": "/old.json"}
    file_of(
        "cursor", json.dumps({"mcpServers": {NAME: {"command": "npx", "args": ["-y", NAME], "env": env}}})
    )
    output = run("install", "cursor")
    assert (entry_of("cursor")["args"], entry_of("cursor")["env"]) == ([], {"TAVILY_API_KEY": "tvly-secret"})
    assert ("npx" in output, "/old.json" in output, "tvly-secret" in output) == (True, True, False)


@pytest.mark.parametrize(
    ("host", "text", "complaint"),
    [
        ("cursor", '{\n"mcpServers": {', "line 2"),
        ("cursor", "[]", "top level should hold keys"),
        ("cursor", '{"mcpServers": []}', "mcpServers should hold keys"),
        ("cursor", json.dumps({"mcpServers": {NAME: {"url": "http://localhost/mcp"}}}), "remote server"),
        ("codex", "a = 1\nb =\n", "line 2"),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_untouched_with_the_reason(run, host, text, complaint):
    file = file_of(host, text)
    output = run("install", host, exit_code=1)
    assert f"{file} was left untouched" in output
    assert complaint in output
    assert file.read_text() == text


def test_a_null_table_counts_as_absent(run):
    file_of("cursor", '{"mcpServers": null}')
    run("install", "cursor")
    assert entry_of("cursor")["type"] == "stdio"


def test_a_dry_run_changes_nothing_and_shows_none_of_the_users_file(run, home):
    assert "dsh plugin --profile web add" in run("install", "dsh", "--dry-run")
    assert not list(home.iterdir())
    text = '{"mcpServers": {"a": {"env": {"TOKEN": "hunter2"}}}}'
    file = file_of("cursor", text)
    output = run("install", "cursor", "--dry-run")
    assert (NAME in output, "hunter2" in output, file.read_text()) == (True, False, text)
    run("install", "cursor")
    assert "Would remove" in run("uninstall", "cursor", "--dry-run")
    assert entry_of("cursor")


def test_the_file_that_the_user_already_has_is_the_one_edited(run):
    file = file_of("opencode", "{}").rename(file_of("opencode").with_suffix(".jsonc"))
    run("install", "OpenCode")
    assert entry_of("opencode", file)
    assert not file_of("opencode").exists()


@pytest.mark.parametrize(
    ("platform", "host", "variable", "expected"),
    [
        ("linux", "codex", "CODEX_HOME", "elsewhere/config.toml"),
        ("linux", "claude-code", "CLAUDE_CONFIG_DIR", "elsewhere/.claude.json"),
        ("darwin", "vscode", "XDG_CONFIG_HOME", "Library/Application Support/Code/User/mcp.json"),
        ("win32", "claude-desktop", "APPDATA", "elsewhere/Claude/claude_desktop_config.json"),
        ("win32", "claude-desktop", "LOCALAPPDATA", "elsewhere/Packages/Claude_x/LocalCache/Roaming/Claude"),
    ],
)
def test_a_hosts_folder_follows_the_system_and_its_variables(
    home, monkeypatch, platform, host, variable, expected
):
    (home / "elsewhere/Packages/Claude_x/LocalCache/Roaming/Claude").mkdir(parents=True)
    monkeypatch.setenv(variable, str(home / "elsewhere"))
    with monkeypatch.context() as patched:
        patched.setattr(sys, "platform", platform)
        file = file_of(host)
    assert file.is_relative_to(home / expected)


def test_a_server_given_only_the_entry_finds_the_same_files_and_has_time_for_its_budget(
    run, home, monkeypatch
):
    Path("my.json").write_text('{"defaults": {"total_budget_ms": 90000}}')
    monkeypatch.setenv("SEARCH_FAILOVER_CONFIG", "my.json")
    monkeypatch.setenv("XDG_STATE_HOME", "~/state")
    monkeypatch.setenv("SEARXNG_URL", "http://localhost:8888")
    run("install", "codex")
    expected, entry = Locations.of(os.environ), entry_of("codex")
    monkeypatch.chdir(home)
    assert Locations.of(entry["env"]) == expected
    assert (entry["env"]["SEARXNG_URL"], entry["tool_timeout_sec"]) == ("http://localhost:8888", 100)


def test_the_certificate_variables_are_passed_on_as_whole_paths(run, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "company.pem")
    monkeypatch.setenv("SSL_CERT_DIR", os.pathsep.join("ab"))
    run("install", "codex")
    passed = entry_of("codex")["env"]
    assert passed["SSL_CERT_FILE"] == str(Path.cwd() / "company.pem")
    assert passed["SSL_CERT_DIR"].split(os.pathsep) == [str(Path.cwd() / name) for name in "ab"]


@pytest.mark.parametrize(
    ("host", "text"),
    [
        ("codex", f"[mcp_servers.{NAME}]\nenabled = false\n"),
        ("cursor", json.dumps({"mcpServers": {NAME: {"disabled": True}}})),
    ],
)
def test_an_entry_that_the_user_switched_off_is_pointed_out(run, host, text):
    file_of(host, text)
    assert "switched off" in run("install", host)


@pytest.fixture
def secrets(home, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-hunter1, tvly-hunter2")
    monkeypatch.setenv("EXA_API_KEY", "exa-hunter3")
    monkeypatch.setenv("GITHUB_TOKEN", "hunter6")  # set for other programs, so never offered
    monkeypatch.setenv("HTTPS_PROXY", "http://me:hunter4@localhost:7890")
    monkeypatch.setenv("SEARXNG_URL", "http://me:hunter5@localhost:8888")
    return Locations.of(os.environ)


def test_outside_a_terminal_secrets_are_named_but_written_nowhere(run, home, secrets):
    output = run("install", "codex")
    assert "TAVILY_API_KEY, EXA_API_KEY, HTTPS_PROXY" in output
    assert "SEARXNG_URL holds a password" in output
    assert "hunter" not in output + "".join(file.read_text() for file in home.rglob("*") if file.is_file())


def test_in_a_terminal_only_what_the_user_accepts_is_stored_and_not_asked_again(run, monkeypatch, secrets):
    monkeypatch.setattr(environment, "_in_terminal", lambda: True)
    output = run("install", "codex", typed="y\nn\ny\n")
    stored = [(account.engine, account.key) for account in KeyFile(secrets.keys).accounts()]
    assert stored == [("tavily", "tvly-hunter1"), ("tavily", "tvly-hunter2")]
    assert loads(secrets.config.read_text()) == {"network": {"proxy": "http://me:hunter4@localhost:7890"}}
    assert "hunter" not in output + file_of("codex").read_text()
    assert run("install", "codex", typed="n\n").count("Store ") == 1


def test_a_temporary_command_is_installed_with_a_warning(run, home, monkeypatch):
    command = home / COMMAND
    command.touch(0o755)
    monkeypatch.setattr(sys, "argv", [str(command)])
    assert "looks temporary" in run("install", "cursor")
    assert Path(entry_of("cursor")["command"]) == command
    assert environment.looks_temporary(f"/home/me/.cache/uv/archive-v0/x/bin/{NAME}")
    assert not environment.looks_temporary(f"/home/me/.local/bin/{NAME}")


def test_with_no_host_those_found_are_listed_with_their_state(run):
    assert "No agent host was found" in run("install")
    run("install", "cursor")
    file_of("codex", "")
    file_of("gemini", "{")
    rows = [" ".join(line.split()) for line in run("install").splitlines() if line.startswith(" ")]
    assert rows == [
        "codex Codex not installed",
        "cursor Cursor installed",
        "gemini Gemini CLI its config cannot be read",
    ]


@pytest.mark.parametrize(
    "arguments", [["emacs"], ["claude-desktop", "--project"], ["codex", "--profile", "web"]]
)
def test_bad_usage_exits_2_and_writes_nothing(run, home, arguments):
    run("install", *arguments, exit_code=2)
    assert not list(home.iterdir())


def test_without_dsh_on_the_path_the_bundle_is_ready_and_the_commands_are_given(run, home):
    output = run("install", "dsh", "--profile", "web", exit_code=1)
    bundle = home / ".dsh/failover-search/bundle"
    assert f"dsh plugin --profile web add link:{bundle}" in output.replace('"', "")
    [row] = json.loads((bundle / "cordis.patch.yml").read_text())[0]["insert"]
    assert Path(row["config"]["command"]).is_file()
    assert row["name"] == json.loads((bundle / "package.json").read_text())["name"]


def test_help_names_the_hosts(run):
    for command in ("install", "uninstall"):
        assert {*BY_NAME, "dsh"} <= set(re.findall(r"[\w-]+", run(command, "--help")))


def test_outside_a_terminal_the_command_that_would_store_a_proxy_is_shown(run, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.example:3128")
    output = run("install", "codex", "--project")
    assert output.endswith("To store it, run this in a terminal: search-failover install codex --project\n")


SHARED = "https://search.example/mcp"


def bearer(spelling):
    return {"headers": {"Authorization": f"Bearer {spelling.replace('V', 'SEARCH_FAILOVER_HTTP_TOKEN')}"}}


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("claude-code", {"type": "http", "url": SHARED, **bearer("${V}")}),
        (
            "codex",
            {
                "url": SHARED,
                "startup_timeout_sec": 60,
                "tool_timeout_sec": 60,
                "bearer_token_env_var": "SEARCH_FAILOVER_HTTP_TOKEN",
            },
        ),
        ("cursor", {"url": SHARED, **bearer("${env:V}")}),
        ("gemini", {"httpUrl": SHARED, "timeout": 60_000, **bearer("${V}")}),
        ("opencode", {"type": "remote", "url": SHARED, "timeout": 60_000, **bearer("{env:V}")}),
        ("vscode", {"type": "http", "url": SHARED, **bearer("${env:V}")}),
        ("zcode", {"type": "http", "url": SHARED, "timeoutMs": 60_000}),
    ],
)
def test_a_host_is_pointed_at_a_shared_server_by_its_tokens_variable(run, monkeypatch, home, host, expected):
    monkeypatch.setenv("SEARCH_FAILOVER_HTTP_TOKEN", "the-secret")
    monkeypatch.setenv("SEARCH_FAILOVER_HOME", str(home / "ours"))
    for before in ("uninstall", "install"):
        run(before, host)
        output = run("install", host, "--url", "https://search.example/")
        assert entry_of(host) == expected
        assert "the-secret" not in output
        assert ("ADDRESS/t/TOKEN" if host == "zcode" else "Set SEARCH_FAILOVER_HTTP_TOKEN") in output
        assert "up to date" in run("install", host, "--url", SHARED)
        run("install", host, "--url", SHARED, "--no-token")
        assert "TOKEN" not in file_of(host).read_text()
        run("uninstall", host)
        assert not file_of(host).exists()


def test_a_token_in_the_address_is_kept_out_of_the_output_and_of_a_project(run):
    address = "http://search.example:8787/gateway/t/the-secret"
    outputs = [
        run("install", "cursor", "--url", address, "--dry-run"),
        run("install", "cursor", "--url", "http://search.example/mcp?token=the-secret", "--dry-run"),
        run("install", "cursor", "--url", address, "--project", exit_code=2),
        run("install", "cursor", "--url", f"ftp{address}", exit_code=2),
        run("install", "cursor", "--url", SHARED, "--token-variable", "the-secret", exit_code=2),
        run("install", "cursor", "--url", address),
    ]
    assert entry_of("cursor") == {"url": f"{address}/mcp"}
    assert "not https" in outputs[-1]
    assert "the-secret" not in "".join(outputs)


def test_repointing_keeps_the_users_headers_but_sends_no_old_token_to_a_new_server(run):
    headers = {"authorization": "Bearer mine", "X-Smart-Search": "off"}
    entry = {"type": "http", "url": SHARED, "headers": headers}
    file_of("zcode", json.dumps({"mcp": {"servers": {NAME: entry}}}))
    run("install", "zcode", "--url", SHARED)
    assert entry_of("zcode")["headers"] == headers
    assert "Authorization header is gone" in run("install", "zcode", "--url", "https://other.example")
    assert entry_of("zcode")["headers"] == {"X-Smart-Search": "off"}

    file_of("cursor", json.dumps({"mcpServers": {NAME: entry}}))
    run("install", "cursor", "--url", SHARED, "--token-variable", "TEAM")
    assert entry_of("cursor")["headers"] == {"X-Smart-Search": "off", "Authorization": "Bearer ${env:TEAM}"}


def test_what_cannot_be_pointed_at_a_server_is_refused_and_nothing_is_lost(run):
    for host in ("claude-desktop", "dsh"):
        assert "leave out --url" in run("install", host, "--url", SHARED, exit_code=2)
    for address in (
        "",
        "search.example",
        "http://",
        "http://a:b@c",
        "http://a:99999",
        "http://a/b c",
        "http://[x",
    ):
        assert "give an address" in run("install", "cursor", "--url", address, exit_code=2)
    text = json.dumps({"mcpServers": {NAME: {"command": NAME, "env": {"TAVILY_API_KEY": "only-copy"}}}})
    file = file_of("cursor", text)
    assert "sets TAVILY_API_KEY" in run("install", "cursor", "--url", SHARED, exit_code=1)
    assert file.read_text() == text
