"""CPU for one request to an instant provider on loopback: our client beside a plain httpx one.

uv run python -m tests.benchmarks.transport
"""

import asyncio
import statistics
import time

import httpx

from search_failover.net.clients import API_REPLY, Clients
from search_failover.net.guard import Guard, system_resolver
from search_failover.net.routes import NetworkSettings, Proxies
from tests.support.site import Site, text


async def cpu_us(http, url, requests=100):
    began = time.thread_time()  # The server's threads are not counted.
    for _ in range(requests):
        await http.post(url, headers={"Authorization": "Bearer key"}, json={"query": "tides", "limit": 8})
    return (time.thread_time() - began) / requests * 1e6


async def main():
    clients = Clients(Guard(system_resolver))
    ours = clients.api(NetworkSettings(Proxies()), API_REPLY)
    with Site() as site:
        site.pages["/search"] = text("result " * 600)
        async with httpx.AsyncClient(timeout=None, trust_env=False) as plain:
            rounds = [[await cpu_us(http, f"{site.url}/search") for http in (ours, plain)] for _ in range(30)]
        await clients.aclose()
    ours_us, plain_us = map(statistics.median, zip(*rounds, strict=True))
    print(f"Ours {ours_us:.0f} µs, plain httpx {plain_us:.0f} µs: {ours_us / plain_us:.2f}×")


if __name__ == "__main__":
    asyncio.run(main())
