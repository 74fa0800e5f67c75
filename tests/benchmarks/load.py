"""Uncached searches a second from one HTTP process, beside a bare SDK server, and its memory over many calls.

Memory is read with `ps`, so this runs on Linux and macOS.

uv run python -m tests.benchmarks.load [--calls 5000] [--memory-calls 50000]
"""

import argparse
import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.benchmarks.stdio_client import clean_environ
from tests.service.caller import LEGACY, MODERN, Caller
from tests.service.servers import REDIS_SERVER, RedisServer, Replica
from tests.simulator import Simulator
from tests.support.installation import COMMAND, REPOSITORY, Installation

CLIENTS = 200
LATENCY_S = 0.2
WARM_UP_CALLS = 1000
MEMORY_READINGS = 5


async def measure(server, provider, era, calls):
    """Each client sends a new query as soon as its last is answered. Only the warm-up is left out."""
    numbers = iter(range(-WARM_UP_CALLS, calls))
    finished, megabytes, errors = [], [], 0

    async def client():
        nonlocal errors
        async with Caller(server.url, era) as caller:
            for number in numbers:
                if number >= 0 and number % (calls // MEMORY_READINGS) == 0:
                    megabytes.append(resident_megabytes(server.process))
                began = time.perf_counter()
                try:
                    reply = await caller.call("search", query=f"load test number {number}")
                    # A note would mean that the store was left, which is cheaper than using it.
                    errors += len(reply["results"]) != 8 or "note" in reply.get("meta", ())
                except (KeyError, ValueError):
                    errors += 1
                finished.append((time.perf_counter(), time.perf_counter() - began))
                provider.requests.clear()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    megabytes.append(resident_megabytes(server.process))
    rate = calls / (finished[-1][0] - finished[WARM_UP_CALLS - 1][0])
    return rate, [seconds for _, seconds in finished[WARM_UP_CALLS:]], errors, megabytes


def resident_megabytes(process):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])) / 1024


def start(command, variables):
    environ = clean_environ(variables)
    return Replica(subprocess.Popen(command, env=environ, cwd=REPOSITORY, stderr=subprocess.PIPE))


def start_server(kind, simulator, stack):
    provider = simulator["tavily"]
    if kind == "bare SDK":
        module = f"{__package__}.bare_http_server"
        return start([sys.executable, "-m", module, provider.base_url, provider.key()], {})
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    store = stack.enter_context(RedisServer(folder)).url if kind == "Redis" else None
    installation = Installation(folder, simulator)
    # Limits too high to reach, but checked and counted on every call.
    installation.configure({"name": "tavily", "local_qps": 100_000, "quota": {"limit": 10**9}}, store=store)
    return start([COMMAND, "--http", "--port", "0"], installation.environ)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=5000, help="for most rows")
    parser.add_argument("--memory-calls", type=int, default=50_000, help="for each store, with 2026 clients")
    options = parser.parse_args()
    print("| Clients | Server | Calls | Searches/s | Of bare | Median s | p99 s | Errors | Resident MB |")
    print("|---|---|--:|--:|--:|--:|--:|--:|---|")
    for era in (MODERN, LEGACY):
        bare_rate = None
        for kind in ("bare SDK", "SQLite", "Redis") if REDIS_SERVER else ("bare SDK", "SQLite"):
            calls = options.memory_calls if era == MODERN and kind != "bare SDK" else options.calls
            with Simulator() as simulator, ExitStack() as stack:
                simulator["tavily"].latency = LATENCY_S
                server = stack.enter_context(start_server(kind, simulator, stack))
                rate, seconds, errors, megabytes = asyncio.run(
                    measure(server, simulator["tavily"], era, calls)
                )
            bare_rate = bare_rate or rate
            percentiles = statistics.quantiles(seconds, n=100)
            print(
                f"| {era} | {kind} | {calls:,} | {rate:.0f} | {rate / bare_rate:.0%} | {percentiles[49]:.2f} "
                f"| {percentiles[98]:.2f} | {errors} | {', '.join(f'{each:.0f}' for each in megabytes)} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
