"""Records an engine's exchanges as vcrpy cassettes, with every key taken out, and replays them."""

import asyncio
import json
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import httpx
from pydantic import SecretStr

from search_failover.models.values import Model, PageRequest, Role, SearchRequest
from search_failover.plugin.discovery import installed_engines
from search_failover.plugin.engine import Context, Engine, FetchEngine, SearchEngine, offers_usage
from search_failover.testing.attempts import Reading, Request, Setup, StandIn, attempt, context_for, with_body

Document = dict[str, Any]
PLACEHOLDER = "SCRUBBED"
_QUERY = "python release notes"
_FEW = 2
# Shorter pieces would match ordinary words, such as a provider's name in a key's prefix.
_PIECE_CHARS = 12
_REST_OF_KEY = r"(?:[\w%+/.=-]|\\/)*"
_ELISION = r"[\w-]{0,24}(?:\*{2,64}|\.{3}|…|\\u2026)[\w-]{0,8}"
_SECRET_FIELD = re.compile(
    r'("(?:\w{0,24}_)?(?:token|accessToken|secret|password|api_?key|email)"\s*:\s*")(?:[^"\\]|\\.)+', re.I
)
_PERSONAL_HEADER = re.compile(
    r"set-cookie|authorization|connection|keep-alive"
    r"|.*-(id|ip|for|ray|key|token|user|email|account|project|organi[sz]ation)"
)


def traces_of(key: str) -> re.Pattern[str]:
    """Matches the key as providers echo it: whole or cut, escaped or in base64, or masked but for its end."""
    spellings = {key, quote(key, safe=""), json.dumps(key)[1:-1].replace("/", r"\/")}
    spellings |= {b64encode(f"{before}{key}".encode()).decode().rstrip("=") for before in ("", ":", "x:")}
    pieces = {
        spelling[start : start + _PIECE_CHARS]
        for spelling in spellings
        for start in range(max(1, len(spelling) - _PIECE_CHARS + 1))
    }
    any_piece = "|".join(map(re.escape, sorted(pieces)))
    return re.compile(f"(?:{any_piece}){_REST_OF_KEY}|{_ELISION}{re.escape(key[-4:])}", re.I | re.A)


class Scrubber:
    """Takes keys and personal details out of replies that are to be published."""

    def __init__(self, keys: Iterable[str], base_url: str | None = None) -> None:
        self._patterns = [traces_of(key) for key in keys if key]
        if base_url:
            site = urlsplit(base_url)
            self._patterns += [re.compile(re.escape(part)) for part in (site.password, site.hostname) if part]

    def text(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(PLACEHOLDER, text)
        return _SECRET_FIELD.sub(rf"\1{PLACEHOLDER}", text)

    def response(self, response: httpx.Response) -> httpx.Response:
        headers = [
            (name.encode(), self.text(value).encode())
            for name, value in response.headers.multi_items()
            if not _PERSONAL_HEADER.fullmatch(name)
        ]
        body = self.text(response.content.decode(errors="surrogateescape"))
        head = httpx.Response(response.status_code, headers=headers)
        return with_body(head, body.encode(errors="surrogateescape"))


class Label(Model):
    """A cassette's `metadata`: where it came from, what was asked, and how it must be read."""

    provenance: str
    engine: str
    role: Role
    keyless: bool = False
    setup: Setup
    outcome: str
    retry_after: float | None = None
    found: list[str] | None = None
    """Absent if the engine misread the replies when they were recorded."""


@dataclass
class Capture:
    """One attempt and the replies that it got, scrubbed."""

    engine: Engine
    keyless: bool
    setup: Setup
    reading: Reading
    replies: list[httpx.Response]
    scrubber: Scrubber

    async def save(self, path: Path, provenance: str, outcome: str) -> None:
        """Write a cassette whose replay passes only if the engine reads it as `outcome`."""
        label = Label(
            provenance=provenance,
            engine=self.engine.name,
            role=self.engine.role,
            keyless=self.keyless,
            setup=self.setup,
            outcome=outcome,
        )
        # The requests are made afresh with a placeholder, which no way of encoding a key can get around.
        replies = list(self.replies)
        with _inserted(path, None) as cassette:
            reading = await _play(self.engine, label, StandIn(lambda _: replies.pop(0)))
        if reading.outcome == outcome and not reading.flaws:
            label.found, label.retry_after = reading.found, reading.retry_after
        _write(path, label, cassette)


async def capture(engine: Engine, setup: Setup, http: httpx.AsyncClient, key: str) -> Capture:
    """Ask the engine once through `http`, and keep what comes back."""
    context = context_for(engine, setup, http, key)
    scrubber = Scrubber([key, *_secret_options(context)], setup.base_url)
    # In the order of the requests, which an engine may send side by side.
    exchanges: dict[httpx.Request, httpx.Response | None] = {}

    async def expect(request: httpx.Request) -> None:
        exchanges[request] = None

    async def keep(response: httpx.Response) -> None:
        await response.aread()
        exchanges[response.request] = scrubber.response(response)

    http.event_hooks["request"].append(expect)
    http.event_hooks["response"].append(keep)
    try:
        reading = await attempt(engine, setup.request, context)
    finally:
        http.event_hooks["request"].remove(expect)
        http.event_hooks["response"].remove(keep)
    replies = [reply for reply in exchanges.values() if reply is not None]
    public = {
        "options": context.options.model_dump(mode="json", exclude_defaults=True),
        "base_url": setup.base_url and f"https://{engine.name}.example",
    }
    return Capture(engine, not key, setup.model_copy(update=public), reading, replies, scrubber)


def replay(path: str | Path, engines: Iterable[Engine] | None = None) -> None:
    """Fail unless the cassette's engine sends exactly its requests and reads its replies as it says.

    The engine is looked for among `engines`, by default the installed ones. Nothing reaches the network.
    """
    import yaml  # type: ignore[import-untyped]

    document = yaml.load(Path(path).read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    label = Label.model_validate(document["metadata"])
    candidates = installed_engines() if engines is None else engines
    engine = next((it for it in candidates if (it.name, it.role) == (label.engine, label.role)), None)
    assert engine, f"{path} is for the {label.role} engine {label.engine!r}, which is not installed"

    player = _Player()
    with _inserted(path, document) as cassette:
        reading = asyncio.run(_play(engine, label, player))
    assert not player.misses, f"{engine.name} sent a request that is not in the cassette: {player.misses[0]}"
    assert cassette.all_played, f"{engine.name} did not send every request in {path}"
    assert reading.outcome == label.outcome, f"{path} must be read as {label.outcome}, not {reading}"
    assert not reading.flaws, f"{path}: {'; '.join(reading.flaws)}"
    if label.found is not None:
        read = reading.found, reading.retry_after
        recorded = label.found, label.retry_after
        assert read == recorded, f"{path} was read as {recorded} when recorded, but now as {read}"


async def _play(engine: Engine, label: Label, provider: StandIn) -> Reading:
    key = "" if label.keyless else PLACEHOLDER
    context = context_for(engine, label.setup, provider.client(engine), key)
    return await attempt(engine, label.setup.request, context)


def _write(path: Path, label: Label, cassette: Any) -> None:
    import yaml
    from vcr.serialize import serialize  # type: ignore[import-untyped]

    metadata = label.model_dump(mode="json", exclude_defaults=True)
    # Written even at their defaults, which may change.
    metadata["setup"] |= label.setup.model_dump(mode="json", include={"now", "timeout"})
    tape = serialize({"requests": cassette.requests, "responses": cassette.responses}, _AsIs)
    style = {"allow_unicode": True, "sort_keys": False, "width": 110}
    text = yaml.safe_dump({"metadata": metadata}, **style) + yaml.safe_dump(
        tape, default_flow_style=None, **style
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")


class _Player(StandIn):
    """A transport that vcrpy answers for. It keeps the misses, since an engine might swallow their errors."""

    def __init__(self) -> None:
        super().__init__(httpx.Response(500))
        self.misses: list[Exception] = []

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            return await super().handle_async_request(request)
        except Exception as miss:
            self.misses.append(miss)
            raise


class _AsIs:
    """A vcrpy serializer that leaves the YAML to us: its own depends on the locale and escapes Chinese."""

    @staticmethod
    def serialize(document: Document) -> Document:
        return document

    deserialize = serialize


@contextmanager
def _inserted(path: str | Path, document: Document | None) -> Iterator[Any]:
    """Have vcrpy play `document`, or record if there is none."""
    import vcr  # type: ignore[import-untyped]
    from vcr.patch import PATCHER_NAMES  # type: ignore[import-untyped]
    from vcr.serialize import deserialize

    class InMemory:
        @staticmethod
        def load_cassette(path: str, serializer: object) -> Any:
            return deserialize(document or {"interactions": []}, _AsIs)

        @staticmethod
        def save_cassette(path: str, cassette: Document, serializer: object) -> None:
            pass

    recorder = vcr.VCR(
        record_mode="none" if document else "all",
        match_on=("method", "uri", "headers", "body"),
        filter_headers=("host", "content-length"),
        skip_patchers=[name for name in PATCHER_NAMES if name != "httpx"],
    )
    recorder.register_persister(InMemory)
    with recorder.use_cassette(str(path)) as cassette:
        yield cassette


def _secret_options(context: Context[Any]) -> list[str]:
    return [value.get_secret_value() for _, value in context.options if isinstance(value, SecretStr)]


@dataclass(frozen=True, slots=True)
class Scenario:
    """One thing to ask a real provider, and what its engine should make of the reply."""

    name: str
    """The cassette's file name, less `.yaml`."""
    purpose: str
    request: Request
    outcomes: tuple[str, ...] = ("ok",)
    """The right readings, best first."""
    wrong_key: bool = False
    may_succeed: bool = False
    """Some providers answer this anyway, which shows nothing about the engine."""


def scenarios(engine: Engine) -> list[Scenario]:
    """The requests that are worth recording for this engine."""
    role = engine.role
    found = _searches(engine) if isinstance(engine, SearchEngine) else _fetches(engine)
    if engine.key_variable:
        name, purpose = f"{role}-auth_failure", f"a {role} request with a made-up key"
        found.append(
            Scenario(name, purpose, found[0].request, ("auth_failure",), wrong_key=True, may_succeed=True)
        )
    if offers_usage(engine):
        found.insert(0, Scenario("usage-ok", "a usage look-up", None))
    return found


def _searches(engine: SearchEngine) -> list[Scenario]:
    role, filters = engine.role, engine.filters
    plain = SearchRequest(_QUERY, _FEW)
    filtered = SearchRequest(
        _QUERY,
        _FEW,
        freshness=filters.freshness[-1] if filters.freshness else None,
        include_domains=("python.org",) if filters.include_domains else (),
    )
    with_filters = Scenario(f"{role}-ok-filters", "a search with filters", filtered, ("ok", "no_results"))
    nonsense = SearchRequest('"qzxjvk wqpfhg 73019482 zzkqxv"', _FEW)
    return [
        Scenario(f"{role}-ok", "a search", plain),
        *([with_filters] if filtered != plain else []),
        Scenario(f"{role}-no_results", "a search for nonsense", nonsense, ("no_results",), may_succeed=True),
    ]


def _fetches(engine: Engine) -> list[Scenario]:
    assert isinstance(engine, FetchEngine)
    page, missing = map(PageRequest, engine.probe_urls)
    return [
        Scenario("fetch-ok", f"a fetch of {urlsplit(page.url).hostname}", page),
        # Not every provider tells the site's status.
        Scenario("fetch-missing-page", "a fetch of a missing page", missing, ("not_found", "request_error")),
    ]
