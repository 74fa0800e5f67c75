"""One whole page: from a copy that may still be used, or else from a race."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

import httpx

from search_failover.answers.asking import Session, ask_engines
from search_failover.answers.copies import Copies, Copy
from search_failover.answers.documents import Document, document_of, shown
from search_failover.answers.privacy import audience_of
from search_failover.background import aside
from search_failover.config.engines import ConfiguredEngine
from search_failover.ledger.cache import STALE_FOR_S, page_key
from search_failover.models.errors import PageBlocked, PageError, ThinPage
from search_failover.models.outcomes import Outcome
from search_failover.models.values import Caching, Page, PageRequest
from search_failover.net.addresses import literal_address
from search_failover.plugin.engine import Context, FetchEngine
from search_failover.plugin.failures import safe_notes
from search_failover.routing.planner import Audience, Need
from search_failover.routing.race import Finish, Trail
from search_failover.text.secrets import Secrecy, for_provider, secrecy
from search_failover.text.walls import looks_like_wall

SNAPSHOT_S = 300
_LOOKUP_PATIENCE_S = 0.1


class Purpose(Enum):
    """What a page is wanted for, which decides how old a copy will do."""

    PLAIN = auto()
    LOOKING_INSIDE = auto()
    """A query or a fragment: a copy read here a few minutes ago will do, if the site lets it be kept."""
    READING_ON = auto()
    """A later part, which must come from the same copy as the one before."""


@dataclass(frozen=True, slots=True)
class PageAnswer:
    """What came of fetching one page. It failed if there is no `document`."""

    need: Need
    document: Document | None = None
    copy: Copy | None = None
    trail: Trail = field(default_factory=Trail)
    age_s: float | None = None
    """None unless it is an earlier copy."""
    stale: bool = False
    has_precedent: bool = True
    """Whether an earlier copy was at hand, with which a new download could be compared."""
    final: bool = False
    """The page is missing or refused, so no other engine would do better."""


def page_of(url: httpx.URL) -> httpx.URL:
    """Without a fragment that only names a place. A route, or a key for the page's scripts, picks a page."""
    fragment = url.fragment
    picks_a_page = fragment.startswith(("/", "!")) or (
        fragment and secrecy(f"//_#{fragment}") is not Secrecy.OPEN
    )
    return url if picks_a_page or "#" not in str(url) else url.copy_with(fragment=None)


async def get_page(
    session: Session, copies: Copies, url: httpx.URL, need: Need, purpose: Purpose
) -> PageAnswer:
    runtime, page = session.runtime, page_of(url)
    key = page_key(session.resolved.fingerprint, need.smart, str(page))

    def hand_out(copy: Copy, **facts: Any) -> PageAnswer:
        copy.read_at = runtime.ledger.clock()
        copies.hold(key, copy)
        return PageAnswer(need, copy.document, copy, stale=copy.stale, **facts)

    earlier = await copies.newest(key, runtime.cache)
    if earlier and _will_do(earlier, session, need, purpose):
        runtime.cache.hits += 1
        return hand_out(earlier, age_s=_age_s(earlier, session))
    runtime.cache.misses += session.use_cache

    need = replace(need, request=PageRequest(str(page)), audience=await audience_of(url, session))
    fetch = _Fetch(session, copies, key, page, need, earlier)
    finish = await ask_engines(session, need, fetch, (key, need), fetch.keep)
    if finish.answer:
        return hand_out(finish.answer, trail=finish.trail, has_precedent=earlier is not None)
    final = any(isinstance(error, PageError) and error.final for error in finish.errors)
    if earlier and not final and _may_be_stale(earlier, session):
        earlier.stale = True
        return hand_out(earlier, trail=finish.trail, age_s=_age_s(earlier, session))
    parts = (error.document for error in finish.errors if isinstance(error, _Thin))
    if thin := max(parts, key=lambda part: len(part.markdown), default=None):
        copy = Copy(thin, thin.digest, runtime.ledger.clock(), cached=False).succeed(earlier)
        return hand_out(copy, trail=finish.trail, has_precedent=earlier is not None)
    return PageAnswer(need, trail=finish.trail, final=final)


def _age_s(copy: Copy, session: Session) -> float:
    return max(0, session.runtime.ledger.clock() - copy.fetched_at)


def _lifetime_s(document: Document, session: Session) -> float:
    """The site can only shorten the time that the config allows."""
    ttl_s, caching = session.resolved.config.cache.ttl_s, document.caching
    return 0 if caching.no_store else ttl_s if caching.max_age_s is None else min(ttl_s, caching.max_age_s)


def _will_do(copy: Copy, session: Session, need: Need, purpose: Purpose) -> bool:
    now = session.runtime.ledger.clock()
    if not copy.document or need.provider not in (None, copy.document.provider) or copy.fetched_at > now + 5:
        return False
    if purpose is Purpose.READING_ON and copy.read_at is not None and now - copy.read_at < SNAPSHOT_S:
        return True
    if not (session.use_cache and copy.cached) or copy.stale:
        return False
    usable_s = _lifetime_s(copy.document, session)
    if purpose is Purpose.LOOKING_INSIDE and copy.read_at is not None:
        usable_s = max(usable_s, min(SNAPSHOT_S, session.resolved.config.cache.ttl_s))
    return now - copy.fetched_at < usable_s


def _may_be_stale(copy: Copy, session: Session) -> bool:
    allowed = session.use_cache and copy.cached and copy.document and not copy.document.caching.no_stale
    return bool(allowed) and _age_s(copy, session) < STALE_FOR_S


class _Thin(PageError):
    """A `ThinPage` whose page has been made safe."""

    outcome = Outcome.THIN

    def __init__(self, document: Document, detail: str) -> None:
        super().__init__(detail)
        self.document = document


@dataclass(frozen=True, slots=True)
class _Fetch:
    """Asks engines for one page, and keeps what they find wherever it may be kept."""

    session: Session
    copies: Copies
    key: str
    url: httpx.URL
    need: Need
    earlier: Copy | None

    @property
    def site(self) -> str:
        return self.url.host

    async def ask(self, engine: ConfiguredEngine, context: Context[Any]) -> Copy:
        assert isinstance(engine.plugin, FetchEngine)
        known = self.earlier.document if self.earlier and self.session.use_cache else None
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
            raise _Thin(document.model_copy(update={"thin": True}), thin.detail) from None
        if known and conditions and page.unchanged is True:
            document = known
        elif not (document := await self._document(page, engine, context)).markdown:
            raise PageError("the page has no text")
        elif looks_like_wall(document.title, document.markdown):
            raise PageBlocked("bot wall")
        return Copy(document, document.digest, self.session.runtime.ledger.clock()).succeed(self.earlier)

    async def keep(self, finish: Finish[Copy]) -> None:
        session, settings = self.session, self.session.resolved.config.cache
        if not (copy := finish.answer):
            if self.earlier and any(error.outcome is Outcome.NOT_FOUND for error in finish.errors):
                gone = Copy(None, "gone", session.runtime.ledger.clock()).succeed(self.earlier)
                self.copies.hold(self.key, gone)
                await self._retire_earlier(gone)
            return
        assert copy.document
        caching = copy.document.caching
        copy.cached = bool(
            session.use_cache and settings.ttl_s and settings.max_entries and not caching.no_store
        )
        self.copies.hold(self.key, copy)
        if copy.cached and not caching.private and await self._is_public(copy.document):
            ttl_s = _lifetime_s(copy.document, session)
            await self.copies.share(self.key, copy, ttl_s, session.runtime.cache, settings)
        elif self.earlier and (self.earlier.digest != copy.digest or caching.private or caching.no_store):
            await self._retire_earlier(copy)

    async def _retire_earlier(self, copy: Copy) -> None:
        """Other processes must stop serving it, and tell those who were part of the way through it."""
        cache = self.session.runtime.cache
        if await cache.get(self.key):
            marker = Copy(None, copy.digest, copy.fetched_at, copy.changed_at)
            await self.copies.share(self.key, marker, SNAPSHOT_S, cache, self.session.resolved.config.cache)

    async def _is_public(self, document: Document) -> bool:
        if self.need.audience is not Audience.ANY_PROVIDER:
            return False
        moved = document.url != shown(self.url)
        return not moved or await audience_of(httpx.URL(document.url), self.session) is Audience.ANY_PROVIDER

    async def _is_served_from_here(self, caching: Caching) -> bool:
        host = self.url.raw_host.decode("ascii")
        if address := literal_address(host):
            return address.is_loopback
        if f".{host}".endswith(".localhost"):
            return True
        if self.need.audience is not Audience.THIS_MACHINE or caching.max_age_s is not None:
            return False
        # Another name for this machine, unless it is a tunnel to a site that says how long its pages last.
        lookup = await self.session.runtime.guard.names.look_up(host, _LOOKUP_PATIENCE_S)
        return any(address.is_loopback for address in lookup.addresses)

    async def _document(self, page: Page, engine: ConfiguredEngine, context: Context[Any]) -> Document:
        redactor = self.session.resolved.redactor
        notes = list(map(str, safe_notes(context.notes, redactor)))
        chars = len(page.markdown) if isinstance(page.markdown, str) else 0
        document = await aside(
            chars, lambda: document_of(page, engine.name, self.url, notes, redactor, context.now)
        )
        caching = document.caching
        if await self._is_served_from_here(caching):
            # Whoever reads a page from this machine is probably editing it.
            caching = replace(caching, max_age_s=0, no_stale=True, conditions=())
        if engine.retention != "disk":
            caching = replace(
                caching, private=True, no_stale=True, no_store=caching.no_store or engine.retention == "none"
            )
        document.caching = caching
        return document
