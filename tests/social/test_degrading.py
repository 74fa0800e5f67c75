"""Who answers a search about X, and how the reply says so, with a stand-in program and a simulated web."""

import pytest

from search_failover import CallFailed, InvalidRequest
from tests.social.programs import POST
from tests.support.fakes import trail

ABOUT_X = "what are people tweeting about uv"
SECOND_HAND = "second-hand and cannot see inside X"


@pytest.fixture(autouse=True)
def web(grok, installation, simulator):
    installation.configure("tavily", "grok")
    return simulator["tavily"]


def sources(reply):
    return reply.meta.model_dump()["sources"]


def labelled(**statuses):
    return [{"source": source, "status": status} for source, status in statuses.items()]


@pytest.mark.parametrize("query", [ABOUT_X, "推特上怎么说"])
async def test_a_query_about_x_goes_to_x_alone(query, web, search):
    reply = await search(query)
    assert (reply.meta.provider_used, sources(reply)) == ("grok", labelled(x="ok"))
    assert not web.searches


@pytest.mark.parametrize(
    ("query", "arguments"),
    [
        ("dates on x axis", {}),
        ("twitter bootstrap modal", {}),
        ("Mac OS X user guide", {}),
        (ABOUT_X, {"source": "web"}),
        (ABOUT_X, {"include_domains": ["reddit.com"]}),
        (ABOUT_X, {"exclude_domains": ["x.com"]}),
    ],
)
async def test_other_searches_stay_on_the_web(query, arguments, grok, search):
    reply = await search(query, **arguments)
    assert (reply.meta.provider_used, sources(reply)) == ("tavily", None)
    assert not grok.runs


@pytest.mark.parametrize("why", ["missing", "disabled", "web engine forced"])
async def test_with_no_x_engine_the_web_answers_marked_degraded(why, grok, web, installation, search):
    if why == "missing":
        grok.path.unlink()
    installation.configure("tavily", {"name": "grok", "enabled": why != "disabled"})
    reply = await search(ABOUT_X, provider="tavily" if why == "web engine forced" else None)
    assert (reply.meta.provider_used, sources(reply), trail(reply)) == (
        "tavily",
        labelled(web="degraded"),
        [],
    )
    reason = {"missing": "not found on PATH", "disabled": '"enabled": false'}.get(why, "provider=tavily")
    assert SECOND_HAND in reply.meta.note
    assert reason in reply.meta.note
    assert (len(web.searches), grok.runs) == (1, [])


async def test_when_x_dies_mid_run_web_pages_are_not_labelled_x(grok, search):
    grok.prints('{"text": "Searching', exit_code=137)
    reply = await search(ABOUT_X)
    assert (sources(reply), trail(reply)) == (labelled(web="degraded"), ["grok:server_error"])
    assert SECOND_HAND in reply.meta.note
    assert {result.source for result in reply.results} == {None}


async def test_both_gives_pages_and_posts_in_turn(search):
    reply = await search(source="both", max_results=3)
    assert (reply.meta.provider_used, sources(reply)) == ("tavily+grok", labelled(web="ok", x="ok"))
    assert [result.source for result in reply.results] == [None, "x.com", None]


@pytest.mark.parametrize(("why", "chain"), [("missing", []), ("dying", ["grok:server_error"])])
async def test_both_without_x_marks_it_unavailable_and_searches_the_web_once(why, chain, grok, web, search):
    grok.prints('{"text": "Searching', exit_code=137)
    if why == "missing":
        grok.path.unlink()
    reply = await search(source="both", use_cache=False)
    assert (sources(reply), trail(reply)) == (labelled(web="ok", x="unavailable"), chain)
    assert "X could not be searched" in reply.meta.note
    assert (len(web.searches), len(reply.results)) == (1, 8)


async def test_both_without_the_web_still_gives_the_posts(web, search):
    web.fail("server_error")
    reply = await search(source="both")
    assert (sources(reply), trail(reply)) == (labelled(web="unavailable", x="ok"), ["tavily:server_error"])
    assert [result.url for result in reply.results] == [POST["url"]]


@pytest.mark.parametrize("source", ["x", "both"])
async def test_a_forced_x_engine_that_fails_spends_nobody_elses_quota(source, grok, web, installation):
    grok.prints(exit_code=1)
    async with installation.gateway() as gateway:
        with pytest.raises(CallFailed) as failure:
            await gateway.search("uv", provider="grok", source=source)
    assert labelled(x="unavailable")[0] in sources(failure.value.reply)
    assert not web.searches


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"provider": "grokk"}, "grokk"),
        ({"source": "reddit"}, "source cannot be 'reddit'"),
        ({"provider": "grok", "source": "web"}, "grok searches X, not the web"),
    ],
)
async def test_a_bad_value_is_named_and_nothing_runs(arguments, words, grok, web, search):
    with pytest.raises(InvalidRequest, match=words):
        await search(**arguments)
    assert not (web.searches or grok.runs)
