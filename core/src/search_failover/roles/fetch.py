"""Getting one whole page: privacy, cache and race."""

import asyncio
from dataclasses import dataclass, replace
from typing import Any

import httpx

from search_failover.config.lineup import Lineup
from search_failover.config.seats import Seat
from search_failover.errors import PageBlocked, PageError, ThinPage
from search_failover.ledger.cache import STALE_FOR_S, cache_key
from search_failover.models import Meta, Model, Page, PageRequest
from search_failover.plugin.engine import Context, FetchEngine
from search_failover.roles.explaining import age_in_words, limit_notes, why_no_answer
from search_failover.routing.planner import Need
from search_failover.routing.race import Finish, Race
from search_failover.routing.runtime import Runtime
from search_failover.text.plain import plain, shorten, without_controls
from search_failover.text.secrets import carries_secret
from search_failover.text.snippets import MAX_TITLE_CHARS
from search_failover.text.walls import looks_like_wall

THREAD_FROM_CHARS = 200_000
_PRIVATE = "The URL is private or carries a secret, so it is never sent to a remote engine."
_THIN = "The page needs JavaScript, so this may be only part of it."
_RENDERING = "A remote fetch engine would render it; `search-failover doctor` shows how to add one."


class Document(Model):
    """A whole page, as cached. It is shared between callers, and never changed."""

    provider: str
    url: str
    title: str | None = None
    markdown: str
    notes: list[str]


def shown(url: httpx.URL) -> str:
    return str(url.copy_with(userinfo=b"") if url.userinfo else url)


@dataclass(frozen=True, slots=True)
class Fetch:
    runtime: Runtime
    lineup: Lineup
    url: httpx.URL
    need: Need
    use_cache: bool
    deadline: float

    @property
    def request(self) -> PageRequest:
        return PageRequest(str(self.url))

    @property
    def key(self) -> str:
        return cache_key(self.lineup.fingerprint, self.need, str(self.url))

    async def run(self) -> tuple[Document | None, Meta]:
        cache, key = self.runtime.cache, self.key
        cached = (await cache.get(key, private=True) or await cache.get(key)) if self.use_cache else None
        if cached and (document := cached.if_younger(self.lineup.config.cache.ttl_s, Document)):
            cache.hits += 1
            return document, meta_for(document, cache_hit=True)
        cache.misses += self.use_cache

        finish, need = await self.runtime.merger.share((key, self.use_cache), lambda: self._race(key))
        chain = [step.model_copy() for step in finish.chain]
        if finish.answer:
            return finish.answer, meta_for(
                finish.answer, *limit_notes(chain), fallback_chain=chain, winner=finish.winner
            )
        final = any(isinstance(error, PageError) and error.final for _, error in finish.errors)
        if cached and not final and (document := cached.if_younger(STALE_FOR_S, Document)):
            note = (
                f"No engine could fetch it, so this page is from the cache, {age_in_words(cached.age_s)} old."
            )
            return document, meta_for(document, note, fallback_chain=chain, cache_hit=True, stale=True)
        for step, error in finish.errors:
            if isinstance(error, ThinPage) and (error.page.markdown.strip() or error.page.title):
                document = self._document(
                    step.provider, error.page, [_THIN, _PRIVATE if need.private else _RENDERING]
                )
                return document, meta_for(document, fallback_chain=chain)
        reasons = why_no_answer(chain, need, self.lineup, suggest_engines=not final)
        if not final and need.private:
            reasons.append(_PRIVATE)
        elif (
            any(step.outcome in ("thin", "blocked") for step in chain)
            and len(self.lineup.chains["fetch"]) == 1
        ):
            reasons.append(_RENDERING)
        return None, Meta(fallback_chain=chain, note=" ".join([*reasons, *limit_notes(chain)]))

    async def ask(self, seat: Seat, context: Context[Any]) -> Document:
        assert isinstance(seat.engine, FetchEngine)
        page = await seat.engine.fetch(self.request, context)
        if isinstance(page.markdown, str) and len(page.markdown) > THREAD_FROM_CHARS:
            document = await asyncio.to_thread(self._document, seat.name, page, context.notes)
        else:
            document = self._document(seat.name, page, context.notes)
        if not document.markdown:
            raise PageError("the page has no text")
        if looks_like_wall(document.title, document.markdown):
            raise PageBlocked("bot wall")
        return document

    async def _race(self, key: str) -> tuple[Finish[Document], Need]:
        need = replace(self.need, private=await self._is_private(self.url))
        finish = await Race(self.runtime, self.lineup, need, self, self.deadline).run()
        if (document := finish.answer) and self.use_cache:
            redirected = document.url != shown(self.url)
            private = need.private or (redirected and await self._is_private(httpx.URL(document.url)))
            settings = self.lineup.config.cache
            await self.runtime.cache.put(
                key, document.to_json().encode(), settings.ttl_s, settings, private=private
            )
        return finish, need

    async def _is_private(self, url: httpx.URL) -> bool:
        if carries_secret(str(url)) or self.lineup.redactor.finds(str(url)):
            return True
        try:
            async with asyncio.timeout_at(self.deadline):
                return await self.runtime.guard.is_private(url.raw_host.decode("ascii"))
        except TimeoutError:
            return True

    def _document(self, provider: str, page: Page, notes: list[str]) -> Document:
        redactor = self.lineup.redactor
        markdown = page.markdown if isinstance(page.markdown, str) else ""
        title = plain(page.title[:2000]) if isinstance(page.title, str) else ""
        return Document(
            provider=provider,
            url=redactor.content(shown(_final_url(page) or self.url)),
            title=shorten(redactor.content(title), MAX_TITLE_CHARS) or None,
            markdown=redactor.content(_without_controls(markdown)).lstrip("\n").rstrip(),
            notes=[redactor.message(str(note), 300) for note in notes],
        )


def meta_for(document: Document, *notes: str, **meta: Any) -> Meta:
    return Meta(provider_used=document.provider, note=" ".join([*notes, *document.notes]) or None, **meta)


def _without_controls(markdown: str) -> str:
    """In slices, because a regular expression keeps every other thread waiting until it is done."""
    starts = range(0, len(markdown), THREAD_FROM_CHARS)
    return "".join(without_controls(markdown[start : start + THREAD_FROM_CHARS]) for start in starts)


def _final_url(page: Page) -> httpx.URL | None:
    try:
        url = httpx.URL(page.url or "")
    except (httpx.InvalidURL, TypeError, ValueError):
        return None
    return url if url.scheme in ("http", "https") and url.raw_host else None
