"""Requests to GitHub: its redirects, pages, limits and errors."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from typing import TypeVar

import httpx

from search_failover import (
    Caching,
    Context,
    EngineError,
    Options,
    PageError,
    RateLimited,
    ServerError,
    caching_of,
    http_error,
    json_body,
    seconds,
    together,
)
from search_failover_github.replies import Reply, parsed

ReplyT = TypeVar("ReplyT", bound=Reply)
_API = "https://api.github.com"
_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2026-03-10"}
_PER_PAGE = 100
_MOST_PAGES = 10
_MOST_REDIRECTS = 3
_USUAL_WAIT_S = 60


class Api:
    """The API requests of one fetch, and what they showed on the side."""

    def __init__(self, context: Context[Options]) -> None:
        self._context = context
        self._requests_left = float("inf")
        self._answers: set[asyncio.Event] = set()
        self.caching = Caching()
        self.omissions: list[str] = []
        """A sentence for each list that was not read to its end."""

    async def one(self, path: str, shape: type[ReplyT]) -> ReplyT:
        self._answers.add(answered := asyncio.Event())
        try:
            response = await self._get(httpx.URL(self._context.url(_API + path)))
        finally:
            answered.set()
        caching = caching_of(response)
        # Only a further request would show whether it took the token to read this. And the validators
        # are those of one reply among several.
        self.caching = replace(caching, private=caching.private or bool(self._context.key), conditions=())
        reply: ReplyT = parsed(response.content, shape)
        return reply

    async def every(self, path: str, shape: type[ReplyT], called: str) -> list[ReplyT]:
        first = httpx.URL(self._context.url(_API + path), params={"per_page": _PER_PAGE})
        pages = [await self._get(first)]
        if "next" in pages[0].links:
            # Requests that were sent beside it may not yet be counted in the allowance that it reports.
            for answered in list(self._answers):
                await answered.wait()
        while "next" in pages[-1].links and (numbers := self._next_pages(pages)):
            self._requests_left -= len(numbers)
            pages += await together(*(self._get(pages[0].url.copy_set_param("page", n)) for n in numbers))
        items = [item for page in pages for item in parsed(page.content, list[shape])]  # type: ignore[valid-type]
        if "next" in pages[-1].links:
            why = "" if len(pages) == _MOST_PAGES else ", as GitHub's hourly limit allowed no more"
            self.omissions.append(f"Only the first {len(items):,} {called} are here{why}.")
        return items

    def _next_pages(self, pages: list[httpx.Response]) -> range:
        """All that are known to exist, within the bound and the allowance."""
        read = len(pages)
        last = read + 1
        with suppress(KeyError, ValueError, httpx.InvalidURL):
            last = max(last, int(httpx.URL(pages[-1].links["last"]["url"]).params["page"]))
        return range(read + 1, int(min(last, _MOST_PAGES, read + self._requests_left)) + 1)

    async def _get(self, url: httpx.URL) -> httpx.Response:
        response = await get(url, _HEADERS | authorization(self._context), self._context)
        if (left := seconds(response.headers.get("x-ratelimit-remaining"))) is not None:
            self._requests_left = min(self._requests_left, left)
        if wait := _until_reset(response, self._context):
            self._context.retry_after = wait
        if response.status_code != 200:
            raise failure(response, self._context)
        return response


def authorization(context: Context[Options]) -> dict[str, str]:
    return {"Authorization": f"Bearer {context.key}"} if context.key else {}


async def get(url: httpx.URL, headers: Mapping[str, str], context: Context[Options]) -> httpx.Response:
    """Follows a moved repository or a transferred issue, but never to another host, for the token's sake."""
    for _ in range(1 + _MOST_REDIRECTS):
        try:
            response = await context.http.get(url, headers=headers)
        except httpx.InvalidURL:
            raise PageError("GitHub redirects it to an invalid address") from None
        if not response.has_redirect_location:
            return response
        moved = url.join(response.headers["location"])
        if context.base_url and str(moved).startswith(f"{_API}/"):
            moved = httpx.URL(context.url(str(moved)), params=moved.params)
        if (moved.scheme, moved.netloc) != (url.scheme, url.netloc):
            raise PageError("GitHub redirects it to another host")
        url = moved.copy_merge_params(url.params) if url.params else moved
    raise PageError("GitHub keeps redirecting it")


def failure(response: httpx.Response, context: Context[Options]) -> EngineError:
    status = response.status_code
    if status < 400:
        return ServerError(f"http_{status}")
    body = json_body(response)
    wait = _until_reset(response, context)
    # A secondary limit may show only in the message.
    said = f"{body.get('message')} {body.get('documentation_url')}".lower().replace("-", " ")
    about_limits = "retry-after" in response.headers or "rate limit" in said
    if status == 429 or (status == 403 and (about_limits or wait is not None)):
        # The message is left out, since it holds the caller's address.
        wait = seconds(response.headers.get("retry-after")) or wait or _USUAL_WAIT_S
        return http_error(response, None, RateLimited, retry_after=wait)
    # A private page gives 404 too, and the API hides some that the site shows, so the fetch goes on.
    return http_error(response, body.get("message"), PageError if status in (403, 404, 410, 451) else None)


def _until_reset(response: httpx.Response, context: Context[Options]) -> float | None:
    """None unless the hour's requests are spent."""
    headers, now = response.headers, context.now
    if headers.get("x-ratelimit-remaining") != "0":
        return None
    with suppress(KeyError, ValueError, OverflowError):
        now = parsedate_to_datetime(headers["date"])  # which spares trusting this machine's clock
    reset = seconds(headers.get("x-ratelimit-reset"))
    return _USUAL_WAIT_S if reset is None else max(1, reset - now.timestamp())
