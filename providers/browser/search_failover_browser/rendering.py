"""Loads one page in a tab, waits for its scripts, and reads what they wrote."""

import asyncio
import re
import time
from dataclasses import replace
from typing import Any

import httpx
from playwright.async_api import Error
from playwright.async_api import Page as Tab

from search_failover import Context, Page, PageError, PageRefused, PageRequest, ThinPage, page_error
from search_failover_browser.screenshots import bring_into_view, screenshot
from search_failover_browser.settling import Progress
from search_failover_browser.snapshots import Snapshot
from search_failover_browser.traffic import Traffic
from search_failover_local import html_to_page

# Of the attempt's time. The rest is for reading a page that never finishes.
_SHARE_TO_WAIT = 0.6
_NETWORK_ERROR = re.compile(r"net::ERR_\w+")
_UNFINISHED = "The page was still loading when it was read, so some of it may be missing."
_FAILURES = "Some of the page's own requests failed, so some of it may be missing."
_NO_TEXT = "The page has no text but what the picture shows."
_CUT = "The page is too large to render whole, so its end is missing."
_LACKS_FRAMES = "Some of the page's frames were not read."


async def render(tab: Tab, request: PageRequest, context: Context[Any]) -> Page:
    traffic = Traffic(tab, request.url, with_images=request.as_image)
    progress = Progress(tab, traffic, time.monotonic() + _SHARE_TO_WAIT * context.timeout)
    try:
        async with asyncio.timeout(context.page_timeout):
            await _open(tab, f"{request.url}#{request.fragment}" if request.fragment else request.url)
            if request.as_image:
                return await _photograph(tab, request.fragment, traffic, progress, context)
            return await _read_when_ready(tab, traffic, progress, context)
    except PageError:
        if context.refusal and (rule := context.refusal(traffic.destination)):
            raise PageRefused(rule) from None
        raise
    except TimeoutError:
        why = "the page's scripts did not stop" if traffic.documents else "the site did not answer"
        raise PageError(f"{why} in time") from None
    finally:
        progress.stop()


async def _read_when_ready(tab: Tab, traffic: Traffic, progress: Progress, context: Context[Any]) -> Page:
    while True:
        finished = await progress.settle()
        try:
            return await _read(tab, traffic, context, finished=finished)
        except PageError:
            # A shell may yet fill, and a wall may let the browser through by itself.
            if not await progress.changes():
                raise


async def _photograph(
    tab: Tab, fragment: str, traffic: Traffic, progress: Progress, context: Context[Any]
) -> Page:
    """The page's text, which may be none, with a screenshot. A wall or an error is still a failure."""
    try:
        page = await _read_when_ready(tab, traffic, progress, context)
    except ThinPage as thin:
        page = thin.page
    box = await bring_into_view(tab, fragment)
    if fragment and not box:
        await progress.settle()  # for what loads only when it comes into view
        await bring_into_view(tab, fragment)
    return replace(page, markdown=page.markdown or _NO_TEXT, image=await screenshot(tab, box))


async def _open(tab: Tab, url: str) -> None:
    try:
        await tab.goto(url, wait_until="commit", timeout=0)
    except Error as error:
        # Only the code is kept, since the message holds the URL.
        code = _NETWORK_ERROR.search(error.message)
        raise PageError(f"the browser could not open it ({code[0] if code else 'not a page'})") from None


async def _read(tab: Tab, traffic: Traffic, context: Context[Any], *, finished: bool) -> Page:
    if traffic.status >= 400:
        raise page_error(traffic.status)
    if not tab.url.startswith(("http://", "https://")):
        raise PageError("the page moves on to an address that cannot be loaded")
    # Without the password, which would be copied into every link.
    url, snapshot = str(httpx.URL(tab.url).copy_with(userinfo=b"")), Snapshot()
    try:
        html = await snapshot.html_of(tab.main_frame)
    except Error:
        raise PageError("the page could not be read as it was shown") from None
    caching = traffic.caching
    if not finished or traffic.failures:
        caching = replace(caching, max_age_s=0)
    try:
        # Listing the links now is far cheaper than rendering the page again for them.
        page = await html_to_page(html, url, context, with_links=True)
    except ThinPage as thin:
        raise ThinPage(replace(thin.page, caching=caching), "its scripts wrote little or nothing") from None
    if not page.markdown:
        raise ThinPage(page, "the page has no text")
    gaps = {
        _UNFINISHED: not finished,
        _FAILURES: traffic.failures,
        _CUT: snapshot.cut,
        _LACKS_FRAMES: snapshot.lacks_frames,
    }
    context.notes += [note for note, applies in gaps.items() if applies]
    return replace(page, caching=caching)
