from datetime import UTC, date, datetime, timedelta

import pytest

from tests.simulator import Reply
from tests.simulator.protocols.xai import error, response
from tests.social.programs import POST, POST_ID, WRITTEN, sample
from tests.support.fakes import outcome, trail

UNCITED = POST | {"url": f"https://x.com/ada/status/{POST_ID + 7}"}


@pytest.fixture
def xai(installation, simulator):
    installation.configure("xai")
    return simulator["xai"]


async def test_the_request_is_unstored_capped_and_dated(xai, search):
    reply = await search("uv 很快", source="x", freshness="week", max_results=3)
    (sent,) = xai.searches
    since = datetime.now(UTC).date() - timedelta(7)
    assert sent.query == "uv 很快"
    assert sent.json["tools"] == [{"type": "x_search", "from_date": str(since)}]
    assert (sent.json["store"], sent.json["max_turns"]) == (False, 2)
    assert [(result.source, result.published_date) for result in reply.results] == [("x.com", since)] * 3


async def test_a_key_alone_spends_nothing(xai, installation, search):
    others = [engine.name for engine in installation.gateway().engines if engine.name != "xai"]
    (installation.home / "config.json").write_text("{}")
    async with installation.gateway(without=others, refresh_usage=False) as gateway:
        assert (await gateway.status()).chains["social"] == []


async def test_it_stops_at_twenty_searches_a_day(xai, installation, clock):
    async with installation.gateway(clock=clock) as gateway:
        replies = [await outcome(gateway.search(f"query {n}", source="x")) for n in range(21)]
    assert len(xai.searches) == 20
    assert trail(replies[-1]) == ["xai:skipped:quota_local"]


async def test_only_cited_posts_are_kept(xai, search):
    xai.fail(response({"items": [UNCITED, POST]}, [POST_ID, POST_ID + 1]))
    reply = await search(provider="xai")
    assert [(result.url, result.published_date) for result in reply.results] == [
        (POST["url"], WRITTEN.date())
    ]
    assert "1 not shown to be a real post" in reply.meta.note


async def test_prose_yields_its_cited_posts_those_it_mentions_first(xai, search):
    prose = f"Two views:\n- Ada finds it fast.[[1]]({POST['url']})\n- Someone differs: {UNCITED['url']}."
    xai.fail(response(prose, [POST_ID + 1, POST_ID]))
    assert [(result.url, result.snippet) for result in (await search(provider="xai")).results] == [
        (POST["url"], "Ada finds it fast."),
        (f"https://x.com/i/status/{POST_ID + 1}", None),
    ]


async def test_the_recorded_prose_answer_yields_its_posts_and_their_dates(xai, search):
    recorded = sample("xai/x_search_ok.json")
    xai.fail(Reply(200, recorded))
    results = (await search(provider="xai")).results
    citations = recorded["output"][-1]["content"][0]["annotations"]
    assert [result.url for result in results] == [citation["url"] for citation in citations]
    assert results[0].published_date == date(2025, 11, 17)


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        *((name, name) for name in ("no_results", "rate_limited", "request_error", "server_error")),
        ("html", "server_error"),
        (response("I found no posts, but uv is well liked."), "no_results"),
        (response({"items": [UNCITED]}, [POST_ID]), "server_error"),
        (response({"items": [POST]}), "server_error"),
        (response({"items": []}, searched=False), "server_error"),
        (response({"items": [POST]}, [POST_ID], status="incomplete"), "server_error"),
        (response(""), "server_error"),
        (error(401, "unauthenticated:no-credentials", "No credentials"), "auth_failure"),
        (error(403, "permission-denied", "The API key is disabled"), "auth_failure"),
        (
            error(403, "permission-denied", "Content violates usage guidelines. API key ID: 1"),
            "request_error",
        ),
        (error(403, "permission-denied", "This request was refused"), "request_error"),
        (Reply(403, "<html>Blocked</html>"), "server_error"),
        (Reply(429, '"You are out of credits"'), "quota_exhausted"),
        (Reply(402, {"error": {"message": "Pay"}}), "quota_exhausted"),
    ],
)
async def test_each_reply_has_its_class(fault, expected, xai, search):
    xai.fail(fault)
    assert trail(await search(provider="xai")) == [f"xai:{expected}"]


@pytest.mark.parametrize(
    ("status", "name", "expected"),
    [
        (400, "bad_key", "auth_failure"),
        (403, "no_credits", "quota_exhausted"),
        (429, "credits_spent", "quota_exhausted"),
    ],
)
async def test_a_recorded_error_has_its_class_and_names_no_team(status, name, expected, xai, search):
    xai.fail(Reply(status, sample(f"xai/error_{status}_{name}.json")))
    reply = await search(provider="xai")
    assert trail(reply) == [f"xai:{expected}"]
    assert "team" not in reply.to_json()
