"""Each check of the conformance suites fails for an engine with that fault, and passes for a sound one."""

import asyncio
import json
from contextlib import suppress

import httpx
import pytest
from httpx import Response

from search_failover import (
    ANY_FRESHNESS,
    AuthFailure,
    EngineError,
    FetchEngine,
    Filters,
    Hit,
    Invocation,
    Page,
    PageNotFound,
    ProgramOutput,
    ProgramSearchEngine,
    Prompt,
    Quota,
    QuotaExhausted,
    Rate,
    RateLimited,
    SearchEngine,
    ServerError,
    Usage,
    http_error,
    json_body,
    objects,
    page_error,
    present,
    results_instructions,
    written_hits,
)
from search_failover.testing import (
    FetchConformance,
    ProgramFetchConformance,
    ProgramSearchConformance,
    SearchConformance,
)
from tests.kit.suites import checks, failures

API = "https://api.sound.example/v1"
ITEM = {"url": "https://example.com/a", "title": "A", "date": "2026-09-14"}


class Sound(SearchEngine):
    name = "sound"
    key_variable = "SOUND_API_KEY"
    filters = Filters(ANY_FRESHNESS)

    async def search(self, request, context):
        response = await self.send(context, present(q=request.query, age=request.freshness, key=context.key))
        body = json_body(response)
        if not response.is_success:
            raise self.error(response, body.get("error"), context)
        return self.hits(body)

    async def send(self, context, params):
        return await context.http.get(context.url(API), params=params)

    def error(self, response, message, context):
        return http_error(response, message)

    def hits(self, body):
        return [
            Hit(it.get("url"), it.get("title"), None, it.get("date")) for it in objects(body.get("results"))
        ]


class SoundSuite(SearchConformance):
    engine = Sound()
    answer = Response(200, json={"results": [ITEM]})
    empty = Response(200, json={"results": []})
    errors = ((AuthFailure, Response(401, json={"error": "Bad key"})), (QuotaExhausted, Response(402)))


class SoundFetch(FetchEngine):
    name = "sound"

    async def fetch(self, request, context):
        response = await context.http.post(context.url(API), json={"url": request.url})
        if not response.is_success:
            raise http_error(response)
        return self.page(json_body(response))

    def page(self, body):
        if "status" in body:
            raise page_error(body["status"])
        if "text" not in body:
            raise ServerError("invalid_response")
        return Page(body["text"])


class SoundFetchSuite(FetchConformance):
    engine = SoundFetch()
    answer = Response(200, json={"text": "Words."})
    missing = Response(200, json={"status": 404, "text": "Sorry, gone."})


class SoundProgram(ProgramSearchEngine):
    name = program = "sound"

    def invocation(self, request, context):
        return Invocation(results_instructions("Search.", request, context.now), ["-p", Prompt.TEXT])

    def parse(self, output, request, context):
        return [] if output.stdout == "none" else written_hits(None, output.stdout)


class SoundProgramSuite(ProgramSearchConformance):
    engine = SoundProgram()
    answer = ProgramOutput(0, json.dumps({"items": [ITEM]}), "")
    empty = ProgramOutput(0, "none", "")


def raises(error):
    raise error


async def ignores_base_url(self, context, params):
    return await context.http.get(API, params=params)


def leaves_out(name):
    return lambda self, context, params: Sound.send(
        self, context, {it: params[it] for it in params if it != name}
    )


async def retries(self, context, params):
    response = await Sound.send(self, context, params)
    return response if response.is_success else await Sound.send(self, context, params)


async def swallows_cancellation(self, context, params):
    with suppress(asyncio.CancelledError):
        return await Sound.send(self, context, params)
    return Response(500)


async def shields_its_request(self, context, params):
    return await asyncio.shield(Sound.send(self, context, params))


async def hides_outages(self, context, params):
    with suppress(httpx.TransportError):
        return await Sound.send(self, context, params)
    return Response(200, json={"results": []})


async def is_canned(self, request, context):
    return [Hit(ITEM["url"], "A")]


async def guesses_usage(self, context):
    return Usage(exhausted=not json_body(await context.http.get(context.url(API))).get("credit"))


async def runs_it_itself(self, request, context):
    return []


FACTS = "test_its_facts_are_valid"
ANSWER = "test_an_answer_is_read"
SENDS = "test_it_sends_the_request_and_the_key_to_the_base_url"
BROKEN = "test_a_broken_reply_is_a_failure"
CLASSES = "test_each_error_has_its_class"
USUAL = "test_failures_on_the_way_have_their_usual_class"
CANCEL = "test_it_stops_when_cancelled"
KEY = "test_no_error_holds_the_key"
FILTERS = "test_each_declared_filter_is_sent"
AS_DATA = "test_the_request_reaches_the_program_only_as_data"

SEARCH_FAULTS = [
    (FACTS, "lower-case", {"name": "Sound"}),
    (FACTS, "aliases must be a tuple", {"aliases": "snd"}),
    (FACTS, "languages", {"languages": ("chinese",)}),
    (FACTS, "upper case", {"key_variable": "sound key"}),
    (FACTS, "https address", {"key_url": "sound.example"}),
    (FACTS, "keyless must be", {"keyless": True}),
    (FACTS, "needs a key_variable", {"keyless": "default", "key_variable": None}),
    (FACTS, "must name fields", {"option_variables": {"region": "SOUND_REGION"}}),
    (FACTS, "rates must be a tuple", {"rates": Rate(1, 1)}),
    (FACTS, "quota.type", {"quota": Quota("weekly", 5)}),
    (FACTS, "has no limit", {"quota": Quota(limit=5)}),
    (FACTS, "reset_day", {"quota": Quota("monthly", 5, reset_day=0)}),
    (FACTS, "milliseconds", {"timeout_ms": 10}),
    (FACTS, "search or social", {"role": "fetch"}),
    (FACTS, "filters.freshness", {"filters": Filters(("hour",))}),
    (FACTS, "did you mean opt_in?", {"optin": True}),
    (FACTS, "negative", {"cost": lambda *_: -1}),
    (ANSWER, "not no_results", {"hits": lambda *_: []}),
    (ANSWER, "KeyError", {"hits": lambda self, body: body["items"]}),
    (ANSWER, "1 of 2 hits have no usable URL", {"hits": lambda *_: [Hit(ITEM["url"], "A"), Hit("/b", "B")]}),
    (ANSWER, "no hit has a title", {"hits": lambda *_: [Hit(ITEM["url"])]}),
    (ANSWER, "cannot be read", {"hits": lambda *_: [Hit(ITEM["url"], "A", None, "last Whitsun")]}),
    (SENDS, "sent nothing", {"search": is_canned}),
    (SENDS, "context.url()", {"send": ignores_base_url}),
    (SENDS, "did not send 'conformance'", {"send": leaves_out("q")}),
    (SENDS, "does not send context.key", {"send": leaves_out("key")}),
    (FILTERS, "freshness day", {"send": leaves_out("age")}),
    (FILTERS, "include_domains", {"filters": Filters(include_domains=5)}),
    (FILTERS, "exclude_domains", {"filters": Filters(exclude_domains=5)}),
    (
        "test_an_empty_reply_is_no_results",
        "not server_error",
        {"hits": lambda self, body: Sound.hits(self, body) or raises(ServerError())},
    ),
    (BROKEN, "not no_results", {"hits": lambda self, body: Sound.hits(self, {"results": [], **body})}),
    (CLASSES, "must be read as auth_failure", {"error": lambda *_: ServerError()}),
    (USUAL, "502 page", {"error": lambda *_: AuthFailure()}),
    (USUAL, "refused connection", {"send": hides_outages}),
    (
        USUAL,
        "Retry-After",
        {"error": lambda self, reply, *_: RateLimited() if reply.status_code == 429 else http_error(reply)},
    ),
    ("test_it_never_retries", "after a failure", {"send": retries}),
    (CANCEL, "swallowed", {"send": swallows_cancellation}),
    (CANCEL, "left a task running", {"send": shields_its_request}),
    (CANCEL, "without waiting", {"search": is_canned}),
    (KEY, "put the key in", {"error": lambda self, response, *_: EngineError(str(response.url))}),
    (KEY, "put the key in", {"error": lambda self, _, __, context: EngineError(f"***{context.key[-4:]}")}),
    (KEY, "cut or changed", {"error": lambda self, reply, said, _: http_error(reply, str(said)[:30])}),
    ("test_a_broken_usage_reply_proves_nothing", "exhausted=True", {"usage": guesses_usage}),
]
FETCH_FAULTS = [
    (FACTS, "must be fetch", {"role": "search"}),
    (ANSWER, "no text", {"page": lambda *_: Page("")}),
    (BROKEN, "not ok", {"page": lambda self, body: Page(str(body))}),
    (BROKEN, "not not_found", {"page": lambda *_: raises(PageNotFound())}),
    (USUAL, "a site's failure", {"floor": True}),
    (
        "test_a_missing_page_is_the_fault_of_the_site",
        "not give ok",
        {"page": lambda self, body: Page(body["text"])},
    ),
]
PROGRAM_FAULTS = [
    (BROKEN, "not no_results", {"parse": lambda *_: []}),
    (
        FILTERS,
        "include_domains",
        {"filters": Filters(include_domains=1), "invocation": lambda *_: Invocation("", [])},
    ),
    (AS_DATA, "need Prompt.TEXT", {"invocation": lambda *_: Invocation("", ["-p"])}),
    (AS_DATA, "leave the query", {"invocation": lambda _, asked, __: Invocation(asked.query, [Prompt.FILE])}),
    ("test_it_leaves_running_and_cancelling_to_core", "must not override", {"search": runs_it_itself}),
    (
        "test_no_error_or_argument_holds_the_key",
        "put the key in",
        {"invocation": lambda _, __, context: Invocation("", [context.key, Prompt.FILE])},
    ),
]
FAULTS = [
    *((SoundSuite, *fault) for fault in SEARCH_FAULTS),
    *((SoundFetchSuite, *fault) for fault in FETCH_FAULTS),
    *((SoundProgramSuite, *fault) for fault in PROGRAM_FAULTS),
]


@pytest.mark.parametrize("suite", [SoundSuite, SoundFetchSuite, SoundProgramSuite])
def test_a_sound_engine_passes_every_check(suite):
    assert failures(suite) == {}


@pytest.mark.parametrize(("suite", "check", "words", "changes"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_a_faulty_engine_fails_with_a_message_that_names_the_fault(suite, check, words, changes):
    engine = type("Faulty", (type(suite.engine),), changes)()
    faulty = type("FaultySuite", (suite,), {"engine": engine})()
    with pytest.raises(AssertionError) as failure:
        getattr(faulty, check)()
    assert words in str(failure.value)


def test_a_keyed_engine_cannot_pass_by_listing_no_errors():
    assert list(failures(type("Lazy", (SoundSuite,), {"errors": ()}))) == [CLASSES]


def test_every_check_has_a_fault_that_fails_it():
    suites = (SearchConformance, FetchConformance, ProgramSearchConformance, ProgramFetchConformance)
    assert {check for suite in suites for check in checks(suite)} == {fault[1] for fault in FAULTS}
