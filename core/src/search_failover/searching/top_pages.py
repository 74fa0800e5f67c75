"""The `read` argument: reads a search's top pages side by side, and gives each its best passages."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace

import httpx

from search_failover.background import INLINE_CHARS, in_thread_if_large
from search_failover.fetching.pages import PageAnswer, get_page
from search_failover.fetching.selection import page_text
from search_failover.ledger.page_cache import Purpose
from search_failover.models.notes import Note, Phrase, Remark
from search_failover.models.outcomes import Outcome
from search_failover.models.values import Result
from search_failover.plugin.hookspecs import Excerpt, PageText
from search_failover.routing.planner import RoutingRequest
from search_failover.routing.runtime import CallContext
from search_failover.text.parts import part

# Kept back for choosing passages, in case the downloads take all the time.
_CHOOSING_S = 0.25


async def read_top_pages(call: CallContext, results: list[Result], query: str, limit: int) -> list[Note]:
    """Put each page's passages in its result's `content`, in place of the snippet. Returns the notes."""
    plugins, now = call.runtime.plugins, asyncio.get_running_loop().time
    budget_s = call.resolved.config.defaults.read_budget_ms / 1000
    call = replace(call, deadline=min(call.deadline - _CHOOSING_S, now() + budget_s))
    answers = await asyncio.gather(*(_read(call, result.url) for result in results))

    texts, unread, notes = dict[int, PageText](), dict[int, Note](), list[Note]()
    for rank, (result, answer) in enumerate(zip(results, answers, strict=True), 1):
        if answer.document and not answer.document.thin:
            texts[rank] = page_text(answer.document)
            result.published_date = result.published_date or answer.document.published
            notes += [Remark.READ_STALE(rank=rank, age_s=answer.age_s or 0)] if answer.stale else []
        else:
            unread[rank] = _why_unread(answer)
    try:
        async with asyncio.timeout_at(max(call.deadline, now() + _CHOOSING_S)):
            pages = list(texts.values())
            excerpts = await in_thread_if_large(
                sum(len(page.markdown) for page in pages), lambda: plugins.excerpts(pages, query, limit)
            )
    except TimeoutError:
        unread |= {
            rank: Phrase.TOO_SLOW() for rank, text in texts.items() if len(text.markdown) > INLINE_CHARS
        }
        texts = {rank: text for rank, text in texts.items() if rank not in unread}
        excerpts = plugins.excerpts(list(texts.values()), query, limit)
    if excerpts is None:
        excerpts = [Excerpt(part(text.markdown, 0, limit // len(texts))[0]) for text in texts.values()]
        notes += [Remark.NO_PASSAGE_FINDER()] if texts else []
    for rank, excerpt in zip(texts, excerpts, strict=True):
        if excerpt.text:
            results[rank - 1].content, results[rank - 1].snippet = excerpt.text, None
    notes += _excerpt_notes(dict(zip(texts, excerpts, strict=True)))
    return [*(Remark.NOT_READ(rank=rank, why=why) for rank, why in sorted(unread.items())), *notes]


def _excerpt_notes(by_rank: dict[int, Excerpt]) -> Iterator[Note]:
    """What the passages leave unsaid. A name that is absent matters only if no page has it."""
    excerpts = by_rank.values()
    for words in next(iter(excerpts), Excerpt("")).absent:
        if all(words in excerpt.absent for excerpt in excerpts):
            yield Remark.ABSENT_FROM_RESULTS(words=words, ranks=list(by_rank))
    for language in dict.fromkeys(excerpt.language for excerpt in excerpts if excerpt.language):
        ranks = [rank for rank, excerpt in by_rank.items() if excerpt.language == language]
        yield Remark.RESULTS_IN_OTHER_LANGUAGE(ranks=ranks, language=language)
    if more := [rank for rank, excerpt in by_rank.items() if excerpt.more]:
        yield Remark.MORE_IN_RESULTS(ranks=more)


async def _read(call: CallContext, address: str) -> PageAnswer:
    routing = RoutingRequest("fetch", smart=call.smart, lightly=True)
    if document := call.crawled.get(address):
        return PageAnswer(routing, document)
    try:
        url = httpx.URL(address)
    except (httpx.InvalidURL, ValueError):
        return PageAnswer(routing)
    return await get_page(call, url, routing, Purpose.PASSAGES)


def _why_unread(answer: PageAnswer) -> Note:
    step = answer.race.steps[-1] if answer.race.steps else None
    if answer.document and answer.document.thin:
        return Phrase.FAILED(detail=answer.document.thin, outcome=Outcome.THIN)
    if not step:
        return Phrase.NO_READER()
    if step.reason in (Outcome.TIMEOUT, Outcome.BUDGET_EXHAUSTED):
        return Phrase.TOO_SLOW()
    return Phrase.FAILED(detail=(step.detail or step.outcome).rstrip("."), outcome=step.reason)
