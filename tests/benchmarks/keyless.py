"""How long a first search takes with no key, when five of the six engines refuse it.

uv run python -m tests.benchmarks.keyless
"""

import json
import statistics
import tempfile
import time
from pathlib import Path

from tests.providers.keyless import ways_of
from tests.providers.rig import KEYLESS
from tests.simulator import Simulator
from tests.support.installation import Installation


def first_search(ways, latency_s):
    """Milliseconds in the call and in the whole command, in a new process with an empty ledger."""
    with Simulator() as simulator, tempfile.TemporaryDirectory() as home:
        installation = Installation(Path(home), simulator)
        installation.configure(*KEYLESS, keys=False)
        for name in KEYLESS:
            simulator[name].latency = latency_s
            if name in ways:
                simulator[name].fail(ways[name])
        began = time.perf_counter()
        meta = json.loads(installation.run("search", "tide tables", "--json").stdout)["meta"]
        whole_ms = (time.perf_counter() - began) * 1000
    assert meta["provider_used"] in set(KEYLESS) - set(ways), meta
    return meta["elapsed_ms"], whole_ms


def five_refusing():
    """Each engine as the survivor, with each way of refusing of each of the others."""
    for survivor in KEYLESS:
        others = {name: ways_of(name) for name in KEYLESS if name != survivor}
        for turn in range(max(map(len, others.values()))):
            yield {name: ways[turn % len(ways)] for name, ways in others.items()}


def main():
    print("| Providers | Runs | Search, median | Search, slowest | Whole command, median |")
    print("|---|---|---|---|---|")
    for label, cases, latency_s in (
        ("All answer at once", [{}] * 10, 0),
        ("Five refuse at once", list(five_refusing()), 0),
        ("Five refuse; every reply takes 50 ms", list(five_refusing()), 0.05),
    ):
        calls, commands = zip(*(first_search(ways, latency_s) for ways in cases), strict=True)
        figures = (statistics.median(calls), max(calls), statistics.median(commands))
        print(f"| {label} | {len(cases)} | {' | '.join(f'{ms:.0f} ms' for ms in figures)} |")


if __name__ == "__main__":
    main()
