"""The checks that every engine must pass. Subclass one as `TestSomething`, and pytest runs them."""

import asyncio
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar
from urllib.parse import unquote_plus

import httpx

from search_failover.errors import AuthFailure, EngineError, PageError
from search_failover.ledger.cooling import ACCOUNT_FAULTS
from search_failover.models import PageRequest, SearchRequest
from search_failover.plugin.engine import Engine, FetchEngine, SearchEngine
from search_failover.testing.attempts import (
    Reading,
    Reply,
    Request,
    Setup,
    StandIn,
    attempt,
    context_for,
    is_floor,
    response_to,
    with_body,
)
from search_failover.testing.facts import fact_mistakes
from search_failover.testing.scrubbing import traces_of
from search_failover.text.redaction import Redactor
from search_failover.usage import offers_usage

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


class _Conformance:
    # Replies are read from the class, so that one that is a function does not become a method.
    engine: ClassVar[Engine]
    answer: ClassVar[Reply]
    """The provider's reply when all goes well."""
    errors: ClassVar[Sequence[tuple[type[EngineError], Reply]]] = ()
    """Each failure that the provider documents, after the class that it must be raised as."""
    options: ClassVar[Mapping[str, Any]] = {}
    key: ClassVar[str] = "k3y-7Qm2Xv9Lp4Rt8Zw1Nc6Hb5Jd0Fs"
    """Set a made-up key of another shape if the engine takes keys apart."""
    request: ClassVar[SearchRequest | PageRequest]

    def test_its_facts_are_valid(self) -> None:
        mistakes = fact_mistakes(self.engine)
        assert not mistakes, "; ".join(mistakes)
        cost = self.engine.cost(self.request, self.engine.options.model_validate(self.options))
        assert cost >= 0, "cost must not be negative"

    def test_an_answer_is_read(self) -> None:
        self._expect("ok", type(self).answer, "`answer`")

    def test_it_sends_the_request_and_the_key_to_the_base_url(self) -> None:
        requests = self._requests()
        assert requests, "it sent nothing through context.http"
        asked = self.request.query if isinstance(self.request, SearchRequest) else self.request.url
        assert asked in _spelled(requests), f"it did not send {asked!r}"
        if not is_floor(self.engine):
            for request in requests:
                assert str(request.url).startswith(BASE_URL), f"{request.url.host} is not from context.url()"
        if self.engine.key_variable:
            other = self._requests(key=self.key[:-4] + self.key[-4:][::-1].swapcase())
            assert _spelled(other) != _spelled(requests), "it does not send context.key"

    def test_a_broken_reply_is_a_failure(self) -> None:
        for case, reply in _BROKEN.items():
            self._expect("server_error", reply, case)

    def test_each_error_has_its_class(self) -> None:
        if self.engine.key_variable:
            assert AuthFailure in dict(self.errors), "`errors` needs the reply to a wrong key, an AuthFailure"
        for number, (kind, reply) in enumerate(self.errors):
            reading = self._expect(kind.outcome, reply, f"errors[{number}]")
            raised = type(reading.error).__name__
            assert isinstance(reading.error, kind), f"errors[{number}] must be {kind.__name__}, not {raised}"

    def test_failures_on_the_way_have_their_usual_class(self) -> None:
        self._expect("server_error", _BAD_GATEWAY, "a proxy's 502 page")
        self._expect("network", _raising(httpx.ConnectError), "a refused connection")
        self._expect("timeout", _raising(httpx.ReadTimeout), "a timeout")
        wait = self._expect("rate_limited", _TOO_MANY, "a bare 429").retry_after
        assert wait == 77, "Retry-After must become retry_after; http_error does that"

    def test_it_never_retries(self) -> None:
        for reply in (_BAD_GATEWAY, _TOO_MANY, _raising(httpx.ConnectError)):
            assert len(self._requests(reply)) <= 1, (
                "it sent a request after a failure; core does the failover"
            )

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
            usage = asyncio.run(self._attempt(StandIn(reply), None, self.key)).usage
            assert not usage or usage.exhausted is None, f"{case} gave exhausted={usage.exhausted}"

    async def _cancel_in_flight(self) -> None:
        sent = asyncio.Event()

        async def hang_once(request: httpx.Request) -> httpx.Response:
            if not sent.is_set():
                sent.set()
                await asyncio.Future()
            return _BAD_GATEWAY

        asking = asyncio.create_task(self._attempt(StandIn(hang_once), self.request, self.key))
        asking.add_done_callback(lambda _: sent.set())
        await sent.wait()
        assert asking.cancel(), "it ended without waiting for a reply through context.http"
        await asyncio.wait([asking])
        assert asking.cancelled(), f"it swallowed the cancellation, and gave {asking.result()}"
        for _ in range(_TURNS_TO_STOP):
            await asyncio.sleep(0)
        assert asyncio.all_tasks() == {asyncio.current_task()}, "it left a task running"

    async def _attempt(self, provider: StandIn, request: Request, key: str) -> Reading:
        setup = Setup(options=dict(self.options), base_url=BASE_URL)
        key = key if self.engine.key_variable else ""
        context = context_for(self.engine, setup, provider.client(self.engine), key)
        return await attempt(self.engine, request, context)

    def _read(self, reply: Reply) -> Reading:
        return asyncio.run(self._attempt(StandIn(reply), self.request, self.key))

    def _requests(
        self, reply: Reply | None = None, request: Request = None, key: str = ""
    ) -> list[httpx.Request]:
        provider = StandIn(reply or type(self).answer)
        asyncio.run(self._attempt(provider, request or self.request, key or self.key))
        return provider.requests

    def _expect(self, outcome: str, reply: Reply, case: str) -> Reading:
        reading = self._read(reply)
        assert not reading.flaws, f"given {case}, {'; '.join(reading.flaws)}"
        assert reading.outcome == outcome, f"{case} must be read as {outcome}, not {reading}"
        return reading


class SearchConformance(_Conformance):
    """For a search or social engine. Set `engine`, `answer`, `empty` and `errors`."""

    engine: ClassVar[SearchEngine]
    empty: ClassVar[Reply]
    """The provider's reply when it searched and found nothing."""
    request: ClassVar[SearchRequest] = SearchRequest("conformance")

    def test_an_empty_reply_is_no_results(self) -> None:
        self._expect("no_results", type(self).empty, "`empty`")

    def test_each_declared_filter_is_sent(self) -> None:
        seen = {_spelled(self._requests())}
        for declared, request in self._filtered_requests():
            sent = _spelled(self._requests(request=request))
            assert sent not in seen, f"it declares {declared}, which makes no difference to what it sends"
            seen.add(sent)

    def _filtered_requests(self) -> Iterator[tuple[str, SearchRequest]]:
        filters = self.engine.filters
        for freshness in filters.freshness:
            yield f"freshness {freshness}", replace(self.request, freshness=freshness)
        if filters.include_domains:
            yield "include_domains", replace(self.request, include_domains=("example.org",))
        if filters.exclude_domains:
            yield "exclude_domains", replace(self.request, exclude_domains=("example.org",))


class FetchConformance(_Conformance):
    """For a fetch engine. Set `engine`, `answer`, `missing` and `errors`."""

    engine: ClassVar[FetchEngine]
    missing: ClassVar[Reply]
    """The provider's reply when the page's own site answers 404."""
    request: ClassVar[PageRequest] = PageRequest("https://example.com/article")

    def test_a_missing_page_is_the_fault_of_the_site(self) -> None:
        reading = self._read(type(self).missing)
        assert isinstance(reading.error, PageError), f"`missing` must raise a PageError, not give {reading}"

    def test_a_broken_reply_is_a_failure(self) -> None:
        # To the floor, which has no provider, any of these is just what the site holds.
        for case, reply in _BROKEN.items() if not self.engine.floor else [("no body", httpx.Response(200))]:
            reading = self._read(reply)
            assert not reading.flaws, f"given {case}, {'; '.join(reading.flaws)}"
            harmless = reading.outcome not in ("ok", "not_found", *ACCOUNT_FAULTS)
            assert harmless, f"{case} must be read as server_error, not {reading}"

    def test_failures_on_the_way_have_their_usual_class(self) -> None:
        if not self.engine.floor:
            super().test_failures_on_the_way_have_their_usual_class()
            return
        for reply in (_BAD_GATEWAY, _TOO_MANY):
            reading = self._read(reply)
            assert isinstance(reading.error, PageError), (
                f"a site's failure must be a PageError, not {reading}"
            )


def _spelled(requests: list[httpx.Request]) -> str:
    return unquote_plus("\n".join(f"{it.url} {it.headers.raw} {it.content!r}" for it in requests))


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
