"""Downloads a page within its limits, and has it converted."""

import asyncio
import re
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from typing import Any

import httpx

from search_failover import (
    Caching,
    Context,
    EngineError,
    Options,
    Page,
    PageBlocked,
    PageError,
    PageRequest,
    caching_of,
    page_error,
)
from search_failover_local.documents import Converted, Download, Moved, Unreadable
from search_failover_local.formats import SNIFF_BYTES, convert, kind_of
from search_failover_local.outcomes import page_errors, page_from
from search_failover_local.workers import LARGE_BYTES, convert_aside, turn_for

_ACCEPT = "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.7"
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_MOST_REFRESHES = 2
_MESSAGE_BYTES = 64_000
_MESSAGE_PATIENCE_S = 1
_MARKUP = re.compile(r"\]\([^()\s]*+\)|^[#>]+ |\*\*|!?\[", re.MULTILINE)


async def read_page(request: PageRequest, context: Context[Options], extensions: Any) -> Page:
    url, conditions = request.url, dict(request.conditions)
    with page_errors():
        for refreshes in range(1 + _MOST_REFRESHES):
            # A large page keeps its turn until it is converted, which bounds the memory that pages take.
            async with AsyncExitStack() as turn:
                download, caching = await _download(url, conditions, extensions, context, turn)
                if not download:
                    return Page(None, unchanged=True)
                outcome = await convert_aside(download, context.child_environ, context.queued)
            if refreshes:
                # A captive portal, too, sends every address on to its own page.
                caching = replace(caching, max_age_s=0, no_stale=True, conditions=())
            if not isinstance(outcome, Moved):
                break
            url, conditions = outcome.url, {}
        assert download
        return replace(page_from(outcome, download.url, context), caching=caching)


async def _download(
    url: str, conditions: dict[str, str], extensions: Any, context: Context[Options], turn: AsyncExitStack
) -> tuple[Download | None, Caching]:
    """No download if the page meets the `conditions`."""
    headers = {} if extensions else {"Accept": _ACCEPT, **conditions}
    try:
        async with context.http.stream("GET", url, headers=headers, extensions=extensions) as response:
            if any(name in response.headers for name in _CHALLENGE_HEADERS):
                raise PageBlocked("bot wall")
            if response.status_code != 304 or not conditions:
                if not response.is_success:
                    raise await _refusal(response)
                return _as_download(response, await _body(response, context, turn)), caching_of(response)
    except httpx.InvalidURL:
        raise PageError("the site redirects to an invalid address") from None
    # After a redirect, it is some other page that has not changed.
    return await _download(url, {}, extensions, context, turn) if response.history else (None, Caching())


async def _body(response: httpx.Response, context: Context[Options], turn: AsyncExitStack) -> bytes:
    media_type, charset = _media_type(response), response.charset_encoding
    # Refuse a binary file by its type, or else by its first bytes, rather than after downloading it.
    kind_of(media_type, charset, b"")
    chunks: list[bytes] = []
    size = 0
    async for chunk in response.aiter_bytes():
        chunks.append(chunk)
        before, size = size, size + len(chunk)
        if before < SNIFF_BYTES <= size:
            kind_of(media_type, charset, b"".join(chunks)[:SNIFF_BYTES])
        if before < LARGE_BYTES <= size:
            await turn.enter_async_context(turn_for("download", context.queued))
    return b"".join(chunks)


async def _refusal(response: httpx.Response) -> PageError:
    """The error for the status, with the start of the site's own message."""
    start, message = b"", ""
    with suppress(TimeoutError, httpx.HTTPError, EngineError):
        async with asyncio.timeout(_MESSAGE_PATIENCE_S):
            async for chunk in response.aiter_bytes():
                if len(start := start + chunk) >= _MESSAGE_BYTES:
                    break
    download = _as_download(response, start[:_MESSAGE_BYTES])
    with suppress(Unreadable):
        simple = start and kind_of(download.media_type, download.charset, start) in ("html", "text")
        if simple and isinstance(said := convert(download), Converted):
            message = _MARKUP.sub("", said.markdown[:2000]) or said.title or ""
    status = response.status_code
    return page_error(status, f"the site answered {status}: {message}" if message.strip() else "")


def _as_download(response: httpx.Response, content: bytes) -> Download:
    # Without the password, which would be copied into every link.
    url = response.url.copy_with(userinfo=b"")
    return Download(content, _media_type(response), response.charset_encoding, str(url))


def _media_type(response: httpx.Response) -> str:
    return re.split("[;,]", response.headers.get("content-type", ""))[0].strip().lower()
