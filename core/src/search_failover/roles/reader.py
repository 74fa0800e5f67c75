"""Hands out the part of a page that was asked for, from the same copy as the parts before it."""

import asyncio
from collections import OrderedDict

from search_failover.errors import InvalidRequest
from search_failover.models import FetchReply, Meta
from search_failover.roles.fetch import THREAD_FROM_CHARS, Document, Fetch, meta_for, shown
from search_failover.text.reading import part, passages

_OPEN_PAGES = 16
_OPEN_CHARS = 20_000_000
_OPEN_FOR_S = 900
_DOWNLOADED_ANEW = "The page was downloaded anew; if it has changed, this part may not join the last one."


class Reader:
    def __init__(self) -> None:
        self._open: OrderedDict[str, tuple[float, Document]] = OrderedDict()
        """Pages that someone is part of the way through. Offsets only make sense within one download."""

    async def read(self, fetch: Fetch, query: str | None, start: int, limit: int) -> FetchReply:
        """A reply that names no `provider_used` is a failure; its note says why."""
        document, meta = await self._document(fetch, continuing=start > 0)
        if document is None:
            return FetchReply(url=fetch.lineup.redactor.content(shown(fetch.url)), meta=meta)
        markdown = document.markdown
        if start and start >= len(markdown):
            raise InvalidRequest(f"start_index is past the end: the page has {len(markdown)} characters.")
        if start and not meta.cache_hit:
            meta.note = f"{_DOWNLOADED_ANEW} {meta.note or ''}".strip()
        content, next_start = "", None
        if query and len(markdown) > THREAD_FROM_CHARS:
            content = await asyncio.to_thread(passages, markdown[start:], query, limit)
        elif query:
            content = passages(markdown[start:], query, limit)
        if not content:
            content, next_start = part(markdown, start, limit)
            if query:
                meta.note = (
                    f"No passage matches the query, so this is the page itself. {meta.note or ''}".strip()
                )
        meta.truncated = next_start is not None
        if meta.truncated and fetch.key not in self._open:
            self._keep_open(fetch, document)
        return FetchReply(
            url=document.url,
            title=document.title,
            total_chars=len(markdown),
            next_start_index=next_start,
            meta=meta,
            content=content,
        )

    async def _document(self, fetch: Fetch, *, continuing: bool) -> tuple[Document | None, Meta]:
        opened_at, document = self._open.get(fetch.key, (0, None))
        if document and continuing and 0 <= fetch.runtime.ledger.clock() - opened_at < _OPEN_FOR_S:
            self._keep_open(fetch, document)
            return document, meta_for(document, cache_hit=True)
        fetched, meta = await fetch.run()
        if fetched:
            self._open.pop(fetch.key, None)
        return fetched, meta

    def _keep_open(self, fetch: Fetch, document: Document) -> None:
        self._open[fetch.key] = (fetch.runtime.ledger.clock(), document)
        self._open.move_to_end(fetch.key)
        while (
            len(self._open) > _OPEN_PAGES
            or sum(len(page.markdown) for _, page in self._open.values()) > _OPEN_CHARS
        ):
            self._open.popitem(last=False)
