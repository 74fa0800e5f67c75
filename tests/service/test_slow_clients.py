"""Clients that say nothing, stop half way, stop reading or come in a crowd cannot hold the server."""

import asyncio
import os
import socket

import httpx
import pytest

from search_failover_hosts.listener import _RESET_ON_CLOSE, Listener
from tests.service.servers import Replica

REQUEST = b"GET / HTTP/1.1\r\nhost: localhost\r\n\r\n"
LARGE = 30_000_000


async def app(scope, receive, send):
    if scope["type"] == "http":
        await asyncio.sleep(0.3 if scope["path"] == "/slow" else 0)
        body = bytes(LARGE) if scope["path"] == "/large" else b"ok"
        await send({"type": "http.response.start", "status": 200, "headers": []})
        await send({"type": "http.response.body", "body": body})
    else:
        for step in ("startup", "shutdown"):
            await receive()
            await send({"type": f"lifespan.{step}.complete"})


@pytest.fixture
async def connect(monkeypatch):
    monkeypatch.setattr("search_failover_hosts.listener.CHECK_EVERY_S", 0.01)
    listener, writers = Listener("127.0.0.1", 0), []
    serving = asyncio.create_task(listener.serve(app))

    async def sending(data):
        reader, writer = await asyncio.open_connection("127.0.0.1", listener.port)
        writer.write(data)
        writers.append(writer)
        return reader, writer

    yield sending
    for writer in writers:
        writer.close()
    serving.cancel()
    await serving


async def test_a_request_that_never_arrives_whole_is_dropped(connect):
    unfinished_body = b"POST / HTTP/1.1\r\nhost: localhost\r\ncontent-length: 9\r\n\r\n{"
    for sent in (b"", REQUEST[:20], REQUEST + REQUEST[:20], unfinished_body):
        reader, _ = await connect(sent)
        await asyncio.wait_for(reader.read(), 10)


async def test_the_port_stays_open_after_a_burst_of_resets(connect):
    """On Windows, asyncio's own server closes its port for good (CPython issue 93821)."""
    _, writer = await connect(b"")
    for _ in range(100):
        with socket.create_connection(writer.get_extra_info("peername")) as client:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
    for _ in range(2):
        reader, _ = await connect(REQUEST)
        assert (await reader.readline()).startswith(b"HTTP/1.1 200")


async def test_a_slow_call_and_a_connection_kept_alive_are_left_alone(connect):
    reader, writer = await connect(REQUEST.replace(b"/", b"/slow", 1))
    await reader.readuntil(b"ok\r\n0\r\n\r\n")
    await asyncio.sleep(0.3)
    writer.write(REQUEST)
    assert (await reader.readline()).startswith(b"HTTP/1.1 200")


@pytest.mark.skipif(os.name != "posix", reason="Windows takes a whole reply into the kernel")
async def test_a_client_that_stops_reading_is_dropped(connect):
    reader, writer = await connect(REQUEST.replace(b"/", b"/large", 1))
    client = writer.get_extra_info("socket")
    async with asyncio.timeout(10):
        while not client.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            await asyncio.sleep(0.02)
    assert len(await reader.read()) < LARGE


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs Linux's prlimit")
def test_at_the_open_file_limit_it_warns_once_and_makes_room(installation):
    import resource

    with Replica(installation.spawn("--http", "--port", "0")) as server:
        url = httpx.URL(server.url)
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (60, 60))
        silent = [socket.create_connection((url.host, url.port)) for _ in range(70)]
        assert httpx.get(url.join("/healthz"), timeout=10).text == "ok"
        for connection in silent:
            connection.close()
    assert server.log.count(b"Too many open files") == 1
