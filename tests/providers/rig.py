"""One engine behind a real Gateway, talking to its simulated provider, with the clock stopped."""

import importlib
from datetime import UTC, datetime

from search_failover import CallFailed, Gateway

SEARCHERS = (
    *("tinyfish", "bocha", "zhipu", "tavily", "qianfan", "brave"),
    *("serper", "exa", "searxng", "firecrawl", "duckduckgo", "keenable", "linkup"),
    *("parallel", "youcom", "jina", "serpapi", "perplexity", "official"),
)
FETCHERS = ("tinyfish", "tavily", "exa", "firecrawl", "keenable", "linkup", "parallel", "youcom", "jina")
KEYLESS = ("keenable", "exa", "parallel", "firecrawl", "youcom", "duckduckgo")
VARIANTS = (*SEARCHERS, *(f"{name} keyless" for name in KEYLESS[:-1]))
FETCH_VARIANTS = (*FETCHERS, *(f"{name} keyless" for name in ("keenable", "exa", "parallel", "jina")))
NOW = datetime(2026, 9, 8, 18, tzinfo=UTC)
"""In China it is already 02:00 on the 9th."""
PAGE = "https://site.example/article"
HOUR = 3600


def plugin(name):
    return importlib.import_module(f"search_failover_{name}")


async def resolve_publicly(*_):
    return ["93.184.216.34"]


class Rig:
    def __init__(self, provider, home, *, key=None, environ=None, config=None, **entry):
        self.provider = provider
        self.key = provider.key() if key is None else key
        module = plugin(provider.name)
        variable = module.search_engines()[0].key_variable
        entry = {"name": provider.name, "base_url": provider.base_url, "min_interval_ms": 0, **entry}
        self.gateway = Gateway(
            {"providers": [entry], "cache": {"enabled": False}, **(config or {})},
            plugins=[module],
            discover=False,
            refresh_usage=False,
            environ={"SEARCH_FAILOVER_HOME": str(home), variable or "UNUSED": self.key, **(environ or {})},
            clock=NOW.timestamp,
            resolver=resolve_publicly,
        )

    async def search(self, query="rust async", **arguments):
        """The reply, whether or not the search failed."""
        try:
            return await self.gateway.search(query, **arguments)
        except CallFailed as failure:
            return failure.reply

    async def fetch(self, url=PAGE):
        try:
            return await self.gateway.fetch(url)
        except CallFailed as failure:
            return failure.reply

    async def ask(self, role):
        return await (self.search() if role == "search" else self.fetch())

    @property
    def sent(self):
        """The fields of the latest request."""
        request = self.provider.requests[-1]
        return request.json or request.params

    async def account(self, *, refresh=False):
        return (await self.gateway.status(refresh=refresh)).providers[0].accounts[0]

    async def cooling_s(self, role="search"):
        cooling = (await self.gateway.status()).providers[0].roles[role].cooling
        return cooling.seconds_left if cooling else 0


def outcome(reply):
    return "ok" if reply.meta.provider_used else reply.meta.fallback_chain[0].outcome
