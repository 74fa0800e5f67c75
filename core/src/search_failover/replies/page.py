"""The reply to a fetch."""

from collections.abc import Iterator

import httpx

from search_failover.answers.documents import shown
from search_failover.answers.page import PageAnswer
from search_failover.compose.paging import Piece
from search_failover.config.installing import how_to_install
from search_failover.config.resolved import ResolvedConfig
from search_failover.models.notes import Note, Remark
from search_failover.models.outcomes import Outcome
from search_failover.models.values import FetchReply, Meta
from search_failover.replies.explaining import spending_notes, why_no_answer
from search_failover.routing.planner import Audience

_RENDERER = "browser"


def fetch_reply(piece: Piece, url: httpx.URL, resolved: ResolvedConfig) -> tuple[FetchReply, bool]:
    """The reply, and whether it is a failure. Its `meta.notes` are not yet in words."""
    answer = piece.answer
    document, trail = answer.document, answer.trail
    meta = Meta(fallback_chain=[step.model_copy() for step in trail.steps], winner=trail.winner)
    if not document:
        reasons = why_no_answer(trail, answer.need, resolved, suggest_engines=not answer.final)
        others = () if answer.final else _what_else_might_read_it(answer, resolved)
        meta.notes = [Remark.FETCH_FAILED(), *reasons, *others, *spending_notes(trail, resolved)]
        return FetchReply(url=resolved.redactor.content(shown(url)), meta=meta), True

    meta.provider_used, meta.truncated = document.provider, piece.next_start is not None
    meta.cache_hit, meta.stale = answer.age_s is not None, answer.stale or None
    meta.age_s = None if answer.age_s is None else round(answer.age_s)
    meta.notes = [
        *([Remark.STALE_PAGE(age_s=answer.age_s)] if answer.stale else ()),
        *piece.notes,
        *([Remark.THIN_PAGE(), *_what_else_might_read_it(answer, resolved)] if document.thin else ()),
        *(Remark.SAID(text=note) for note in document.notes),
        *spending_notes(trail, resolved),
    ]
    reply = FetchReply(
        url=document.url,
        title=document.title,
        published=document.published,
        pages=document.pages,
        total_chars=len(document.markdown),
        next_start_index=piece.next_start,
        next_page=document.next_page,
        outline=piece.outline,
        meta=meta,
        content=piece.content,
    )
    return reply, False


def _what_else_might_read_it(answer: PageAnswer, resolved: ResolvedConfig) -> Iterator[Note]:
    if answer.need.audience is not Audience.ANY_PROVIDER:
        yield Remark.URL_PRIVATE() if answer.need.audience is Audience.THIS_MACHINE else Remark.URL_UNLISTED()
    if not any(step.reason in (Outcome.THIN, Outcome.BLOCKED) for step in answer.trail.steps):
        return
    renderer = next((engine for engine in resolved.engines["fetch"] if engine.traits.renders), None)
    if not renderer:
        yield Remark.INSTALL_BROWSER(advice=how_to_install(_RENDERER))
    elif renderer.unconfigured and not renderer.disabled:
        yield Remark.ENGINE_OUT(engine=renderer.name, fix=renderer.unconfigured)
