"""Slow programs behind the MCP server."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest
from mcp import Client
from mcp.shared.memory import create_client_server_memory_streams

from search_failover_hosts.server import handlers
from tests.social.programs import POST, eventually, grok_reply


@asynccontextmanager
async def wire_to(server):
    """Real JSON-RPC messages: given the server itself, the client would send no progress token."""
    async with (
        create_client_server_memory_streams() as (client_end, server_end),
        asyncio.TaskGroup() as tasks,
    ):
        tasks.create_task(server.run(*server_end, server.create_initialization_options()))
        yield client_end
        await client_end[1].aclose()


@pytest.mark.parametrize(("mode", "stateless"), [("auto", True), ("legacy", False)])
async def test_a_slow_engine_reports_progress(mode, stateless, grok, installation, monkeypatch):
    monkeypatch.setattr(handlers, "PROGRESS_EVERY_S", 0.02)
    grok.prints(grok_reply(POST), delay=0.2)
    beats = []

    async def note(progress, total, message):
        beats.append(progress)

    async with Client(wire_to(handlers.Handlers(installation.gateway).server()), mode=mode) as client:
        assert (client.protocol_version >= "2026") == stateless
        result = await client.call_tool("search", {"query": "tweets about uv"}, progress_callback=note)
    assert json.loads(result.content[0].text)["meta"]["sources"] == [{"source": "x", "status": "ok"}]
    assert len(beats) >= 2
    assert beats == sorted(set(beats))


async def test_closing_stdin_ends_the_server_and_a_stubborn_program(grok, installation):
    grok.hangs()
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {
            "id": 2,
            "method": "tools/call",
            "params": {"name": "search", "arguments": {"query": "tweets about uv"}},
        },
    ]
    with installation.spawn() as server:
        server.stdin.write(
            "".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages).encode()
        )
        server.stdin.flush()
        await asyncio.to_thread(server.stdout.readline)
        await grok.started()
        server.stdin.close()
        await eventually(lambda: server.poll() is not None)
    await grok.left_nothing()
