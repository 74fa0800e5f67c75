"""Every built-in engine runs the suite that other authors do."""

import json

import httpx

from search_failover import (
    AuthFailure,
    PageBlocked,
    PageNotFound,
    PageRefused,
    PageRequest,
    ProgramOutput,
    QuotaExhausted,
    RateLimited,
    RequestError,
    ServerError,
    installed_engines,
)
from search_failover.testing import (
    FetchConformance,
    ProgramFetchConformance,
    ProgramSearchConformance,
    SearchConformance,
)
from tests.kit.simulated import error_classes, is_simulated, simulated, works_without_its_key
from tests.providers.rig import KEYLESS
from tests.social.programs import PAGE, POST, agy_reply, grok_reply

ENGINES = {(engine.name, engine.role): engine for engine in installed_engines()}
KINDS = {kind.outcome: kind for kind in (AuthFailure, QuotaExhausted, RateLimited, RequestError, ServerError)}


def suite_for(engine, *, keyless=False):
    name, faults = engine.name, error_classes(engine.name, keyless=keyless)
    replies = {
        "answer": simulated(name),
        "empty": simulated(name, "no_results"),
        "missing": simulated(name, "page_not_found"),
        "errors": [(KINDS[outcome], simulated(name, fault)) for fault, outcome in faults.items()],
    }
    if getattr(engine, "first_party", False):
        replies["request"] = PageRequest(engine.probe_urls[0])
    base = FetchConformance if engine.role == "fetch" else SearchConformance
    return type(name, (base,), {"engine": engine, "keyless": keyless, **replies})


for (name, role), engine in ENGINES.items():
    if is_simulated(name):
        globals()[f"Test_{name}_{role}"] = suite_for(engine)
    if name in KEYLESS and works_without_its_key(engine):
        globals()[f"Test_{name}_{role}_keyless"] = suite_for(engine, keyless=True)


class TestOfficialOnTheMessagesRoute(suite_for(ENGINES["official", "search"])):
    options = {"route": "messages"}


class TestLocal(FetchConformance):
    engine = ENGINES["local", "fetch"]
    answer = httpx.Response(200, html=f"<title>An article</title><p>{'Some words of an article. ' * 30}</p>")
    missing = httpx.Response(404, html="<h1>Not found</h1>")
    errors = (
        (PageNotFound, httpx.Response(410)),
        (PageBlocked, httpx.Response(403)),
        (
            PageRefused,
            httpx.Response(200, headers={"Content-Type": "image/png"}, content=b"\x89PNG\r\n\x1a\n"),
        ),
    )


def printed(reply, exit_code=0):
    return ProgramOutput(exit_code, json.dumps(reply), "")


class TestGrok(ProgramSearchConformance):
    engine = ENGINES["grok", "social"]
    answer = printed(grok_reply(POST))
    empty = printed(grok_reply())
    errors = (
        (AuthFailure, printed({"type": "error", "message": "Not signed in"}, 1)),
        (QuotaExhausted, printed({"type": "error", "message": "You are out of credits"}, 1)),
        (RateLimited, printed({"type": "error", "message": "Too many requests"}, 1)),
        (RequestError, ProgramOutput(2, "", "error: unexpected argument")),
    )


ANTIGRAVITY_ERRORS = (
    (AuthFailure, ProgramOutput(1, "", "Authentication required")),
    (QuotaExhausted, ProgramOutput(1, "", "Quota reached. Resets in 2h")),
    (RateLimited, ProgramOutput(1, "", "RESOURCE_EXHAUSTED")),
    (RequestError, ProgramOutput(2, "", "flag provided but not defined")),
)


class TestAntigravitySearch(ProgramSearchConformance):
    engine = ENGINES["antigravity", "search"]
    answer = printed(agy_reply({"items": [PAGE]}))
    empty = printed(agy_reply({"items": []}))
    errors = ANTIGRAVITY_ERRORS


class TestAntigravityFetch(ProgramFetchConformance):
    engine = ENGINES["antigravity", "fetch"]
    answer = printed(agy_reply({"read": True, "title": "An article", "content": "Some words."}))
    missing = printed(agy_reply({"read": False, "title": "", "content": ""}))
    errors = ANTIGRAVITY_ERRORS


def test_every_installed_engine_is_held_to_a_suite():
    suites = [value for name, value in globals().items() if name.startswith("Test")]
    # The suites play a provider through `context.http`, which a browser does not use; see tests/browser.
    # Nor does `site`; see tests/site.
    others = {ENGINES["browser", "fetch"], ENGINES["site", "search"]}
    assert {suite.engine for suite in suites} == set(ENGINES.values()) - others
