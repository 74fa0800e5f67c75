"""The installed command, searching through Debian's searx on loopback, whose one engine is a mock."""

import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest

from tests.simulator import Reply
from tests.support.site import Site

EXAMPLE = Path("/usr/share/doc/searx/examples/settings.yml")
pytestmark = pytest.mark.skipif(
    not (shutil.which("searx-run") and EXAMPLE.exists()), reason="needs Debian's searx"
)
HITS = [
    {"link": f"https://tides.example/{n}", "name": f"Tide table {n}", "text": "High water at noon."}
    for n in range(3)
]


@pytest.fixture(scope="module")
def upstream():
    with Site() as site:
        yield site


@pytest.fixture(scope="module")
def searx(upstream, tmp_path_factory):
    yaml = pytest.importorskip("yaml")
    settings = yaml.load(EXAMPLE.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    settings["server"] |= {"port": port, "secret_key": "only-for-this-test"}
    settings["search"] |= {"ban_time_on_fail": 0, "max_ban_time_on_fail": 0}
    fields = {"results_query": "hits", "url_query": "link", "title_query": "name", "content_query": "text"}
    mock = {"name": "mock", "shortcut": "m", "engine": "json_engine", "enable_http": True, "timeout": 20}
    settings["engines"] = [{**mock, **fields, "search_url": upstream.url + "/find?q={query}"}]
    path = tmp_path_factory.mktemp("searx") / "settings.yml"
    path.write_text(yaml.dump(settings))
    url, environ = f"http://127.0.0.1:{port}", {"PATH": os.defpath, "SEARX_SETTINGS_PATH": str(path)}
    with subprocess.Popen(
        [shutil.which("searx-run")], env=environ, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL
    ) as server:
        try:
            while not is_up(url):
                assert server.poll() is None, "searx did not start"
                time.sleep(0.1)
            yield url
        finally:
            server.kill()


def is_up(url):
    try:
        return httpx.get(f"{url}/config", trust_env=False).is_success
    except httpx.ConnectError:
        return False


@pytest.mark.parametrize(
    ("reply", "status", "found", "words"),
    [
        (Reply(200, {"hits": HITS}), 0, 3, ""),
        (Reply(200, {"hits": []}), 0, 0, "found nothing"),
        (Reply(500, "down"), 1, 0, "does not mean that nothing exists"),
    ],
    ids=["results", "nothing", "its engine fails"],
)
def test_the_command_searches_through_a_real_server(
    installation, searx, upstream, reply, status, found, words
):
    upstream.pages["/find"] = reply
    installation.configure({"name": "searxng", "base_url": searx})
    done = installation.run("search", "tide", "table", "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, len(answer["results"])) == (status, found)
    assert words in answer["meta"].get("note", "")
    assert "tide+table" in upstream.requests[-1][0]
