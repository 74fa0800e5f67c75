import json
from pathlib import Path

import pytest

from search_failover_hosts.token_file import TOKEN_VARIABLE, TokenFile
from tests.service.servers import Replica
from tests.support.installation import COMMAND, REPOSITORY

pytestmark = pytest.mark.hosts
OUR_RESULT = "https://tavily.example/tavily/tides/1"


@pytest.fixture(params=["user", "project", "shared"])
def scope(request, machine, installation):
    """The options for `install`. A shared server needs a token, which only the host's environment has."""
    if request.param != "shared":
        yield ["--project"] if request.param == "project" else []
        return
    machine.environ[TOKEN_VARIABLE] = TokenFile(installation.home / "tokens.json").add("host", None)
    with Replica(installation.spawn("--http", "--port", "0", environ={"LOG": "info"})) as server:
        yield ["--url", server.url.removesuffix("/mcp")]
    assert b"token=host api=mcp tool=search outcome=ok" in server.log


@pytest.fixture
def codex(machine, model):
    machine.get("codex")
    machine.write(
        ".codex/config.toml",
        f"""check_for_update_on_startup = false
model = "fake"
model_provider = "fake"
analytics.enabled = false
feedback.enabled = false
features.apps = false

[model_providers.fake]
name = "fake"
base_url = "{model.url}"
wire_api = "responses"

[projects.'{Path.cwd()}']
trust_level = "trusted"
""",
    )
    return machine


def tools_in_codex(machine):
    with machine.start("codex", "app-server") as server:

        def ask(method, **params):
            print(
                json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True
            )
            return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)[
                "result"
            ]

        ask("initialize", clientInfo={"name": "test", "version": "0"})
        print('{"method": "initialized"}', file=server.stdin)
        return {tool for entry in ask("mcpServerStatus/list")["data"] for tool in entry["tools"]}


def test_codex_connects_after_install_and_its_model_gets_our_results(codex, model, scope):
    codex.ours("install", "codex", *scope)
    model.will_call(("mcp__search_failover", "search"), query="tides")
    codex.run("codex", "exec", "--skip-git-repo-check", "hi")
    assert OUR_RESULT in model.results[0]


def test_codex_lists_our_tools_until_uninstall(codex):
    codex.ours("install", "codex")
    assert tools_in_codex(codex) == {"search", "fetch", "status"}
    codex.ours("uninstall", "codex")
    assert tools_in_codex(codex) == set()


def test_codex_installs_the_plugin_from_the_marketplace_file(codex):
    codex.put_on_path(Path(COMMAND).parent)
    codex.run("codex", "plugin", "marketplace", "add", REPOSITORY)
    codex.run("codex", "plugin", "add", "search-failover@search-failover")
    assert tools_in_codex(codex) == {"search", "fetch", "status"}
    assert list(codex.home.glob(".codex/plugins/**/skills/search-failover/SKILL.md"))


def with_opencode(machine, model, program, **more):
    switches = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE")
    machine.get(program, **{f"OPENCODE_DISABLE_{name}": "1" for name in switches})
    options = {"baseURL": model.url, "apiKey": "x"}
    fake = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
    settings = json.dumps({"model": "fake/m", "provider": {"fake": fake}, **more}, indent=2)
    machine.write(".config/opencode/opencode.jsonc", f"// mine\n{settings}")


def test_opencode_connects_after_install_and_its_model_gets_our_results(machine, model, scope):
    with_opencode(machine, model, "opencode")
    machine.ours("install", "opencode", *scope)
    listing = machine.run("opencode", "mcp", "list")
    assert "✓ search-failover" in listing
    assert "connected" in listing
    model.will_call("search-failover_search", query="tides")
    machine.run("opencode", "run", "hi")
    assert OUR_RESULT in model.results[0]


@pytest.mark.parametrize("mcp", [{}, {"servers": {}}], ids=["old layout", "new layout"])
def test_opencode_2_gets_our_results_from_an_entry_in_either_place(machine, model, mcp):
    with_opencode(machine, model, "opencode2", mcp=mcp)
    machine.ours("install", "opencode")
    # It offers MCP tools only to scripts, and begins its first turn before the servers have started.
    model.will_call("execute", code='return await tools["search-failover"].search({query: "tides"})')
    model.repeat_until = OUR_RESULT
    machine.run("opencode", "run", "--standalone", "--auto", "hi")
    assert OUR_RESULT in model.results[-1]


def test_gemini_connects_after_install_and_its_model_gets_our_results(machine, model, scope):
    machine.get(
        "gemini", GEMINI_CLI_TRUST_WORKSPACE="true", GEMINI_API_KEY="x", GOOGLE_GEMINI_BASE_URL=model.url
    )
    settings = {
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    machine.write(".gemini/settings.json", json.dumps(settings))
    machine.ours("install", "gemini", *scope)
    assert "- Connected" in machine.run("gemini", "mcp", "list")
    tool = "mcp_search-failover_search"
    model.will_call(tool, query="tides")
    machine.run("gemini", "-m", "gemini-2.5-pro", "--allowed-tools", tool, "-p", "hi")
    assert OUR_RESULT in model.results[0]
