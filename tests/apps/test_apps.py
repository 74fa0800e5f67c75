"""Real clients and frameworks, with the first provider spent. Each `check_` in `programs/` is one test."""

import re
import subprocess

import pytest

from search_failover_hosts.token_file import TokenFile
from tests.apps.environments import PROGRAMS, node_modules, offline_environ, python_with
from tests.service.scenery import LONG_PAGE, spend_the_first_provider
from tests.service.servers import Replica
from tests.simulator import Reply

pytestmark = pytest.mark.apps


def checks(*groups):
    found = [
        (group, name)
        for group in groups
        for name in re.findall(
            r"^(?:async )?def check_(\w+)", (PROGRAMS / f"{group}.py").read_text("utf-8"), re.M
        )
    ]
    return pytest.mark.parametrize(("group", "name"), found)


@pytest.fixture
def run(installation, simulator, site, tmp_path):
    """Runs a program to its end, and sees that it failed over. A search for "doomed" finds no engine."""
    second = spend_the_first_provider(installation, site)
    answer = second.search

    def search(request):
        return Reply(400, {}) if request.json["query"] == "doomed" else answer(request)

    second.search = search

    def run(*command, **variables):
        given = {"SITE": site.url, "LONG_PAGE": LONG_PAGE, "HOME": str(tmp_path), **variables}
        done = subprocess.run(
            command, env=offline_environ(given), capture_output=True, text=True, timeout=180
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert "left loopback" not in done.stderr
        assert [search.fault for search in simulator["brave"].searches] == ["quota_exhausted"]
        assert second.searches

    return run


@pytest.fixture
def server(installation, run):
    token = TokenFile().add("app", 100)
    with Replica(installation.spawn("--http", "--port", "0", environ={"LOG": "debug"})) as replica:
        yield {"ADDRESS": replica.url.removesuffix("/mcp"), "TOKEN": token}
    assert b"token=app " in replica.log
    assert token.encode() not in replica.log


def calling(group, name):
    call = f"import asyncio, {group}; made = {group}.check_{name}(); made and asyncio.run(made)"
    return python_with(group), "-c", call


@checks("clients")
def test_a_client(run, server, group, name):
    run(*calling(group, name), **server)


@checks("open_webui_functions")
def test_open_webui(run, server, tmp_path, group, name):
    settings = {
        "TAVILY_API_BASE_URL": f"{server['ADDRESS']}/tavily",
        "WEBUI_SECRET_KEY": "for-this-test",
        "USE_SLIM_DOCKER": "true",
        # As `open-webui serve` sets it.
        "FROM_INIT_PY": "true",
        "DATA_DIR": str(tmp_path),
        "STATIC_DIR": str(tmp_path / "static"),
    }
    run(*calling(group, name), **server, **settings)


def test_tavilys_javascript_sdk(run, server):
    run("node", PROGRAMS / "tavily_core.cjs", NODE_PATH=str(node_modules()), **server)


@checks("frameworks", "core_alone")
def test_a_python_agent(run, installation, group, name):
    run(*calling(group, name), **installation.environ)
