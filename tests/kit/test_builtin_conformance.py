"""Every built-in engine runs the suite that other authors do."""

import httpx

from search_failover import (
    AuthFailure,
    PageBlocked,
    PageNotFound,
    PageRefused,
    QuotaExhausted,
    RateLimited,
    RequestError,
    ServerError,
    installed_engines,
)
from search_failover.testing import FetchConformance, SearchConformance
from tests.kit.simulated import error_classes, is_simulated, simulated

ENGINES = {(engine.name, engine.role): engine for engine in installed_engines()}
KINDS = {kind.outcome: kind for kind in (AuthFailure, QuotaExhausted, RateLimited, RequestError, ServerError)}


def suite_for(engine):
    name = engine.name
    replies = {
        "answer": simulated(name),
        "empty": simulated(name, "no_results"),
        "missing": simulated(name, "page_not_found"),
        "errors": [(KINDS[outcome], simulated(name, outcome)) for outcome in error_classes(name)],
    }
    base = FetchConformance if engine.role == "fetch" else SearchConformance
    return type(name, (base,), {"engine": engine, **replies})


for (name, role), engine in ENGINES.items():
    if is_simulated(name):
        globals()[f"Test_{name}_{role}"] = suite_for(engine)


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
