"""The values that pass between callers, core and engines."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, ClassVar, Literal, NamedTuple

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    InstanceOf,
    SerializerFunctionWrapHandler,
    field_serializer,
    model_serializer,
)

from search_failover.models.notes import Note, in_words
from search_failover.models.outcomes import Outcome

SKIPPED = "skipped:"
Role = Literal["search", "fetch", "social"]
Topic = Literal["news"]
Freshness = Literal["day", "week", "month", "year"]
FRESHNESS_DAYS: dict[Freshness, int] = {"day": 1, "week": 7, "month": 30, "year": 365}


@dataclass(frozen=True, slots=True)
class SearchRequest:
    """A search as an engine receives it, already adapted to the limits and filters that it declares."""

    query: str
    max_results: int = 8
    freshness: Freshness | None = None
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    language: str | None = None
    """An ISO 639-1 code: the one given, or `zh`, `ja` or `ko` when the query's script leaves no doubt."""
    traditional: bool = False
    """Whether the Chinese of `language` is in traditional characters."""
    country: str | None = None
    """An ISO 3166-1 code, such as `GB`."""
    after: date | None = None
    before: date | None = None
    """Both days are included, and `freshness` never comes with either."""
    topic: Topic | None = None
    start_urls: tuple[str, ...] = ()
    """For an engine that `crawls`: `include_domains` as addresses, with scheme, port and path as typed."""

    @property
    def is_narrowed(self) -> bool:
        """Whether a filter excludes some pages. A country or a language only changes their order."""
        return any(
            (self.include_domains, self.exclude_domains, self.freshness, self.after, self.before, self.topic)
        )


@dataclass(frozen=True, slots=True)
class PageRequest:
    """A page that a fetch engine is asked for."""

    url: str
    conditions: tuple[tuple[str, str], ...] = ()
    """The headers of a conditional request, such as `If-None-Match`, for the copy that is cached."""
    with_links: bool = False
    """Whether `Page.links` and `Page.scripts` are wanted."""
    crawling: bool = False
    """The user did not ask for this page itself, so the engine must not pose as a browser to get it."""
    as_image: bool = False
    """Whether `Page.image` is wanted. Only engines that are `on_machine` are asked for one."""
    fragment: str = ""
    """With `as_image`: the place to show, such as `usage` or `page=12`."""


@dataclass(slots=True)
class Hit:
    """One result as the provider sent it. Core checks the types, strips HTML and reads the date."""

    url: Any
    title: Any = None
    snippet: Any = None
    published: Any = None
    source: Any = None


@dataclass(frozen=True, slots=True)
class Caching:
    """How a site allows its page to be cached."""

    max_age_s: float | None = None
    private: bool = False
    """Whether it must stay in this process's memory."""
    no_store: bool = False
    no_stale: bool = False
    conditions: tuple[tuple[str, str], ...] = ()
    """The headers with which the next `PageRequest` revalidates the page."""


class Link(NamedTuple):
    """A link's absolute address, and its words."""

    url: str
    text: str


@dataclass(frozen=True, slots=True)
class Page:
    """A page as a fetch engine read it."""

    markdown: Any
    """The text. A value that is not a string counts as an empty page."""
    title: str | None = None
    url: str | None = None
    """The address after redirects, if known."""
    published: Any = None
    """The date that the page declares, as it spells it."""
    anchors: Mapping[str, int] | None = None
    """Where in `markdown` each of the page's fragments, such as `usage` or `page=12`, begins."""
    pages: int | None = None
    """How many pages a paged document has."""
    caching: Caching = Caching()
    unchanged: bool = False
    """The site answered the request's `conditions` with 304, so there is no text."""
    next_page: str | None = None
    """The absolute address at which the same document or list continues, such as a thread's second page."""
    links: Sequence[Link] | None = None
    """Every link of the page, menus included, if the request was `with_links`."""
    scripts: Sequence[str] = ()
    """The addresses of its scripts, if the request was `with_links`."""
    image: "Image | None" = None
    """A picture of the page, if the request was `as_image`."""


class Model(BaseModel):
    model_config = ConfigDict(defer_build=True, validate_by_name=True, serialize_by_alias=True)

    def to_json(self) -> str:
        """Compact JSON, without absent fields."""
        return self.model_dump_json(exclude_none=True)


class Image(Model):
    """A picture for a model to look at. In JSON, its `data` is in base64."""

    model_config = ConfigDict(val_json_bytes="base64")
    MOST_BYTES: ClassVar[int] = 740_000
    """This keeps it under 1 MB in base64 too."""

    data: bytes = Field(repr=False)
    media_type: str

    @property
    def base64(self) -> str:
        return b64encode(self.data).decode()

    @field_serializer("data", when_used="json")
    def _in_the_standard_alphabet(self, data: bytes) -> str:
        return self.base64


class Usage(Model):
    """What a provider reports about an account."""

    used: float | None = None
    limit: float | None = None
    balance: float | None = None
    unit: str = "credits"
    plan: str | None = None
    detail: str | None = None
    exhausted: bool | None = None
    """True skips the account and False lifts a quota block. None: these figures prove neither."""
    prepaid: float | None = None
    """How many more ordinary searches are already paid for. It replaces the engine's declared quota."""


class Result(Model):
    """One search result, as the caller receives it."""

    title: str
    url: str
    snippet: str | None = None
    published_date: date | None = Field(default=None, alias="publishedDate")
    source: str | None = None
    content: str | None = None
    """The page's best passages, if the search read it."""


class Step(Model):
    """What happened to one engine, or one of its accounts, during a call."""

    provider: str
    outcome: str
    elapsed_ms: int = Field(default=0, alias="elapsedMs")
    account: str | None = None
    detail: str | None = None
    started_ms: int = Field(default=0, exclude=True)
    pause_s: float | None = Field(default=None, exclude=True)
    """The seconds of its cooldown, if known."""
    status: int | None = Field(default=None, exclude=True)
    """The HTTP status of its failure."""
    keyless: bool = Field(default=False, exclude=True)

    @property
    def skipped(self) -> bool:
        return self.outcome.startswith(SKIPPED)

    @property
    def reason(self) -> Outcome:
        return Outcome(self.outcome.removeprefix(SKIPPED))


class SourceStatus(Model):
    source: Literal["web", "x"]
    status: Literal["ok", "degraded", "unavailable"]


class Meta(Model):
    """How a call went: who answered, who was tried first, and the notes."""

    provider_used: str | None = None
    fallback_chain: list[Step] = Field(default_factory=list)
    cache_hit: bool = False
    elapsed_ms: int = 0
    age_s: int | None = None
    stale: bool | None = None
    note: str | None = None
    notes: list[InstanceOf[Note]] = Field(default_factory=list, exclude=True)
    """The sentences of `note`, each as a `Note`."""
    sources: list[SourceStatus] | None = None
    truncated: bool = Field(default=False, exclude=True)
    winner: Step | None = Field(default=None, exclude=True)

    def add_notes(self, notes: list[Note]) -> None:
        """Add to `notes`, and write `note` again."""
        self.notes += notes
        self.note = in_words(self.notes)

    @model_serializer(mode="wrap")
    def _always_name_the_provider(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {"provider_used": self.provider_used, **serialize(self)}


class SearchReply(Model):
    results: list[Result]
    meta: Meta

    def to_text(self) -> str:
        """The text that the MCP tool returns."""
        return self.to_json()


class FetchReply(Model):
    url: str
    title: str | None = None
    published: date | None = None
    pages: int | None = None
    total_chars: int = 0
    next_start_index: int | None = None
    next_page: str | None = None
    """The address at which the site continues this document or list."""
    outline: list[tuple[int, str]] | None = None
    """With the first part of a long page: where its main headings start."""
    columns: list[str] | None = None
    """With a part that begins among a table's rows: the names of its columns."""
    meta: Meta
    content: str = ""
    image: Image | None = None
    """With `format: "image"`: the picture."""
    more: "list[FetchReply] | None" = None
    """The replies for `more_urls`, in order."""

    @property
    def each_page(self) -> "list[FetchReply]":
        """The reply for `url`, and then those for `more_urls`."""
        return [self, *(self.more or ())]

    @property
    def failed(self) -> bool:
        """Whether this page could not be read. A call raises `CallFailed` only if all its pages failed."""
        return self.meta.provider_used is None

    def to_text(self) -> str:
        """For each page, a line of JSON, a blank line and the Markdown, as the MCP tool sends it."""
        apart = {"content", "image", "more"}
        return "\n\n".join(
            f"{page.model_dump_json(exclude=apart, exclude_none=True)}\n\n{page.content}"
            for page in self.each_page
        )


@dataclass(frozen=True, slots=True)
class Attempt:
    """A finished request to an engine, as observers see it. It holds no query, URL or key."""

    provider: str
    role: Role
    account: str
    outcome: str
    seconds: float
    hedge: bool
    requests: int = 1
    """How many times it was sent: 0 if it never left this machine, 2 if it was resent."""
    cost: float = 0
    """An estimate in US dollars, from the engine's price."""


@dataclass(frozen=True, slots=True)
class Call:
    """A finished search or fetch, as observers see it."""

    tool: Literal["search", "fetch"]
    outcome: Literal["ok", "empty", "cached", "stale", "failed"]
    seconds: float
    provider: str | None = None
    """The engine whose answer it gave."""
    rescued: bool = False
    """Whether it was answered after an earlier engine or account failed, was slow or was skipped."""
