"""The fetch floor: reads a page from this machine, free, and tells nobody its address."""

import re

import httpx

from search_failover import (
    Context,
    FetchEngine,
    Options,
    Page,
    PageBlocked,
    PageError,
    PageRefused,
    PageRequest,
    ThinPage,
    hookimpl,
    page_error,
)
from search_failover_local.documents import Download, Moved, Refused, Unreadable, Wall
from search_failover_local.formats import SNIFF_BYTES, kind_of
from search_failover_local.workers import convert_aside

_ACCEPT = "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.7"
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_MOST_REFRESHES = 2
_ERRORS: dict[type[Unreadable], type[PageError]] = {Wall: PageBlocked, Refused: PageRefused}


class Local(FetchEngine):
    name = "local"
    aliases = ("http", "direct")
    position = 0
    floor = True
    basic = True

    async def fetch(self, request: PageRequest, context: Context[Options]) -> Page:
        try:
            return await _read(request.url, context)
        except Unreadable as error:
            raise _ERRORS.get(type(error), PageError)(str(error)) from None
        except httpx.InvalidURL:
            raise PageError("the site redirects to an invalid address") from None


async def _read(url: str, context: Context[Options]) -> Page:
    for _ in range(1 + _MOST_REFRESHES):
        download = await _download(context.http, url)
        outcome = await convert_aside(download, context.child_environ)
        if isinstance(outcome, Moved):
            url = outcome.url
            continue
        page = Page(outcome.markdown, outcome.title, download.url)
        if outcome.thin:
            raise ThinPage(page)
        return page
    raise PageError("the page keeps refreshing to another address")


async def _download(http: httpx.AsyncClient, url: str) -> Download:
    async with http.stream("GET", url, headers={"Accept": _ACCEPT}) as response:
        if any(name in response.headers for name in _CHALLENGE_HEADERS):
            raise PageBlocked("bot wall")
        if not response.is_success:
            raise page_error(response.status_code)
        media_type = re.split("[;,]", response.headers.get("content-type", ""))[0].strip().lower()
        charset = response.charset_encoding
        content = bytearray()
        # Refuse a binary file by its type, or else by its first bytes, rather than after downloading it.
        kind_of(media_type, charset, b"")
        async for chunk in response.aiter_bytes():
            content += chunk
            if len(content) - len(chunk) < SNIFF_BYTES <= len(content):
                kind_of(media_type, charset, bytes(content[:SNIFF_BYTES]))
    # Without the password, which would be copied into every link.
    return Download(bytes(content), media_type, charset, str(response.url.copy_with(userinfo=b"")))


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [Local()]
