"""Uncached searches a second from one HTTP process, beside bare servers and LiteLLM's proxy.

uv run python -m tests.benchmarks.load [--only json|mcp|memory] [--rounds 5] [--no-litellm]
"""

import argparse
import asyncio
import itertools
import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from search_failover_hosts.token_file import TokenFile
from tests.apps.environments import offline_environ, python_with
from tests.benchmarks.stdio_client import clean_environ
from tests.service.caller import LEGACY, MODERN, Caller
from tests.service.servers import REDIS_SERVER, RedisServer, Replica
from tests.simulator import Simulator
from tests.support.installation import COMMAND, REPOSITORY, Installation

CLIENTS = 200
LATENCY_S = 0.2
ROUND_S = 5
MEMORY_READINGS = 5
STORES = ("SQLite", "Redis") if REDIS_SERVER else ("SQLite",)
queries = (f"load test number {number}" for number in itertools.count())


@dataclass
class Contender:
    """A running server, how it is asked, and what has been measured of it."""

    name: str
    process: subprocess.Popen
    url: str
    era: str | None
    """None for JSON."""
    token: str = "none"
    fields: dict = field(default_factory=dict)
    rates: list = field(default_factory=list)
    cpu_ms: list = field(default_factory=list)
    latencies: list = field(default_factory=list)
    errors: Counter = field(default_factory=Counter)

    async def search(self, caller):
        if self.era:
            return await caller.call("search", query=next(queries))
        body = json.dumps({"query": next(queries), "max_results": 8, **self.fields})
        return json.loads(await caller.post("/v1/search", body, f"authorization: Bearer {self.token}\r\n"))

    @property
    def cpu_s(self):
        return sum(psutil.Process(self.process.pid).cpu_times()[:2])

    @property
    def megabytes(self):
        return psutil.Process(self.process.pid).memory_info().rss / 2**20


async def play_round(contender, provider, seconds):
    """Each client sends a new query as soon as its last is answered, until the time is up."""
    latencies = []

    async def client(caller):
        while (began := time.perf_counter()) < start + seconds:
            try:
                reply = await contender.search(caller)
                # A note would mean that the store was left, which is cheaper than using it.
                if len(reply.get("results", ())) != 8 or "note" in reply.get("meta", ()):
                    contender.errors[str(reply.get("meta", {}).get("note", reply))[:200]] += 1
            except (KeyError, ValueError) as error:
                contender.errors[repr(error)] += 1
            latencies.append(time.perf_counter() - began)
            provider.requests.clear()

    async with AsyncExitStack() as stack:
        callers = [
            await stack.enter_async_context(Caller(contender.url, contender.era)) for _ in range(CLIENTS)
        ]
        start, cpu_s = time.perf_counter(), contender.cpu_s
        await asyncio.gather(*map(client, callers))
    # Little's law, which leaves out the idle time of clients that wait for the last to finish.
    contender.rates.append(CLIENTS / statistics.mean(latencies))
    contender.cpu_ms.append(1000 * (contender.cpu_s - cpu_s) / len(latencies))
    contender.latencies.append(latencies)


class Arena:
    """Starts servers that all ask one simulated provider."""

    def __init__(self, stack):
        self._stack = stack
        self._simulator = stack.enter_context(Simulator())
        self.provider = self._simulator["tavily"]
        self.provider.latency = LATENCY_S

    def bare(self, name, era):
        command = [sys.executable, "-m", f"{__package__}.bare_http_server", "mcp" if era else "json"]
        server = self._start([*command, self.provider.base_url, self.provider.key()], clean_environ({}))
        return Contender(name, server.process, server.url, era)

    def ours(self, store, era, *, named_token=False):
        folder = self._folder()
        url = self._stack.enter_context(RedisServer(folder)).url if store == "Redis" else None
        installation = Installation(folder, self._simulator)
        # Limits too high to reach, but checked and counted on every call.
        installation.configure({"name": "tavily", "local_qps": 100_000, "quota": {"limit": 10**9}}, store=url)
        token = TokenFile(folder / "tokens.json").add("load", 10**9) if named_token else "none"
        server = self._start([COMMAND, "--http", "--port", "0"], clean_environ(installation.environ))
        return Contender(store + ", named token" * named_token, server.process, server.url, era, token)

    def litellm(self):
        """One worker, with a master key and no database, log or cache."""
        folder, key = self._folder(), "sk-for-this-benchmark"
        tool = {
            "search_provider": "tavily",
            "api_key": self.provider.key(),
            "api_base": self.provider.base_url,
        }
        config = {
            "search_tools": [{"search_tool_name": "web", "litellm_params": tool}],
            "general_settings": {"master_key": key},
        }
        (folder / "config.yaml").write_text(json.dumps(config))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [python_with("litellm_proxy").with_name("litellm"), "--config", folder / "config.yaml"]
        command += ["--host", "127.0.0.1", "--port", str(port)]
        environ = offline_environ({"LITELLM_LOG": "ERROR", "LITELLM_MODE": "PRODUCTION", "HOME": str(folder)})
        process = self._start(command, environ, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).process
        while process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                url = f"http://127.0.0.1:{port}"
                return Contender("LiteLLM's proxy", process, url, None, key, {"search_tool_name": "web"})
            time.sleep(0.2)
        raise RuntimeError("LiteLLM did not start")

    def _folder(self):
        return Path(self._stack.enter_context(tempfile.TemporaryDirectory()))

    def _start(self, command, environ, stderr=subprocess.PIPE, **options):
        process = subprocess.Popen(command, env=environ, cwd=REPOSITORY, stderr=stderr, **options)
        self._stack.callback(process.communicate)
        self._stack.callback(process.kill)
        return Replica(process)


def compare(arena, contenders, rounds):
    """They take turns. The first contender is the yardstick, and the first round only warms them up."""
    for _ in range(rounds + 1):
        for contender in contenders:
            asyncio.run(play_round(contender, arena.provider, ROUND_S))
    for it in contenders:
        shares = [rate / bare for rate, bare in zip(it.rates[1:], contenders[0].rates[1:], strict=True)]
        costs = [ms / bare for ms, bare in zip(it.cpu_ms[1:], contenders[0].cpu_ms[1:], strict=True)]
        percentiles = statistics.quantiles(itertools.chain(*it.latencies[1:]), n=100)
        print(
            f"| {f'MCP {it.era}' if it.era else 'JSON'} | {it.name} | {statistics.median(it.rates[1:]):.0f} "
            f"| {statistics.median(shares):.0%} ({min(shares):.0%}–{max(shares):.0%}) "
            f"| {statistics.median(it.cpu_ms[1:]):.2f} | {statistics.median(costs):.2f}× "
            f"| {percentiles[49]:.2f} | {percentiles[98]:.2f} "
            f"| {it.errors.total()} | {it.megabytes:.0f} |",
            flush=True,
        )
    for it in contenders:
        for error, count in it.errors.most_common(3):
            print(f"{it.name}: {count} × {error}")


def watch_memory(arena, contender, calls):
    readings = []
    for reading in range(1, MEMORY_READINGS + 1):
        while sum(map(len, contender.latencies)) < calls * reading / MEMORY_READINGS:
            asyncio.run(play_round(contender, arena.provider, ROUND_S))
        readings.append(f"{contender.megabytes:.0f}")
    print(f"{contender.name}, after each fifth of {calls:,} MCP calls: {', '.join(readings)} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["json", "mcp", "memory"])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--memory-calls", type=int, default=50_000)
    parser.add_argument("--no-litellm", action="store_true", help="do not install and run LiteLLM")
    options = parser.parse_args()
    print(
        "| Clients | Server | Searches/s | Of bare | CPU ms each | CPU of bare "
        "| Median s | p99 s | Errors | Resident MB |"
    )
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    if options.only in (None, "json"):
        with ExitStack() as stack:
            arena = Arena(stack)
            contenders = [arena.bare("bare Starlette", None), arena.ours("SQLite", None)]
            contenders += [arena.ours(store, None, named_token=True) for store in STORES]
            compare(arena, contenders + ([] if options.no_litellm else [arena.litellm()]), options.rounds)
    for era in (MODERN, LEGACY) if options.only in (None, "mcp") else ():
        with ExitStack() as stack:
            arena = Arena(stack)
            compare(
                arena, [arena.bare("bare SDK", era), *(arena.ours(it, era) for it in STORES)], options.rounds
            )
    for store in STORES if options.only in (None, "memory") else ():
        with ExitStack() as stack:
            arena = Arena(stack)
            watch_memory(arena, arena.ours(store, MODERN), options.memory_calls)


if __name__ == "__main__":
    main()
