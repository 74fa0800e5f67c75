"""The values that pass between callers, core and engines."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer

Role = Literal["search", "fetch", "social"]
Freshness = Literal["day", "week", "month", "year"]
FRESHNESS_DAYS: dict[Freshness, int] = {"day": 1, "week": 7, "month": 30, "year": 365}


@dataclass(frozen=True, slots=True)
class SearchRequest:
    """What an engine is asked, already cut to the limits and filters that it declares."""

    query: str
    max_results: int = 8
    freshness: Freshness | None = None
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    language: str | None = None
    """`zh`, `ja` or `ko` when the query's script shows it."""


@dataclass(frozen=True, slots=True)
class PageRequest:
    url: str


@dataclass(slots=True)
class Hit:
    """One result as the provider sent it. Core checks the types, strips HTML and reads the date."""

    url: Any
    title: Any = None
    snippet: Any = None
    published: Any = None
    source: Any = None


@dataclass(frozen=True, slots=True)
class Page:
    markdown: Any
    """The text; anything else counts as a page with none."""
    title: str | None = None
    url: str | None = None
    """The address after redirects, if known."""
    published: Any = None
    """The date that the page declares, as it spells it."""
    anchors: Mapping[str, int] | None = None
    """Where in `markdown` each of the page's fragments, such as `usage` or `page=12`, begins."""
    pages: int | None = None
    """How many pages a paged document has."""


class Model(BaseModel):
    model_config = ConfigDict(defer_build=True, validate_by_name=True, serialize_by_alias=True)

    def to_json(self) -> str:
        """Compact JSON, without absent fields."""
        return self.model_dump_json(exclude_none=True)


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


class Result(Model):
    title: str
    url: str
    snippet: str | None = None
    published_date: date | None = Field(default=None, alias="publishedDate")
    source: str | None = None


class Step(Model):
    """What became of one engine, or one of its accounts, during a call."""

    provider: str
    outcome: str
    elapsed_ms: int = Field(default=0, alias="elapsedMs")
    account: str | None = None
    detail: str | None = None
    started_ms: int = Field(default=0, exclude=True)


class SourceStatus(Model):
    source: Literal["web", "x"]
    status: Literal["ok", "degraded", "unavailable"]


class Meta(Model):
    provider_used: str | None = None
    fallback_chain: list[Step] = Field(default_factory=list)
    cache_hit: bool = False
    elapsed_ms: int = 0
    stale: bool | None = None
    note: str | None = None
    sources: list[SourceStatus] | None = None
    truncated: bool = Field(default=False, exclude=True)
    winner: Step | None = Field(default=None, exclude=True)

    @model_serializer(mode="wrap")
    def _always_name_the_provider(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {"provider_used": self.provider_used, **serialize(self)}


class SearchReply(Model):
    results: list[Result]
    meta: Meta

    def to_text(self) -> str:
        """As the MCP tool sends it."""
        return self.to_json()


class FetchReply(Model):
    url: str
    title: str | None = None
    total_chars: int = 0
    next_start_index: int | None = None
    meta: Meta
    content: str = ""

    def to_text(self) -> str:
        """One line of JSON, a blank line, then the Markdown, as the MCP tool sends it."""
        header = self.model_dump_json(exclude={"content"}, exclude_none=True)
        return f"{header}\n\n{self.content}"


@dataclass(frozen=True, slots=True)
class Attempt:
    """A finished request to an engine, as observers see it. It holds no query, URL or key."""

    provider: str
    role: Role
    account: str
    outcome: str
    seconds: float
    hedge: bool


@dataclass(frozen=True, slots=True)
class Call:
    """A finished search or fetch, as observers see it."""

    tool: Literal["search", "fetch"]
    outcome: Literal["ok", "empty", "cached", "stale", "failed"]
    seconds: float
