"""The installed command as an MCP server, with a real client or on the bare wire."""

import asyncio
import json
import os
import signal
import time
from importlib.metadata import version

import pytest
from mcp.shared.exceptions import MCPError

from tests.support.site import text


def body(result):
    [block] = result.content
    assert result.structured_content is None
    return json.loads(block.text)


def chain(reply):
    return [(step["provider"], step["outcome"]) for step in reply["meta"]["fallback_chain"]]


async def test_a_spent_provider_fails_over_and_is_not_asked_after_a_restart(installation, simulator):
    installation.configure("tavily", "brave")
    simulator["tavily"].fail("quota_exhausted")
    for era, expected in [("auto", "quota_exhausted"), ("legacy", "skipped:quota_exhausted")]:
        async with installation.mcp(mode=era) as client:
            reply = body(await client.call_tool("search", {"query": era}))
        assert (reply["meta"]["provider_used"], chain(reply)) == ("brave", [("tavily", expected)])
        assert len(reply["results"]) == 8
    assert [request.status for request in simulator["tavily"].searches] == [432]


async def test_the_tools_are_small_flat_and_forgiving(installation, simulator, site):
    installation.configure("tavily", network={"allow": ["127.0.0.0/8"]})
    site.pages["/"] = text("# Title\n\n" + "A paragraph of text.\n\n" * 50)
    async with installation.mcp() as client:
        listing = await client.list_tools()
        assert client.server_info.version == version("search-failover")
        assert [tool.name for tool in listing.tools] == ["search", "fetch", "status"]
        assert len(listing.model_dump_json(by_alias=True, exclude_none=True).encode()) < 4200
        for tool in listing.tools:
            assert tool.annotations.read_only_hint
            assert tool.output_schema is None
            assert all(isinstance(field["type"], str) for field in tool.input_schema["properties"].values())

        sloppy = {
            "Query": "q",
            "maxResults": "2",
            "freshness": None,
            "include_domains": '["a.example"]',
            "count": 1,
        }
        reply = body(await client.call_tool("search", {**sloppy, "wait_for_previous": True}))
        assert [result["url"].split("/")[2] for result in reply["results"]] == ["a.example"] * 2
        assert reply["meta"]["note"] == 'Unknown arguments were ignored: "count".'

        page = await client.call_tool("fetch", {"url": site.url, "max_length": "100"})
        header, markdown = page.content[0].text.split("\n\n", 1)
        assert json.loads(header)["next_start_index"] == len(markdown) <= 100

        with pytest.raises(MCPError, match="no such tool") as unknown:
            await client.call_tool("serch", {})
        assert unknown.value.code == -32602
        for tool, arguments, message in [
            ("search", {}, "no engine was asked. query is empty"),
            ("fetch", {"url": [site.url, site.url]}, "url must be one address"),
            ("fetch", {"url": site.url, "start_index": 5000}, "Error: start_index is past the end"),
        ]:
            result = await client.call_tool(tool, arguments)
            assert result.is_error
            assert message in result.content[0].text

        simulator["tavily"].fail("no_results", times=1)
        assert not (await client.call_tool("search", {"query": "nothing"})).is_error
        simulator["tavily"].fail("auth_failure")
        failed = await client.call_tool("search", {"query": "rejected"})
        assert failed.is_error
        assert body(failed)["meta"]["provider_used"] is None
        assert "TAVILY_API_KEY" in body(failed)["meta"]["note"]

        status = body(await client.call_tool("status"))
        assert (status["providers"][0]["state"], status["providers"][0]["used_requests"]) == (
            "disabled(auth_failure)",
            3,
        )


async def test_a_config_mistake_is_told_in_the_conversation_until_it_is_mended(installation, simulator):
    installation.configure({"name": "tavily", "quota": {"limt": 5}})
    async with installation.mcp() as client:
        for tool in ("search", "status"):
            result = await client.call_tool(tool, {"query": "q"})
            assert result.is_error
            assert "Did you mean 'limit'" in result.content[0].text
        assert not simulator["tavily"].requests
        installation.configure("tavily")
        assert body(await client.call_tool("search", {"query": "q"}))["results"]


async def test_one_sessions_smart_switch_touches_no_other_account_and_no_other_session(
    installation, simulator
):
    installation.configure("tavily", "official", usage={"refresh_minutes": 5})
    async with installation.mcp() as client:
        for switch in (False, "", "disabled", 0):
            off = await client.call_tool("search", {"query": "q"}, meta={"search-failover/smart": switch})
        await asyncio.sleep(1.2)  # Usage look-ups would have begun by now.
        assert not simulator["tavily"].requests
        on = await client.call_tool("search", {"query": "q", "smart": False})
    assert [body(result)["meta"]["provider_used"] for result in (off, on)] == ["official", "tavily"]


class Wire:
    def __init__(self, process):
        self.process = process
        hello = {
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": {"name": "t", "version": "0"},
        }
        self.send("initialize", hello, id=0)
        self.receive()
        self.send("notifications/initialized", {})

    def send(self, method, params, **id):
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **id}).encode())

    def write(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def search(self, query, id):
        self.send("tools/call", {"name": "search", "arguments": {"query": query}}, id=id)

    def receive(self):
        return json.loads(self.process.stdout.readline())


@pytest.fixture
def wire(installation):
    installation.configure(
        {"name": "tavily", "min_interval_ms": 0, "timeout_ms": 60_000}, defaults={"hedge": False}
    )
    with installation.spawn() as process:
        yield Wire(process)
        process.kill()


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_cancelling_and_bad_lines_leave_the_server_working(wire, simulator):
    tavily = simulator["tavily"]
    tavily.fail("hang", times=1)
    wire.search("slow", id=1)
    until(lambda: tavily.searches)
    wire.send("notifications/cancelled", {"requestId": 1})
    until(lambda: tavily.searches[0].abandoned)

    wire.write(b"x" * 9_000_000)
    assert "larger than" in wire.receive()["error"]["message"]
    wire.write(b"\xff not json")
    assert wire.receive() == {
        "jsonrpc": "2.0",
        "id": None,
        "error": {"code": -32700, "message": "Parse error"},
    }
    for line, request_id in [
        (b'{"id": 9, "method": 1}', 9),
        (b"[]", None),
        (b'{"jsonrpc": "2.0", "id": {}, "method": "ping"}', None),
    ]:
        wire.write(line)
        answer = wire.receive()
        assert (answer["id"], answer["error"]["code"]) == (request_id, -32600)
    wire.search("next", id=2)
    answer = wire.receive()
    assert chain(json.loads(answer["result"]["content"][0]["text"])) == []


def test_a_client_that_writes_much_before_it_reads_gets_every_answer(wire):
    for number in range(1, 301):
        wire.send("tools/list", {"_meta": {"padding": "x" * 2000}}, id=number)
    assert sorted(wire.receive()["id"] for _ in range(300)) == list(range(1, 301))


def test_a_file_serves_as_input(installation, tmp_path):
    # As on macOS, where the event loop agrees to watch a file, and never reports its end.
    (tmp_path / "sitecustomize.py").write_text(
        "import asyncio; asyncio.SelectorEventLoop.add_reader = lambda *arguments: None"
    )
    (tmp_path / "input").write_text('{"jsonrpc": "2.0", "id": 7, "method": "ping"}\r\n')
    with (tmp_path / "input").open() as file:
        done = installation.run(stdin=file, environ={"PYTHONPATH": str(tmp_path)})
    assert json.loads(done.stdout) == {"jsonrpc": "2.0", "id": 7, "result": {}}


@pytest.mark.parametrize("how", ["stdin closes", "stdout closes", "terminated"])
def test_the_server_leaves_quietly_in_the_middle_of_a_call(wire, simulator, how):
    simulator["tavily"].fail("hang", times=1)
    wire.search("slow", id=1)
    until(lambda: simulator["tavily"].searches)
    if how == "stdin closes":
        wire.process.stdin.close()
    elif how == "stdout closes":
        wire.process.stdout.close()
        wire.send("ping", {}, id=2)
    else:
        wire.process.terminate()
    wire.process.wait(timeout=10)
    assert wire.process.stderr.read() == b""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
async def test_a_kill_in_a_burst_loses_no_count(wire, installation, simulator):
    for number in range(1, 200):
        wire.search(f"q{number}", id=number)
    until(lambda: len(simulator["tavily"].searches) >= 20)
    wire.process.send_signal(signal.SIGKILL)
    wire.process.wait()
    async with installation.gateway() as gateway:
        status = await gateway.status()
    assert status.providers[0].used_requests >= len(simulator["tavily"].searches)
    assert status.config.warnings == []
