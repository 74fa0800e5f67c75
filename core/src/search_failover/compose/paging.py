"""The piece of a page that was asked for: a part, the place that a fragment names, or a query's passages."""

import asyncio
from dataclasses import dataclass, field

import httpx

from search_failover.answers.asking import Session
from search_failover.answers.copies import Copies
from search_failover.answers.documents import Document
from search_failover.answers.page import PageAnswer, Purpose, get_page, page_of
from search_failover.background import aside
from search_failover.models.errors import PastTheEnd
from search_failover.models.notes import Mistake, Note, Remark
from search_failover.plugin.discovery import Plugins
from search_failover.routing.planner import Need
from search_failover.text.parts import part
from search_failover.text.plain import plain

# A reader who began before a change may take this long over the page.
_CHANGE_MATTERS_S = 3600
_LEAST_TIME_S = 0.25


@dataclass(slots=True)
class Piece:
    """Some of a page's text. It is empty if the `answer` is a failure."""

    answer: PageAnswer
    content: str = ""
    next_start: int | None = None
    outline: list[tuple[int, str]] | None = None
    notes: list[Note] = field(default_factory=list)


async def get_piece(
    session: Session, copies: Copies, url: httpx.URL, need: Need, *, query: str | None, start: int, limit: int
) -> Piece:
    fragment = "" if page_of(url).fragment else str(url).partition("#")[2]
    purpose = Purpose.READING_ON if start else Purpose.LOOKING_INSIDE if query or fragment else Purpose.PLAIN
    piece = Piece(await get_page(session, copies, url, need, purpose))
    document, copy = piece.answer.document, piece.answer.copy
    if not (document and copy):
        return piece
    if start:
        piece.notes += _joining_notes(piece.answer, start, session.runtime.ledger.clock())
        if start >= len(document.markdown):
            mistakes = [Mistake.PAST_THE_END(chars=len(document.markdown)), *piece.notes]
            raise PastTheEnd(Mistake.SEVERAL(mistakes=mistakes))
    plugins = session.runtime.plugins
    if query:
        await _choose_passages(plugins, piece, document, query, start, limit, session.deadline)
    if not piece.content:
        await aside(
            len(document.markdown),
            lambda: _take_part(plugins, piece, document, "" if start else fragment, start, limit),
        )
    if piece.next_start:
        copy.offsets.add(piece.next_start)
    return piece


async def _choose_passages(
    plugins: Plugins, piece: Piece, document: Document, query: str, start: int, limit: int, deadline: float
) -> None:
    markdown, now = document.markdown, asyncio.get_running_loop().time()
    try:
        async with asyncio.timeout_at(max(deadline, now + _LEAST_TIME_S)):
            excerpts = await aside(len(markdown), lambda: plugins.excerpts([markdown], query, limit, start))
    except TimeoutError:
        piece.notes.append(Remark.PASSAGES_LATE())
        return
    if excerpts is None:
        piece.notes.append(Remark.NO_PASSAGE_FINDER())
        return
    [excerpt] = excerpts
    piece.content = excerpt.text
    if not excerpt.text:
        piece.notes.append(Remark.NO_PASSAGE())
    elif excerpt.more:
        piece.notes.append(Remark.MORE_MATCHES())


def _take_part(
    plugins: Plugins, piece: Piece, document: Document, fragment: str, start: int, limit: int
) -> None:
    markdown = document.markdown
    if not fragment and len(markdown) - start <= limit:
        piece.content = markdown[start:]
        return
    if fragment and (place := plugins.locate(markdown, fragment, document.anchors)):
        start = place.start
        if place.end is not None and place.end - start <= limit:
            piece.content = markdown[start : place.end]
            piece.next_start = place.end if place.end < len(markdown) else None
            return
    elif fragment:
        unknown = Remark.UNKNOWN_FRAGMENT(fragment=plain(fragment[:60]))
        piece.notes.append(unknown if plugins.has_passage_finder else Remark.NO_PASSAGE_FINDER())
    piece.content, piece.next_start = part(markdown, start, limit)
    if start == 0 and piece.next_start is not None:
        piece.outline = plugins.outline(markdown) or None


def _joining_notes(answer: PageAnswer, start: int, now: float) -> list[Note]:
    """A caller has no identity, so the offset that it gives must show which copy it began on."""
    assert answer.copy
    copy = answer.copy
    if not answer.has_precedent:
        return [Remark.DOWNLOADED_ANEW()]
    began_on_this_copy = start in copy.offsets and start not in copy.retired_offsets
    if copy.changed_at and now - copy.changed_at < _CHANGE_MATTERS_S and not began_on_this_copy:
        return [Remark.PAGE_CHANGED(age_s=now - copy.changed_at)]
    return []
