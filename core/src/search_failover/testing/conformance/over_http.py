"""The suites for engines that call their provider through `context.http`."""

import asyncio
import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote_plus

import httpx

from search_failover.models.errors import PageError
from search_failover.plugin.engine import Traits, offers_usage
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
from search_failover.testing.conformance.common import Checks, FetchChecks, SearchChecks
from search_failover.testing.scrubbing import traces_of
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


class _HttpChecks(Checks):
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


class SearchConformance(SearchChecks, _HttpChecks):
    """For a search or social engine. Set `engine`, and `answer`, `empty` and `errors` to `Reply` values."""


class FetchConformance(FetchChecks, _HttpChecks):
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
