"""One call to `search`: every query to every engine and source side by side, merged, then read."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from search_failover.answers.asking import Session
from search_failover.answers.copies import Copies
from search_failover.calls.arguments import DEFAULT_MAX_LENGTH
from search_failover.compose.merging import merge
from search_failover.compose.sources import Inquiry, Part
from search_failover.compose.top_pages import Skim, read_top_pages
from search_failover.compose.wishes import wishes_of
from search_failover.models.notes import Note
from search_failover.models.values import Result


@dataclass(slots=True)
class Findings:
    """All that a search found, with its snippets still whole."""

    query: str
    """The words of every query, for choosing among sentences and passages."""
    parts: list[Part]
    results: list[Result]
    truncated: bool
    skim: Skim = field(default_factory=Skim)


async def find(
    session: Session,
    copies: Copies,
    given: Mapping[str, Any],
    notes: list[Note],
    *,
    smart: bool,
    x_deadline: float,
) -> Findings:
    """`given` holds the values of the call's arguments."""
    resolved = session.resolved
    wishes = wishes_of(given, resolved.config.defaults, notes)
    forced = dict.fromkeys(
        resolved.forced(word, "search", "social", smart=smart) for word in given.get("provider", ())
    )
    searching = replace(session, use_cache=False) if forced else session
    inquiries = [
        Inquiry(searching, wish, name, smart, x_deadline) for wish in wishes for name in forced or [None]
    ]
    sources = [inquiry.source(given.get("source"), alone=len(forced) < 2) for inquiry in inquiries]
    if len(inquiries) == 1:
        parts = await inquiries[0].parts(sources[0])
    else:
        parts = [
            part for some in await asyncio.gather(*map(Inquiry.parts, inquiries, sources)) for part in some
        ]

    merged, most = merge(parts), wishes[0].request.max_results
    truncated = len(merged) > most or any(part.answer.found and part.answer.found.truncated for part in parts)
    findings = Findings(" ".join(wish.request.query for wish in wishes), parts, merged[:most], truncated)
    if top := findings.results[: given.get("read", 0)]:
        if set(sources) != {"web"}:
            session = replace(session, deadline=x_deadline)
        limit = given.get("max_length", DEFAULT_MAX_LENGTH)
        findings.skim = await read_top_pages(session, copies, top, findings.query, limit, smart=smart)
    return findings
