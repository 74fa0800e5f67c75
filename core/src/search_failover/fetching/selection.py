"""Chooses the text that a fetch returns: a part of each page, or the passages that answer a query."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from search_failover.background import in_thread_if_large
from search_failover.ledger.page_cache import Document
from search_failover.models.notes import Note, Remark
from search_failover.plugin.discovery import Plugins
from search_failover.plugin.hookspecs import PageText
from search_failover.routing.runtime import CallContext
from search_failover.text.parts import part
from search_failover.text.plain import plain

_LEAST_TIME_S = 0.25


@dataclass(slots=True)
class Selection:
    """One page of a fetch, with the place where it is to be read, and then the text that was chosen."""

    document: Document
    fragment: str = ""
    start: int = 0
    content: str = ""
    next_start: int | None = None
    outline: list[tuple[int, str]] | None = None
    columns: list[str] | None = None
    notes: list[Note] = field(default_factory=list)


def reformat(plugins: Plugins, page: Selection, name: str, query: str | None) -> None:
    """Replace the page's document with its `text` or its `links`, to which all offsets then refer."""
    document = page.document
    if name == "text":
        text, anchors = plugins.without_links(document.markdown, document.anchors) or (None, {})
    else:
        text, anchors = plugins.list_links(document.markdown, document.url, document.links or (), query), {}
        page.fragment = ""
    if text is None:
        page.notes.append(Remark.NO_PASSAGE_FINDER())
    else:
        page.document = document.model_copy(update={"markdown": text, "anchors": anchors})


async def select(call: CallContext, pages: Sequence[Selection], query: str | None, limit: int) -> None:
    """Fill in each page's `content`, with at most `limit` characters in all."""
    if not pages or (query and await _choose_passages(call, pages, query, limit)):
        return

    def take_parts() -> None:
        # The shortest page goes first, so that what it leaves of its share goes to the others.
        left, shortest_first = limit, sorted(pages, key=lambda page: len(page.document.markdown))
        for index, page in enumerate(shortest_first):
            _take_part(call.runtime.plugins, page, max(1, left // (len(pages) - index)))
            left -= len(page.content)

    await in_thread_if_large(sum(len(page.document.markdown) for page in pages), take_parts)


def page_text(document: Document) -> PageText:
    """The document as the passage finder sees it. An engine's note may mean that it left something out."""
    is_whole = not (document.thin or document.notes or document.next_page)
    return PageText(document.markdown, document.title or "", document.url, is_whole)


async def _choose_passages(call: CallContext, pages: Sequence[Selection], query: str, limit: int) -> bool:
    """Rank passages across the pages. Returns False, having noted why, if none was chosen."""
    texts, plugins = [page_text(page.document) for page in pages], call.runtime.plugins
    try:
        async with asyncio.timeout_at(max(call.deadline, asyncio.get_running_loop().time() + _LEAST_TIME_S)):
            excerpts = await in_thread_if_large(
                sum(len(text.markdown) for text in texts),
                lambda: plugins.excerpts(texts, query, limit, pages[0].start),
            )
        why_none = Remark.NO_PASSAGE_FINDER() if excerpts is None else Remark.NO_PASSAGE()
    except TimeoutError:
        excerpts, why_none = None, Remark.PASSAGES_LATE()
    for page, excerpt in zip(pages, excerpts or (), strict=False):
        page.notes += [Remark.ABSENT(words=words) for words in excerpt.absent]
        page.notes += [Remark.SIMILAR_NAMES(names=excerpt.similar)] if excerpt.similar else []
        page.notes += [Remark.OTHER_LANGUAGE(language=excerpt.language)] if excerpt.language else []
    # "It is not here" is an answer, and the page's start would only bury it.
    if not excerpts or not any(excerpt.text or excerpt.absent for excerpt in excerpts):
        for page in pages:
            page.notes.append(why_none)
        return False
    for page, excerpt in zip(pages, excerpts, strict=True):
        page.content = excerpt.text
        if excerpt.more:
            page.notes.append(Remark.MORE_MATCHES())
        elif not excerpt.text and not excerpt.absent:
            page.notes.append(Remark.BETTER_ELSEWHERE())
    return True


def _take_part(plugins: Plugins, page: Selection, limit: int) -> None:
    """Take the text from the page's `start`, or from the place that its fragment names."""
    markdown, start = page.document.markdown, page.start
    if page.fragment and (place := plugins.locate(markdown, page.fragment, page.document.anchors)):
        start = place.start
        if place.end is not None and place.end - start <= limit:
            page.content = markdown[start : place.end]
            page.next_start = place.end if place.end < len(markdown) else None
            return
    elif page.fragment:
        unknown = Remark.UNKNOWN_FRAGMENT(fragment=plain(page.fragment[:60]))
        page.notes.append(unknown if plugins.has_passage_finder else Remark.NO_PASSAGE_FINDER())
    page.content, page.next_start = part(markdown, start, limit)
    if start == 0 and page.next_start is not None:
        page.outline = plugins.outline(markdown) or None
    elif start:
        page.columns = plugins.columns(markdown, start) or None
