"""Settings, a resolver and small servers, all on loopback."""

import asyncio
import socket
from contextlib import asynccontextmanager, suppress

import pytest

from search_failover.net.guard import allow_entry
from search_failover.net.routes import NetworkSettings, Proxies


async def resolver(name):
    if name.startswith("far."):
        raise socket.gaierror(socket.EAI_NONAME, "no such name")
    return ["127.0.0.1"]


def network(proxy=None, allow=("127.0.0.1",), contact=None):
    return NetworkSettings(Proxies.of(proxy, {}), [allow_entry(entry) for entry in allow], contact)


@asynccontextmanager
async def serving(handler, tls=None, ipv6_port=None):
    """Yields the port of a server that calls `handler(reader, writer)` for each connection."""
    tasks = set()

    async def handle(reader, writer):
        tasks.add(asyncio.current_task())
        try:
            with suppress(OSError, EOFError, asyncio.CancelledError):
                await handler(reader, writer)
        finally:
            writer.close()

    try:
        server = await asyncio.start_server(handle, "::1" if ipv6_port else "127.0.0.1", ipv6_port, ssl=tls)
    except OSError:
        if ipv6_port:
            pytest.skip("no IPv6 loopback")
        raise
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        server.close()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def answering(reply):
    async def handler(reader, writer):
        await reader.read(65536)
        writer.write(reply)

    return handler


async def silent(reader, writer):
    await reader.read()


async def relay(reader, writer, port):
    """Join the connection to a port on loopback."""
    far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)

    async def carry(source, sink):
        with suppress(OSError):
            while data := await source.read(65536):
                sink.write(data)
        sink.close()

    try:
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))
    finally:
        far_writer.close()


def tunnelling(asked):
    """An HTTP proxy that takes any name for 127.0.0.1, and adds each CONNECT to `asked`."""

    async def handler(reader, writer):
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        asked.append(head)
        writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        await relay(reader, writer, int(head.split()[1].rpartition(":")[2]))

    return handler


def socks(asked):
    """The same for SOCKS 5, which adds any user name and password, and the host. It answers in pieces."""

    async def handler(reader, writer):
        async def field():
            return await reader.readexactly(ord(await reader.readexactly(1)))

        await reader.readexactly(1)
        if 2 in await field():
            writer.write(b"\x05\x02")
            await reader.readexactly(1)
            asked.extend([await field(), await field()])
            writer.write(b"\x01\x00")
        else:
            writer.write(b"\x05\x00")
        assert await reader.readexactly(4) == b"\x05\x01\x00\x03"
        asked.append(await field())
        port = int.from_bytes(await reader.readexactly(2))
        writer.write(b"\x05\x00\x00\x01")
        await asyncio.sleep(0.005)
        writer.write(bytes(6))
        await relay(reader, writer, port)

    return handler


async def until(condition):
    async with asyncio.timeout(5):
        while not condition():
            await asyncio.sleep(0.005)
