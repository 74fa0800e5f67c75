"""Shared code of the compatible APIs, which turn another service's request into gateway calls."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any

from search_failover import FetchReply, GatewayError, InvalidRequest, Result, SearchReply, seconds
from search_failover.hosting import SEARCH, Note, Remark, in_words
from search_failover_hosts.server.calls import RequestContext

ONLY_MARKDOWN = "This server gives pages only as markdown."
# For the reply to reach the client before it gives up.
_RETURN_TRIP_MS = 500
_LONGEST_TIMEOUT_MS = 3_600_000
_MOST_DAYS = 36_500


class Adapter:
    """Makes one request's calls and collects their notes. Each ends before the client's `timeout_ms`."""

    def __init__(self, context: RequestContext, timeout_ms: float) -> None:
        self._context = context
        self._ends_ms = min(max(timeout_ms - _RETURN_TRIP_MS, timeout_ms / 2), _LONGEST_TIMEOUT_MS)
        self._notes: list[Note] = []

    @property
    def note(self) -> str | None:
        """The notes so far, in words: what was ignored, cut or not read."""
        return in_words(self._notes)

    def add_note(self, sentence: str) -> None:
        self._notes.append(Remark.SAID(text=sentence))

    def note_ignored(self, sent: Mapping[str, object], *names: str) -> None:
        """Adds a note for those of the named fields that are switched on. They would change the result."""
        if ignored := [name for name in names if is_on(sent.get(name))]:
            self.add_note(f"This server ignored {', '.join(ignored)}.")

    def valid_options(self, **hints: object) -> dict[str, object]:
        """Drops, with a note, the search arguments whose values only the other service knows."""
        for name, value in list(hints.items()):
            try:
                SEARCH.read("-", {name: value}, [])
            except InvalidRequest:
                self.add_note(f"The {name} that was asked for is unknown here, and was ignored.")
                del hints[name]
        return hints

    async def search(self, query: object, **options: Any) -> SearchReply:
        # Never X: its engines cost money, and take longer than these clients wait.
        reply = await self._context.search(
            query, source="web", crawl=False, budget_ms=self._left_ms(), **options
        )
        self._notes += reply.meta.notes
        return reply

    async def fetch(self, url: object, **options: Any) -> FetchReply:
        return await self._context.fetch(url, budget_ms=self._left_ms(), **options)

    async def pages_of(self, results: Sequence[Result]) -> list[str | None]:
        """Each result's whole page, if reading it spends no quota. These reads do not count as calls."""
        pages = await asyncio.gather(*(self._page_of(result.url) for result in results))
        if unread := [str(rank) for rank, page in enumerate(pages, 1) if page is None]:
            self.add_note(f"These results' pages could not be read: {', '.join(unread)}.")
        return pages

    async def _page_of(self, url: str) -> str | None:
        gateway, smart = self._context.gateway, self._context.smart
        try:
            page = await gateway.fetch(url, whole=True, lightly=True, smart=smart, budget_ms=self._left_ms())
        except GatewayError:
            return None
        return None if any(note.kind is Remark.THIN_PAGE for note in page.meta.notes) else page.content

    def _left_ms(self) -> int:
        return max(1, round(self._ends_ms - self._context.elapsed_ms))


def is_on(value: object) -> bool:
    """Whether a field asks for anything. In a form, every value is text."""
    return bool(value) and value not in ("false", "0")


def score(rank: int) -> float:
    """From 1 down, by rank from 0: some clients sort by it, and some drop what is under a half."""
    return round(1 - rank / 50, 2)


def words(value: object) -> list[str]:
    """The lower-case names in a list or a string with commas. An object's name is its `type`."""
    items = value if isinstance(value, list) else [value]
    names = (item.get("type") if isinstance(item, dict) else item for item in items)
    texts = (name.lower() for name in names if isinstance(name, str))
    return [word.strip() for text in texts for word in re.findall(r"[^,\s][^,]*", text)]


def days_ago(days: object) -> date | None:
    count = seconds(days)
    return datetime.now(UTC).date() - timedelta(min(count, _MOST_DAYS)) if count else None
