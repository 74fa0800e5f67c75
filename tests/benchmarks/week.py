"""A week of five tokens on two replicas, and whether `usage` agrees with the simulator's own counts.

The replicas are two HTTP services in this process. They share a clock that jumps a day at a time, and Redis
if `redis-server` is installed. `--home FOLDER` uses SQLite and keeps it there, for the settings page.
"""

import argparse
import asyncio
import json
import random
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import httpx

from search_failover_hosts.gateways import open_gateway
from search_failover_hosts.server.access import Access
from search_failover_hosts.server.metrics import Metrics
from search_failover_hosts.server.service import Service
from search_failover_hosts.token_file import TokenFile
from tests.service.servers import REDIS_SERVER, RedisServer
from tests.simulator import Simulator
from tests.support.installation import Installation

TOKENS = {"wiki": 8, "support-bot": 5, "ci": 3, "research": 2, "notebook": 1}
"""Each token's share of the calls."""
PRICES = {"brave": 0, "tavily": 0.008, "zhipu": 0.0014}
OUTAGES = {2: ["brave"], 4: ["brave", "tavily"], 5: list(PRICES)}
"""By day, the engines that refuse every request for its last quarter. brave always refuses a few."""
GROUPINGS = ("engine", "token", "day")
_AT_ONCE = 8


async def play_week(installation, calls_a_day, store=None):
    """Plays the week that ends today, and returns the true totals by grouping and name."""
    simulator, chance, days_ago = installation.simulator, random.Random(7), 6
    unlimited = {"min_interval_ms": 0, "quota": {"type": "unbounded"}}
    installation.configure(
        *({"name": name, "price": price, **unlimited} for name, price in PRICES.items()),
        defaults={"hedge": False, "max_results": 1},
        store=store,
    )
    file = TokenFile(installation.home / "tokens.json")
    secrets = {name: file.add(name, None) for name in TOKENS}
    truth = {by: defaultdict(Counter) for by in GROUPINGS}
    noon = datetime.now(UTC).replace(hour=12).timestamp() - time.time()

    def clock():
        return time.time() + noon - days_ago * 86400

    count = partial(_count, truth)

    async def search(replica, token, day, topic):
        headers = {"authorization": f"Bearer {secrets[token]}"}
        reply = await replica.post("/v1/search", json={"query": f"{token} {day} {topic}"}, headers=headers)
        if reply.is_error:
            return count("(none)", token, day, calls=1, failed_calls=1)
        engine, cached = (reply.json()["meta"][name] for name in ("provider_used", "cache_hit"))
        return count(engine, token, day, calls=1, cached=cached, rescued=not cached and engine != "brave")

    gateways = [open_gateway("http", environ=installation.environ, clock=clock) for _ in range(2)]
    replicas = [_client(gateway, file) for gateway in gateways]
    for days_ago in range(6, -1, -1):
        day = str(datetime.fromtimestamp(clock(), UTC).date())
        calls = round(calls_a_day * chance.uniform(0.6, 1.4))
        for done in range(0, calls, _AT_ONCE):
            for name in OUTAGES.get(6 - days_ago, ()) if done + _AT_ONCE > 0.75 * calls else ():
                simulator[name].fail("auth_failure")
            simulator["brave"].fail("request_error", times=chance.choice([0, 0, 1, 2]))
            tokens = chance.choices(list(TOKENS), list(TOKENS.values()), k=_AT_ONCE)
            batch = {(token, chance.randrange(1 + calls // 2)): None for token in tokens}
            await asyncio.gather(*(search(chance.choice(replicas), it, day, n) for it, n in batch))
        for name in PRICES:
            simulator[name].heal()
        # This saves what they have counted before the clock jumps. They open again at the next call.
        for gateway in gateways:
            await gateway.aclose()

    for name, price in PRICES.items():
        for request in simulator[name].searches:
            token, day, _ = request.query.split()
            failed = request.status != 200
            count(name, token, day, requests=1, failures=failed, cost=0 if failed else price)
    return truth


def _count(truth, engine, token, day, **amounts):
    for by, name in zip(GROUPINGS, (engine, token, day), strict=True):
        truth[by][name].update(amounts)


def _client(gateway, tokens):
    service = Service(gateway, Access(tokens, None), Metrics(), loopback=True, smart=None, max_calls=100)
    return httpx.AsyncClient(transport=httpx.ASGITransport(service), base_url="http://127.0.0.1")


def figures(rows):
    """Rows by name, without their zeros, so that two sets of them can be compared."""
    return {name: {what: round(n, 6) for what, n in row.items() if n} for name, row in rows.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=1000, help="Calls on an average day.")
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Simulator() as simulator, ExitStack() as stack:
        store = stack.enter_context(RedisServer(folder)).url if REDIS_SERVER and not options.home else None
        installation = Installation(options.home or Path(folder), simulator)
        truth = asyncio.run(play_week(installation, options.calls, store))
        for by in GROUPINGS:
            print(installation.run("usage", "--by", by).stdout)
            rows = json.loads(installation.run("usage", "--by", by, "--json").stdout)["rows"]
            if figures({row.pop("name"): row for row in rows}) != figures(truth[by]):
                raise SystemExit(f"By {by}, the true figures are {figures(truth[by])}")
        print(f"With {'Redis' if store else 'SQLite'}, every figure matches.")


if __name__ == "__main__":
    main()
