"""Time to answer and requests spent under faults, beside web-search-plus-mcp on the same simulated chain.

uv run python -m tests.benchmarks.faults
"""

import itertools
import json
import random
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from shutil import which

import httpx

from tests.benchmarks.stdio_client import StdioClient
from tests.simulator import Reply, Simulator
from tests.support.installation import COMMAND, Installation

PEER = "web-search-plus-mcp==5.1.2"
LATENCY_S = 0.2


class Ours:
    name, tool, count = "search-failover", "search", "max_results"
    paid_fallback = "official"

    def start(self, folder, simulator, one_a_second, second):
        installation = Installation(folder, simulator)
        pace = {"local_qps": 1} if one_a_second else {"min_interval_ms": 0}
        installation.configure(
            {"name": "firecrawl", "quota": {"limit": 10_000}, **pace}, *filter(None, [second])
        )
        return StdioClient([COMMAND], installation.environ)


class Peer:
    name, tool, count = PEER.replace("==", " "), "web_search", "count"
    # It treats every fallback alike, and this is one whose address can be set.
    paid_fallback = "searxng"

    def __init__(self, folder):
        subprocess.run(["uv", "venv", "-q", folder], check=True)
        subprocess.run(["uv", "pip", "install", "-q", "--compile-bytecode", "-p", folder, PEER], check=True)
        self._command = (
            which("web-search-plus-mcp", path=folder / "bin") or folder / "Scripts/web-search-plus-mcp"
        )

    def start(self, folder, simulator, one_a_second, second):
        """It has no setting for a provider's rate limit."""
        routing = {
            "order": "custom",
            "provider_priority": ["firecrawl", *filter(None, [second])],
            "fallback_provider": second or "firecrawl",
        }
        config = {
            "firecrawl": {"api_url": simulator["firecrawl"].base_url + "/v2/search"},
            "auto_routing": routing,
        }
        if second == "searxng":
            config["searxng"] = {"base_url": simulator["searxng"].base_url}
        (folder / "peer.json").write_text(json.dumps(config))
        variables = {
            "WEB_SEARCH_PLUS_CONFIG": str(folder / "peer.json"),
            "WSP_CACHE_DIR": str(folder / "cache"),
            "FIRECRAWL_API_KEY": simulator["firecrawl"].key("a"),
            "SEARXNG_ALLOW_PRIVATE": "1",
        }
        return StdioClient([self._command], variables)


class Run:
    """A fresh server on a fresh chain of Firecrawl, then a second provider."""

    def __init__(self, contender, client, simulator, second):
        self._contender, self._client = contender, client
        self.first, self.second = simulator["firecrawl"], simulator[second or "searxng"]
        self.first.latency = self.second.latency = LATENCY_S

    def search(self, *queries):
        arguments = [{"query": query, self._contender.count: 8} for query in queries]
        answers = self._client.call_together(self._contender.tool, arguments)
        assert all(json.loads(text)["results"] for _, text in answers)
        return answers

    @property
    def requests(self):
        return len(self.first.searches) + len(self.second.searches)


@contextmanager
def fresh(contender, *, one_a_second=False, second="searxng"):
    with (
        tempfile.TemporaryDirectory() as folder,
        Simulator() as simulator,
        contender.start(Path(folder), simulator, one_a_second, second) as client,
    ):
        yield Run(contender, client, simulator, second)


def hang(contender):
    """First provider starts to hang, after 20 healthy calls"""
    with fresh(contender) as run:
        for number in range(20):
            run.search(f"healthy {number}")
        run.first.fail("hang")
        return f"{run.search('hung')[0][0]:.2f} s"


def burst(contender, warm_up=0):
    """Slowest of 20 parallel searches; the first provider allows 1 a second, the second is idle"""
    with fresh(contender, one_a_second=True) as run:
        for number in range(warm_up):
            run.search(f"healthy {number}")
            time.sleep(1)
        run.first.rate_limit = (1, 1.0)
        slowest = max(seconds for seconds, _ in run.search(*(f"burst {number}" for number in range(20))))
        refused = sum(request.status == 429 for request in run.first.searches)
        return f"{slowest:.2f} s, {refused} refused with 429"


def later_burst(contender):
    """The same, once the first provider has answered 8 times"""
    return burst(contender, warm_up=8)


def stalls(contender):
    """Slowest of 48 searches, when one request in eight takes 6 s"""
    with fresh(contender) as run:
        turns = itertools.count(1)
        run.first.latency = lambda: LATENCY_S if next(turns) % 8 else 6
        return f"{max(run.search(f'query {number}')[0][0] for number in range(48)):.2f} s"


def one_blip(contender):
    """Of 20 searches, those sent to a paid fallback after one 502"""
    with fresh(contender, second=contender.paid_fallback) as run:
        run.first.fail(Reply(502, "Bad Gateway"), times=1)
        for number in range(20):
            run.search(f"query {number}")
        return str(len(run.second.searches))


def short_wait(contender):
    """The only provider says `Retry-After: 1`, once"""
    with fresh(contender, second=None) as run:
        run.first.fail(Reply(429, {"success": False}, {"retry-after": "1"}), times=1)
        try:
            return f"answered in {run.search('query')[0][0]:.2f} s"
        except AssertionError:
            return "failed"


def identical(contender):
    """Upstream requests for 20 identical parallel searches"""
    with fresh(contender) as run:
        run.search(*["the same"] * 20)
        return str(run.requests)


def healthy(contender):
    """Upstream requests for 100 healthy searches, log-normal latency"""
    dice = random.Random(1)
    with fresh(contender) as run:
        run.first.latency = lambda: LATENCY_S * dice.lognormvariate(0, 0.6)
        for number in range(100):
            run.search(f"healthy {number}")
        return str(run.requests)


def added_time(contender):
    """Time the gateway adds to a call"""
    with fresh(contender) as run, httpx.Client(trust_env=False) as http:
        through, direct = [], []
        for number in range(40):
            through.append(run.search(f"query {number}")[0][0])
            began = time.perf_counter()
            http.post(
                run.first.base_url + "/v2/search", json={"query": "direct", "limit": 8}
            ).raise_for_status()
            direct.append(time.perf_counter() - began)
        return f"{(statistics.median(through) - statistics.median(direct)) * 1000:.1f} ms"


def reply_size(contender):
    """8-result reply with short snippets"""
    with fresh(contender) as run:
        snippet = "A short snippet that tells the reader what this page is about, in one plain sentence."
        run.first.results = [
            {
                "title": f"An example page title, part {n}",
                "url": f"https://site{n}.example/docs/page",
                "snippet": snippet,
            }
            for n in range(8)
        ]
        return f"{len(run.search('example')[0][1]):,} characters"


def main():
    with tempfile.TemporaryDirectory() as folder:
        contenders = Ours(), Peer(Path(folder, "peer"))
        print(f"| Scenario | {' | '.join(contender.name for contender in contenders)} |\n|---|---|---|")
        for scenario in (
            hang,
            burst,
            later_burst,
            stalls,
            one_blip,
            short_wait,
            identical,
            healthy,
            added_time,
            reply_size,
        ):
            print(f"| {scenario.__doc__} | {' | '.join(map(scenario, contenders))} |", flush=True)


if __name__ == "__main__":
    main()
