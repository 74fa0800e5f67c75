"""The service, run in this process, against real MCP clients and plain HTTP."""

import asyncio
import subprocess
import sys
from unittest.mock import AsyncMock

import click
import pytest
from mcp import Client
from prometheus_client.parser import text_string_to_metric_families

from search_failover_hosts.server.http import MAX_CALLS_VARIABLE, TOKEN_VARIABLE, serve_http
from tests.service.caller import LEGACY, MODERN, Caller, call_once
from tests.service.servers import until

TOKEN = "s3cret+/token="
eras = pytest.mark.parametrize("mode", ["auto", "legacy"])


def message(method, id=None, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params} | ({} if id is None else {"id": id})


def search(query, id=1, **meta):
    return message("tools/call", id, name="search", arguments={"query": query}, _meta=meta)


async def scrape(http):
    families = text_string_to_metric_families((await http.get("/metrics")).text)
    return {
        (sample.name.removeprefix("search_failover_"), *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }


@eras
@pytest.mark.parametrize("progress", [None, AsyncMock()], ids=["plain", "streamed"])
async def test_a_client_lists_searches_and_cancels(service, simulator, mode, progress):
    tavily = simulator["tavily"]
    async with service() as http, Client(http.mcp, mode=mode) as client:
        assert client.protocol_version == (LEGACY if mode == "legacy" else MODERN)
        assert [tool.name for tool in (await client.list_tools()).tools] == ["search", "fetch", "status"]
        tavily.fail("hang", times=1)
        hanging = asyncio.create_task(
            client.call_tool("search", {"query": "never mind"}, progress_callback=progress)
        )
        await until(lambda: tavily.searches)
        hanging.cancel()
        await until(lambda: tavily.searches[0].abandoned, seconds=5)
        result = await client.call_tool("search", {"query": "rust"})
        assert '"provider_used":"tavily","fallback_chain":[]' in result.content[0].text


async def test_no_accept_header_means_any_type_and_the_old_transport_is_told_what_to_use(service):
    async with service() as http:
        del http.headers["accept"]
        for sent in (message("tools/list", 1), search("tides"), search("tides", progressToken=1)):
            reply = await http.post("/mcp", json=sent)
            assert (reply.status_code, '"result"' in reply.text) == (200, True)
        old = await http.get("/sse")
    assert (old.status_code, "Streamable HTTP, with the path /mcp" in old.text) == (404, True)


@eras
async def test_progress_reaches_a_waiting_client(service, simulator, monkeypatch, mode):
    monkeypatch.setattr("search_failover_hosts.server.handlers.PROGRESS_EVERY_S", 0.02)
    simulator["tavily"].latency = 0.1
    beats = []

    async def note(progress, total, text):
        beats.append(text)

    async with service() as http, Client(http.mcp, mode=mode) as client:
        await client.call_tool("search", {"query": "slow"}, progress_callback=note)
    assert "Still waiting" in beats[0]


@pytest.mark.parametrize("meta", [{}, {"progressToken": 0}], ids=["plain", "streamed"])
async def test_a_full_server_refuses_calls_but_takes_a_cancellation_from_their_own_session(
    service, simulator, meta
):
    tavily = simulator["tavily"]
    tavily.fail("hang", times=1)
    cancel = message("notifications/cancelled", requestId=7)
    async with service(**{MAX_CALLS_VARIABLE: "1"}) as http:
        # Sessions that another replica named: none is kept, so any will do.
        ours, theirs = {"mcp-session-id": "ours"}, {"mcp-session-id": "theirs"}
        hanging = asyncio.create_task(http.post("/mcp", json=search("hangs", 7, **meta), headers=ours))
        await until(lambda: tavily.searches)
        assert (await http.post("/mcp", json=cancel, headers=theirs)).status_code == 202
        refused = await http.post("/mcp", json=search("one too many", 8))
        assert (refused.status_code, refused.headers["retry-after"], refused.json()["id"]) == (503, "1", 8)
        metrics = await scrape(http)
        assert metrics["calls_in_flight",] == metrics["calls_refused_total",] == 1

        await http.post("/mcp", json=cancel, headers=ours)
        assert (await hanging).text == ""
        await until(lambda: tavily.searches[0].abandoned, seconds=5)
        assert not (await http.post("/mcp/", json=search("room again"))).json()["result"]["isError"]


@pytest.mark.parametrize("era", [MODERN, LEGACY])
async def test_hanging_up_stops_the_search(service, simulator, era):
    tavily = simulator["tavily"]
    tavily.fail("hang")
    async with service() as http:
        async with Caller(http.mcp, era) as caller:
            hanging = asyncio.create_task(caller.call("search", query="q"))
            await until(lambda: tavily.searches)
            hanging.cancel()
        await until(lambda: tavily.searches[0].abandoned, seconds=5)


async def test_the_smart_search_header_switches_one_request(service, installation, simulator):
    installation.configure("tavily", "official")
    async with service() as http:
        await http.post("/mcp", json=search("q"), headers={"X-Smart-Search": "off"})
        assert (len(simulator["tavily"].requests), len(simulator["official"].searches)) == (0, 1)
        assert (await call_once(http.mcp, "search", query="q"))["meta"]["provider_used"] == "tavily"


async def test_only_local_hosts_and_origins_are_served(service):
    statuses = {
        ("host", "localhost:1"): 200,
        ("host", "[::1]"): 200,
        ("host", "rebound.example"): 403,
        ("host", "[::ffff:127.0.0.1]"): 403,
        ("host", "127.0.0.1.rebound.example:80"): 403,
        ("origin", "http://localhost:6274"): 200,
        ("origin", "https://localhost.site.example"): 403,
        ("origin", "null"): 403,
    }
    async with service() as http:
        for header, status in statuses.items():
            reply = await http.post("/mcp", json=message("ping", 1), headers=[header])
            assert reply.status_code == status, header


async def test_the_token_guards_everything_but_the_health_check(service):
    async with service(**{TOKEN_VARIABLE: f' "{TOKEN}"\n'}) as http:

        async def status(path, authorization=None):
            headers = {"authorization": authorization} if authorization else {}
            return (await http.get(path, headers=headers)).status_code

        assert (await http.get("/healthz")).text == "ok"
        assert {await status(path) for path in ("/mcp", "/metrics", "/healthz/x", "/other")} == {401}
        for wrong in (TOKEN, f"Basic {TOKEN}", f"Bearer {TOKEN[:-1]}", "Bearer", "Bearer é".encode()):
            assert await status("/metrics", wrong) == 401
        assert await status("/metrics", f"bearer {TOKEN}") == 200
        assert await status(f"/metrics?token={TOKEN}") == 200
        assert await status("/metrics?token=s3cret%2B%2Ftoken%3D") == 200
        assert await status("/mcp", f"Bearer {TOKEN}") == 405
        assert await status("/other", f"Bearer {TOKEN}") == 404


async def test_beyond_loopback_any_host_name_will_do_but_no_other_sites_origin(service, monkeypatch):
    monkeypatch.setattr("search_failover_hosts.server.http.is_loopback", lambda host: False)
    sent = {"host": "search.example", "authorization": f"Bearer {TOKEN}"}
    async with service(**{TOKEN_VARIABLE: TOKEN}) as http:
        for origin, status in (("https://search.example", 200), ("https://other.example", 403)):
            assert (await http.get("/metrics", headers=sent | {"origin": origin})).status_code == status


async def test_a_large_slow_or_broken_body_is_refused(service, simulator, monkeypatch):
    monkeypatch.setattr("search_failover_hosts.server.parsing.BODY_TIMEOUT_S", 0.3)

    async def unannounced():
        yield b" " * 1_000_001

    async with service() as http:
        headers = {"content-type": "application/json"}
        for body in (b" " * 1_000_001, unannounced()):
            assert (await http.post("/mcp", content=body, headers=headers)).status_code == 413
        for body in (b"", b"\xff", b"[]", b"[" * 100_000, b'{"method": 1}'):
            assert (await http.post("/mcp", content=body, headers=headers)).status_code == 400
        reader, writer = await asyncio.open_connection("127.0.0.1", http.base_url.port)
        writer.write(b"POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-length: 9\r\n\r\n{")
        assert (await reader.read()).startswith(b"HTTP/1.1 408")
        writer.close()


async def test_metrics_count_attempts_hedges_hits_and_quota_and_name_no_secret(
    service, installation, simulator, monkeypatch
):
    monkeypatch.setattr("search_failover.ledger.hedge_delay.FIRST_DELAY_S", 0.2)
    installation.configure("brave", "exa", {"name": "tavily", "quota": {"limit": 50}})
    simulator["brave"].fail("auth_failure")
    simulator["exa"].fail("hang")
    async with service() as http:
        for _ in range(2):
            await call_once(http.mcp, "search", query="private words")
        metrics = await scrape(http)
    expected = {
        ("attempts_total", "brave", "auth_failure", "search"): 1,
        ("attempts_total", "tavily", "ok", "search"): 1,
        ("attempt_seconds_count", "tavily", "search"): 1,
        ("hedges_total", "tavily", "search"): 1,
        ("hedges_total", "brave", "search"): 0,
        ("calls_total", "ok", "search"): 1,
        ("calls_total", "cached", "search"): 1,
        ("cache_hits_total", "search"): 1,
        ("call_seconds_count", "search"): 2,
        ("quota_left", "env", "tavily"): 49,
        ("engine_active", "brave", "search"): 0,
        ("engine_active", "tavily", "search"): 1,
        ("cache_entries",): 1,
        ("warnings",): 0,
    }
    assert {name: metrics[name] for name in expected} == expected
    for secret in ("private", "127.0.0.1", ".example", *installation.environ.values()):
        assert secret not in repr(metrics)


async def test_a_broken_config_is_logged_and_told_to_each_call(service, home, caplog):
    (home / "config.json").write_text('{"provders": []}')
    async with service() as http:
        assert "provders" in caplog.text
        assert "provders" in (await http.post("/mcp", json=search("q"))).text
        assert (await scrape(http))["warnings",] == 1


@pytest.mark.parametrize(
    ("host", "variable", "value"),
    [
        ("0.0.0.0", TOKEN_VARIABLE, " "),
        ("::", TOKEN_VARIABLE, ""),
        ("", TOKEN_VARIABLE, ""),
        ("127.0.0.1", TOKEN_VARIABLE, "${TOKEN}"),
        ("127.0.0.1", TOKEN_VARIABLE, "two\nlines"),
        ("127.0.0.1", MAX_CALLS_VARIABLE, "0"),
        ("127.0.0.1", MAX_CALLS_VARIABLE, "many"),
    ],
)
async def test_unsafe_or_wrong_settings_are_refused_before_listening(monkeypatch, host, variable, value):
    monkeypatch.setattr("search_failover_hosts.server.http.Listener", None)
    monkeypatch.setenv(variable, value)
    with pytest.raises(click.UsageError, match=variable) as refusal:
        await serve_http(host, 0, smart=None, without=())
    assert refusal.value.exit_code == 2


async def test_a_port_in_use_is_named(service):
    async with service() as http:
        with pytest.raises(
            click.ClickException, match=f"listen on 127.0.0.1:{http.base_url.port}"
        ) as refusal:
            await serve_http("127.0.0.1", http.base_url.port, smart=None, without=())
    assert "in use" in refusal.value.message


def test_serving_stdio_loads_none_of_this():
    script = "import sys, search_failover_hosts.cli.serve, search_failover.gateway; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "search_failover_hosts.server.stdio" in loaded
    assert not {"search_failover_hosts.web_guard", "prometheus_client", "redis"} & set(loaded)
