"""Gets one whole page, from the page cache or from a race of the engines."""

from dataclasses import dataclass, field, replace
from typing import Any

import httpx

from search_failover.background import in_thread_if_large
from search_failover.config.engines import ConfiguredEngine
from search_failover.config.resolved import ResolvedConfig
from search_failover.fetching.documents import document_of, shown
from search_failover.fetching.privacy import with_audience
from search_failover.ledger.cache import page_key
from search_failover.ledger.page_cache import GONE, Copy, Document, Purpose
from search_failover.models.errors import PageBlocked, PageError, PageNotFound, PageRefused, ThinPage
from search_failover.models.outcomes import Outcome
from search_failover.models.values import Image, Page, PageRequest, Step
from search_failover.plugin.engine import Context, FetchEngine
from search_failover.plugin.results import safe_notes
from search_failover.routing.planner import Audience, RoutingRequest, allows
from search_failover.routing.race import RaceResult
from search_failover.routing.router import route
from search_failover.routing.runtime import CallContext, current_caller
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
    forbidden: str | None = None
    """The rule of the policy that kept any engine from being asked."""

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
    if rule := call.resolved.network.policy.refusal(str(page)):
        step = Step(provider="policy", outcome=Outcome.REQUEST_ERROR.value, detail=rule)
        return PageAnswer(routing, race=RaceResult(steps=[step], errors=[PageRefused(rule)]), forbidden=rule)
    key, caller = _key_of(page, routing, call.resolved), current_caller.get()
    earlier = await runtime.pages.newest(key, caller)
    if routing.crawl and _has_a_better_reader(page, earlier, routing, call.resolved):
        key = page_key(key, "crawled")
        earlier = await runtime.pages.newest(key, caller)

    def answer_with(copy: Copy, race: RaceResult[Copy]) -> PageAnswer:
        copy.read_at = clock()
        runtime.pages.keep_in_memory(key, caller, copy)
        age_s = max(0, clock() - copy.fetched_at) if copy is earlier else None
        return PageAnswer(
            routing, copy.document, race, age_s, copy.stale, copy.changed_at if earlier else None
        )

    if (
        earlier
        and earlier.is_usable(purpose, clock(), call.resolved.config.cache, use_cache=call.use_cache)
        and _suits(earlier.document, routing, purpose)
    ):
        runtime.cache.hits += not routing.crawl
        return answer_with(earlier, RaceResult())
    if routing.crawl and call.use_cache and earlier and earlier.is_gone(clock()):
        return PageAnswer(routing, race=RaceResult(errors=[PageNotFound("the site lately answered 404")]))
    runtime.cache.misses += call.use_cache and not routing.crawl

    routing = await with_audience(replace(routing, request=PageRequest(str(page)), site=page.host), url, call)
    fetch = _Fetch(call, key, page, routing, earlier)
    race = await route(call, routing, key=(key, caller, routing), ask=fetch.ask, save=fetch.save)
    if race.answer:
        return answer_with(race.answer, race)
    failure = PageAnswer(routing, race=race)
    may_be_stale = call.use_cache and not (failure.final or routing.with_links)
    if earlier and may_be_stale and earlier.may_be_stale(clock()):
        earlier.stale = True
        return answer_with(earlier, race)
    parts = (error.document for error in race.errors if isinstance(error, _ThinDocument))
    if not (thin := max(parts, key=lambda part: len(part.markdown), default=None)):
        return failure
    if routing.lightly and not routing.crawl:
        # The engines that could do better were not asked, so this must not replace a copy of theirs.
        return PageAnswer(routing, thin, race)
    return answer_with(Copy(thin, thin.digest, clock(), reusable=bool(routing.crawl)).after(earlier), race)


def _key_of(page: httpx.URL, routing: RoutingRequest, resolved: ResolvedConfig) -> str:
    """The page's key in the cache. A picture of it has another, as has an archive's copy of it."""
    address = f"{page} image {routing.fragment}" if routing.as_image else str(page)
    # What an engine gives only on request must never replace, or continue, the page that others read.
    if routing.provider and (engine := resolved.find(routing.provider, "fetch")) and engine.on_request:
        address = f"{address} from {engine.name}"
    return page_key(resolved.fingerprint, routing.smart, address)


def _has_a_better_reader(
    page: httpx.URL, earlier: Copy | None, crawling: RoutingRequest, resolved: ResolvedConfig
) -> bool:
    """Whether a fetch gets this page from an engine that no crawl may use, so that they cannot share it."""
    fetching = replace(crawling, request=PageRequest(str(page)), crawl=None)
    read_by = earlier and earlier.document and earlier.document.provider
    return any(
        allows(fetching, engine)
        if engine.traits.first_party
        else engine.name == read_by and (engine.traits.renders or engine.is_third_party)
        for engine in resolved.automatic["fetch"]
    )


def _suits(document: Document | None, routing: RoutingRequest, purpose: Purpose) -> bool:
    """Whether an earlier document is of the kind that is asked for now."""
    if not document or routing.provider not in (None, document.provider):
        return False
    if document.thin and not (routing.crawl or purpose is Purpose.LATER_PART):
        return False  # Another engine may do better.
    return document.links is not None or not routing.with_links


class _ThinDocument(ThinPage):
    """A `ThinPage` with its page cleaned, to be served if no engine does better."""

    def __init__(self, page: Page, document: Document) -> None:
        super().__init__(page, document.thin or "")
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
        routing, known = self.routing, self.earlier.document if self.earlier and self.call.use_cache else None
        if (
            not (known and known.provider == engine.name and _suits(known, routing, Purpose.PLAIN))
            or known.thin
        ):
            known = None
        address = str(self.url) if engine.traits.on_machine else for_provider(str(self.url))
        request = PageRequest(
            address,
            known.caching.conditions if known else (),
            with_links=routing.with_links,
            crawling=bool(routing.crawl),
            as_image=routing.as_image,
            fragment=routing.fragment,
        )
        thin = None
        try:
            page = await engine.plugin.fetch(request, context)
        except ThinPage as error:
            page, thin = error.page, error
        if known and request.conditions and page.unchanged is True:
            document = known
        else:
            document = await self._document(page, engine, context)
        if not (document.markdown or document.links):
            raise thin or PageError("the page has no text")
        if thin or not document.markdown:
            document.thin = (
                self.call.resolved.redactor.message(str(thin.detail if thin else "")) or "it has no text"
            )
            raise _ThinDocument(page, document)
        if looks_like_wall(document.title, document.markdown):
            raise PageBlocked("bot wall")
        return Copy(document, document.digest, self.call.runtime.ledger.clock()).after(self.earlier)

    async def save(self, race: RaceResult[Copy]) -> None:
        """Keep the page wherever it may be kept, and retire a shared copy that is no longer right."""
        call, pages, settings = self.call, self.call.runtime.pages, self.call.resolved.config.cache
        if not (copy := race.answer):
            if (self.earlier or self.routing.crawl) and any(
                error.outcome is Outcome.NOT_FOUND for error in race.errors
            ):
                tombstone = Copy(None, GONE, call.runtime.ledger.clock()).after(self.earlier)
                pages.keep_in_memory(self.key, current_caller.get(), tombstone)
                await pages.retire_shared(self.key, tombstone, settings)
            return
        assert copy.document
        caching = copy.document.caching
        copy.reusable = bool(
            call.use_cache and settings.ttl_s and settings.max_entries and not caching.no_store
        )
        pages.keep_in_memory(self.key, current_caller.get(), copy)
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
        document = await in_thread_if_large(
            chars, lambda: document_of(page, engine.name, self.url, notes, redactor, context.now)
        )
        self.call.resolved.network.policy.check(document.url)
        if self.routing.as_image and document.markdown:
            if not isinstance(page.image, Image):
                raise PageError("the engine sent no picture")
            # A picture is kept only in this process's memory.
            document.image, document.caching = page.image, replace(document.caching, private=True)
        if self.routing.with_links:
            document.links = document.links or []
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
