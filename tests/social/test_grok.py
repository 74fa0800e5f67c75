import json
from datetime import UTC, datetime, timedelta

import pytest

from search_failover import InvalidRequest
from tests.simulator.protocols.xai import post_id
from tests.social.programs import POST, POST_ID, WRITTEN, grok_reply, sample
from tests.support.fakes import trail


def failure(message):
    return {"stdout": {"type": "error", "message": message}, "stderr": message, "exit_code": 1}


def post_from(moment):
    return POST | {"url": f"https://x.com/ada/status/{post_id(moment)}"}


async def test_a_post_is_dated_by_its_id_and_the_model_cannot_relabel_it(grok, search):
    claims = {"published_at": "2020-01-01", "source": "reuters.com", "score": 0.99}
    link = f"https://mobile.twitter.com/ada/status/{POST_ID}/photo/1?s=20"
    grok.prints(grok_reply(POST | claims | {"url": link}, POST, provider_used="tavily", engine="tavily"))
    reply = json.loads((await search(provider="grok-cli")).to_json())
    assert reply["results"] == [POST | {"publishedDate": str(WRITTEN.date()), "source": "x.com"}]
    assert reply["meta"]["provider_used"] == "grok"
    assert "A model wrote" in reply["meta"]["note"]


async def test_links_that_cannot_be_posts_are_dropped_with_a_note(grok, search):
    links = [
        "https://x.com/ada",
        "https://x.com/ada/status/1234567890123456789",
        f"https://x.com.example/ada/status/{POST_ID}",
        f"https://x.com/ada/status/{'9' * 30}",
        None,
    ]
    future = post_from(datetime.now(UTC) + timedelta(30))
    undated = POST | {"url": "https://x.com/jack/status/20"}
    grok.prints(grok_reply(*(POST | {"url": link} for link in links), "stray", future, POST, undated))
    reply = await search(provider="grok")
    assert [(result.url, result.published_date) for result in reply.results] == [
        (POST["url"], WRITTEN.date()),
        (undated["url"], None),
    ]
    assert "7 not shown to be a real post" in reply.meta.note


async def test_freshness_and_count_are_asked_for_and_enforced(grok, search):
    now = datetime.now(UTC)
    old, *fresh = (post_from(now - timedelta(days)) for days in (9, 1, 2, 3))
    grok.prints(grok_reply(old, *fresh))
    reply = await search(provider="grok", freshness="week", max_results=2)
    assert [result.url for result in reply.results] == [post["url"] for post in fresh[:2]]
    assert "at most 2 items" in grok.runs[0]["prompt"]
    assert f"on or after {now.date() - timedelta(7)}" in grok.runs[0]["prompt"]


async def test_local_tools_are_removed_and_nothing_is_approved_unless_the_user_opts_in(
    grok, installation, search
):
    await search(provider="grok")
    installation.configure({"name": "grok", "options": {"auto_approve": True, "model": "grok-9"}})
    await search(provider="grok")
    usual, chosen = (run["flags"] for run in grok.runs)
    assert not {"--always-approve", "-m"} & set(usual)
    assert (chosen["--always-approve"], chosen["-m"]) == ([], ["grok-9"])
    for flags in (usual, chosen):
        assert {"run_terminal_cmd", "read_file"} <= set(flags["--disallowed-tools"][0].split(","))
        assert {"Bash", "Read", "Write", "MCPTool"} <= set(flags["--deny"])
    assert "score" not in usual["--json-schema"][0]
    assert grok.runs[0]["environ"]["GROK_MEMORY"] == "0"


async def test_the_last_of_several_objects_is_salvaged_from_a_finished_run(grok, search):
    text = json.dumps({"summary": "searching", "items": []}) + json.dumps({"items": [POST]}) + " Done."
    grok.prints(grok_reply(structuredOutput=None, text=text, stopReason="EndTurn"))
    assert [result.url for result in (await search(provider="grok")).results] == [POST["url"]]


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ({"stdout": grok_reply()}, "no_results"),
        (failure("Request failed with status 401"), "auth_failure"),
        (failure("status 403: this requires a Grok subscription"), "auth_failure"),
        (failure("You’ve reached your free Grok Build usage limit (429)"), "quota_exhausted"),
        (failure("status 403: your team is out of credits"), "quota_exhausted"),
        (failure("You’ve hit your team’s rate limit. Buy credits to raise it."), "rate_limited"),
        (failure("status 403: content policy"), "request_error"),
        (failure("The model is temporarily overloaded; request 4011 failed"), "server_error"),
        ({"stderr": "error: unexpected argument '--deny'", "exit_code": 2}, "request_error"),
        ({}, "server_error"),
        ({"stdout": "\udcff\udcfe<html>{{{"}, "server_error"),
        ({"stdout": grok_reply(POST | {"url": "https://news.example/"})}, "server_error"),
        ({"stdout": grok_reply(structuredOutput={"searched": False, "items": []})}, "server_error"),
        (
            {"stdout": grok_reply(structuredOutput=None, text='{"items": []} I hit a rate limit')},
            "server_error",
        ),
        (
            {
                "stdout": grok_reply(
                    structuredOutput=None, text=json.dumps({"items": [POST]}), stopReason="cancelled"
                )
            },
            "server_error",
        ),
    ],
)
async def test_each_ending_has_its_class(script, outcome, grok, search):
    grok.prints(**script)
    assert trail(await search(provider="grok")) == [f"grok:{outcome}"]
    await grok.left_nothing()


@pytest.mark.parametrize(
    ("name", "exit_code", "outcome", "words"),
    [
        ("not_signed_in", 1, "auth_failure", "run `grok login`"),
        ("cancelled_no_structured_output", 0, "server_error", "cancelled"),
        ("text_ok", 0, "server_error", "no usable answer"),
    ],
)
async def test_recorded_output_has_its_class(name, exit_code, outcome, words, grok, search):
    grok.prints(sample(f"grok/{name}.json"), exit_code=exit_code)
    reply = await search(provider="grok")
    assert trail(reply) == [f"grok:{outcome}"]
    assert words in reply.meta.note
    await grok.left_nothing()


async def test_it_is_out_until_signed_in_wherever_grok_home_says(grok, installation, search, tmp_path):
    installation.environ |= {"GROK_HOME": str(tmp_path / "elsewhere"), "XAI_API_KEY": "xai-metered"}
    with pytest.raises(InvalidRequest, match="not signed in; run `grok login`"):
        await search(provider="grok")
    (tmp_path / ".grok").rename(tmp_path / "elsewhere")
    assert (await search(provider="grok")).results
