"""A plugin's slip never reaches the caller, and an engine is closed with its gateway."""

import inspect
import math

import pytest

import search_failover
from search_failover import EngineError, Gateway, Hit, Page, ThinPage, Usage
from tests.support.clock import virtual_time
from tests.support.fakes import FakeFetch, engine, gateway_with, outcome


class Careless(EngineError):
    def __init__(self):
        pass


class Inventive(EngineError):
    outcome = "on_fire"


@pytest.mark.parametrize(
    ("member", "value"),
    [
        ("usage", {"used": 1}),
        ("usage", "plenty"),
        ("usage", Usage(used=math.nan)),
        ("usage", Usage.model_construct(used="lots", prepaid=[])),
        ("notes", None),
        ("notes", "one sentence"),
        ("notes", [object(), "\x1b[2J\ud800"]),
    ],
)
@virtual_time
async def test_junk_left_in_the_context_spoils_nothing(member, value):
    async def search(self, request, context):
        setattr(context, member, value)
        return [Hit("https://a.example/")]

    async with gateway_with(engine("a", search=search)) as gateway:
        for query in ("one", "two", "one"):
            assert "\x1b" not in (await gateway.search(query)).to_json()
        assert (await gateway.status()).to_json()


@pytest.mark.parametrize(
    "slip",
    [
        ThinPage(Page(None)),
        ThinPage(None),
        Page(7, [], {}, 1.5, "anchors", "many", "forever"),
        Page(None, unchanged=True),
        "text",
        Careless(),
        Inventive(),
    ],
    ids=lambda slip: type(slip).__name__,
)
@virtual_time
async def test_a_fetch_engines_slip_moves_on(slip):
    async def fetch(self, request, context):
        if isinstance(slip, Exception):
            raise slip
        return slip

    async with gateway_with(engine("a", kind=FakeFetch, fetch=fetch), engine("b", kind=FakeFetch)) as gateway:
        assert (await gateway.fetch("https://example.com/")).meta.provider_used == "b"
        assert (
            "fetch failed" in (await outcome(gateway.fetch("https://example.com/", provider="a"))).meta.note
        )


@pytest.mark.parametrize(
    "facts",
    [
        {"cost": lambda *_: math.nan},
        {"cost": lambda *_: -1},
        {"filters_for": lambda *_: None},
        {"timeout_for": lambda *_: "soon"},
        {"missing": lambda *_: 5},
    ],
)
@virtual_time
async def test_a_method_that_returns_junk_stops_no_other_engine(facts):
    async with gateway_with(engine("a", **facts), engine("b")) as gateway:
        assert (await gateway.search("q", freshness="day")).meta.provider_used == "b"
        assert (await gateway.status()).to_json()


@virtual_time
async def test_every_engine_is_closed_even_if_one_fails_to():
    closed = []

    async def aclose(self):
        closed.append(self.name)
        raise RuntimeError

    async with gateway_with(engine("a", aclose=aclose), engine("b", aclose=aclose)):
        pass
    assert closed == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "first", "option"), [("search", "query", "freshness"), ("fetch", "url", "start_index")]
)
def test_the_librarys_signatures_name_every_argument(name, first, option):
    blocking = inspect.signature(getattr(search_failover, name)).parameters
    assert [*inspect.signature(getattr(Gateway, name)).parameters] == ["self", *blocking]
    assert (next(iter(blocking)), blocking[option].default) == (first, None)
    assert not any(
        parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL) for parameter in blocking.values()
    )


async def test_an_unknown_keyword_is_a_type_error():
    with pytest.raises(TypeError, match="fresness"):
        await gateway_with(engine("a")).search("q", fresness="day")
