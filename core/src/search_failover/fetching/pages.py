"""Gets one whole page, from the page cache or from a race of the engines."""

from dataclasses import dataclass, field, replace
from typing import Any

import httpx

from search_failover.background import aside
from search_failover.config.engines import ConfiguredEngine
from search_failover.fetching.documents import document_of, shown
from search_failover.fetching.privacy import with_audience
from search_failover.ledger.cache import page_key
from search_failover.ledger.page_cache import GONE, Copy, Document, Purpose
from search_failover.models.errors import PageBlocked, PageError, ThinPage
from search_failover.models.outcomes import Outcome
from search_failover.models.values import Page, PageRequest
from search_failover.plugin.engine import Context, FetchEngine
from search_failover.plugin.failures import safe_notes
from search_failover.routing.planner import Audience, RoutingRequest
from search_failover.routing.race import RaceResult
from search_failover.routing.router import route
from search_failover.routing.runtime import CallContext
from search_failover.text.secrets import Secrecy, for_provider, secrecy
from search_failover.text.walls import looks_like_wall


@dataclass(frozen=True, slots=True)
class PageAnswer:
    """What came of fetching one page. It failed if there is no `document`."""

    routing: RoutingRequest
    document: Document | None = None
    race: RaceResult[Copy] = field(default_factory=RaceResult)
    age_s: float | None = None
    """The age of the page, if it is from the cache."""
    stale: bool = False
    changed_at: float | None = 0
    """When the page was last seen to change, or None if there was no earlier copy to compare it with."""

    @property
    def final(self) -> bool:
        """Whether the page is missing or refused, so that no other engine would do better."""
        return any(isinstance(error, PageError) and error.final for error in self.race.errors)


def page_of(url: httpx.URL) -> httpx.URL:
    """The URL without a fragment that only names a place. A route, or a key for the page's scripts, stays."""
    fragment = url.fragment
    picks_a_page = fragment.startswith(("/", "!")) or (
        fragment and secrecy(f"//_#{fragment}") is not Secrecy.OPEN
    )
    return url if picks_a_page or "#" not in str(url) else url.copy_with(fragment=None)


async def get_page(
    call: CallContext, url: httpx.URL, routing: RoutingRequest, purpose: Purpose
) -> PageAnswer:
    """The page at `url`. A failure is returned as an answer, not raised."""
    runtime, page, clock = call.runtime, page_of(url), call.runtime.ledger.clock
    key = page_key(call.resolved.fingerprint, routing.smart, str(page))
    earlier = await runtime.pages.newest(key)

    def answer_with(copy: Copy, race: RaceResult[Copy]) -> PageAnswer:
        copy.read_at = clock()
        runtime.pages.keep_in_memory(key, copy)
        age_s = max(0, clock() - copy.fetched_at) if copy is earlier else None
        return PageAnswer(
            routing, copy.document, race, age_s, copy.stale, copy.changed_at if earlier else None
        )

    if (
        earlier
        and earlier.will_do(purpose, clock(), call.resolved.config.cache, use_cache=call.use_cache)
        and _suits(earlier.document, routing)
    ):
        runtime.cache.hits += 1
        return answer_with(earlier, RaceResult())
    runtime.cache.misses += call.use_cache

    routing = await with_audience(replace(routing, request=PageRequest(str(page)), site=page.host), url, call)
    fetch = _Fetch(call, key, page, routing, earlier)
    race = await route(call, routing, key=(key, routing), ask=fetch.ask, save=fetch.save)
    if race.answer:
        return answer_with(race.answer, race)
    failure = PageAnswer(routing, race=race)
    if earlier and call.use_cache and not failure.final and earlier.may_be_stale(clock()):
        earlier.stale = True
        return answer_with(earlier, race)
    parts = (error.document for error in race.errors if isinstance(error, _ThinDocument))
    if thin := max(parts, key=lambda part: len(part.markdown), default=None):
        return answer_with(Copy(thin, thin.digest, clock(), reusable=False).after(earlier), race)
    return failure


def _suits(document: Document | None, routing: RoutingRequest) -> bool:
    """Whether an earlier document is of the kind that is asked for now."""
    return document is not None and routing.provider in (None, document.provider)


class _ThinDocument(ThinPage):
    """A `ThinPage` with its page cleaned, to be served if no engine does better."""

    def __init__(self, thin: ThinPage, document: Document) -> None:
        super().__init__(thin.page, thin.detail)
        self.document = document


@dataclass(frozen=True, slots=True)
class _Fetch:
    """The two steps of a page's race: asking one engine, and saving the result."""

    call: CallContext
    key: str
    url: httpx.URL
    routing: RoutingRequest
    earlier: Copy | None

    async def ask(self, engine: ConfiguredEngine, context: Context[Any]) -> Copy:
        assert isinstance(engine.plugin, FetchEngine)
        known = self.earlier.document if self.earlier and self.call.use_cache else None
        conditions = (
            known.caching.conditions if known and known.provider == engine.name and not known.thin else ()
        )
        address = str(self.url) if engine.traits.on_machine else for_provider(str(self.url))
        try:
            page = await engine.plugin.fetch(PageRequest(address, conditions), context)
        except ThinPage as thin:
            document = await self._document(thin.page, engine, context)
            if not document.markdown:
                raise
            document.thin = (
                self.call.resolved.redactor.message(str(thin.detail)) or "the page has little text"
            )
            raise _ThinDocument(thin, document) from None
        if known and conditions and page.unchanged is True:
            document = known
        elif not (document := await self._document(page, engine, context)).markdown:
            raise PageError("the page has no text")
        elif looks_like_wall(document.title, document.markdown):
            raise PageBlocked("bot wall")
        return Copy(document, document.digest, self.call.runtime.ledger.clock()).after(self.earlier)

    async def save(self, race: RaceResult[Copy]) -> None:
        """Keep the page wherever it may be kept, and retire a shared copy that is no longer right."""
        call, pages, settings = self.call, self.call.runtime.pages, self.call.resolved.config.cache
        if not (copy := race.answer):
            if self.earlier and any(error.outcome is Outcome.NOT_FOUND for error in race.errors):
                tombstone = Copy(None, GONE, call.runtime.ledger.clock()).after(self.earlier)
                pages.keep_in_memory(self.key, tombstone)
                await pages.retire_shared(self.key, tombstone, settings)
            return
        assert copy.document
        caching = copy.document.caching
        copy.reusable = bool(
            call.use_cache and settings.ttl_s and settings.max_entries and not caching.no_store
        )
        pages.keep_in_memory(self.key, copy)
        if copy.reusable and not caching.private and await self._is_public(copy.document):
            await pages.share(self.key, copy, settings)
        elif self.earlier and (self.earlier.digest != copy.digest or caching.private or caching.no_store):
            await pages.retire_shared(self.key, copy, settings)

    async def _is_public(self, document: Document) -> bool:
        """Whether both the URL and the one that it redirected to may be told to anyone."""
        routing = self.routing
        if routing.audience is Audience.ANY_PROVIDER and document.url != shown(self.url):
            routing = await with_audience(routing, httpx.URL(document.url), self.call)
        return routing.audience is Audience.ANY_PROVIDER

    async def _document(self, page: Page, engine: ConfiguredEngine, context: Context[Any]) -> Document:
        redactor = self.call.resolved.redactor
        notes = list(map(str, safe_notes(context.notes, redactor)))
        chars = len(page.markdown) if isinstance(page.markdown, str) else 0
        document = await aside(
            chars, lambda: document_of(page, engine.name, self.url, notes, redactor, context.now)
        )
        caching = document.caching
        # A name that resolves to this machine may be a tunnel, if its site says how long its pages last.
        resolve = self.routing.audience is Audience.THIS_MACHINE and caching.max_age_s is None
        if await self.call.runtime.guard.is_loopback(self.url.raw_host.decode("ascii"), resolve=resolve):
            # Whoever reads a page from this machine is probably editing it.
            caching = replace(caching, max_age_s=0, no_stale=True, conditions=())
        if engine.retention != "disk":
            no_store = caching.no_store or engine.retention == "none"
            caching = replace(caching, private=True, no_stale=True, no_store=no_store)
        document.caching = caching
        return document
