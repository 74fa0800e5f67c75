"""No start imports what it does not use."""

import os
import re
import subprocess

import pytest

from tests.simulator import Reply

RARE = {"playwright", "curl_cffi", "redis", "prometheus_client", "pypdfium2", "anydoc", "tomlkit", "vcr"}
SERVING = {"mcp", "starlette", "uvicorn"}
FETCHING = {"turbohtml", "search_failover_local.formats", "search_failover_github.links"}
ANSWERING = {"search_failover.reading.passages", "search_failover.reading.fragments"}


@pytest.mark.parametrize(
    ("command", "used", "unused"),
    [
        ("--help", "click", SERVING | {"pydantic", "httpx", "asyncio", "rich"}),
        ("", "mcp", {"search_failover.routing.race", "turbohtml", "rich"}),
        ("search tides", "httpx", SERVING | ANSWERING | FETCHING | {"rich"}),
        ("fetch URL", "turbohtml", SERVING | ANSWERING | {"rich"}),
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
