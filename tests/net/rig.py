"""Settings, a resolver and small servers, all on loopback."""

import asyncio
import socket
from contextlib import asynccontextmanager, suppress

from search_failover.net.guard import allow_entry
from search_failover.net.proxies import Proxies
from search_failover.net.settings import NetworkSettings


async def resolver(name):
    if name.startswith("far."):
        raise socket.gaierror(socket.EAI_NONAME, "no such name")
    return ["127.0.0.1"]


def network(proxy=None, allow=("127.0.0.1",), contact=None):
    return NetworkSettings(Proxies.of(proxy, {}), [allow_entry(entry) for entry in allow], contact)


@asynccontextmanager
async def serving(handler, tls=None):
    """Yields the port of a server that calls `handler(reader, writer)` for each connection."""
    tasks = set()

    async def handle(reader, writer):
        tasks.add(asyncio.current_task())
        try:
            with suppress(OSError, EOFError, asyncio.CancelledError):
                await handler(reader, writer)
        finally:
            writer.close()

    server = await asyncio.start_server(handle, "127.0.0.1", ssl=tls)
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
