"""Reads the latest good copy of a page from the Internet Archive's Wayback Machine."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime

import httpx

from search_failover import (
    Context,
    EngineError,
    FetchEngine,
    Options,
    Page,
    PageBlocked,
    PageError,
    PageRequest,
    Rate,
    ServerError,
    ThinPage,
    get_within,
    hookimpl,
    http_error,
    looks_like_wall,
)
from search_failover_local import response_to_page

_HOST = "web.archive.org"
_ORIGINAL = re.compile(r"/web/\d+id_/(https?://.+)")
_TIMESTAMP = re.compile(r"\b\d{14}\b")
# A company's own names do not resolve outside its network, so they look like a domain that has gone.
_INTERNAL = re.compile(r"(?:^|[.-])(?:corp|int|internal|intra|intranet|lan|private|staging|vpn)[.-].*\.")
_EARLIER_COPIES = 3
_USUAL_WAIT_S = 60


class Wayback(FetchEngine):
    name = "wayback"
    position = 890
    on_request = True
    rates = (Rate(24, 60),)  # Four fifths of what the index allows, as the archive asks.
    timeout_ms = 45_000

    def advice(self, url: str, outcomes: Mapping[str, str]) -> str | None:
        is_lost = not {"not_found", "blocked", "network"}.isdisjoint(outcomes.values())
        offer = f'For an archived copy, fetch it again with provider: "{self.name}".'
        return offer if is_lost and self.name not in outcomes and not _looks_internal(url) else None

    async def fetch(self, request: PageRequest, context: Context[Options]) -> Page:
        url = request.url.partition("#")[0]
        if _looks_internal(url):
            raise PageError("the address looks internal, so it is not sent to the archive")
        latest = await _capture(f"{context.now:%Y%m%d}235959", url, context)
        try:
            return await _page(latest, url, context)
        except PageError:
            for timestamp in await _good_captures(url, context):
                if f"/{timestamp}id_/" not in latest.url.path:
                    with suppress(PageError):
                        return await _page(await _capture(timestamp, url, context), url, context)
            raise


def _looks_internal(url: str) -> bool:
    address = httpx.URL(url)
    return bool(address.port or _INTERNAL.search(address.host))


async def _capture(timestamp: str, url: str, context: Context[Options]) -> httpx.Response:
    """The site's own reply, as it was archived nearest to `timestamp`."""
    response = await get_within(context, f"https://{_HOST}/web/{timestamp}id_/{url}", _HOST)
    if "memento-datetime" not in response.headers:
        raise _failure(response)
    return response


async def _good_captures(url: str, context: Context[Options]) -> list[str]:
    """When the site last answered 200, latest first."""
    params = {"url": url, "fl": "timestamp", "filter": "statuscode:200", "limit": f"-{_EARLIER_COPIES}"}
    index = context.url(f"https://{_HOST}/cdx/search/cdx")
    response = await context.http.get(index, params=params | {"fastLatest": "true"})
    if response.status_code not in (200, 403):  # Some owners close the index to their site.
        raise _failure(response)
    return _TIMESTAMP.findall(response.text)[::-1][:_EARLIER_COPIES] if response.is_success else []


async def _page(capture: httpx.Response, url: str, context: Context[Options]) -> Page:
    try:
        day = parsedate_to_datetime(capture.headers["memento-datetime"]).date()
    except (ValueError, OverflowError):
        raise ServerError("invalid_response") from None
    if not capture.is_success:
        raise PageError(f"the copy of {day} is the site's error {capture.status_code}")
    original = _ORIGINAL.search(str(capture.url))
    reading = replace(context, notes=[])  # A copy that is passed over leaves no notes.
    try:
        page = await response_to_page(capture, original[1] if original else url, reading)
    except (PageBlocked, ThinPage) as error:
        raise PageError(f"the copy of {day} is not the page's content: {error.detail}") from None
    if not page.markdown.strip() or looks_like_wall(page.title, page.markdown):
        raise PageError(f"the copy of {day} is empty, or a bot wall")
    notice = f"This is the Wayback Machine's copy of {day}, not the live page."
    context.notes += [notice, *reading.notes]
    lead = f"[{notice}]\n\n"
    anchors = {name: place + len(lead) for name, place in (page.anchors or {}).items()}
    return replace(page, markdown=lead + page.markdown, anchors=anchors)


def _failure(response: httpx.Response) -> EngineError:
    """An error of the archive's own, as opposed to one that it archived."""
    status, reason = response.status_code, response.headers.get("x-archive-wayback-runtime-error", "")
    if status in (403, 451) or "AccessControlException" in reason:
        return PageError("the site is excluded from the archive")
    if status == 404:
        return PageError("the archive has no copy")
    if response.is_redirect:
        return PageError("the archived page redirects in a loop, or out of the archive")
    error = ServerError("invalid_response") if response.is_success else http_error(response)
    if status == 429 and error.retry_after is None:
        error.retry_after = _USUAL_WAIT_S
    return error


@hookimpl
def fetch_engines() -> list[FetchEngine]:
    return [Wayback()]
