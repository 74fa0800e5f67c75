"""The hooks that a plugin in the `search_failover` entry-point group may implement."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import pluggy

from search_failover.models.values import Attempt, Call, Link
from search_failover.plugin.engine import FetchEngine, SearchEngine
from search_failover.stores import Store

GROUP = "search_failover"
hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


@dataclass(frozen=True, slots=True)
class PageText:
    """A page from which passages are to be chosen."""

    markdown: str
    title: str = ""
    url: str = ""
    is_whole: bool = True
    """False if some of the page may not have been read, so that nothing can be called absent from it."""


@dataclass(frozen=True, slots=True)
class Excerpt:
    """The passages chosen from one page for a query."""

    text: str
    """Empty if nothing of the page was chosen."""
    more: bool = False
    """Whether a strong match was left out for lack of room."""
    absent: tuple[str, ...] = ()
    """The query's names and quoted phrases that occur nowhere in the page."""
    similar: tuple[str, ...] = ()
    """Names in the page that are close to an absent one."""
    language: str | None = None
    """The English name of the page's language, if the query is in another."""


@dataclass(frozen=True, slots=True)
class Place:
    """The offsets in a page's Markdown to which a URL's fragment leads."""

    start: int
    end: int | None = None
    """Only for a fragment that names a range."""


class PassageFinder(Protocol):
    """Finds passages and places in Markdown. Core may call it from several threads at once."""

    def excerpts(self, pages: Sequence[PageText], query: str, limit: int, *, start: int = 0) -> list[Excerpt]:
        """One excerpt for each page, together at most `limit` characters.

        `start` is given only with a single page, and skips the text before that offset.
        """

    def outline(self, markdown: str) -> list[tuple[int, str]]:
        """The offsets and titles of the page's main headings."""

    def columns(self, markdown: str, offset: int) -> list[str]:
        """The names of the table's columns, if `offset` is among the rows of a table."""

    def locate(self, markdown: str, fragment: str, anchors: Mapping[str, int] | None) -> Place | None:
        """Where `fragment`, as the URL spells it, leads; or None if the page has no such place."""

    def without_links(self, markdown: str, anchors: Mapping[str, int]) -> tuple[str, dict[str, int]]:
        """The page in the `text` format, and its anchors moved to match."""

    def list_links(self, markdown: str, url: str, links: Sequence[Link], query: str | None) -> str:
        """The page in the `links` format. `links` is empty if the engine listed none."""


@hookspec
def search_engines() -> Iterable[SearchEngine]:
    """Contribute engines for the search and social roles."""
    raise NotImplementedError


@hookspec
def fetch_engines() -> Iterable[FetchEngine]:
    """Contribute engines for the fetch role."""
    raise NotImplementedError


@hookspec(firstresult=True)
def passage_finder() -> PassageFinder | None:
    """Supply the code that chooses passages, writes outlines and follows fragments. Called on first use."""


@hookspec(firstresult=True)
def open_store(url: str | None, path: Path) -> Store | None:
    """Return the store for the config's `store` setting, or None if `url` is not of this plugin's kind.

    `path` is the default store's file. Connect on first use, not here.
    """


@hookspec
def attempt_finished(attempt: Attempt) -> None:
    """Observe each request to an engine. This runs on the event loop: it must not block, and may be async."""


@hookspec
def call_finished(call: Call) -> None:
    """Observe each search and fetch, cache hits included. It may be async."""


@hookspec
def shutdown() -> None:
    """Flush and release whatever the plugin holds, as the gateway closes. It may be async."""
