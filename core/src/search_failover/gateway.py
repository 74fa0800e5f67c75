"""The library's front door: it reads a call's arguments, runs the call, and returns or raises its reply."""

import asyncio
import os
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal, Self, Unpack

from search_failover.background import Background
from search_failover.calls.arguments import FETCH, SEARCH, FetchOptions, SearchOptions
from search_failover.config.accounts import as_key, keyed_account
from search_failover.config.files import Locations
from search_failover.config.live import ConfigWatcher
from search_failover.config.model import Config
from search_failover.config.resolved import InstallAdvice, ResolvedConfig
from search_failover.fetching.run import run_fetch
from search_failover.ledger.ledger import Clock
from search_failover.models.errors import CallFailed, ConfigError, GatewayError
from search_failover.models.notes import Note, Remark
from search_failover.models.values import Call, FetchReply, Meta, SearchReply
from search_failover.net.guard import Guard, Resolver, system_resolver
from search_failover.plugin.discovery import Plugins
from search_failover.plugin.engine import Engine
from search_failover.routing import usage
from search_failover.routing.explanations import standing_notes
from search_failover.routing.runtime import CallContext, Runtime
from search_failover.searching.run import run_search
from search_failover.status import key_check
from search_failover.status.key_check import KeyCheck
from search_failover.status.models import Status
from search_failover.status.report import describe
from search_failover.text.redaction import Redactor


class Gateway:
    """Searches and fetches through the installed engines. Use one for many calls, in one event loop.

    `config` is a path or the settings themselves; by default they come from the usual files.
    `plugins` are added to the installed ones, whose engines are left out if `discover` is false.
    `without` names engines to leave out. `refresh_usage` allows background usage look-ups.
    `environ`, `clock` and `resolver` stand in for the environment, `time.time` and DNS.
    `install_advice` lets a host say how to install an engine that is missing.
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
        install_advice: InstallAdvice | None = None,
    ) -> None:
        self._plugins = Plugins(plugins, discover=discover)
        self._live = ConfigWatcher(
            config, dict(os.environ if environ is None else environ), self._plugins, without, install_advice
        )
        self._clock = clock
        self._guard = Guard(resolver)
        self._runtimes: dict[str | None, Runtime] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self._refresh_usage = refresh_usage
        self._refresher: Background | None = None
        self._started = time.monotonic()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Stop whatever is still running, and save what it learned."""
        if refresher := self._refresher:
            self._refresher = None
            await refresher.aclose()
        for runtime in list(self._runtimes.values()):
            await runtime.stop_attempts()
        # Plugins hear of the attempts that were stopped, and may still write to the store.
        await self._plugins.aclose()
        while self._runtimes:
            await self._runtimes.popitem()[1].aclose()

    @property
    def locations(self) -> Locations:
        return self._live.locations

    @property
    def engines(self) -> list[Engine]:
        """Every engine, the config's instances too, in default order; a provider has one for each role."""
        try:
            return self._live.current().registry.engines
        except ConfigError:
            return self._plugins.engines

    @property
    def resolved(self) -> ResolvedConfig:
        """For hosts: the settings, keys and engines in effect."""
        return self._live.current()

    @property
    def config(self) -> Config:
        """The settings in effect."""
        return self._live.current().config

    def check_config(self, settings: Mapping[str, Any]) -> Config:
        """Raise the `ConfigError` that these settings would give as the user's config, if any."""
        return self._live.build(dict(settings)).config

    def resolve(self, settings: Mapping[str, Any]) -> ResolvedConfig:
        """What these settings would mean as the user's config, ignoring any project file or variable."""
        return self._live.build(dict(settings), alone=True)

    @SEARCH.spell_out
    async def search(self, query: str, **options: Unpack[SearchOptions]) -> SearchReply:
        """Results, which are empty only if every engine found nothing. Otherwise raises `CallFailed`."""
        started, resolved, notes = asyncio.get_running_loop().time(), self._live.current(), list[Note]()
        given, defaults = SEARCH.read(query, options, notes), resolved.config.defaults
        call = self._context(resolved, given, _deadline(started, defaults.total_budget_ms, given))
        x_deadline = _deadline(started, defaults.social_budget_ms, given)
        reply, failed = await run_search(call, given, notes, x_deadline)
        self._conclude("search", call, reply, notes, started, failed=failed)
        return reply

    @FETCH.spell_out
    async def fetch(self, url: str, **options: Unpack[FetchOptions]) -> FetchReply:
        """A part of the page as Markdown, or the passages that answer `query`; or raises `CallFailed`."""
        started, resolved, notes = asyncio.get_running_loop().time(), self._live.current(), list[Note]()
        given, defaults = FETCH.read(url, options, notes), resolved.config.defaults
        budget_ms = defaults.read_budget_ms if given.get("lightly") else defaults.total_budget_ms
        call = self._context(resolved, given, _deadline(started, budget_ms, given))
        reply, failed = await run_fetch(call, given)
        self._conclude("fetch", call, reply, notes, started, failed=failed)
        return reply

    async def status(self, *, refresh: bool = False, smart: bool | None = None) -> Status:
        """The state of every engine and account. `refresh` first asks providers for their usage figures."""
        resolved = self._live.current()
        smart = resolved.config.defaults.smart_search if smart is None else smart
        runtime = self._runtime(resolved, smart=smart)
        if refresh:
            await usage.refresh(runtime, resolved)
        return await describe(runtime, self._live, smart=smart, uptime_s=time.monotonic() - self._started)

    async def check_key(self, engine: str, key: str) -> KeyCheck:
        """Ask whether the provider takes a key that need not be stored yet, if that can be asked for free."""
        call = self.host_context()
        configured = call.resolved.main_engine(engine)
        account = keyed_account(configured.name, as_key(key), "new", "file")
        resolved = replace(call.resolved, redactor=Redactor([account.key]))
        return await key_check.check(replace(call, resolved=resolved), configured, account, spend=False)

    async def check_account(self, engine: str, label: str | None = None, *, spend: bool = False) -> KeyCheck:
        """Check a stored account's key. Where there is no free look-up, `spend` allows one search."""
        call = self.host_context()
        configured = call.resolved.main_engine(engine)
        return await key_check.check(call, configured, configured.account(label), spend=spend)

    async def reset(
        self,
        engine: str | None = None,
        *,
        label: str | None = None,
        counts: bool = False,
        cache: bool = False,
    ) -> None:
        """Lift all cooldowns, an engine's or an account's. `counts` zeroes theirs; `cache` empties it."""
        resolved = self._live.current()
        name = resolved.name_of("engine", engine) if engine else None
        account = resolved.main_engine(name).account(label) if name and label else None
        runtime = self._runtime(resolved, smart=False)
        records = runtime.ledger.records
        await records.refresh()
        if not records.outage:
            await runtime.ledger.reset(name, account, counts=counts)
        if cache:
            await runtime.cache.empty()
        if records.outage:
            raise GatewayError(Remark.RESET_NOT_SAVED(why=resolved.redactor.message(records.outage)))

    def host_context(self) -> CallContext:
        """For hosts: the ledger, clients and config, for work beside a call. It starts no usage look-ups."""
        runtime, resolved = self._current()
        budget_ms = max(resolved.config.defaults.total_budget_ms, resolved.config.defaults.social_budget_ms)
        return CallContext(runtime, resolved, asyncio.get_running_loop().time() + budget_ms / 1000, False)

    def _context(self, resolved: ResolvedConfig, given: Mapping[str, Any], deadline: float) -> CallContext:
        smart = given.get("smart", resolved.config.defaults.smart_search)
        use_cache = resolved.config.cache.enabled and given.get("use_cache", True)
        return CallContext(self._runtime(resolved, smart=smart), resolved, deadline, use_cache, smart)

    def _runtime(self, resolved: ResolvedConfig, *, smart: bool) -> Runtime:
        if (loop := asyncio.get_running_loop()) is not self._loop:
            if self._runtimes and self._loop and not self._loop.is_closed():
                raise GatewayError("This Gateway is in use in another event loop; make one for each loop.")
            # Connections left by an earlier `asyncio.run` would fail, and be taken for the providers' faults.
            self._loop, self._runtimes, self._refresher = loop, {}, None
        store_url = resolved.config.store
        if store_url not in self._runtimes:
            store = self._plugins.open_store(store_url, self.locations.ledger)
            self._runtimes[store_url] = Runtime(self._plugins, store, self._guard, self._clock)
        # Only a call that may use the accounts starts the look-ups, which touch them all.
        if smart and self._refresh_usage and not self._refresher:
            self._refresher = Background()
            self._refresher.spawn(usage.keep_refreshing(self._current))
        return self._runtimes[store_url]

    def _current(self) -> tuple[Runtime, ResolvedConfig]:
        resolved = self._live.current()
        return self._runtime(resolved, smart=False), resolved

    def _conclude(
        self,
        tool: Literal["search", "fetch"],
        call: CallContext,
        reply: SearchReply | FetchReply,
        notes: list[Note],
        started: float,
        *,
        failed: bool,
    ) -> None:
        """Finish the reply, tell the observers, and raise `CallFailed` if it is a failure."""
        meta, seconds = reply.meta, asyncio.get_running_loop().time() - started
        meta.elapsed_ms = round(seconds * 1000)
        meta.add_notes([*notes, *standing_notes(call.resolved, call.runtime)])
        metas = [page.meta for page in reply.each_page] if isinstance(reply, FetchReply) else [meta]
        for other in metas[1:]:
            other.elapsed_ms = meta.elapsed_ms
            other.add_notes([])
        outcome = "failed" if failed else _outcome(metas)
        provider = next(filter(None, (it.provider_used for it in metas)), None)
        finished = Call(tool, outcome, seconds, provider, outcome == "ok" and any(map(_was_rescued, metas)))
        self._plugins.notify("call_finished", call=finished)
        if failed:
            raise CallFailed(reply)


def _deadline(started: float, configured_ms: int, given: Mapping[str, Any]) -> float:
    return started + min(configured_ms, int(given.get("budget_ms", configured_ms))) / 1000


def _outcome(metas: list[Meta]) -> Literal["ok", "empty", "cached", "stale"]:
    """The outcome of a call that did not fail, from the `meta` of its search or of each of its pages."""
    if all(meta.cache_hit for meta in metas):
        return "stale" if any(meta.stale for meta in metas) else "cached"
    return "ok" if any(meta.provider_used for meta in metas) else "empty"


def _was_rescued(meta: Meta) -> bool:
    """Whether the winner took another's place. A hedge that started later and lost does not count."""
    winner = meta.winner
    return winner is not None and any(step.started_ms <= winner.started_ms for step in meta.fallback_chain)
