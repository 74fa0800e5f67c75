"""The base classes of engines, the limits that they declare, and the context that they are given."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager, nullcontext
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict

from search_failover.models.values import (
    FRESHNESS_DAYS,
    Freshness,
    Hit,
    Page,
    PageRequest,
    Role,
    SearchRequest,
    Topic,
    Usage,
)

if TYPE_CHECKING:
    import httpx

QuotaType = Literal["daily", "monthly", "one_time", "unbounded"]
Retention = Literal["disk", "memory", "none"]


@dataclass(frozen=True, slots=True)
class Rate:
    """At most `limit` requests from one account in any `seconds`."""

    limit: int
    seconds: float
    by_cost: bool = False
    """An attempt counts as its `Engine.cost`, for an engine that may make several requests in one."""


@dataclass(frozen=True, slots=True)
class Quota:
    """How much one account may spend, counted in ordinary searches (see `Engine.cost`)."""

    type: QuotaType = "unbounded"
    limit: int | None = None
    reset_day: int = 1
    utc_offset_hours: float | None = None
    """The zone whose midnight starts a day; the user's own if None."""
    per_role: bool = False
    """Whether this role has an allowance of its own instead of sharing the account's."""
    rolling: bool = False
    """For a monthly allowance whose renewal day is unknown: the limit then holds over any 31 days."""


@dataclass(frozen=True, slots=True)
class QueryLimit:
    """The longest query that the provider takes, operators included."""

    chars: int = 400
    words: int | None = None
    non_ascii_weight: int = 1


@dataclass(frozen=True, slots=True)
class Filters:
    """The filters of a `SearchRequest` that an engine can apply.

    Each field holds the values that it accepts, the most domains that it accepts, or True for any value.
    """

    freshness: tuple[Freshness, ...] = ()
    include_domains: int = 0
    exclude_domains: int = 0
    after: bool = False
    before: bool = False
    topic: tuple[Topic, ...] = ()
    country: Collection[str] | bool = False
    language: Collection[str] | bool = False

    def takes(self, name: str, value: Any) -> bool:
        declared = getattr(self, name)
        if isinstance(declared, bool):
            return declared
        return len(value) <= declared if isinstance(declared, int) else value in declared

    def with_one_list(self, request: SearchRequest) -> "Filters":
        """These filters, for a provider that takes domains to include or to exclude but not both."""
        return replace(self, exclude_domains=0) if request.include_domains else self


FILTER_NAMES = tuple(field.name for field in fields(Filters))
ANY_FRESHNESS = tuple(FRESHNESS_DAYS)


class Options(BaseModel):
    """Base for an engine's own settings, `providers[].options` in the config."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass(slots=True)
class Context(Generic[OptionsT]):
    """What an engine may use during one attempt."""

    http: "httpx.AsyncClient"
    key: str = field(repr=False)
    """Empty for keyless use."""
    options: OptionsT
    now: datetime
    """The time in UTC."""
    timeout: float
    """Seconds until core ends the attempt."""
    base_url: str | None = None
    child_environ: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The environment without any key of ours, for engines that are programs."""
    notes: list[str] = field(default_factory=list)
    """Append a sentence to show it in the reply, should this attempt win."""
    usage: Usage | None = None
    """Set this when a reply carries usage figures."""
    retry_after: float | None = None
    """Set this when a reply that worked also names a wait before the next request, in seconds."""
    queued: Callable[[], AbstractContextManager[None]] = field(default=nullcontext, repr=False)
    """`with context.queued():` stops the attempt's clock while it waits for its turn on this machine."""
    guarded_proxy: Callable[[str], AbstractAsyncContextManager[str]] | None = field(default=None, repr=False)
    """For an engine `on_machine` that cannot use `http`: a proxy that guards the loading of one URL."""
    read_page: Callable[[str, Callable[[str], bool]], Awaitable[Page]] | None = field(
        default=None, repr=False
    )
    """For an engine that `crawls`: `await context.read_page(url, allow)` gives a page with its links.

    It goes through the page cache and the address guard. `allow(url)` is called before each real request,
    redirects included, and False refuses it. Failures are raised as a fetch engine raises them.
    """
    call_state: dict[str, Any] = field(default_factory=dict, repr=False)
    """For an engine that `crawls`: what it keeps here is shared by all the queries of one call."""
    refusal: Callable[[str], str | None] | None = field(default=None, repr=False)
    """Set if the user has a policy: it gives the rule that forbids a URL, or None."""
    output_chars: int = 6000
    """The budget of a search's whole reply."""

    @property
    def page_timeout(self) -> float:
        """Seconds to allow a provider for a page, so that a slow site fails as a page, not as the engine."""
        return 0.8 * self.timeout

    def snippet_chars(self, request: SearchRequest) -> int:
        """The most text of one result that the reply has room for, beside its title and URL."""
        return min(max(self.output_chars // request.max_results - 150, 200), 10_000)

    def url(self, usual: str) -> str:
        """The endpoint `usual`, moved under the user's `base_url` if there is one."""
        return self.base_url + urlsplit(usual).path if self.base_url else usual


class Engine(ABC):
    """The facts that describe a provider. It has one engine for each role, and they share accounts."""

    name: ClassVar[str]
    role: ClassVar[Role]
    aliases: ClassVar[tuple[str, ...]] = ()
    position: ClassVar[int] = 500
    """Place in the default order, lowest first."""

    key_variable: ClassVar[str | None] = None
    key_url: ClassVar[str | None] = None
    keyless: ClassVar[Literal["never", "opt_in", "default"]] = "never"
    """Whether an engine with a `key_variable` also works without a key."""
    keyless_position: ClassVar[int | None] = None
    """Replaces `position` while it runs without a key; by default, behind every engine that has one."""
    keyless_rates: ClassVar[tuple[Rate, ...]] = ()
    keyless_quota: ClassVar[Quota] = Quota()
    stored_keys_only: ClassVar[bool] = False
    """Takes no key from its variable, which users set for other programs."""
    base_url_variable: ClassVar[str | None] = None
    """Set by an engine with no host of its own: it is not used until this or `base_url` is set."""

    opt_in: ClassVar[bool] = False
    """Off until the config lists it, and never a hedge: for engines that cost money."""
    on_request: ClassVar[bool] = False
    """Asked only by a call that names it."""
    last_resort: ClassVar[bool] = False
    """On by default, but asked last and never as a hedge: it is paid for, or has a scarce allowance."""
    basic: ClassVar[bool] = False
    """Serves when smart search is off."""
    languages: ClassVar[tuple[str, ...]] = ()
    """Under the default order, a query in one of these puts the engine first."""

    rates: ClassVar[tuple[Rate, ...]] = ()
    quota: ClassVar[Quota] = Quota()
    price: ClassVar[float | None] = None
    """For a paid engine: the US dollars that a request costs when its `cost` is 1."""
    timeout_ms: ClassVar[int | None] = None
    cooldown_max_s: ClassVar[float | None] = None
    usage_interval_s: ClassVar[float] = 5
    """The least time between two usage look-ups of one account."""
    retention: ClassVar[Retention] = "disk"
    """Where the provider's terms let its answers be cached. Those in memory are never served stale."""

    options: ClassVar[type[Options]] = Options
    option_variables: ClassVar[Mapping[str, str]] = {}
    """Option name to the environment variable that supplies its default."""

    def timeout_for(self, options: Any) -> int | None:
        """Override if `timeout_ms` depends on the options."""
        return self.timeout_ms

    def price_for(self, options: Any) -> float | None:
        """Override if `price` depends on the options."""
        return self.price

    def cost(self, request: Any, options: Any) -> float:
        """How much of the quota an attempt takes."""
        return 1

    def missing(self, options: Any, environ: Mapping[str, str]) -> str | None:
        """If something besides a key keeps the engine from running, what the user should do."""
        return None

    async def usage(self, context: Context[Any]) -> Usage:
        """Override only if the provider has a free usage endpoint."""
        raise NotImplementedError

    async def aclose(self) -> None:  # noqa: B027 - most engines hold nothing
        """Release what the engine holds. It may be used again afterwards, in another event loop."""


def offers_usage(engine: Engine) -> bool:
    return type(engine).usage is not Engine.usage


class SearchEngine(Engine):
    """An engine that searches the web, or X if its role is `social`."""

    role: ClassVar[Role] = "search"
    query_limit: ClassVar[QueryLimit] = QueryLimit()
    filters: ClassVar[Filters] = Filters()
    crawls: ClassVar[bool] = False
    """Searches the sites in `start_urls` by reading their pages, through `context.read_page`.

    Unless a call names it, it is asked only about one site, and only after the other free engines.
    """

    def filters_for(self, request: SearchRequest, keyed: bool) -> Filters:
        """Override if `filters` depends on having a key, or if one filter rules out another."""
        return self.filters

    def operators(self, request: SearchRequest, now: datetime) -> str:
        """Filters spelled as query operators. Core appends them whole, shortening the words to fit."""
        return ""

    @abstractmethod
    async def search(self, request: SearchRequest, context: Context[Any]) -> Sequence[Hit]:
        """Return the hits, none only if the provider truly found none, or raise an `EngineError`."""


class FetchEngine(Engine):
    """An engine that reads a page."""

    role: ClassVar[Role] = "fetch"
    on_machine: ClassVar[bool] = False
    """Reads pages from this machine: its client is guarded, and it is trusted with private URLs."""
    first_party: ClassVar[bool] = False
    """Is the API of the very site that it `claims`, so it may be told that site's ids and hashes."""
    leads: ClassVar[bool] = False
    """Is used unless switched off, and is asked first unless the config gives it a place."""
    hedged: ClassVar[bool] = True
    """Whether the next engine starts beside it when it is slow."""
    cooled: ClassVar[bool] = True
    """Whether its failures start a cooldown."""
    renders: ClassVar[bool] = False
    """Runs the page's scripts, which is slow: asked only for a page that came thin or blocked."""
    floor: ClassVar[bool] = False
    """Short for `on_machine` and `leads`, and neither `hedged` nor `cooled`."""
    probe_urls: ClassVar[tuple[str, str]] = ("https://example.com/", "https://example.com/no-such-page")
    """A page and a missing one, for `probe`. Override them along with `claims`."""

    def claims(self, url: str) -> bool:
        """Override to be asked only for some URLs."""
        return True

    def advice(self, url: str, outcomes: Mapping[str, str]) -> str | None:
        """Override to say what to try after a failed fetch, given how each engine fared, by its name."""
        return None

    @abstractmethod
    async def fetch(self, request: PageRequest, context: Context[Any]) -> Page:
        """Return the page, or raise an `EngineError`: a `PageError` if the site is at fault."""


@dataclass(frozen=True, slots=True)
class Traits:
    """How core treats an engine of any role; see the engines' facts of the same names."""

    on_machine: bool = False
    first_party: bool = False
    leads: bool = False
    hedged: bool = True
    cooled: bool = True
    renders: bool = False
    crawls: bool = False

    @classmethod
    def of(cls, engine: Engine) -> "Traits":
        if isinstance(engine, SearchEngine) and engine.crawls:
            return cls(on_machine=True, hedged=False, cooled=False, crawls=True)
        if not isinstance(engine, FetchEngine):
            return cls()
        declared = {fact.name: bool(getattr(engine, fact.name, False)) for fact in fields(cls)}
        # A hedge would tell another engine a URL that the site's own API may be about to call private.
        declared["hedged"] &= not engine.first_party
        floor = {"on_machine": True, "leads": True, "hedged": False, "cooled": False}
        return cls(**(declared | floor if engine.floor else declared))
