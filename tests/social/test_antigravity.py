import json

import pytest

from tests.social.programs import PAGE, POST, WRITTEN, agy_reply, needs_an_executable, sample
from tests.support.fakes import outcome, trail

pytestmark = needs_an_executable
LOGIN = "Authentication required. Visit https://accounts.example/auth?state=one-time"
ARTICLE = {"read": True, "title": "uv", "content": "# uv\n\nAn extremely fast package manager."}


def model_error(message):
    return {"stderr": f"AGY_ERROR: {json.dumps({'short_error': message})}\n", "exit_code": 3}


def denied(action):
    return {"denied_actions": [{"action": action}]}


async def test_a_search_keeps_no_claim_that_it_cannot_check(agy, search):
    invented = [
        PAGE | {"url": "https://docs.example/guides/..."},
        POST | {"url": f"https://x.com/a/status/{2**63 - 1}"},
    ]
    agy.prints(agy_reply({"items": [PAGE | {"published_at": "2026-01-01"}, *invented, POST]}))
    reply = await search(freshness="year")
    assert [(result.url, result.published_date) for result in reply.results] == [
        (PAGE["url"], None),
        (POST["url"], WRITTEN.date()),
    ]
    assert "A model wrote" in reply.meta.note
    assert "cannot be checked" in reply.meta.note


async def test_domains_are_asked_for_and_enforced(agy, search):
    agy.prints(agy_reply({"items": [PAGE | {"url": "https://other.example/"}, PAGE]}))
    assert [result.url for result in (await search(include_domains="docs.example")).results] == [PAGE["url"]]
    assert "only these sites: docs.example" in agy.runs[0]["prompt"]


async def test_permissions_stay_on_unless_the_user_opts_out(agy, installation, search):
    await search()
    installation.configure({"name": "antigravity", "options": {"auto_approve": True, "model": "gemini-9"}})
    await search()
    usual, chosen = (run["flags"] for run in agy.runs)
    assert set(chosen) - set(usual) == {"--dangerously-skip-permissions", "--model"}
    assert "--disable-slash-commands" in usual


async def test_it_is_asked_only_when_the_other_engines_fail(agy, installation, simulator, search):
    installation.configure("tavily", "antigravity")
    simulator["tavily"].fail("no_results", times=1)
    assert trail(await search()) == ["tavily:no_results"]
    assert not agy.runs
    simulator["tavily"].fail("quota_exhausted")
    assert (await search()).meta.provider_used == "antigravity"


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ({"stdout": agy_reply({"items": [PAGE]}), "stderr": "RESOURCE_EXHAUSTED, retrying"}, None),
        ({"stdout": agy_reply(None, response=f"Here: {json.dumps({'items': [PAGE]})}")}, None),
        ({"stdout": agy_reply({"items": []})}, "no_results"),
        (model_error("RESOURCE_EXHAUSTED (code 429): try later"), "rate_limited"),
        (model_error("UNAVAILABLE (code 503)"), "server_error"),
        ({"stdout": {"status": "ERROR", "error": "Individual quota reached."}}, "quota_exhausted"),
        ({"stdout": agy_reply({"items": []}, finished_reason="print_timeout")}, "timeout"),
        (
            {"stdout": {"status": "ERROR", "error": 'unknown model "gemini-0"'}, "exit_code": 1},
            "request_error",
        ),
        ({"stdout": agy_reply({"items": [PAGE]}, **denied("search_web"))}, "request_error"),
        ({"stdout": agy_reply({"items": []}, **denied("command"))}, "request_error"),
        ({"stdout": agy_reply({"items": [PAGE]}, status="CANCELED")}, "server_error"),
        ({"stdout": agy_reply({"items": [PAGE | {"url": "see above"}]})}, "server_error"),
        ({"stdout": agy_reply(None, response="A page said: quota reached. Resets in 167h")}, "server_error"),
        ({}, "server_error"),
        ({"stdout": "Segmentation fault \udcff", "exit_code": 139}, "server_error"),
    ],
)
async def test_each_ending_has_its_class(script, outcome, agy, search):
    agy.prints(**script)
    assert trail(await search()) == ([f"antigravity:{outcome}"] if outcome else [])
    await agy.left_nothing()


@pytest.mark.parametrize(
    ("name", "exit_code", "outcome", "words"),
    [
        ("signed_out", 1, "auth_failure", "run `agy` once"),
        ("stderr_expired_login", 3, "auth_failure", "run `agy` once"),
        ("stderr_quota", 3, "quota_exhausted", "resets in 1h20m9s"),
        ("tool_denied", 0, "request_error", "permissions.allow"),
        ("schema_ok", 0, "server_error", "invalid_response"),
    ],
)
async def test_recorded_output_has_its_class(name, exit_code, outcome, words, agy, search):
    recorded = sample(f"antigravity/{name}.json")
    if name.startswith("stderr"):
        agy.prints(stderr=f"AGY_ERROR: {json.dumps(recorded)}\n", exit_code=exit_code)
    else:
        agy.prints(recorded, stderr=LOGIN if name == "signed_out" else "", exit_code=exit_code)
    reply = await search()
    assert trail(reply) == [f"antigravity:{outcome}"]
    assert words in reply.meta.note
    assert "https://" not in reply.to_json()
    await agy.left_nothing()


@pytest.mark.parametrize(("reset", "seconds"), [("94h19m9s", 339_549), ("2h", 7200), ("3m20.5s500ms", 201)])
async def test_a_spent_quota_rests_until_the_stated_reset(reset, seconds, agy, installation, clock):
    agy.prints(**model_error(f"RESOURCE_EXHAUSTED (code 429): Individual quota reached. Resets in {reset}."))
    async with installation.gateway(clock=clock) as gateway:
        assert trail(await outcome(gateway.search("uv"))) == ["antigravity:quota_exhausted"]
        agy.prints(agy_reply({"items": [PAGE]}))
        clock.advance(seconds - 20)
        assert trail(await outcome(gateway.search("uv"))) == ["antigravity:skipped:quota_exhausted"]
        clock.advance(20)
        assert (await gateway.search("uv")).results
    assert len(agy.runs) == 2


async def test_a_fetched_page_says_that_a_model_copied_it(agy, fetch):
    agy.prints(agy_reply(ARTICLE))
    reply = await fetch()
    assert (reply.title, reply.content) == (ARTICLE["title"], ARTICLE["content"])
    assert "A model copied" in reply.meta.note
    assert agy.runs[0]["prompt"].endswith('\n"https://docs.example/uv"')


@pytest.mark.parametrize(
    ("printed", "words"),
    [
        (agy_reply(ARTICLE, **denied("read_url")), 'add "read_url(*)" to permissions.allow'),
        (agy_reply(ARTICLE | {"read": False}), "could not read the page"),
        (agy_reply(None, response="I think that page is about uv."), "no usable answer"),
    ],
)
async def test_a_page_that_was_not_read_is_never_content(printed, words, agy, fetch):
    agy.prints(printed)
    reply = await fetch()
    assert not reply.content
    assert words in reply.meta.note


async def test_a_signed_url_is_never_handed_over(agy, fetch):
    reply = await fetch("https://files.example/report?X-Amz-Signature=0123456789abcdef")
    assert "never sent to a remote engine" in reply.meta.note
    assert not agy.runs
