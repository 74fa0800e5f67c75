"""Reads a site politely: within the scope, `robots.txt` and a limit on requests, and not after a 429."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from search_failover import Context, Page, PageBlocked, PageError, PageRefused, ThinPage
from search_failover_site.robots import Robots
from search_failover_site.scope import Scope, origin_of

MOST_REQUESTS = 24
AT_ONCE = 4
_MOST_MOVES = 2


class Budget:
    """What all the crawls of one call share, since a call may have several queries or sites."""

    def __init__(self) -> None:
        self.requests_left = MOST_REQUESTS
        self.slots = asyncio.Semaphore(AT_ONCE)
        self.turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        """For each address, so that a second reader waits for the first one's copy; and each slow origin."""
        self.rate_limited: set[str] = set()
        """The origins that have answered 429."""


class Skipped(PageRefused):
    """The page was not asked for, or its redirect was not followed."""


class Redirected(Skipped):
    def __init__(self, url: str) -> None:
        super().__init__(f"it redirects to {url.partition('?')[0]}, which is outside the address given")
        self.url = url


class Reader:
    def __init__(self, scope: Scope, budget: Budget, context: Context[Any]) -> None:
        assert context.read_page
        self.scope, self._budget, self._read_page = scope, budget, context.read_page
        self._forbidding_rule = context.refusal or (lambda url: None)
        self.robots = Robots()
        self.needs_scripts: set[str] = set()
        """The addresses of the pages that came thin."""

    @property
    def requests_left(self) -> int:
        return self._budget.requests_left

    @property
    def refusal(self) -> PageError | None:
        """Set once the site has asked for no more requests."""
        if self.scope.origin not in self._budget.rate_limited:
            return None
        error = PageBlocked("the site answered 429, too many requests")
        error.status = 429
        return error

    def permits(self, url: str) -> bool:
        """Whether both `robots.txt` and the user's policy allow it."""
        return self.robots.allows(url) and not self._forbidding_rule(url)

    async def front_page(self) -> Page:
        """Read the start address, and the `robots.txt` of each origin that the site moves to."""
        for _ in range(_MOST_MOVES):
            try:
                return await self.page(self.scope.start)
            except Redirected as redirect:
                if not self.scope.move_to(redirect.url):
                    raise
            await self.read_robots()
        return await self.page(self.scope.start)

    async def read_robots(self) -> None:
        """As RFC 9309 has it: with no file all is allowed, and with one that cannot be reached nothing is."""
        self.robots = Robots()
        url = f"{self.scope.origin}/robots.txt"
        if rule := self._forbidding_rule(url):
            raise PageRefused(f"the policy forbids reading the site's robots.txt ({rule})")
        try:
            text = (await self._read(url, lambda _: True)).markdown
        except PageError as error:
            if self.refusal or isinstance(error, PageRefused):
                raise self.refusal or error from None
            if (error.status or 0) >= 500:
                raise PageError(f"its robots.txt answered {error.status}, so no page may be read") from None
            return
        self.robots = Robots(text)

    async def page(self, url: str) -> Page:
        return await self._read(url, lambda url: self._is_here(url) and bool(self.scope.address(url)))

    async def file(self, url: str) -> Page:
        """Read a sitemap or another index, which may lie above the start address."""
        return await self._read(url, self._is_here)

    def _is_here(self, url: str) -> bool:
        return origin_of(url) == self.scope.origin

    async def _read(self, url: str, is_within: Callable[[str], bool]) -> Page:
        objections: list[PageError] = []

        def objection_to(address: str) -> PageError | None:
            if not is_within(address):
                return Redirected(address)
            return (
                None if self.robots.allows(address) else Skipped("the site's robots.txt forbids reading it")
            )

        def allow(address: str) -> bool:
            spent = None if self.requests_left else Skipped(f"the call has made its {MOST_REQUESTS} requests")
            if objection := objection_to(address) or self.refusal or spent:
                objections.append(objection)
            else:
                self._budget.requests_left -= 1
            return not objection

        # A page from the cache makes no request, so both of its addresses are checked apart from `allow`.
        if objection := objection_to(url):
            raise objection
        try:
            page = await self._read_in_turn(url, allow)
        except PageError as error:
            raise (objections[-1] if objections else error) from None
        if objection := objection_to(page.url or url):
            raise objection
        return page

    async def _read_in_turn(self, url: str, allow: Callable[[str], bool]) -> Page:
        # A site that asks for a delay between requests gets them one at a time.
        turn = self._budget.turns[self.scope.origin if self.robots.asks_for_delay else url]
        async with turn, self._budget.slots:
            try:
                return await self._read_page(url, allow)
            except ThinPage as thin:
                self.needs_scripts.add(thin.page.url or url)
                return thin.page
            except PageError as error:
                if error.status == 429:
                    self._budget.rate_limited.add(self.scope.origin)
                raise
