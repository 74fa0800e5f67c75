"""Builds the reply to a fetch, with its notes."""

from collections.abc import Iterator

import httpx

from search_failover.config.resolved import ResolvedConfig
from search_failover.fetching.documents import shown
from search_failover.fetching.pages import PageAnswer
from search_failover.fetching.selection import Selection
from search_failover.models.notes import Note, Remark
from search_failover.models.values import FetchReply, Meta
from search_failover.routing.explanations import spending_notes, why_no_answer
from search_failover.routing.planner import Audience
from search_failover.routing.race import might_render


def failure_reply(answer: PageAnswer, url: httpx.URL, resolved: ResolvedConfig) -> FetchReply:
    """The reply for a page that could not be read."""
    race = answer.race
    if answer.forbidden:
        reasons = [Remark.FORBIDDEN(rule=answer.forbidden)]
    else:
        reasons = why_no_answer(race, answer.routing, resolved, suggest_engines=not answer.final)
    others = () if answer.final else _what_else_might_read_it(answer, resolved)
    notes = [Remark.FETCH_FAILED(), *reasons, *others, *spending_notes(race, resolved)]
    meta = Meta(fallback_chain=[step.model_copy() for step in race.steps], notes=notes)
    return FetchReply(url=resolved.redactor.content(shown(url)), meta=meta)


def page_reply(answer: PageAnswer, selection: Selection, resolved: ResolvedConfig) -> FetchReply:
    """The reply for a page that was read."""
    document, race = selection.document, answer.race
    meta = Meta(fallback_chain=[step.model_copy() for step in race.steps], winner=race.winner)
    meta.provider_used, meta.truncated = document.provider, selection.next_start is not None
    meta.cache_hit, meta.stale = answer.age_s is not None, answer.stale or None
    meta.age_s = None if answer.age_s is None else round(answer.age_s)
    meta.notes = [Remark.STALE_PAGE(age_s=answer.age_s)] if answer.stale else []
    meta.notes += selection.notes
    engine = resolved.find(document.provider, "fetch")
    if resolved.network.policy and engine and engine.is_third_party:
        meta.notes.append(Remark.REDIRECTS_UNCHECKED(engine=engine.name))
    if why := document.thin:
        meta.notes.append(Remark.THIN_PAGE(why=why[0].upper() + why[1:].rstrip(".")))
        meta.notes += _what_else_might_read_it(answer, resolved)
    meta.notes += [*(Remark.SAID(text=note) for note in document.notes), *spending_notes(race, resolved)]
    return FetchReply(
        url=document.url,
        title=document.title,
        published=document.published,
        pages=document.pages,
        total_chars=len(document.markdown),
        next_start_index=selection.next_start,
        next_page=document.next_page,
        outline=selection.outline,
        columns=selection.columns,
        image=document.image,
        meta=meta,
        content=selection.content,
    )


def _what_else_might_read_it(answer: PageAnswer, resolved: ResolvedConfig) -> Iterator[Note]:
    """Why no remote engine was asked, and how to get one that renders pages."""
    if answer.routing.as_image:
        yield Remark.IMAGES_MADE_HERE()
    elif answer.routing.audience is Audience.THIS_MACHINE:
        yield Remark.URL_PRIVATE()
    elif answer.routing.audience is Audience.ITS_OWN_SITE:
        yield Remark.URL_UNLISTED()
    elif answer.routing.unresolved and not answer.race.site_answered:
        yield Remark.URL_UNRESOLVED()
    if not any(map(might_render, answer.race.errors)):
        return
    renderer = next((engine for engine in resolved.engines["fetch"] if engine.traits.renders), None)
    if not renderer:
        yield Remark.INSTALL_BROWSER(advice=resolved.install_advice("browser"))
    elif renderer.unconfigured and not renderer.disabled:
        yield Remark.ENGINE_OUT(engine=renderer.name, fix=renderer.unconfigured)
