"""What the gateway itself costs, with every engine installed and an instant provider, beside a bare server.

uv run python -m tests.benchmarks.overhead
"""

import argparse
import asyncio
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.benchmarks.stdio_client import StdioClient, clean_environ
from tests.simulator import Reply, Simulator
from tests.support.installation import COMMAND, Installation
from tests.support.site import Site

BARE_SERVER = Path(__file__).with_name("bare_server.py")
_MENU = "".join(f'<li class="item"><a href="/section/{n}">Section {n}</a></li>' for n in range(400))
_TEXT = "".join(
    f"<h2>Part {n}</h2>" + f"<p>{'A sentence about tides, with <b>some</b> words. ' * 9}</p>" * 7
    for n in range(12)
)
ORDINARY_PAGE = f"<!doctype html><title>Tides</title><nav><ul>{_MENU}</ul></nav><article>{_TEXT}</article>"
_numbers = itertools.count()


def new_query():
    return {"query": f"how does failover work {next(_numbers)}"}


def medians(rounds, **timers):
    """Timers take turns, so that a busy machine slows them alike."""
    samples = [[timer() for timer in timers.values()] for _ in range(rounds)]
    return dict(zip(timers, map(statistics.median, zip(*samples, strict=True)), strict=True))


def batch(client, arguments, calls=20):
    return lambda: statistics.median(client.call("search", arguments())[0] for _ in range(calls))


def row(name, ours, bare, unit="ms"):
    scale, digits = {"ms": (1000, 2 if bare < 0.01 else 0), "MB": (1e-6, 0)}[unit]
    figures = (f"{value * scale:.{digits}f} {unit}" for value in (ours, bare))
    print(f"| {name} | {' | '.join(figures)} | {ours / bare:.2f}× |", flush=True)


class Bench:
    def __init__(self, folder, simulator):
        self._folder, self._simulator = folder, simulator
        self.provider = simulator["firecrawl"]

    def install(self, accounts=1, **settings):
        installation = Installation(self._folder / str(next(_numbers)), self._simulator)
        installation.environ["FIRECRAWL_API_KEY"] = ",".join(
            self.provider.key(str(n)) for n in range(accounts)
        )
        limits = {"min_interval_ms": 0, "quota": {"limit": 1_000_000}}
        installation.configure({"name": "firecrawl", **limits}, "duckduckgo", **settings)
        return installation

    def bare(self):
        return StdioClient([sys.executable, BARE_SERVER, f"{self.provider.base_url}/v2/search"], {})


def serve(installation):
    return StdioClient([COMMAND], installation.environ)


def start_s(spawn):
    with spawn() as client:
        return client.start_s


def command_s(installation, *arguments):
    began = time.perf_counter()
    subprocess.run(
        [COMMAND, *arguments], env=clean_environ(installation.environ), capture_output=True, check=True
    )
    return time.perf_counter() - began


def starting(bench, site):
    installation = bench.install(network={"allow": ["127.0.0.1"]})
    site.pages["/"] = Reply(200, ORDINARY_PAGE, {"content-type": "text/html"})
    took = medians(
        21,
        bare=lambda: start_s(bench.bare),
        server=lambda: start_s(lambda: serve(installation)),
        search=lambda: command_s(installation, "search", new_query()["query"]),
        fetch=lambda: command_s(installation, "fetch", site.url),
        status=lambda: command_s(installation, "status"),
        help=lambda: command_s(installation, "--help"),
    )
    row("Spawn to `tools/list`", took["server"], took["bare"])
    row("CLI `search`, whole process (bare: its start)", took["search"], took["bare"])
    row("CLI `fetch` of a 60 kB page", took["fetch"], took["bare"])
    row("CLI `status`", took["status"], took["bare"])
    row("CLI `--help`", took["help"], took["bare"])


def calling(bench):
    with bench.bare() as bare, serve(bench.install()) as ours, asyncio.Runner() as runner:
        gateway = bench.install().gateway()

        async def library():
            began = time.perf_counter()
            for _ in range(20):
                await gateway.search(**new_query())
            return (time.perf_counter() - began) / 20

        took = medians(
            40,
            bare=batch(bare, new_query),
            uncached=batch(ours, new_query),
            cached=batch(ours, lambda: {"query": "the same"}),
            library=lambda: runner.run(library()),
        )
        row("Uncached search, ledger and cache writes included", took["uncached"], took["bare"])
        row("Cache hit", took["cached"], took["bare"])
        row("Uncached search through the library", took["library"], took["bare"])
        runner.run(gateway.aclose())

        sentences = (
            f"Sentence {n} says how {'failover' if n % 9 else 'hedging'} works here. " for n in range(75)
        )
        snippet = "".join(sentences)
        bench.provider.results = [
            {"url": f"https://a.example/{n}", "title": "Title", "snippet": snippet} for n in range(8)
        ]
        took = medians(20, bare=batch(bare, new_query), long=batch(ours, new_query))
        row("Uncached search, 8 snippets of 3,000 characters to shorten", took["long"], took["bare"])
        bench.provider.results = None


def growing(bench, searches):
    """The large installation has ten times the accounts and cache entries, and a ledger aged by a year."""
    large_installation = bench.install(accounts=100, cache={"max_entries": 5120})
    asyncio.run(age(large_installation))
    with (
        bench.bare() as bare,
        serve(bench.install(accounts=10)) as usual,
        serve(large_installation) as large,
    ):
        for _ in range(searches // 20):
            for client in (bare, usual, large):
                client.call_together("search", [new_query() for _ in range(20)])
            bench.provider.requests.clear()
        resident = [psutil.Process(client.process.pid).memory_info().rss for client in (usual, bare)]
        row(f"Resident memory after {searches:,} searches", *resident, "MB")
        took = medians(40, usual=batch(usual, new_query), large=batch(large, new_query))
        row(
            "100 accounts, 5,120 cached, a year's counts (beside ours with 10 and 512)",
            took["large"],
            took["usual"],
        )
        stored = sum(path.stat().st_size for path in large_installation.home.glob("ledger*"))
        print(f"\nThat store's files: {stored / 1e6:.1f} MB")


async def age(installation):
    days_back = 365
    async with installation.gateway(clock=lambda: time.time() - days_back * 86400) as gateway:
        while days_back := days_back - 1:
            await asyncio.gather(*(gateway.search(**new_query()) for _ in range(20)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--searches", type=int, default=10_000, help="before memory is measured; 0 skips that"
    )
    searches = parser.parse_args().searches
    print("| | Ours | Bare | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, Simulator() as simulator, Site() as site:
        bench = Bench(Path(folder), simulator)
        starting(bench, site)
        calling(bench)
        if searches:
            growing(bench, searches)


if __name__ == "__main__":
    main()
