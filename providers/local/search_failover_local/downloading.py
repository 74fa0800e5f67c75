"""Downloads a page within its limits, and has it converted."""

import asyncio
import re
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from typing import Any, NamedTuple

import httpx

from search_failover import (
    Caching,
    Context,
    EngineError,
    Options,
    Page,
    PageBlocked,
    PageError,
    PageRefused,
    PageRequest,
    ThinPage,
    caching_of,
    page_error,
)
from search_failover_local.documents import Converted, Download, Moved, Unreadable
from search_failover_local.formats import SNIFF_BYTES, convert, kind_of
from search_failover_local.outcomes import page_errors, page_from
from search_failover_local.slots import LARGE_BYTES, MEDIUM_BYTES, slot
from search_failover_local.truncation import ended_by_close, sign_of_truncation
from search_failover_local.workers import convert_aside

_ACCEPT = "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.7"
_ACCEPT_FOR_LINKS = "text/html, */*;q=0.7"  # a page's Markdown has no menus
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_MOST_REFRESHES = 2
_REFRESH = re.compile(r"""(\d{1,6}+)[\d.]*+[;,\s]++(?:url\s*+=\s*+)?+["']?([^"'\s]+)""", re.IGNORECASE)
# A later refresh is a timer rather than a redirect. Until then, only a page with little to say is left.
_REFRESH_AT_ONCE_S, _REFRESH_LATEST_S = 1, 10
_LITTLE_TEXT = 1000
_MESSAGE_BYTES = 64_000
_MESSAGE_TIMEOUT_S = 1
# Wikimedia throttles such clients without always saying why.
_ASKS_FOR_CONTACT = re.compile(r"user[- ]agent|robots? policy|wikimedia", re.IGNORECASE)
_MARKUP = re.compile(r"\]\([^()\s]*+\)|^[#>]+ |\*\*|!?\[", re.MULTILINE)


class _Fetched(NamedTuple):
    download: Download
    response: httpx.Response


async def read_page(request: PageRequest, context: Context[Options], extensions: Any) -> Page:
    """Download and convert a page, following its refreshes. `extensions` go with each httpx request."""
    url, conditions = request.url, dict(request.conditions)
    accept = _ACCEPT_FOR_LINKS if request.with_links else _ACCEPT
    with page_errors():
        for refreshes in range(1 + _MOST_REFRESHES):
            # A large page keeps its slot until it is converted, which bounds the memory that pages take.
            async with AsyncExitStack() as held:
                if not (fetched := await _download(url, accept, conditions, extensions, context, held)):
                    return Page(None, unchanged=True)
                download, response = _as_requested(fetched.download, request), fetched.response
                outcome = await convert_aside(download, context.child_environ, context.queued)
            outcome = _refresh_by_header(response, outcome) or outcome
            caching = _caching(response, refreshed=refreshes > 0)
            if not isinstance(outcome, Moved):
                break
            url, conditions = outcome.url, {}
        is_html = kind_of(download.media_type, download.charset, download.content) == "html"
        if sign := sign_of_truncation(response, download.content, is_html=is_html):
            context.notes.append(f"This page may be incomplete: {sign}.")
            caching = Caching(no_store=True)
        return replace(page_from(outcome, download.url, context), caching=caching)


def _as_requested(download: Download, request: PageRequest) -> Download:
    """The download with what is wanted of it. Raises if that is a picture which cannot be made here."""
    if request.as_image:
        kind = kind_of(download.media_type, download.charset, download.content)
        if kind == "office":
            raise PageRefused("only a picture, a PDF, a web page or an SVG can be shown as an image")
        if kind not in ("pdf", "picture", "gzip"):
            raise ThinPage(Page(None), "a screenshot needs a browser")
    return download._replace(
        with_links=request.with_links, as_image=request.as_image, fragment=request.fragment
    )


async def _download(
    url: str,
    accept: str,
    conditions: dict[str, str],
    extensions: Any,
    context: Context[Options],
    held: AsyncExitStack,
) -> _Fetched | None:
    """The page, or None if the site says that it is unchanged since the copy that `conditions` describe."""
    headers = {} if extensions else {"Accept": accept, **conditions}
    try:
        async with context.http.stream("GET", url, headers=headers, extensions=extensions) as response:
            if any(name in response.headers for name in _CHALLENGE_HEADERS):
                raise PageBlocked("bot wall")
            if response.status_code != 304 or not conditions:
                if not response.is_success:
                    raise await _refusal(response)
                return _Fetched(_as_download(response, await _body(response, context, held)), response)
    except httpx.InvalidURL:
        raise PageError("the site redirects to an invalid address") from None
    # After a redirect, it is some other page that has not changed.
    return await _download(url, accept, {}, extensions, context, held) if response.history else None


def _caching(response: httpx.Response, *, refreshed: bool) -> Caching:
    caching = caching_of(response)
    if refreshed:
        # A captive portal, too, sends every address on to its own page.
        return replace(caching, max_age_s=0, no_stale=True, conditions=())
    # A body that ended by a close may be half of the page, and each 304 would renew that half.
    return replace(caching, conditions=()) if ended_by_close(response) else caching


def _refresh_by_header(response: httpx.Response, outcome: Converted | Moved) -> Moved | None:
    """Where a `Refresh` header sends a browser, if it amounts to a redirect."""
    if isinstance(outcome, Moved) or not (refresh := _REFRESH.match(response.headers.get("refresh", ""))):
        return None
    soon_s = _REFRESH_LATEST_S if len(outcome.markdown) < _LITTLE_TEXT else _REFRESH_AT_ONCE_S
    with suppress(httpx.InvalidURL, ValueError):
        onward = response.url.join(refresh[2])
        elsewhere = onward.copy_with(fragment=None) != response.url.copy_with(fragment=None)
        if int(refresh[1]) <= soon_s and elsewhere and onward.scheme in ("http", "https"):
            return Moved(str(onward))
    return None


async def _body(response: httpx.Response, context: Context[Options], held: AsyncExitStack) -> bytes:
    media_type, charset = media_type_of(response), response.charset_encoding
    # Refuse a binary file by its type, or else by its first bytes, rather than after downloading it.
    kind_of(media_type, charset, b"")
    chunks: list[bytes] = []
    size, length = 0, response.headers.get("content-length", "")
    is_large = length.isdecimal() and len(length) < 20 and int(length) >= LARGE_BYTES
    async for chunk in response.aiter_bytes():
        chunks.append(chunk)
        before, size = size, size + len(chunk)
        if before < SNIFF_BYTES <= size:
            kind_of(media_type, charset, b"".join(chunks)[:SNIFF_BYTES])
        if before < MEDIUM_BYTES <= size and not is_large:
            await held.enter_async_context(slot("medium download", context.queued))
        if before < (MEDIUM_BYTES if is_large else LARGE_BYTES) <= size:
            await held.enter_async_context(slot("large download", context.queued))
    return b"".join(chunks)


async def _refusal(response: httpx.Response) -> PageError:
    """The error for the status, with the start of the site's own message."""
    start, message = b"", ""
    with suppress(TimeoutError, httpx.HTTPError, EngineError):
        async with asyncio.timeout(_MESSAGE_TIMEOUT_S):
            async for chunk in response.aiter_bytes():
                if len(start := start + chunk) >= _MESSAGE_BYTES:
                    break
    download = _as_download(response, start[:_MESSAGE_BYTES])
    with suppress(Unreadable):
        simple = start and kind_of(download.media_type, download.charset, start) in ("html", "text")
        if simple and isinstance(said := convert(download), Converted):
            message = _MARKUP.sub("", said.markdown[:2000]) or said.title or ""
    detail = f"the site answered {response.status_code}"
    if _wants_contact(response, message):
        detail += " and may want to know who is asking, so set network.contact to an email address or URL"
    return page_error(response.status_code, f"{detail}: {message}" if message.strip() else detail)


def _wants_contact(response: httpx.Response, message: str) -> bool:
    """Whether the site seems to refuse us because our `User-Agent` has no contact in its parentheses."""
    anonymous = "(" not in response.request.headers.get("user-agent", "")
    asks = _ASKS_FOR_CONTACT.search(f"{response.reason_phrase} {message}")
    return response.status_code in (403, 429) and anonymous and asks is not None


def _as_download(response: httpx.Response, content: bytes) -> Download:
    # Without the password, which would be copied into every link.
    url = response.url.copy_with(userinfo=b"")
    return Download(content, media_type_of(response), response.charset_encoding, str(url))


def media_type_of(response: httpx.Response) -> str:
    return re.split("[;,]", response.headers.get("content-type", ""))[0].strip().lower()
