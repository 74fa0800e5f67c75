"""One HTTP server under `ulimit -n 256`, given minutes of mixed work over more sites than it has descriptors.

uv run python -m tests.benchmarks.soak [--minutes 5]
"""

import argparse
import asyncio
import itertools
import json
import random
import resource
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from tests.browser.rig import app
from tests.local.pages import pdf, png
from tests.service.caller import Caller
from tests.service.servers import Replica
from tests.simulator import Reply, Simulator
from tests.site.pages import page
from tests.support.installation import Installation

DESCRIPTORS, SITES, CLIENTS, READINGS = 256, 400, 30, 5
MIX = {
    "search": 48,
    "search and read": 24,
    "search a site": 2,
    "fetch": 22,
    "fetch in the browser": 1,
    "fetch a PDF": 1,
    "picture": 1,
    "picture of a PDF": 1,
}
FOLDERS = {"fetch": "article", "fetch in the browser": "app", "picture": "png"}
FAULTS = ("server_error", "hang", "drop", "cut_json")
_TEXT = "".join(f"<h2>Berth {n}</h2><p>{'The neap tide leaves boats aground. ' * 12}</p>" for n in range(60))
ARTICLE = Reply(200, f"<title>Tides</title><article>{_TEXT}</article>", {"content-type": "text/html"})
_LINES = ["The neap tide leaves boats aground in the harbour."] * 40
PAGES = {
    "article": ARTICLE,
    "app": app("show(STORY)"),
    "pdf": Reply(200, pdf(*[_LINES] * 10), {"content-type": "application/pdf"}),
    "png": Reply(200, png((2000, 1500)), {"content-type": "image/png"}),
}
MANUAL = {f"p{number}.html": page(f"Part {number}") for number in range(40)}
MANUAL["tides.html"] = page("Tides", _LINES[0])
MANUAL[""] = page("Handbook", links=[(path, path.removesuffix(".html")) for path in MANUAL])
MISSING = Reply(404, "")


def page_at(path):
    _, folder, *rest = path.split("/", 3)
    if folder == "manual" and len(rest) == 2:
        return MANUAL.get(rest[1], MISSING)
    return PAGES.get(folder, MISSING)


async def serve_site(reader, writer):
    """Never hangs up first, as many real servers do not."""
    with suppress(OSError, EOFError, asyncio.CancelledError):
        while head := await reader.readuntil(b"\r\n\r\n"):
            reply = page_at(head.split()[1].decode())
            writer.write(reply.head(len(reply.content())) + reply.content())
    writer.close()


class Soak:
    def __init__(self, simulator, ports):
        self.engines = [simulator["tavily"], simulator["serper"]]
        self.ports = ports
        self.numbers = itertools.count()
        self.chance = random.Random(1)
        self.calls, self.trouble = Counter(), Counter()

    def page(self, folder="article"):
        return f"http://127.0.0.1:{self.chance.choice(self.ports)}/{folder}/{next(self.numbers)}"

    async def call(self, caller):
        [kind] = self.chance.choices(list(MIX), MIX.values())
        if kind == "search a site":
            start = [self.page("manual") + "/"]
            path, arguments = (
                "/v1/search",
                {"query": "neap tide", "provider": "site", "include_domains": start},
            )
        elif kind.startswith("search"):
            hits = [{"title": "Tides", "url": self.page(), "snippet": "About tides."} for _ in range(8)]
            for engine in self.engines:
                engine.results = hits
                engine.requests.clear()
            if self.chance.random() < 0.01:
                self.engines[0].fail(self.chance.choice(FAULTS), times=1)
            read = 3 * (kind != "search")
            path, arguments = "/v1/search", {"query": f"neap tide {next(self.numbers)}", "read": read}
        else:
            path, arguments = "/v1/fetch", {"url": self.page(FOLDERS.get(kind, "pdf"))}
            arguments |= {"format": "image"} if kind.startswith("picture") else {}
        reply = json.loads(await caller.post(path, json.dumps(arguments), ""))
        self.calls[kind] += 1
        if not _is_whole(kind, reply):
            self.trouble[kind, str(reply.get("meta", {}).get("note", reply))[:160]] += 1

    async def client(self, url, until):
        async with Caller(url) as caller:
            while time.monotonic() < until:
                await self.call(caller)


def _is_whole(kind, reply):
    if kind.startswith("fetch"):
        return "tide" in reply.get("content", "")
    if kind.startswith("picture"):
        return "image" in reply
    results = reply.get("results", ())
    if kind == "search a site":
        return [result["title"] for result in results] == ["Tides"]
    return len(results) == 8 and (kind == "search" or any("content" in result for result in results))


async def watch(process, soak, seconds):
    print("| Calls | Most descriptors | Resident MB | Child processes | Their MB |\n|--:|--:|--:|--:|--:|")
    for _ in range(READINGS):
        most, until = 0, time.monotonic() + seconds / READINGS
        while time.monotonic() < until:
            most = max(most, process.num_fds())
            await asyncio.sleep(0.05)
        children, theirs = process.children(recursive=True), 0
        for child in children:
            with suppress(psutil.Error):
                theirs += child.memory_full_info().pss
        resident = process.memory_info().rss
        print(f"| {soak.calls.total()} | {most} | {resident >> 20} | {len(children)} | {theirs >> 20} |")


def _limit_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (DESCRIPTORS, DESCRIPTORS))


async def main(seconds):
    sites = [await asyncio.start_server(serve_site, "127.0.0.1", 0) for _ in range(SITES)]
    with Simulator() as simulator, tempfile.TemporaryDirectory() as folder:
        soak = Soak(simulator, [site.sockets[0].getsockname()[1] for site in sites])
        for engine in soak.engines:
            engine.latency = 0.2
        unlimited = {"local_qps": 100_000, "quota": {"limit": 10**9}}
        entries = [{"name": engine.name, **unlimited} for engine in soak.engines]
        installation = Installation(Path(folder), simulator)
        installation.configure(*entries, "local", "browser", "site", network={"allow": ["127.0.0.1"]})
        with Replica(installation.spawn("--http", "--port", "0", preexec_fn=_limit_descriptors)) as server:
            # Each failed attempt is logged, and a full pipe would stop the server.
            url, log = server.url, asyncio.create_task(asyncio.to_thread(server.process.stderr.readlines))
            clients = (soak.client(url, time.monotonic() + seconds) for _ in range(CLIENTS))
            await asyncio.gather(*clients, watch(psutil.Process(server.process.pid), soak, seconds))
            server.process.terminate()
            unexpected = [line.decode() for line in await log if b"attempt failed" not in line]
    print(dict(soak.calls), f"{soak.trouble.total()} failed")
    for (kind, note), count in soak.trouble.most_common(10):
        print(count, kind, note)
    print("".join(unexpected[-20:]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=5)
    asyncio.run(main(60 * parser.parse_args().minutes))
