"""The checks that every engine must pass. Subclass a suite as `TestSomething`, and pytest runs them."""

import asyncio
import copy
import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, ClassVar
from urllib.parse import unquote_plus

import httpx

from search_failover.models.errors import AuthFailure, EngineError, PageError
from search_failover.models.outcomes import ACCOUNT_FAULTS
from search_failover.models.values import PageRequest, SearchRequest
from search_failover.plugin.engine import Context, Engine, SearchEngine, Traits, offers_usage
from search_failover.plugin.programs import Invocation, ProgramOutput, Prompt
from search_failover.plugin.validation import fact_mistakes
from search_failover.testing.attempts import (
    Reading,
    Reply,
    Request,
    Setup,
    StandIn,
    attempt,
    context_for,
    response_to,
    with_body,
)
from search_failover.testing.cassettes import traces_of
from search_failover.text.redaction import Redactor

BASE_URL = "https://provider.invalid/base"
_PORTAL = "<!DOCTYPE html><html><body><h1>Sign in to this network</h1></body></html>"
_BROKEN: dict[str, httpx.Response] = {
    "a Wi-Fi portal's page": httpx.Response(200, html=_PORTAL),
    "an empty body": httpx.Response(200),
    "JSON that is cut off": httpx.Response(200, content=b'{"results": [{"url": "https://exa'),
    "an empty JSON object": httpx.Response(200, json={}),
    "JSON of another shape": httpx.Response(200, json={"message": "We will be back soon"}),
    "JSON null": httpx.Response(200, content=b"null"),
}
_BAD_GATEWAY = httpx.Response(502, html="<html><body><h1>502 Bad Gateway</h1></body></html>")
_TOO_MANY = httpx.Response(429, headers={"Retry-After": "77"}, text="Too Many Requests")
_TURNS_TO_STOP = 100
_BROKEN_OUTPUTS = {
    "no output": ProgramOutput(0, "", ""),
    "prose": ProgramOutput(0, "Let me look into that for you.", ""),
    "JSON that is cut off": ProgramOutput(0, '{"items": [{"url": "https://exa', ""),
    "an empty JSON object": ProgramOutput(0, "{}", ""),
    "a crash": ProgramOutput(139, "", "Segmentation fault"),
}


class _Checks(ABC):
    """The checks that hold however an engine reaches its provider."""

    # Replies are read from the class, so that one that is a function does not become a method.
    engine: ClassVar[Engine]
    answer: ClassVar[Any]
    """The reply when all goes well."""
    errors: ClassVar[Sequence[tuple[type[EngineError], Any]]] = ()
    """Each failure that the provider documents, after the class that it must be raised as."""
    options: ClassVar[Mapping[str, Any]] = {}
    key: ClassVar[str] = "k3y-7Qm2Xv9Lp4Rt8Zw1Nc6Hb5Jd0Fs"
    """Set a made-up key of another shape if the engine takes keys apart."""
    keyless: ClassVar[bool] = False
    """Set this in a second suite for an engine that also works without a key."""
    request: ClassVar[SearchRequest | PageRequest]

    def test_its_facts_are_valid(self) -> None:
        mistakes = fact_mistakes(self.engine)
        assert not mistakes, "; ".join(mistakes)
        cost = self.engine.cost(self.request, self.engine.options.model_validate(self.options))
        assert cost >= 0, "cost must not be negative"

    def test_an_answer_is_read(self) -> None:
        self._expect("ok", type(self).answer, "`answer`")

    def test_each_error_has_its_class(self) -> None:
        if self._has_key:
            assert AuthFailure in dict(self.errors), "`errors` needs the reply to a wrong key, an AuthFailure"
        for number, (kind, reply) in enumerate(self.errors):
            reading = self._expect(kind.outcome, reply, f"errors[{number}]")
            raised = type(reading.error).__name__
            assert isinstance(reading.error, kind), f"errors[{number}] must be {kind.__name__}, not {raised}"

    @abstractmethod
    async def _ask(self, reply: Any, request: Request, key: str) -> tuple[Reading, list[str]]:
        """What the engine makes of `reply`, and each thing that it sent, spelled out."""

    @abstractmethod
    def _broken_replies(self) -> Mapping[str, Any]: ...

    @property
    def _has_key(self) -> bool:
        return bool(self.engine.key_variable) and not self.keyless

    @property
    def _subject(self) -> str:
        return self.request.query if isinstance(self.request, SearchRequest) else self.request.url

    def _run(self, reply: Any, request: Request, key: str = "") -> tuple[Reading, list[str]]:
        return asyncio.run(self._ask(reply, request, (key or self.key) if self._has_key else ""))

    def _read(self, reply: Any) -> Reading:
        return self._run(reply, self.request)[0]

    def _sent(self, request: Request = None, key: str = "") -> list[str]:
        return self._run(type(self).answer, request or self.request, key)[1]

    def _read_cleanly(self, reply: Any, case: str) -> Reading:
        reading = self._read(reply)
        assert not reading.flaws, f"given {case}, {'; '.join(reading.flaws)}"
        return reading

    def _expect(self, outcome: str, reply: Any, case: str) -> Reading:
        reading = self._read_cleanly(reply, case)
        assert reading.outcome == outcome, f"{case} must be read as {outcome}, not {reading}"
        return reading


class _SearchChecks(_Checks):
    engine: ClassVar[SearchEngine]
    empty: ClassVar[Any]
    """The reply when the provider searched and found nothing."""
    request: ClassVar[SearchRequest] = SearchRequest("conformance")

    def test_an_empty_reply_is_no_results(self) -> None:
        self._expect("no_results", type(self).empty, "`empty`")

    def test_a_broken_reply_is_a_failure(self) -> None:
        for case, reply in self._broken_replies().items():
            self._expect("server_error", reply, case)

    def test_each_declared_filter_is_sent(self) -> None:
        seen = [self._sent()]
        for declared, request in self._filtered_requests():
            sent = self._sent(request)
            assert sent not in seen, f"it declares {declared}, which makes no difference to what it sends"
            seen.append(sent)

    def _filtered_requests(self) -> Iterator[tuple[str, SearchRequest]]:
        filters = self.engine.filters_for(self.request, self._has_key)
        for freshness in filters.freshness:
            yield f"freshness {freshness}", replace(self.request, freshness=freshness)
        if filters.include_domains:
            yield "include_domains", replace(self.request, include_domains=("example.org",))
        if filters.exclude_domains:
            yield "exclude_domains", replace(self.request, exclude_domains=("example.org",))
        if filters.after:
            yield "after", replace(self.request, after=date(2001, 2, 3))
        if filters.before:
            yield "before", replace(self.request, before=date(2020, 2, 3))
        for topic in filters.topic:
            yield f"topic {topic}", replace(self.request, topic=topic)
        if filters.country:
            yield "country", replace(self.request, country=_one_of(filters.country, "DE"))
        if filters.language:
            yield "language", replace(self.request, language=_one_of(filters.language, "fr"))


class _FetchChecks(_Checks):
    missing: ClassVar[Any]
    """The reply when the page's own site answers 404."""
    request: ClassVar[PageRequest] = PageRequest("https://example.com/article")

    def test_a_missing_page_is_the_fault_of_the_site(self) -> None:
        reading = self._read(type(self).missing)
        assert isinstance(reading.error, PageError), f"`missing` must raise a PageError, not give {reading}"

    def test_a_broken_reply_is_a_failure(self) -> None:
        for case, reply in self._broken_replies().items():
            reading = self._read_cleanly(reply, case)
            moves_on = reading.outcome not in ("ok", "not_found", *ACCOUNT_FAULTS)
            assert moves_on, f"{case} must be read as server_error, not {reading}"


def _one_of(declared: Collection[str] | bool, usual: str) -> str:
    return usual if isinstance(declared, bool) or usual in declared else min(declared)


class _HttpChecks(_Checks):
    """The checks for an engine that calls its provider through `context.http`."""

    @property
    def _on_machine(self) -> bool:
        return Traits.of(self.engine).on_machine

    def test_it_sends_the_request_and_the_key_to_the_base_url(self) -> None:
        sent = self._sent()
        assert sent, "it sent nothing through context.http"
        # A site's own API is sent the ids in a URL, not the URL.
        if not Traits.of(self.engine).first_party:
            assert self._subject in "".join(sent), f"it did not send {self._subject!r}"
        for request in sent if not self._on_machine else ():
            assert request.startswith(BASE_URL), f"{request.split()[0]} did not come from context.url()"
        if self._has_key:
            assert self._sent(key=self.key + "2") != sent, "it does not send context.key"

    def test_failures_on_the_way_have_their_usual_class(self) -> None:
        self._expect("network", _raising(httpx.ConnectError), "a refused connection")
        self._expect("timeout", _raising(httpx.ReadTimeout), "a timeout")
        if self._on_machine:
            for reading in map(self._read, (_BAD_GATEWAY, _TOO_MANY)):
                assert isinstance(reading.error, PageError), f"a site's failure is a PageError, not {reading}"
            return
        self._expect("server_error", _BAD_GATEWAY, "a proxy's 502 page")
        wait = self._expect("rate_limited", _TOO_MANY, "a bare 429").retry_after
        assert wait == 77, "Retry-After must become retry_after; http_error does that"

    def test_it_never_retries(self) -> None:
        for reply in (_BAD_GATEWAY, _TOO_MANY, _raising(httpx.ConnectError)):
            _, sent = self._run(reply, self.request)
            # A site's own API may need several requests for one page, side by side.
            allowed = len(set(sent) & set(self._sent())) if Traits.of(self.engine).first_party else 1
            assert len(sent) <= allowed, "it sent a request after a failure; core does the failover"

    def test_it_stops_when_cancelled(self) -> None:
        asyncio.run(self._cancel_in_flight())

    def test_no_error_holds_the_key(self) -> None:
        failures = [*(reply for _, reply in self.errors), *_BROKEN.values(), _BAD_GATEWAY, _TOO_MANY]
        traces, redactor = traces_of(self.key), Redactor([self.key])
        for reply in (type(self).answer, *failures, _raising(httpx.ConnectError)):
            for text in _shown(self._read(reply)):
                assert not traces.search(text), f"it put the key in {text!r}"
        for reply in failures:
            for text in map(redactor.message, _shown(self._read(_echoing(self.key, reply)))):
                assert not traces.search(text), (
                    f"an echoed key was cut or changed, so core missed it: {text!r}"
                )

    def test_a_broken_usage_reply_proves_nothing(self) -> None:
        for case, reply in _BROKEN.items() if offers_usage(self.engine) else ():
            usage = self._run(reply, None)[0].usage
            assert not usage or usage.exhausted is None, f"{case} gave exhausted={usage.exhausted}"

    async def _cancel_in_flight(self) -> None:
        sent = asyncio.Event()

        async def hang_once(request: httpx.Request) -> httpx.Response:
            if not sent.is_set():
                sent.set()
                await asyncio.Future()
            return _BAD_GATEWAY

        asking = asyncio.create_task(self._ask(hang_once, self.request, "" if self.keyless else self.key))
        asking.add_done_callback(lambda _: sent.set())
        await sent.wait()
        assert asking.cancel(), "it ended without waiting for a reply through context.http"
        await asyncio.wait([asking])
        assert asking.cancelled(), f"it swallowed the cancellation, and gave {asking.result()[0]}"
        for _ in range(_TURNS_TO_STOP):
            await asyncio.sleep(0)
        assert asyncio.all_tasks() == {asyncio.current_task()}, "it left a task running"

    async def _ask(self, reply: Reply, request: Request, key: str) -> tuple[Reading, list[str]]:
        provider, setup = StandIn(reply), Setup(options=dict(self.options), base_url=BASE_URL)
        context = context_for(self.engine, setup, provider.client(self.engine), key)
        reading = await attempt(self.engine, request, context)
        return reading, [
            unquote_plus(f"{it.url} {it.headers.raw} {it.content!r}") for it in provider.requests
        ]

    def _broken_replies(self) -> Mapping[str, httpx.Response]:
        # To an engine on this machine, which has no provider, the others are just what the site holds.
        return {"an empty body": httpx.Response(200)} if self._on_machine else _BROKEN


class SearchConformance(_SearchChecks, _HttpChecks):
    """For a search or social engine. Set `engine`, and `answer`, `empty` and `errors` to `Reply` values."""


class FetchConformance(_FetchChecks, _HttpChecks):
    """For a fetch engine. Set `engine`, and `answer`, `missing` and `errors` to `Reply` values."""


def _shown(reading: Reading) -> list[str]:
    return [str(reading), *map(str, reading.notes)]


def _raising(kind: type[httpx.TransportError]) -> Reply:
    def fail(request: httpx.Request) -> httpx.Response:
        raise kind("no reply", request=request)

    return fail


def _echoing(key: str, reply: Reply) -> Reply:
    """`reply` from a provider that repeats the key in every text, often enough to straddle any cut."""
    echo = f" {key}" * 20

    def repeat(fields: dict[str, Any]) -> dict[str, Any]:
        return {name: value + echo if isinstance(value, str) else value for name, value in fields.items()}

    async def answer(request: httpx.Request) -> httpx.Response:
        response = await response_to(request, reply)
        body = response.read()
        try:
            return with_body(response, json.dumps(json.loads(body, object_hook=repeat)).encode())
        except ValueError:
            return with_body(response, body + echo.encode())

    return answer


class _ProgramChecks(_Checks):
    """The checks for an engine that is a program. The program is never started."""

    def test_the_request_reaches_the_program_only_as_data(self) -> None:
        invocation = self._invocation()
        assert set(invocation.arguments) & set(Prompt), "the arguments need Prompt.TEXT or Prompt.FILE"
        assert self._subject not in repr(invocation), "leave the query or URL out: core adds it, quoted"

    def test_it_leaves_running_and_cancelling_to_core(self) -> None:
        method = "fetch" if self.engine.role == "fetch" else "search"
        inherited = getattr(self.engine, method).__module__ == Invocation.__module__
        assert inherited, f"it must not override {method}; implement invocation and parse"

    def test_no_error_or_argument_holds_the_key(self) -> None:
        replies = [*(reply for _, reply in self.errors), *_BROKEN_OUTPUTS.values()]
        for text in (repr(self._invocation().arguments), *(str(self._read(reply)) for reply in replies)):
            assert not traces_of(self.key).search(text), f"it put the key in {text!r}"

    async def _ask(self, reply: ProgramOutput, request: Request, key: str) -> tuple[Reading, list[str]]:
        sent: list[str] = []

        async def run(invocation: Invocation, subject: str, context: Context[Any]) -> ProgramOutput:
            sent.append(repr(invocation))
            return reply

        engine: Any = copy.copy(self.engine)
        engine._run = run
        return await attempt(engine, request, self._context(key)), sent

    def _broken_replies(self) -> Mapping[str, ProgramOutput]:
        return _BROKEN_OUTPUTS

    def _context(self, key: str) -> Context[Any]:
        http = StandIn(httpx.Response(500)).client(self.engine)
        return context_for(self.engine, Setup(options=dict(self.options)), http, key)

    def _invocation(self) -> Invocation:
        engine: Any = self.engine
        invocation: Invocation = engine.invocation(self.request, self._context(self.key))
        return invocation


class ProgramSearchConformance(_SearchChecks, _ProgramChecks):
    """Set `engine`, and `answer`, `empty` and `errors` to `ProgramOutput` values."""


class ProgramFetchConformance(_FetchChecks, _ProgramChecks):
    """Set `engine`, and `answer`, `missing` and `errors` to `ProgramOutput` values."""
