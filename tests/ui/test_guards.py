from urllib.parse import urlsplit

import httpx
import pytest
from click.testing import CliRunner

from search_failover_hosts.cli.ui import ui as ui_command

ACCOUNT = {"engine": "tavily", "label": "work"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Host": "other.example:1234", "Origin": "http://other.example:1234"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:4321"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
async def test_only_the_page_itself_with_its_token_gets_a_key(client, key_file, headers, status):
    key_file.add("tavily", "the-secret", "work")
    response = await client.post("/api/accounts/reveal", json=ACCOUNT, headers=headers)
    assert (response.status_code, "the-secret" in response.text) == (status, status == 200)


async def test_the_page_itself_holds_no_secret_and_carries_its_policy(client, app):
    del client.headers["Authorization"]
    assert app.path.partition("=")[2] not in (await client.get("/")).text
    assert (await client.post(f"/api/state{app.path[1:]}", json={})).status_code == 401
    headers = (await client.get(app.path)).headers
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert headers["Content-Security-Policy"].endswith("frame-ancestors 'none'")
    assert headers["Cache-Control"] == "no-store"


async def test_the_link_given_to_the_browser_works_once(client, app):
    del client.headers["Authorization"]
    assert (await client.get(app.one_time_path)).headers["Location"] == app.path
    assert (await client.get(app.one_time_path)).headers["Location"] == "/"


async def test_no_secret_is_in_any_other_answer(client, installation, key_file):
    installation.configure(
        {
            "name": "searxng",
            "base_url": installation.simulator["searxng"].base_url.replace("//", "//me:secret-1@"),
        },
        "tavily",
        keys=False,
        credentials={"EXA_API_KEY": "secret-2"},
        network={"proxy": "http://me:secret-3@127.0.0.1:9"},
    )
    requests = [
        ("accounts/add", {**ACCOUNT, "key": "secret-4", "check": False}, 200),
        ("accounts/add", {**ACCOUNT, "key": "secret-4", "check": False}, 422),
        ("accounts/add", {"key": "secret-4"}, 400),
        ("accounts/reveal", {"engine": "exa", "label": "config"}, 422),
        ("settings", {"changes": {"network.proxy": {"was": None, "now": None}}}, 422),
        ("settings", {"changes": {"defaults.hedge": {"was": True, "now": False}}}, 200),
        ("accounts/add", {**ACCOUNT, "key": "secret-5"}, 422),
        ("address", {"engine": "searxng", "address": "ftp://me:secret-6@127.0.0.1"}, 422),
        ("search", {"query": "anything"}, 200),
        ("refresh", {}, 200),
    ]
    for action, body, status in requests:
        response = await client.post(f"/api/{action}", json=body)
        assert (action, response.status_code) == (action, status)
        assert "secret-" not in response.text


def test_the_command_prints_its_address_allows_one_embedder_and_ends_with_stdin(installation):
    arguments = ("ui", "--no-open", "--port", "0", "--exit-with-stdin", "--embed=http://localhost:3080/")
    with installation.spawn(*arguments) as process:
        url = process.stdout.readline().decode().strip()
        response = httpx.get(url)
        process.stdin.close()
        assert process.wait(30) == 0
    assert urlsplit(url).hostname == "127.0.0.1" and response.status_code == 200
    assert response.headers["Content-Security-Policy"].endswith("frame-ancestors http://localhost:3080")


@pytest.mark.parametrize(
    "origin", ["*", "https://other.example", "http://localhost:1; script-src *", "localhost"]
)
def test_only_a_loopback_origin_may_embed(origin):
    result = CliRunner().invoke(ui_command, ["--no-open", "--embed", origin])
    assert (result.exit_code, "localhost or 127.0.0.1" in result.stderr) == (2, True)
