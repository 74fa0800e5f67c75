import asyncio
from contextlib import suppress
from dataclasses import replace

import httpx
import pytest
import vcr

from search_failover import ProgramEngine, installed_engines
from search_failover.hosting import Traits
from search_failover.testing import replay
from tests.kit.record import CASSETTES, takes

ENGINES = installed_engines()
TAVILY = next(engine for engine in ENGINES if (engine.name, engine.role) == ("tavily", "search"))
SUCCESS = CASSETTES / "tavily" / "search-ok.yaml"
PATHS = sorted(CASSETTES.glob("*/*.yaml"))


@pytest.mark.parametrize("path", PATHS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_the_engine_sends_what_was_recorded_and_reads_the_reply(path):
    replay(path, ENGINES)


def test_every_http_engine_has_a_cassette_for_success_empty_and_each_error_class():
    over_http = [it for it in ENGINES if not isinstance(it, ProgramEngine) and not Traits.of(it).on_machine]
    wanted = {CASSETTES / engine.name / f"{name}.yaml" for engine in over_http for name, *_ in takes(engine)}
    assert wanted - set(PATHS) == set(), "run `python -m tests.kit.record`"


def test_plain_vcrpy_can_play_a_cassette():
    with (
        vcr.use_cassette(SUCCESS, record_mode="none"),
        httpx.Client(transport=httpx.MockTransport(None)) as http,
    ):
        assert len(http.post("https://api.tavily.com/search").json()["results"]) == 2


def changed(search):
    return [type("Changed", (type(TAVILY),), {"search": search})()]


async def sends_another_body(self, request, context):
    return await TAVILY.search(replace(request, max_results=3), context)


async def sends_another_header(self, request, context):
    return await TAVILY.search(request, replace(context, key="another"))


async def hides_an_extra_request(self, request, context):
    with suppress(Exception):
        await context.http.get("https://api.tavily.com/extra")
    return await TAVILY.search(request, context)


async def sends_nothing(self, request, context):
    await asyncio.sleep(0)
    return []


async def loses_the_dates(self, request, context):
    return [replace(hit, published=None) for hit in await TAVILY.search(request, context)]


async def finds_nothing(self, request, context):
    return (await TAVILY.search(request, context))[:0]


@pytest.mark.parametrize(
    ("search", "words"),
    [
        (sends_another_body, "not in the cassette"),
        (sends_another_header, "not in the cassette"),
        (hides_an_extra_request, "not in the cassette"),
        (sends_nothing, "did not send every request"),
        (loses_the_dates, "but now as"),
        (finds_nothing, "must be read as ok"),
    ],
)
def test_a_replay_fails_when_the_engine_changes(search, words):
    with pytest.raises(AssertionError, match=words):
        replay(SUCCESS, changed(search))


def test_a_miss_is_not_mistaken_for_the_server_error_that_a_cassette_expects():
    with pytest.raises(AssertionError, match="not in the cassette"):
        replay(CASSETTES / "tavily" / "search-server_error.yaml", changed(sends_another_body))
