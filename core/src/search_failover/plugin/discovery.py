"""Finds plugins one by one, so that a broken one never stops the rest."""

import asyncio
from collections.abc import Iterable
from importlib.metadata import entry_points
from types import ModuleType

import pluggy

from search_failover.models.values import Role
from search_failover.plugin import hookspecs
from search_failover.plugin.engine import Engine, FetchEngine, SearchEngine
from search_failover.plugin.validation import checked
from search_failover.text.redaction import redacted_logger

log = redacted_logger(__name__)
_CLOSING_S = 5
_ENGINE_HOOKS = {"search_engines": SearchEngine, "fetch_engines": FetchEngine}
_NEVER_HOOKS = (type, ModuleType, str, int, tuple, list, dict, frozenset)
Provider = dict[Role, Engine]


class Roster:
    """The providers that a config can name."""

    def __init__(self) -> None:
        self.providers: dict[str, Provider] = {}
        """In default order."""
        self.names: dict[str, str] = {}
        """Every name and alias, to the provider's name."""
        self.problems: dict[str, str] = {}
        """The plugins that failed, and how."""
        self.instances: set[str] = set()
        """The providers that the config made, as second instances of installed ones."""

    @property
    def engines(self) -> list[Engine]:
        return [engine for provider in self.providers.values() for engine in provider.values()]

    def is_last_resort(self, name: str) -> bool:
        return name in self.names and facts(self.providers[self.names[name]]).last_resort


class _Manager(pluggy.PluginManager):
    def parse_hookimpl_opts(self, plugin: object, name: str) -> pluggy.HookimplOpts | None:
        # Most of a module's names are its imports, and pluggy's careful look at each slows every start.
        if isinstance(plugin, ModuleType) and isinstance(vars(plugin).get(name), _NEVER_HOOKS):
            return None
        return super().parse_hookimpl_opts(plugin, name)


class Plugins(Roster):
    """The engines and observers of the given plugins, after the installed ones if `discover`."""

    def __init__(self, plugins: Iterable[object] = (), *, discover: bool = True) -> None:
        super().__init__()
        self._manager = _Manager(hookspecs.GROUP)
        self._manager.add_hookspecs(hookspecs)
        entries = entry_points(group=hookspecs.GROUP) if discover else ()
        self._entry_names = {entry.name for entry in entries}
        for entry in sorted(
            entries, key=lambda e: (e.name, e.module != f"search_failover_{e.name}", e.value)
        ):
            try:
                self._add(entry.name, entry.load())
            except (Exception, SystemExit) as error:
                self._report(entry.name, error)
        for plugin in plugins:
            name = getattr(plugin, "__name__", type(plugin).__name__)
            try:
                self._add(name, plugin)
            except Exception as error:
                self._report(name, error)
        by_position = sorted(self.providers.items(), key=lambda item: (facts(item[1]).position, item[0]))
        self.providers = dict(by_position)

    async def aclose(self) -> None:
        for engine in self.engines:
            try:
                async with asyncio.timeout(_CLOSING_S):
                    await engine.aclose()
            except Exception as error:
                self._report(engine.name, error)

    def notify(self, hook: str, **arguments: object) -> None:
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            try:
                implementation.function(*(arguments[name] for name in implementation.argnames))
            except Exception as error:
                self._report(implementation.plugin_name.rpartition("#")[0], error)

    def _add(self, name: str, plugin: object) -> None:
        # Two distributions may use one entry-point name; only their engines' names must differ.
        self._manager.register(plugin, f"{name}#{id(plugin)}")
        try:
            self._manager.check_pending()
            for hook, kind in _ENGINE_HOOKS.items():
                for implementation in getattr(self._manager.hook, hook).get_hookimpls():
                    if implementation.plugin is plugin:
                        for engine in implementation.function():
                            self._engine(checked(engine, kind), name)
        except Exception:
            self._manager.unregister(plugin)
            raise

    def _engine(self, engine: Engine, plugin_name: str) -> None:
        if engine.role in self.providers.get(engine.name, ()):
            raise ValueError(f"another plugin already has a {engine.role} engine named {engine.name!r}")
        spellings = (engine.name, *engine.aliases)
        for word in spellings:
            # An entry point's name is kept for it, so that one loaded earlier cannot take over its keys.
            reserved = word != plugin_name and word in self._entry_names
            if reserved or self.names.get(word, engine.name) != engine.name:
                raise ValueError(f"the name {word!r} belongs to another plugin")
        self.names.update(dict.fromkeys(spellings, engine.name))
        self.providers.setdefault(engine.name, {})[engine.role] = engine

    def _report(self, name: str, error: BaseException) -> None:
        if name not in self.problems:
            log.warning("Plugin %s failed with %s; status has the details", name, type(error).__name__)
        self.problems[name] = f"{type(error).__name__}: {error}"


def facts(provider: Provider) -> Engine:
    """The engine that speaks for the provider on what its roles share."""
    return next(iter(provider.values()))


def installed_engines() -> list[Engine]:
    """Every installed engine, in default order; a provider has one for each of its roles."""
    return Plugins().engines
