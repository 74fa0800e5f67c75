"""Small pages get through while large ones fill every slot."""

import asyncio
import threading
from contextlib import asynccontextmanager

import pytest

from search_failover import Gateway
from search_failover_local import engine, slots, workers
from search_failover_local.documents import Converted
from tests.simulator import Reply
from tests.support.site import Site, text

CONFIG = {"providers": ["local"], "network": {"allow": ["127.0.0.0/8"]}}


@asynccontextmanager
async def fetching(site, path, count):
    async with Gateway(CONFIG, plugins=[engine], discover=False) as gateway:
        others = [asyncio.create_task(gateway.fetch(f"{site.url}{path}?{n}")) for n in range(count)]
        yield gateway, others
        for other in others:
            other.cancel()
        await asyncio.wait(others)


@pytest.mark.parametrize("length", ["Content-Length: 9000000\r\n", ""], ids=["announced", "unannounced"])
async def test_slow_downloads_leave_room_for_a_smaller_one(length):
    sent, ending = threading.Semaphore(0), threading.Event()

    def stalls(handler):
        head = f"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n{length}\r\n"
        handler.wfile.write(head.encode() + b"tide " * 220_000)
        sent.release()
        ending.wait(30)

    with Site() as site:
        site.pages |= {"/slow": stalls, "/page": text("Moon.\n\n" + "tide " * 220_000)}
        async with fetching(site, "/slow", 8) as (gateway, others):
            for _ in others:
                await asyncio.to_thread(sent.acquire)
            page = await gateway.fetch(f"{site.url}/page")
            assert page.content.startswith("Moon.") and not any(other.done() for other in others)
        ending.set()


async def test_long_conversions_leave_room_for_a_short_one_and_all_finish(monkeypatch):
    ending, running, most = asyncio.Event(), set(), 0

    async def child(download, environ):
        nonlocal most
        running.add(download.url)
        most = max(most, len(running))
        try:
            if "long" in download.url:
                await ending.wait()
            return Converted("The tide tables.")
        finally:
            running.remove(download.url)

    monkeypatch.setattr(workers, "_convert_in_child", child)
    monkeypatch.setattr(workers, "QUICK_S", 0.01)
    children = slots.SLOTS["quick child"] + slots.SLOTS["long child"]
    with Site() as site:
        site.pages["/long"] = site.pages["/short"] = Reply(
            200, "%PDF-1.4", {"content-type": "application/pdf"}
        )
        async with fetching(site, "/long", 2 * children) as (gateway, others):
            while len(site.requests) < len(others):
                await asyncio.sleep(0.01)
            assert (await gateway.fetch(f"{site.url}/short")).content == "The tide tables."
            ending.set()
            assert {page.content for page in await asyncio.gather(*others)} == {"The tide tables."}
    assert most <= children
