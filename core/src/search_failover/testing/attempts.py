"""Asks one engine one thing, with no routing around it, and reads its answer as core would."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import httpx
from pydantic import Field

from search_failover.models.errors import EngineError, PageBlocked, PageError
from search_failover.models.values import Hit, Model, Page, PageRequest, SearchRequest, Usage
from search_failover.plugin.engine import Context, Engine, FetchEngine, SearchEngine, Traits
from search_failover.plugin.requests import adapt
from search_failover.plugin.results import Filtered, classify, clean, read_date
from search_failover.text.redaction import Redactor
from search_failover.text.walls import looks_like_wall

Reply = httpx.Response | Callable[[httpx.Request], httpx.Response | Awaitable[httpx.Response]]
"""What a provider sends: one response to every request, or a function of the request."""

Request = SearchRequest | PageRequest | None
"""None asks for the account's usage."""

_UNKNOWN_DATES = ("0001-01-01", "1970-01-01")


class Setup(Model):
    """Everything besides the key that can change what an engine sends."""

    request: Request = None
    options: dict[str, Any] = Field(default_factory=dict)
    base_url: str | None = None
    now: datetime = datetime(2026, 10, 1, 12, tzinfo=UTC)
    timeout: float = 10


@dataclass
class Reading:
    """What an engine made of the provider's replies."""

    found: list[str] = field(default_factory=list)
    """A line for each result, or one for the page or the usage figures."""
    error: EngineError | None = None
    flaws: list[str] = field(default_factory=list)
    """What the engine got wrong, whatever the outcome should have been."""
    notes: list[str] = field(default_factory=list)
    usage: Usage | None = None

    @property
    def outcome(self) -> str:
        return str(self.error.outcome) if self.error else "ok"

    @property
    def retry_after(self) -> float | None:
        return self.error.retry_after if self.error else None

    def __str__(self) -> str:
        return f"{self.outcome} ({self.error.detail})" if self.error and self.error.detail else self.outcome


class StandIn(httpx.MockTransport):
    """Plays the provider, so that nothing reaches the network."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(self._answer)
        self._reply = reply
        self.requests: list[httpx.Request] = []

    def client(self, engine: Engine) -> httpx.AsyncClient:
        client = httpx.AsyncClient(
            transport=self, follow_redirects=Traits.of(engine).on_machine, trust_env=False
        )
        client.headers.clear()  # What is left in a request is the engine's own doing.
        return client

    async def _answer(self, request: httpx.Request) -> httpx.Response:
        self.requests.append(request)
        return await response_to(request, self._reply)


async def response_to(request: httpx.Request, reply: Reply) -> httpx.Response:
    given = reply(request) if callable(reply) else reply
    response = await given if inspect.isawaitable(given) else given
    return with_body(response, response.read())


def with_body(response: httpx.Response, body: bytes) -> httpx.Response:
    """A fresh copy of `response` that holds the decoded `body`."""
    framing = ("content-length", "content-encoding", "transfer-encoding")
    headers = [(name, value) for name, value in response.headers.raw if name.decode().lower() not in framing]
    return httpx.Response(response.status_code, headers=headers, stream=httpx.ByteStream(body))


def context_for(engine: Engine, setup: Setup, http: httpx.AsyncClient, key: str) -> Context[Any]:
    options = engine.options.model_validate(setup.options)
    return Context(http, key, options, setup.now, setup.timeout, setup.base_url)


async def attempt(engine: Engine, request: Request, context: Context[Any]) -> Reading:
    reading = Reading(notes=context.notes)
    try:
        async with asyncio.timeout(context.timeout):
            await _ask(engine, request, context, reading)
    except Exception as raised:
        reading.error = classify(raised)
        if not isinstance(raised, EngineError | httpx.HTTPError | OSError):
            reading.flaws.append(f"it raised {type(raised).__name__} instead of an EngineError")
    return reading


async def _ask(engine: Engine, request: Request, context: Context[Any], reading: Reading) -> None:
    if request is None:
        reading.usage = Usage.model_validate(await engine.usage(context))
        reading.found = [reading.usage.to_json()]
    elif isinstance(request, SearchRequest) and isinstance(engine, SearchEngine):
        sent, notes = adapt(request, engine, context.now, keyed=bool(context.key))
        context.notes += map(str, notes)
        hits = await engine.search(sent, context)
        if isinstance(hits, Sequence) and hits:
            reading.flaws += _flaws_of(hits, request, context.now)
        reading.found = [
            f"{result.url} | {result.title} | {result.published_date or 'undated'}"
            for result in clean(hits, request, Redactor(), context.now)
        ]
    elif isinstance(request, PageRequest) and isinstance(engine, FetchEngine):
        reading.found = [_describe(await engine.fetch(request, context))]
    else:
        raise TypeError(f"{engine.name} cannot take a {type(request).__name__}")


def _describe(page: Page) -> str:
    if not (isinstance(page.markdown, str) and page.markdown.strip()):
        raise PageError("the page has no text")
    if looks_like_wall(page.title, page.markdown):
        raise PageBlocked("bot wall")
    return f"{page.title or 'untitled'} | {len(page.markdown)} characters"


def _flaws_of(hits: Sequence[Hit], request: SearchRequest, now: datetime) -> Iterator[str]:
    """The mistakes in an engine's hits that core would silently correct."""
    outcomes = [_outcome_alone(hit, request, now) for hit in hits]
    if unusable := outcomes.count("server_error"):
        yield f"{unusable} of {len(hits)} hits have no usable URL"
    if outside := outcomes.count(Filtered.outcome):
        yield f"{outside} of {len(hits)} hits are outside the domain filter or the dates"
    if not any(isinstance(hit.title, str) and hit.title for hit in hits):
        yield "no hit has a title"
    dates = [hit.published for hit in hits if hit.published]
    if odd := [day for day in dates if not read_date(day, now) and not str(day).startswith(_UNKNOWN_DATES)]:
        yield f"the date {odd[0]!r:.60} cannot be read"


def _outcome_alone(hit: Hit, request: SearchRequest, now: datetime) -> str:
    try:
        clean([hit], request, Redactor(), now)
    except EngineError as error:
        return error.outcome
    return "ok"
