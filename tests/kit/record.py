"""Records every cassette from the simulator again: `python -m tests.kit.record [FOLDER]`.

Cassettes that `search-failover probe` recorded are left as they are.
"""

import asyncio
import sys
from pathlib import Path

import httpx

from search_failover import installed_engines
from search_failover.testing import Setup, capture, scenarios
from tests.kit.simulated import error_classes, is_simulated, simulated

CASSETTES = Path(__file__).parents[2] / "cassettes"
PROVENANCE = "Recorded from the simulator in tests/simulator, not from the real provider."
FAULTS = {"no_results": "no_results", "not_found": "page_not_found"}
KEY = "the-simulator-takes-this-4f9a1c7e"


def takes(engine):
    """Each cassette's name, request, simulated fault and right outcomes. A `keyless-` one is sent no key."""
    asked = [scenario for scenario in scenarios(engine) if not scenario.wrong_key]
    for scenario in asked:
        yield scenario.name, scenario.request, FAULTS.get(scenario.outcomes[0]), scenario.outcomes
    plain = next(scenario.request for scenario in asked if scenario.request)
    for outcome in error_classes(engine.name):
        yield f"{engine.role}-{outcome}", plain, outcome, (outcome,)
    if engine.key_variable and engine.keyless == "default":
        yield "keyless-ok", plain, None, ("ok",)
        for fault, outcome in error_classes(engine.name, keyless=True).items():
            yield f"keyless-{fault.replace(' ', '-')}", plain, fault, (outcome,)


async def record(folder):
    for path in folder.glob("*/*.yaml"):
        if PROVENANCE in path.read_text(encoding="utf-8"):
            path.unlink()
    for engine in filter(lambda engine: is_simulated(engine.name), installed_engines()):
        base_url = engine.base_url_variable and "https://instance.example"
        for name, request, fault, outcomes in takes(engine):
            if (path := folder / engine.name / f"{name}.yaml").exists():
                continue
            http = httpx.AsyncClient(transport=httpx.MockTransport(simulated(engine.name, fault)))
            setup = Setup(request=request, base_url=base_url)
            keyed = engine.key_variable and not name.startswith("keyless-")
            captured = await capture(engine, setup, http, KEY if keyed else "")
            reading = captured.reading
            assert reading.outcome in outcomes and not reading.flaws, f"{path}: {reading} {reading.flaws}"
            await captured.save(path, PROVENANCE, reading.outcome)


if __name__ == "__main__":
    asyncio.run(record(Path(sys.argv[1]) if sys.argv[1:] else CASSETTES))
