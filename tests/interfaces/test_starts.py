"""How a command starts and ends: it imports only what it uses, and exits as any Python program does."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.simulator import Reply

RARE = {"playwright", "curl_cffi", "redis", "prometheus_client", "pypdfium2", "anydoc", "tomlkit", "vcr"}
SERVING = {"mcp", "starlette", "uvicorn"}
FETCHING = {"turbohtml", "search_failover_local.formats", "search_failover_github.links"}
ANSWERING = {"search_failover_local.passages", "snowballstemmer"}


@pytest.mark.parametrize(
    ("command", "used", "unused"),
    [
        ("--help", "click", SERVING | {"pydantic", "httpx", "asyncio", "rich"}),
        ("", "mcp", {"search_failover.routing.race", "turbohtml", "rich"}),
        ("search tides", "httpx", SERVING | ANSWERING | FETCHING),
        ("fetch URL", "turbohtml", SERVING | {"snowballstemmer"}),
        ("status", "rich", SERVING | ANSWERING | FETCHING),
    ],
)
def test_a_command_loads_only_what_it_uses(installation, site, command, used, unused):
    installation.configure("firecrawl", network={"allow": ["127.0.0.1"]})
    site.pages["/"] = Reply(200, "<p>The tide comes in twice a day.</p>" * 500, {"content-type": "text/html"})
    done = installation.run(
        *command.replace("URL", site.url).split(), environ={"PYTHONVERBOSE": "1"}, input=""
    )
    loaded = set(re.findall(r"^import '([\w.]+)'", done.stderr, re.MULTILINE))
    assert (done.returncode, used in loaded, loaded & (RARE | unused)) == (0, True, set())


@pytest.mark.parametrize("command", ["search tides", ""])
def test_a_plugins_atexit_handler_runs(installation, tmp_path, command):
    installation.configure("firecrawl")
    (tmp_path / "tidy.py").write_text("import atexit, pathlib\natexit.register(pathlib.Path('ran').touch)")
    (info := tmp_path / "tidy-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: tidy\nVersion: 1")
    (info / "entry_points.txt").write_text("[search_failover]\ntidy = tidy")
    client = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "status"}},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
    installation.run(*command.split(), environ={"PYTHONPATH": str(tmp_path)}, input=lines)
    assert Path("ran").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs a terminal")
def test_a_slow_call_shows_a_spinner_on_a_terminal(installation, simulator):
    installation.configure("firecrawl")
    simulator["firecrawl"].fail("hang")
    ours, theirs = os.openpty()
    with installation.spawn(
        "search", "tides", stderr=theirs, stdout=subprocess.DEVNULL, environ={"TERM": "xterm"}
    ) as command:
        os.close(theirs)
        with os.fdopen(ours, "rb") as terminal:
            shown = terminal.read(40)
        command.kill()
    assert b"Searching" in shown
