"""The weekly check of the keyless engines, run against the simulator."""

import pytest

from tests.kit.drift import keyless_engines, verdict
from tests.simulator import Reply
from tests.support.fakes import public_resolver

ENGINES = {f"{engine.name} {engine.role}": engine for engine in keyless_engines()}


async def judged(simulator, name):
    engine = ENGINES[name]
    return await verdict(engine, simulator[engine.name].base_url, resolver=public_resolver)


@pytest.mark.parametrize("name", ENGINES)
async def test_a_usual_reply_is_right(simulator, name):
    found, remark = await judged(simulator, name)
    assert found == "right", remark


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        (Reply(200, {"hits": []}), "misread"),
        (Reply(200, {"results": [{"url": "https://example.com/", "name": "Renamed"}]}), "misread"),
        ("no_results", "misread"),
        ("request_error", "misread"),
        (Reply(404), "misread"),
        ("rate_limited", "unanswered"),
        ("server_error", "unanswered"),
    ],
)
async def test_drift_is_told_from_a_refusal(simulator, fault, expected):
    simulator["keenable"].fail(fault)
    assert (await judged(simulator, "keenable search"))[0] == expected
