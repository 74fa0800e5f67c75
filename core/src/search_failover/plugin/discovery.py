"""Loads plugins and calls their hooks through pluggy, so that a broken plugin never stops the rest."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Generator, Iterable, Mapping, Sequence
from functools import cached_property, partial
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import pluggy

from search_failover.models.values import Link, Role
from search_failover.plugin import hookspecs
from search_failover.plugin.engine import Engine, FetchEngine, SearchEngine
from search_failover.plugin.hookspecs import Excerpt, PageText, PassageFinder, Place, hookimpl
from search_failover.plugin.validation import checked
from search_failover.stores import MEMORY, GuardedStore, SqliteStore, Store
from search_failover.text.redaction import redacted_logger

log = redacted_logger(__name__)
T = TypeVar("T")
Provider = dict[Role, Engine]
_ASYNC_HOOK_TIMEOUT_S = 5
_ENGINE_HOOKS = {"search_engines": SearchEngine, "fetch_engines": FetchEngine}
_MAY_BE_ASYNC = ("attempt_finished", "call_finished", "shutdown")
_MARK = f"{hookspecs.GROUP}_impl"
# A plugin that calls `sys.exit` has failed like any other.
_FAILURES = (Exception, SystemExit)


class Registry:
    """The providers that a config can name."""

    def __init__(self) -> None:
        self.providers: dict[str, Provider] = {}
        """Each provider's engines by role, in default order."""
        self.names: dict[str, str] = {}
        """Maps every name and alias to the provider's name."""
        self.problems: dict[str, str] = {}
        """Maps the name of each plugin that failed to its error."""
        self.instances: set[str] = set()
        """The providers that the config made, as second instances of installed ones."""

    @property
    def engines(self) -> list[Engine]:
        return [engine for provider in self.providers.values() for engine in provider.values()]

    def is_last_resort(self, name: str) -> bool:
        return name in self.names and first_engine(self.providers[self.names[name]]).last_resort


class _BuiltInStores:
    @hookimpl(trylast=True)
    def open_store(self, url: str | None, path: Path) -> Store | None:
        if url in (None, MEMORY):
            return SqliteStore(None if url == MEMORY else path)
        return None


class _Manager(pluggy.PluginManager):
    def parse_hookimpl_opts(self, plugin: object, name: str) -> pluggy.HookimplOpts | None:
        # Most of a module's names are its imports, and pluggy's careful look at each slows every start.
        if isinstance(plugin, ModuleType) and _MARK not in getattr(vars(plugin).get(name), "__dict__", ()):
            return None
        return super().parse_hookimpl_opts(plugin, name)


class Plugins(Registry):
    """The installed plugins and the given ones. Unless `discover`, only the given ones contribute engines."""

    def __init__(self, plugins: Iterable[object] = (), *, discover: bool = True) -> None:
        super().__init__()
        self._manager = _Manager(hookspecs.GROUP)
        self._manager.add_hookspecs(hookspecs)
        self._tasks: set[asyncio.Future[None]] = set()
        self._is_shut_down = False
        self._contributors: dict[int, tuple[object, str]] = {}
        """By an engine's `id`: the engine, which keeps that id taken, and the plugin that contributed it."""

        self._register("core", _BuiltInStores())
        installed, given = self._load_installed(), list(plugins)
        for name, plugin in installed:
            self._register(name, plugin)
        for plugin in given:
            self._register(_name_of(plugin), plugin)
        if discover:
            self._collect_engines(reserved_names={*self.problems, *(name for name, _ in installed)})
        else:
            self._collect_engines(without=[plugin for _, plugin in installed if plugin not in given])

    def notify(self, hook: str, **arguments: object) -> None:
        """Call an observer hook. Async observers run on in the background."""
        self._is_shut_down = False
        getattr(self._manager.hook, hook)(**arguments)

    def open_store(self, url: str | None, path: Path) -> Store:
        """The store that the config names. If no plugin opens it, each use fails with that reason."""
        return GuardedStore(self._manager.hook.open_store(url=url, path=path), url)

    # The `PassageFinder`'s methods. Each returns None if no plugin supplies a finder, or if it fails.

    @property
    def has_passage_finder(self) -> bool:
        return self._finder is not None

    def excerpts(
        self, pages: Sequence[PageText], query: str, limit: int, start: int = 0
    ) -> list[Excerpt] | None:
        def choose(finder: PassageFinder) -> list[Excerpt]:
            excerpts = finder.excerpts(pages, query, limit, start=start)
            if len(excerpts) != len(pages) or sum(len(excerpt.text) for excerpt in excerpts) > limit:
                raise ValueError("excerpts must return one Excerpt for each page, within the limit")
            return excerpts

        return self._with_finder(choose)

    def outline(self, markdown: str) -> list[tuple[int, str]] | None:
        return self._with_finder(lambda finder: finder.outline(markdown))

    def columns(self, markdown: str, offset: int) -> list[str] | None:
        return self._with_finder(lambda finder: finder.columns(markdown, offset))

    def locate(self, markdown: str, fragment: str, anchors: Mapping[str, int] | None) -> Place | None:
        return self._with_finder(lambda finder: finder.locate(markdown, fragment, anchors))

    def without_links(self, markdown: str, anchors: Mapping[str, int]) -> tuple[str, dict[str, int]] | None:
        return self._with_finder(lambda finder: finder.without_links(markdown, anchors))

    def list_links(self, markdown: str, url: str, links: Sequence[Link], query: str | None) -> str | None:
        return self._with_finder(lambda finder: finder.list_links(markdown, url, links, query))

    async def aclose(self) -> None:
        """Let async observers finish, close the engines, and call the `shutdown` hook."""
        await self._wait_for_tasks()
        for engine in self.engines:
            await self._await(engine.name, engine.aclose)
        if not self._is_shut_down:
            self._is_shut_down = True
            self._manager.hook.shutdown()
            await self._wait_for_tasks()

    @cached_property
    def _finder(self) -> PassageFinder | None:
        finder: PassageFinder | None = self._manager.hook.passage_finder()
        return finder

    def _with_finder(self, use: Callable[[PassageFinder], T]) -> T | None:
        try:
            return use(self._finder) if self._finder else None
        except _FAILURES as error:
            self._report(_name_of(self._finder), error)
            return None

    # Loading

    def _load_installed(self) -> list[tuple[str, object]]:
        loaded = []
        # Of two entry points with one name, the one whose module has that name comes first.
        for entry in sorted(
            entry_points(group=hookspecs.GROUP),
            key=lambda it: (it.name, it.module != f"search_failover_{it.name}", it.value),
        ):
            try:
                loaded.append((entry.name, entry.load()))
            except _FAILURES as error:
                self._report(entry.name, error)
        return loaded

    def _register(self, name: str, plugin: object) -> None:
        if self._manager.is_registered(plugin):
            return
        # Two distributions may use one entry-point name; only their engines' names must differ.
        key = f"{name}#{id(plugin)}"
        try:
            self._manager.register(plugin, key)
            self._manager.check_pending()
        except _FAILURES as error:
            self._reject(key, error)
            return
        # pluggy ends a hook call at the first exception, so each implementation is made to catch its own.
        for hook in set(self._manager.get_hookcallers(plugin) or ()):
            for implementation in hook.get_hookimpls():
                if implementation.plugin is plugin:
                    is_wrapper = implementation.wrapper or implementation.hookwrapper
                    call = self._call_wrapper if is_wrapper else self._call_plain
                    implementation.function = partial(call, key, hook.name, implementation.function)  # type: ignore[misc]

    def _collect_engines(self, *, reserved_names: Iterable[str] = (), without: Iterable[object] = ()) -> None:
        """Call the engine hooks, and again after a rejection, so that the rejected plugin leaves nothing."""
        hooks = {
            kind: self._manager.subset_hook_caller(hook, without) for hook, kind in _ENGINE_HOOKS.items()
        }
        keys: list[str] = []
        while keys != (keys := [key for key, _ in self._manager.list_name_plugin()]):
            self.providers, self.names, self._contributors = {}, {}, {}
            offers = [
                (self._contributors[id(engine)][1], engine, kind)
                for kind, hook in hooks.items()
                for engines in hook()
                for engine in engines
            ]
            # Whichever plugin was loaded first keeps a name that two of them want.
            for key, engine, kind in sorted(offers, key=lambda offer: keys.index(offer[0])):
                try:
                    if self._manager.has_plugin(key):
                        self._add_engine(checked(engine, kind), _name_in(key), reserved_names)
                except _FAILURES as error:
                    self._reject(key, error)
                    break
        by_position = sorted(
            self.providers.items(), key=lambda item: (first_engine(item[1]).position, item[0])
        )
        self.providers = dict(by_position)

    def _add_engine(self, engine: Engine, plugin_name: str, reserved_names: Iterable[str]) -> None:
        if engine.role in self.providers.get(engine.name, ()):
            raise ValueError(f"another plugin already has a {engine.role} engine named {engine.name!r}")
        spellings = (engine.name, *engine.aliases)
        for word in spellings:
            # An entry point's name is kept for it, so that one loaded earlier cannot take over its keys.
            is_reserved = word != plugin_name and word in reserved_names
            if is_reserved or self.names.get(word, engine.name) != engine.name:
                raise ValueError(f"the name {word!r} belongs to another plugin")
        self.names.update(dict.fromkeys(spellings, engine.name))
        self.providers.setdefault(engine.name, {})[engine.role] = engine

    def _reject(self, key: str, error: BaseException) -> None:
        self._report(_name_in(key), error)
        self._manager.unregister(name=key)

    # Calling one implementation of a hook

    def _call_plain(self, key: str, hook: str, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            result = function(*arguments)
            if inspect.iscoroutine(result):
                return self._start(key, hook, result)
            return self._attributed(key, result or ()) if hook in _ENGINE_HOOKS else result
        except _FAILURES as error:
            return self._failed(key, hook, error)

    def _call_wrapper(
        self, key: str, hook: str, function: Callable[..., Any], *arguments: object
    ) -> Generator[None, Any, Any]:
        """If the wrapper fails, the other plugins' result passes through unchanged."""
        try:
            next(wrapper := function(*arguments))
        except _FAILURES as error:
            self._failed(key, hook, error)
            return (yield)
        sent = yield
        # An old-style wrapper is sent a `Result`, and changes that instead of returning a value.
        is_old_style = isinstance(sent, pluggy.Result)
        inner = sent.get_result() if is_old_style else sent
        try:
            returned = _finish(wrapper, sent)
            result = sent.get_result() if is_old_style else returned
            if hook in _ENGINE_HOOKS:
                result = [self._attributed(key, each) for each in result]
        except _FAILURES as error:
            self._failed(key, hook, error)
            result = [] if hook in _ENGINE_HOOKS else inner  # after a rejection, engines are collected again
        return sent.force_result(result) if is_old_style else result

    def _attributed(self, key: str, contributed: Iterable[object]) -> list[object]:
        """The engines as a list. Those that no other plugin contributed are recorded as this one's."""
        engines = list(contributed)
        for engine in engines:
            self._contributors.setdefault(id(engine), (engine, key))
        return engines

    def _failed(self, key: str, hook: str, error: BaseException) -> None:
        if hook in _ENGINE_HOOKS:
            self._reject(key, error)
        else:
            self._report(_name_in(key), error)

    def _start(self, key: str, hook: str, coroutine: Any) -> None:
        if hook not in _MAY_BE_ASYNC:
            coroutine.close()
            raise TypeError(f"{hook} cannot be async")
        task = asyncio.create_task(self._await(_name_in(key), lambda: coroutine))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _await(self, name: str, work: Callable[[], Awaitable[object]]) -> None:
        try:
            async with asyncio.timeout(_ASYNC_HOOK_TIMEOUT_S):
                await work()
        except _FAILURES as error:
            self._report(name, error)

    async def _wait_for_tasks(self) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=2 * _ASYNC_HOOK_TIMEOUT_S)

    def _report(self, name: str, error: BaseException) -> None:
        if name not in self.problems:
            log.warning("Plugin %s failed with %s; status has the details", name, type(error).__name__)
        self.problems[name] = f"{type(error).__name__}: {error}"


def _finish(wrapper: Generator[None, Any, Any], result: object) -> Any:
    """Resume a hook wrapper after its `yield`, and return what it returns."""
    try:
        wrapper.send(result)
    except StopIteration as end:
        return end.value
    raise RuntimeError("a hook wrapper must yield only once")


def _name_of(plugin: object) -> str:
    return getattr(plugin, "__name__", type(plugin).__name__)


def _name_in(key: str) -> str:
    return key.rpartition("#")[0]


def first_engine(provider: Provider) -> Engine:
    """The provider's first engine, from which the facts that its roles share are read."""
    return next(iter(provider.values()))


def installed_engines() -> list[Engine]:
    """Every installed engine, in default order; a provider has one for each of its roles."""
    return Plugins().engines
