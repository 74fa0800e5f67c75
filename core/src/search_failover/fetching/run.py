"""One call to `fetch`: it gets its pages side by side, has their text chosen, and returns the reply."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import httpx

from search_failover.background import in_thread_if_large
from search_failover.calls.arguments import DEFAULT_MAX_LENGTH, LONGEST_PAGE
from search_failover.fetching.pages import PageAnswer, get_page, page_of
from search_failover.fetching.reply import failure_reply, page_reply
from search_failover.fetching.selection import Selection, reformat, select
from search_failover.ledger.page_cache import Purpose
from search_failover.models.errors import InvalidRequest, PastTheEnd
from search_failover.models.notes import Mistake, Remark
from search_failover.models.values import FetchReply
from search_failover.routing.planner import RoutingRequest
from search_failover.routing.runtime import CallContext

# A reader who began before a change may take this long over the page.
_CHANGE_MATTERS_S = 3600


async def run_fetch(call: CallContext, given: Mapping[str, Any]) -> tuple[FetchReply, bool]:
    """The reply, and whether it is a failure. `given` holds the call's arguments."""
    routing = RoutingRequest("fetch", smart=call.smart, lightly=given.get("lightly", False))
    format = given.get("format")
    routing = replace(routing, as_image=format == "image", with_links=format == "links")
    if named := given.get("provider"):
        if len(named) > 1:
            raise InvalidRequest(Mistake.TOO_MANY(name="provider", most=1, things="engine for a fetch"))
        routing = replace(routing, provider=call.resolved.named_provider(named[0], "fetch", smart=call.smart))
        call = replace(call, use_cache=False)
    urls: list[httpx.URL] = [given["url"], *given.get("more_urls", ())]
    urls = list(dict.fromkeys(map(page_of, urls) if given.get("whole") else urls))
    query, start = given.get("query"), given.get("start_index", 0)
    if start and len(urls) > 1:
        raise InvalidRequest(Mistake.START_IN_SEVERAL())

    reads = [_read(call, url, routing, query, start, format) for url in urls]
    pages = [await reads[0]] if len(reads) == 1 else await asyncio.gather(*reads)
    selections = [selection for _, selection in pages if selection]
    limit = given.get("max_length", LONGEST_PAGE if given.get("whole") else DEFAULT_MAX_LENGTH)
    await select(call, selections, None if format == "links" else query, limit)

    reply, *more = (
        page_reply(answer, selection, call.resolved)
        if selection
        else failure_reply(answer, url, call.resolved)
        for url, (answer, selection) in zip(urls, pages, strict=True)
    )
    reply.more = more or None
    return reply, not selections


async def _read(
    call: CallContext,
    url: httpx.URL,
    routing: RoutingRequest,
    query: str | None,
    start: int,
    format: str | None,
) -> tuple[PageAnswer, Selection | None]:
    """Get one page and, unless that fails, say where it is to be read."""
    fragment = "" if start or page_of(url).fragment else str(url).partition("#")[2]
    purpose = Purpose.LATER_PART if start else Purpose.PASSAGES if query or fragment else Purpose.PLAIN
    if routing.as_image:
        routing = replace(routing, fragment=fragment)
    answer = await get_page(call, url, routing, purpose)
    if not answer.document:
        return answer, None
    selection, now = Selection(answer.document, fragment, start), call.runtime.ledger.clock()
    if start and answer.changed_at is None:
        selection.notes.append(Remark.DOWNLOADED_ANEW())
    elif start and answer.changed_at and now - answer.changed_at < _CHANGE_MATTERS_S:
        selection.notes.append(Remark.PAGE_CHANGED(age_s=now - answer.changed_at))
    if format in ("text", "links"):
        await in_thread_if_large(
            answer.document.size, lambda: reformat(call.runtime.plugins, selection, format, query)
        )
    if start and start >= (chars := len(selection.document.markdown)):
        raise PastTheEnd(Mistake.SEVERAL(mistakes=[Mistake.PAST_THE_END(chars=chars), *selection.notes]))
    return answer, selection
