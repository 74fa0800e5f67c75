"""Reads a page from this machine, free, and tells nobody its address."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import httpx

from search_failover import (
    BROWSER_HANDSHAKE,
    Context,
    FetchEngine,
    Options,
    Page,
    PageBlocked,
    PageRequest,
    hookimpl,
)

# A login, a legal block or "slow down" means the same to any client.
_NOT_ABOUT_THE_CLIENT = (401, 429, 451)
_CLOSED_SITES = {
    r"reddit\.com|redd\.it": "Reddit lets no program read it. Search with include_domains: reddit.com for "
    "excerpts of a thread, or ask the user to paste it.",
    r"youtube\.com|youtu\.be": "YouTube gives no transcript to programs. Search for the video's title with "
    '"transcript", or ask the user to paste it from "Show transcript".',
}


class Local(FetchEngine):
    name = "local"
    aliases = ("http", "direct")
    position = 0
    floor = True
    basic = True

    def advice(self, url: str, outcomes: Mapping[str, str]) -> str | None:
        host = httpx.URL(url).host
        return next((it for site, it in _CLOSED_SITES.items() if re.search(rf"(^|\.)({site})$", host)), None)

    async def fetch(self, request: PageRequest, context: Context[Options]) -> Page:
        from search_failover_local.downloading import read_page

        try:
            return await read_page(request, context, {})
        except PageBlocked as wall:
            if request.crawling or wall.status in _NOT_ABOUT_THE_CLIENT:
                raise
            # Many walls judge only the handshake. If this fails too, the wall is what to report.
            with suppress(httpx.HTTPError, OSError):
                return await read_page(replace(request, conditions=()), context, BROWSER_HANDSHAKE)
            raise


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [Local()]
