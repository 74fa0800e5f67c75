"""Sends one query to the web, to X or to both, and asks the web instead when X could not be asked."""

import asyncio
from dataclasses import dataclass, replace
from typing import Literal

from search_failover.answers.asking import Session
from search_failover.answers.search import SearchAnswer, get_results
from search_failover.compose.wishes import Wish
from search_failover.compose.x_detection import is_about_x
from search_failover.models.errors import InvalidRequest
from search_failover.models.notes import Mistake
from search_failover.models.values import SearchRequest
from search_failover.routing.planner import Need

DEGRADING_S = 10
# An X search may take longer than hosts let a call last, and an opt-in engine bills it either way.
_X_RUNS_ON_S = 140
_X_DOMAINS = {"x.com", "twitter.com"}


@dataclass(frozen=True, slots=True)
class Part:
    """One answer among those that a reply is made of."""

    wish: Wish
    source: Literal["web", "x"]
    answer: SearchAnswer
    instead_of_x: bool = False


@dataclass(frozen=True, slots=True)
class Inquiry:
    """One query, to one forced engine or to the usual ones."""

    session: Session
    wish: Wish
    provider: str | None
    smart: bool
    x_deadline: float

    def source(self, asked: str | None, *, alone: bool) -> str:
        """Where it goes. Among several forced engines, each is simply asked what it can search."""
        web, x = (self._can_search(role) for role in ("search", "social"))
        if not web and asked == "web":
            raise InvalidRequest(Mistake.X_ENGINE_FOR_WEB(engine=self.provider))
        if not alone and web != x:
            return "web" if web else "x"
        about_x = not web or (not filters_exclude_x(self.wish.request) and is_about_x(self.wish.typed))
        return asked or ("x" if about_x else "web")

    async def parts(self, source: str) -> list[Part]:
        if source == "web":
            return [await self._web(self.session.deadline)]
        if source == "both":
            return list(await asyncio.gather(self._web(self.session.deadline), self._x(self.x_deadline)))
        if not self._can_search("search"):
            return [await self._x(self.x_deadline)]

        now = asyncio.get_running_loop().time
        web_budget_s = self.session.deadline - now()
        from_x = await self._x(self.x_deadline - min(DEGRADING_S, (self.x_deadline - now()) / 2))
        if not from_x.answer.failed:
            return [from_x]
        return [
            from_x,
            replace(await self._web(min(self.x_deadline, now() + web_budget_s)), instead_of_x=True),
        ]

    async def _web(self, deadline: float) -> Part:
        session = (
            self.session if deadline == self.session.deadline else replace(self.session, deadline=deadline)
        )
        need = Need("search", self.wish.own, self.provider, self.smart)
        return Part(self.wish, "web", await get_results(session, self.wish.request, need))

    async def _x(self, deadline: float) -> Part:
        request, own = (self._for_x(it) for it in (self.wish.request, self.wish.own))
        need = Need("social", own, self.provider, self.smart)
        paid_for = any(engine.plugin.opt_in for engine in self.session.resolved.chains["social"])
        runs_on_s = _X_RUNS_ON_S if paid_for and self.session.use_cache else 0
        session = replace(self.session, deadline=deadline, runs_on_s=runs_on_s)
        return Part(self.wish, "x", await get_results(session, request, need))

    def _for_x(self, request: SearchRequest) -> SearchRequest:
        """A filter such as `x.com/ada` means whose posts are wanted."""
        places = (domain.split("/") for domain in request.include_domains)
        authors = " OR ".join(f"from:{place[1]}" for place in places if place[0] in _X_DOMAINS and place[1:])
        query = f"{request.query} {authors}".strip()
        return replace(request, query=query, include_domains=(), exclude_domains=(), topic=None)

    def _can_search(self, role: Literal["search", "social"]) -> bool:
        return self.provider is None or self.session.resolved.find(self.provider, role) is not None


def filters_exclude_x(request: SearchRequest) -> bool:
    elsewhere = any(domain.partition("/")[0] not in _X_DOMAINS for domain in request.include_domains)
    return elsewhere or not _X_DOMAINS.isdisjoint(request.exclude_domains)
