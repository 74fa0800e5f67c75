"""Turns the page that an engine read into a document that is safe to keep and show."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import chain, pairwise

import httpx

from search_failover.ledger.page_cache import Document
from search_failover.models.values import Caching, Link, Page
from search_failover.plugin.results import read_date
from search_failover.text.plain import plain, shorten, without_controls
from search_failover.text.redaction import Redactor
from search_failover.text.snippets import MAX_TITLE_CHARS

# Text is cleaned in slices, because a regular expression holds the GIL until it is done.
_SLICE_CHARS = 200_000


def shown(url: httpx.URL) -> str:
    """The URL as a reply shows it, without a user name or password."""
    return str(url.copy_with(userinfo=b"") if url.userinfo else url)


def document_of(
    page: Page, provider: str, asked: httpx.URL, notes: list[str], redactor: Redactor, now: datetime
) -> Document:
    title = plain(page.title[:2000]) if isinstance(page.title, str) else ""
    raw = page.markdown if isinstance(page.markdown, str) else ""
    markdown, anchors = _cleaned(raw, page.anchors if isinstance(page.anchors, Mapping) else {}, redactor)
    next_page = _web_url(page.next_page)
    return Document(
        provider=provider,
        url=redactor.content(shown(_web_url(page.url) or asked)),
        title=shorten(redactor.content(title), MAX_TITLE_CHARS) or None,
        markdown=markdown,
        digest=hashlib.sha1(markdown.encode(), usedforsecurity=False).hexdigest()[:16],
        anchors=anchors,
        published=read_date(page.published, now),
        pages=page.pages if isinstance(page.pages, int) else None,
        next_page=redactor.content(shown(next_page)) if next_page else None,
        links=None if page.links is None else _links(page.links, redactor),
        scripts=tuple(filter(_is_address, map(redactor.content, page.scripts))),
        caching=page.caching if isinstance(page.caching, Caching) else Caching(),
        notes=notes,
    )


def _cleaned(raw: str, anchors: Mapping[str, int], redactor: Redactor) -> tuple[str, dict[str, int]]:
    """The text without control characters or our keys, and the anchors moved to match."""

    def clean(text: str) -> str:
        slices = (text[start : start + _SLICE_CHARS] for start in range(0, len(text), _SLICE_CHARS))
        return redactor.content("".join(map(without_controls, slices)))

    sound = {
        name: offset
        for name, offset in anchors.items()
        if isinstance(name, str) and name.isprintable() and isinstance(offset, int) and 0 <= offset < len(raw)
    }
    # Blank lines at the start stay, or `#L10` would no longer be the tenth line.
    markdown = clean(raw).rstrip()
    if sound and not raw.startswith(markdown):
        moved, position = {0: 0}, 0
        for start, end in pairwise(sorted({0, *sound.values()})):
            position += len(clean(raw[start:end]))
            moved[end] = position
        sound = {name: moved[offset] for name, offset in sound.items()}
    return markdown, {name: offset for name, offset in sound.items() if offset < len(markdown)}


def _links(links: Sequence[Link], redactor: Redactor) -> list[Link]:
    """The links to web pages, without control characters or our keys."""
    sound = [
        Link(url, text if text.isprintable() else without_controls(text))
        for url, text in links
        if _is_address(url)
    ]
    # One scan of them all keeps the usual case cheap.
    if redactor.finds("".join(chain.from_iterable(sound))):
        return [Link(*map(redactor.content, link)) for link in sound]
    return sound


def _is_address(url: str) -> bool:
    return url.isprintable() and url[:8].lower().startswith(("http://", "https://"))


def _web_url(address: str | None) -> httpx.URL | None:
    try:
        url = httpx.URL(address or "")
    except (httpx.InvalidURL, TypeError, ValueError):
        return None
    return url if url.scheme in ("http", "https") and url.raw_host else None
