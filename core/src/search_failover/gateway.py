"""The library's front door: normalise, then cache, plan, race and reply."""

import asyncio
import os
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, Self

from search_failover import usage
from search_failover.background import Background
from search_failover.config.files import Locations
from search_failover.config.lineup import Lineup
from search_failover.config.live import LiveLineup
from search_failover.config.model import MAX_RESULTS, Config
from search_failover.errors import CallFailed, GatewayError
from search_failover.ledger.cache import Cache
from search_failover.ledger.ledger import Clock, Ledger
from search_failover.ledger.mirror import Mirror
from search_failover.models import Call, FetchReply, Meta, SearchReply, SearchRequest
from search_failover.net.clients import Clients
from search_failover.net.guard import Guard, Resolver, system_resolver
from search_failover.plugin.discovery import Plugins
from search_failover.plugin.engine import Engine
from search_failover.roles import arguments
from search_failover.roles.fetch import Fetch
from search_failover.roles.reader import Reader
from search_failover.roles.search import Search, language_of
from search_failover.roles.sources import search_sources
from search_failover.routing.merging import Merger
from search_failover.routing.planner import Need
from search_failover.routing.race import found_nothing
from search_failover.routing.runtime import Runtime
from search_failover.status import (
    CacheStatus,
    ConfigStatus,
    NetworkStatus,
    Status,
    describe_chains,
    describe_provider,
)
from search_failover.stores.opening import open_store
from search_failover.version import __version__

DEFAULT_MAX_LENGTH = 7000
_LONGEST_PAGE = 100_000_000
_FAILED = {
    "search": "The search failed, which does not mean that nothing exists.",
    "fetch": "The fetch failed.",
}


class Gateway:
    """Searches and fetches through the installed engines. Use one for many calls, in one event loop.

    `config` is a path or the settings themselves; by default they come from the usual files.
    `plugins` are added to the installed ones, or replace them if `discover` is false.
    `without` names engines to leave out. `refresh_usage` allows background usage look-ups.
    `environ`, `clock` and `resolver` stand in for the environment, `time.time` and DNS.
    """

    def __init__(
        self,
        config: Mapping[str, Any] | str | os.PathLike[str] | None = None,
        *,
        plugins: Iterable[object] = (),
        discover: bool = True,
        without: Collection[str] = (),
        refresh_usage: bool = True,
        environ: Mapping[str, str] | None = None,
        clock: Clock = time.time,
        resolver: Resolver = system_resolver,
    ) -> None:
        self._plugins = Plugins(plugins, discover=discover)
        self._live = LiveLineup(
            config, dict(os.environ if environ is None else environ), self._plugins, without
        )
        self._clock = clock
        self._guard = Guard(resolver)
        self._reader = Reader()
        self._runtimes: dict[str | None, Runtime] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self._refresh_usage = refresh_usage
        self._refresher: Background | None = None
        self._born = time.monotonic()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Stop whatever is still running, and save what it learned."""
        if refresher := self._refresher:
            self._refresher = None
            await refresher.aclose()
        while self._runtimes:
            await self._runtimes.popitem()[1].aclose()

    @property
    def locations(self) -> Locations:
        return self._live.locations

    @property
    def engines(self) -> list[Engine]:
        """Every installed engine, in default order; a provider has one for each of its roles."""
        return self._plugins.engines

    @property
    def config(self) -> Config:
        """The settings in effect."""
        return self._live.current().config

    def check_config(self, settings: Mapping[str, Any]) -> Config:
        """Raise the `ConfigError` that these settings would give as the user's config, if any."""
        return self._live.build(dict(settings)).config

    async def search(
        self,
        query: str,
        *,
        max_results: int | None = None,
        freshness: str | None = None,
        include_domains: Sequence[str] | str | None = None,
        exclude_domains: Sequence[str] | str | None = None,
        source: str | None = None,
        provider: str | None = None,
        use_cache: bool | None = None,
        smart: bool | None = None,
    ) -> SearchReply:
        """Results, which are empty only if every engine found nothing. Otherwise raises `CallFailed`."""
        started = asyncio.get_running_loop().time()
        lineup, notes = self._live.current(), list[str]()
        defaults = lineup.config.defaults
        text = arguments.query(query, notes)
        request = SearchRequest(
            query=text,
            max_results=arguments.number(
                "max_results", max_results, defaults.max_results, 1, MAX_RESULTS, notes
            ),
            freshness=arguments.freshness(freshness),
            include_domains=arguments.domains("include_domains", include_domains, notes),
            exclude_domains=arguments.domains("exclude_domains", exclude_domains, notes),
            language=language_of(text),
        )
        arguments.check_filters(request)
        smart = arguments.flag("smart", smart, defaults.smart_search)
        need = Need(
            "search",
            provider=arguments.forced_provider(provider, ("search", "social"), lineup, smart=smart),
            smart=smart,
            language=request.language,
            include_domains=len(request.include_domains),
            exclude_domains=len(request.exclude_domains),
        )
        use_cache = _uses_cache(use_cache, need, lineup)
        source = arguments.source(source)
        runtime = self._runtime(lineup, smart=smart)
        deadline = started + defaults.total_budget_ms / 1000
        web = Search(runtime, lineup, request, need, use_cache, defaults.max_output_chars, deadline)
        reply = await search_sources(web, source, started)
        empty = not reply.results
        failed = empty and not found_nothing(reply.meta.fallback_chain)
        if empty and not failed and all(each.status == "ok" for each in reply.meta.sources or ()):
            notes.append("The search worked and found nothing; try other words or fewer filters.")
        self._conclude("search", reply, [*notes, *_standing_notes(lineup, runtime)], started, failed=failed)
        return reply

    async def fetch(
        self,
        url: str,
        *,
        query: str | None = None,
        max_length: int | None = None,
        start_index: int | None = None,
        provider: str | None = None,
        use_cache: bool | None = None,
        smart: bool | None = None,
    ) -> FetchReply:
        """A part of the page as Markdown, or the passages that answer `query`; or raises `CallFailed`."""
        started = asyncio.get_running_loop().time()
        lineup, notes = self._live.current(), list[str]()
        defaults = lineup.config.defaults
        address = arguments.url(url)
        focus = None if arguments.is_absent(query) else arguments.query(query, notes)
        limit = arguments.number("max_length", max_length, DEFAULT_MAX_LENGTH, 1, _LONGEST_PAGE, notes)
        start = arguments.number("start_index", start_index, 0, 0, _LONGEST_PAGE, notes)
        smart = arguments.flag("smart", smart, defaults.smart_search)
        need = Need("fetch", arguments.forced_provider(provider, ("fetch",), lineup, smart=smart), smart)
        use_cache = _uses_cache(use_cache, need, lineup)
        runtime = self._runtime(lineup, smart=smart)
        fetch = Fetch(runtime, lineup, address, need, use_cache, started + defaults.total_budget_ms / 1000)
        reply = await self._reader.read(fetch, focus, start, limit)
        failed = reply.meta.provider_used is None
        self._conclude("fetch", reply, [*notes, *_standing_notes(lineup, runtime)], started, failed=failed)
        return reply

    async def status(self, *, refresh: bool = False, smart: bool | None = None) -> Status:
        """The state of every engine and account. `refresh` first asks providers for their usage figures."""
        lineup = self._live.current()
        smart = arguments.flag("smart", smart, lineup.config.defaults.smart_search)
        runtime = self._runtime(lineup, smart=smart)
        ledger = runtime.ledger
        if refresh:
            await usage.refresh(runtime, lineup)
        await ledger.mirror.refresh()
        cache = CacheStatus(
            entries=await runtime.cache.count(), hits=runtime.cache.hits, misses=runtime.cache.misses
        )
        problems = {name: lineup.redactor.message(why) for name, why in self._plugins.problems.items()}
        return Status(
            version=__version__,
            uptime_s=round(time.monotonic() - self._born),
            providers=[describe_provider(name, lineup, ledger) for name in lineup.order],
            chains=describe_chains(lineup, ledger, smart=smart),
            plugin_errors=problems or None,
            cache=cache,
            config=ConfigStatus(
                source=self._live.source,
                error=self._live.error and str(self._live.error),
                warnings=[*_standing_notes(lineup, runtime), *lineup.warnings],
            ),
            network=NetworkStatus(proxy=lineup.network.proxies.shown),
        )

    async def reset(self, engine: str | None = None, *, counts: bool = False) -> None:
        """Lift the cooldowns of one engine or of all, and with `counts` zero their local counts too."""
        lineup = self._live.current()
        name = arguments.engine_name("engine", engine, lineup)
        ledger = self._runtime(lineup, smart=False).ledger
        await ledger.mirror.refresh()
        if not ledger.mirror.outage:
            await ledger.reset(name, counts=counts)
        if ledger.mirror.outage:
            raise GatewayError(f"The reset was not saved: the store is unavailable ({ledger.mirror.outage}).")

    def _runtime(self, lineup: Lineup, *, smart: bool) -> Runtime:
        if (loop := asyncio.get_running_loop()) is not self._loop:
            if self._runtimes and self._loop and not self._loop.is_closed():
                raise GatewayError("This Gateway is in use in another event loop; make one for each loop.")
            # Connections left by an earlier `asyncio.run` would fail, and be taken for the providers' faults.
            self._loop, self._runtimes, self._refresher = loop, {}, None
        store_url = lineup.config.store
        if store_url not in self._runtimes:
            mirror, background = Mirror(open_store(store_url, self.locations.ledger)), Background()
            self._runtimes[store_url] = Runtime(
                self._plugins,
                Ledger(mirror, self._clock),
                Cache(mirror, self._clock),
                self._guard,
                Clients(self._guard),
                background,
                Merger(background),
            )
        # Only a call that may use the accounts starts the look-ups, which touch them all.
        if smart and self._refresh_usage and not self._refresher:
            self._refresher = Background()
            self._refresher.spawn(usage.keep_refreshing(self._current))
        return self._runtimes[store_url]

    def _current(self) -> tuple[Runtime, Lineup]:
        lineup = self._live.current()
        return self._runtime(lineup, smart=False), lineup

    def _conclude(
        self,
        tool: Literal["search", "fetch"],
        reply: SearchReply | FetchReply,
        notes: list[str],
        started: float,
        *,
        failed: bool,
    ) -> None:
        meta, seconds = reply.meta, asyncio.get_running_loop().time() - started
        meta.elapsed_ms = round(seconds * 1000)
        meta.note = " ".join(filter(None, [_FAILED[tool] if failed else None, meta.note, *notes])) or None
        self._plugins.notify(
            "call_finished", call=Call(tool, "failed" if failed else _outcome(meta), seconds)
        )
        if failed:
            raise CallFailed(reply)


def _uses_cache(asked: object, need: Need, lineup: Lineup) -> bool:
    wanted = arguments.flag("use_cache", asked, default=True)
    return wanted and lineup.config.cache.enabled and not need.provider


def _outcome(meta: Meta) -> Literal["ok", "empty", "cached", "stale"]:
    if meta.cache_hit:
        return "stale" if meta.stale else "cached"
    return "ok" if meta.provider_used else "empty"


def _standing_notes(lineup: Lineup, runtime: Runtime) -> list[str]:
    if outage := runtime.ledger.mirror.outage:
        why = lineup.redactor.message(outage)
        return [
            *lineup.notes,
            f"The store is unavailable ({why}), so counts and cache are in memory for now.",
        ]
    return lineup.notes
