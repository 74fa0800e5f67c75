"""`Context.read_page`, through which a search engine that crawls a site reads its pages."""

from collections.abc import Callable

import httpx

from search_failover.fetching.pages import get_page
from search_failover.ledger.page_cache import Document, Purpose
from search_failover.models.errors import EngineTimeout, PageRefused, ThinPage
from search_failover.models.values import Page
from search_failover.routing.planner import RoutingRequest
from search_failover.routing.runtime import CallContext


async def read_page(call: CallContext, url: str, allow: Callable[[str], bool]) -> Page:
    """The page with its links, from the page cache or the plain reader on this machine."""
    document = call.crawled.get(url) or await _document(call, url, allow)
    page = Page(
        document.markdown,
        document.title,
        document.url,
        document.published,
        document.anchors,
        document.pages,
        links=document.links,
        scripts=document.scripts,
    )
    if document.thin:
        raise ThinPage(page, document.thin)
    return page


async def _document(call: CallContext, url: str, allow: Callable[[str], bool]) -> Document:
    try:
        address = httpx.URL(url)
    except (httpx.InvalidURL, ValueError):
        raise PageRefused("the address is not valid") from None
    routing = RoutingRequest("fetch", smart=call.smart, lightly=True, with_links=True, crawl=allow)
    answer = await get_page(call, address, routing, Purpose.PASSAGES)
    if document := answer.document:
        call.crawled[url] = call.crawled[document.url] = document
        return document
    if answer.race.errors:
        raise answer.race.errors[-1]
    raise EngineTimeout("no time was left") if answer.race.steps else PageRefused("no local reader is on")
