"""Reads the top results of a search side by side, and gives each its best passages."""

import asyncio
from dataclasses import dataclass, field, replace

import httpx

from search_failover.answers.asking import Session
from search_failover.answers.copies import Copies
from search_failover.answers.page import PageAnswer, Purpose, get_page
from search_failover.background import INLINE_CHARS, aside
from search_failover.models.values import Result
from search_failover.plugin.hookspecs import Excerpt
from search_failover.routing.planner import Need
from search_failover.text.parts import part

# For choosing passages, when the downloads have taken all the time.
_CHOOSING_S = 0.25


@dataclass(slots=True)
class Skim:
    """How reading the top pages went, by each result's rank from 1."""

    unread: dict[int, PageAnswer | None] = field(default_factory=dict)
    """None if the page came, but too late or too large to choose passages from in time."""
    stale: dict[int, float] = field(default_factory=dict)
    more_matches: list[int] = field(default_factory=list)
    only_starts: bool = False
    """No plugin could choose passages, so each result has its page's start."""


async def read_top_pages(
    session: Session, copies: Copies, results: list[Result], query: str, limit: int, *, smart: bool
) -> Skim:
    """Puts the passages in each result's `content`, in place of its snippet."""
    plugins, now = session.runtime.plugins, asyncio.get_running_loop().time
    budget_s = session.resolved.config.defaults.read_budget_ms / 1000
    session = replace(session, deadline=min(session.deadline - _CHOOSING_S, now() + budget_s))
    need = Need("fetch", smart=smart, lightly=True)

    async def read(result: Result) -> PageAnswer:
        try:
            url = httpx.URL(result.url)
        except (httpx.InvalidURL, ValueError):
            return PageAnswer(need)
        return await get_page(session, copies, url, need, Purpose.LOOKING_INSIDE)

    skim, pages = Skim(), dict[int, str]()
    for rank, answer in enumerate(await asyncio.gather(*map(read, results)), 1):
        if answer.document and not answer.document.thin:
            pages[rank] = answer.document.markdown
            results[rank - 1].published_date = results[rank - 1].published_date or answer.document.published
            if answer.stale:
                skim.stale[rank] = answer.age_s or 0
        else:
            skim.unread[rank] = answer
    try:
        async with asyncio.timeout_at(max(session.deadline, now() + _CHOOSING_S)):
            texts = list(pages.values())
            excerpts = await aside(sum(map(len, texts)), lambda: plugins.excerpts(texts, query, limit))
    except TimeoutError:
        skim.unread |= {rank: None for rank, markdown in pages.items() if len(markdown) > INLINE_CHARS}
        pages = {rank: markdown for rank, markdown in pages.items() if rank not in skim.unread}
        excerpts = plugins.excerpts(list(pages.values()), query, limit)
    if excerpts is None:
        skim.only_starts = bool(pages)
        excerpts = [Excerpt(part(markdown, 0, limit // len(pages))[0]) for markdown in pages.values()]
    for rank, excerpt in zip(pages, excerpts, strict=True):
        if excerpt.text:
            results[rank - 1].content, results[rank - 1].snippet = excerpt.text, None
        if excerpt.more:
            skim.more_matches.append(rank)
    return skim
