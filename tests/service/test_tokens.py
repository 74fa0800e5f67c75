"""Named tokens: the command, the ways to send one, their limits, and where they must never appear."""

import asyncio
import base64
import json
import logging
import shutil
import sys

import pytest
from click.testing import CliRunner
from mcp import Client

from search_failover import ConfigError
from search_failover_hosts.cli import cli
from search_failover_hosts.server.http import serve_http
from search_failover_hosts.token_file import TOKEN_VARIABLE, TokenFile
from tests.service.scenery import spend_the_first_provider
from tests.support.installation import REPOSITORY


@pytest.fixture
def tokens(home):
    return TokenFile()


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def test_the_command_shows_a_token_once_and_keeps_only_its_hash(installation, tokens, monkeypatch):
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setattr("search_failover_hosts.cli.runtime.set_up_logging", lambda: None)

    def run(*arguments, exit_code=0):
        result = CliRunner().invoke(cli, ["tokens", *arguments], catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    [token] = run("add", "ci", "--daily", "20").stdout.split()
    assert token not in tokens.path.read_text()
    assert installation.run("tokens", "list").stdout.splitlines()[1].split()[:3] == ["ci", "0", "20"]
    assert sys.platform == "win32" or tokens.path.stat().st_mode & 0o777 == 0o600
    [row] = json.loads(installation.run("tokens", "list", "--json").stdout)
    assert (row["name"], row["daily"], row["calls_today"]) == ("ci", 20, 0)
    for arguments in (
        ("add", "ci"),
        ("add", "env"),
        ("add", "a b"),
        ("add", "a\n"),
        ("add", token),
        ("remove", token),
        ("limit", token, "5"),
        ("limit", "ci", "1.000"),
    ):
        assert token not in run(*arguments, exit_code=2).output
    for typed, daily in (("None", None), ("0", 0), ("300", 300)):
        run("limit", "ci", typed)
        assert tokens.tokens()[0].daily == daily
    assert "stays closed" in run("remove", "ci").stdout
    assert tokens.tokens() == []


async def test_a_token_is_taken_wherever_clients_put_it_and_is_never_repeated(service, tokens, caplog):
    caplog.set_level(logging.DEBUG, "search_failover_hosts")
    caplog.set_level(logging.DEBUG, "search_failover")
    token = tokens.add("app", None)

    def ways(secret):
        basic = base64.b64encode(f"user:{secret}".encode()).decode()
        for header in (bearer(secret), {"x-api-key": secret}, {"x-subscription-token": secret}):
            yield "", {}, header
        yield "", {}, {"authorization": f"Basic {basic}", "sec-fetch-site": "cross-site"}
        yield "", {"api_key": secret}, {"authorization": ""}
        yield f"/t/{secret}", {}, bearer("a key that the app insists on")

    seen = []
    async with service() as http:
        for path, field in (
            ("/v1/search", "query"),
            ("/searxng/", "q"),
            ("/tavily/search", "query"),
            ("/v2/search", "query"),
        ):
            for secret, status in ((token, 200), (token[:-1], 401)):
                for prefix, body, headers in ways(secret):
                    reply = await http.post(
                        prefix + path, json={field: "private words", **body}, headers=headers
                    )
                    assert reply.status_code == status, (prefix, path, headers)
                    seen.append(reply)
        for path in (
            "",
            "/",
            "/other",
            "/mcp",
            "/v1/search/",
            "/v2/crawl",
            "/metrics",
            "/openapi.json",
            "/v1/status",
        ):
            seen += [await http.get(f"/t/{token}{path}"), await http.get(f"/t/x{token}{path}")]
        seen.append(await http.get("/v1/search", params={"query": "private words", "token": token}))
        assert seen[-1].status_code == 200
        async with Client(http.mcp.replace("/mcp", f"/t/{token}/mcp")) as client:
            assert not (await client.call_tool("search", {"query": "private words"})).is_error

    assert not any(reply.is_redirect for reply in seen)
    logged = "\n".join(record.getMessage() for record in caplog.records if record.name.startswith("search_f"))
    assert token[:-1] not in logged + "".join(f"{reply.headers.items()}{reply.text}" for reply in seen)
    assert "private" not in logged


async def test_the_log_has_one_line_for_each_call_and_failed_attempt(service, tokens, web, site, caplog):
    caplog.set_level(logging.INFO, "search_failover_hosts")
    caplog.set_level(logging.INFO, "search_failover")
    app = bearer(tokens.add("app", None))
    async with service(**{TOKEN_VARIABLE: "a/b"}) as http:
        await http.post("/tavily/search", json={"query": "q", "include_raw_content": True}, headers=app)
        await http.post("/v2/scrape", json={"url": f"{site.url}/gone"}, headers=app)
        await http.post("/v2/crawl", headers=app)
        await http.get("/searxng?q=q")
        await http.get("/healthz")
        async with Client(http.mcp.replace("/mcp", "/t/a%2Fb/mcp")) as client:
            await client.call_tool("search", {"query": "q", "max_results": 5})
    assert [
        record.getMessage().rpartition(" ms=")[0]
        for record in caplog.records
        if record.name.startswith("search_f")
    ] == [
        "attempt failed: token=app engine=brave role=search account='env' outcome=quota_exhausted",
        "token=app api=tavily tool=search outcome=ok engine=tavily",
        "token=app api=firecrawl tool=fetch outcome=page_missing engine=-",
        "token=app api=firecrawl tool=- outcome=no_such_path engine=-",
        "token=- api=searxng tool=- outcome=unauthorized engine=-",
        "token=env api=mcp tool=search outcome=cached engine=tavily",
    ]


async def test_changes_apply_at_once_and_never_open_a_running_server(service, tokens, caplog):
    async with service() as http:

        async def statuses(*offered):
            return [(await http.get("/v1/status", headers=bearer(it))).status_code for it in offered]

        assert await statuses("any") == [200]
        first, second = tokens.add("first", None), tokens.add("second", None)
        assert await statuses("any", first, second) == [401, 200, 200]
        tokens.remove("first")
        assert await statuses(first, second) == [401, 200]

        good = tokens.path.read_text()
        tokens.path.write_text(good.replace('"sha256": "', f'"sha256": "{first}'))
        assert await statuses("any", second) == [503, 503]
        assert (caplog.text.count("tokens[0].sha256"), first in caplog.text) == (1, False)
        tokens.path.write_text(good)
        assert await statuses(second) == [200]
        tokens.remove("second")
        assert await statuses("any", second) == [401, 401]
        tokens.path.unlink()
        assert await statuses("any") == [401]


@pytest.mark.parametrize("store", [None, "redis"])
async def test_a_daily_limit_holds_over_every_path_and_two_servers(
    service, tokens, installation, site, request, store
):
    web = spend_the_first_provider(installation, site, store=store and request.getfixturevalue(store).url)
    token, other = tokens.add("app", 5), tokens.add("other", 1)
    urls = [f"{site.url}/short", f"{site.url}/long"]
    async with service() as one, service() as two:
        one.headers.update(bearer(token))
        two.headers.update(bearer(token))
        assert (await one.get("/v1/search?query=q&freshness=soon")).status_code == 400
        await one.post("/tavily/extract", json={"urls": urls})
        credits = (await two.get("/v2/team/credit-usage")).json()
        assert credits == {"success": True, "data": {"remainingCredits": 3, "planCredits": 5}}

        burst = await asyncio.gather(*(http.get(f"/searxng?q={n}") for n, http in enumerate([one, two] * 4)))
        assert sorted(reply.status_code for reply in burst) == [200] * 3 + [429] * 5
        over = await one.post("/tavily/extract", json={"urls": urls})
        assert (over.status_code, 0 < int(over.headers["retry-after"]) <= 86400) == (429, True)
        async with Client(one.mcp.replace("/mcp", f"/t/{token}/mcp")) as client:
            [text] = (await client.call_tool("search", {"query": "q"})).content
            assert text.text.startswith(
                "Error, and no engine was asked. The token 'app' has reached its daily"
            )
            assert not (await client.call_tool("status", {})).is_error
        assert (await one.get(f"/t/{other}/v1/search?query=q")).status_code == 200
    assert len(web.searches) == 4


async def test_tokens_of_format_1_are_read_and_kept(service, tokens):
    """The file stands for users' own: never regenerate it."""
    shutil.copy(REPOSITORY / "tests/project/format-1/tokens.json", tokens.path)
    tokens.add("new", None)
    async with service() as http:
        reply = await http.get("/v2/team/credit-usage", headers=bearer("sf_" + "0" * 48))
    assert reply.json()["data"]["planCredits"] == 200
    assert [token.name for token in tokens.tokens()] == ["wiki", "ci", "new"]


@pytest.mark.parametrize("text", ['{"version": 2, "tokens": []}', '{"tokens": [{}]}', "{", "[]"])
async def test_a_file_that_cannot_be_read_stops_the_start_and_is_not_overwritten(installation, tokens, text):
    tokens.path.write_text(text)
    with pytest.raises(ConfigError, match=r"tokens\.json"):
        await serve_http("127.0.0.1", 0, smart=None, without=())
    with pytest.raises(ConfigError):
        tokens.add("app", None)
    assert tokens.path.read_text() == text
