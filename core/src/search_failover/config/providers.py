"""What a `providers` list means: which providers exist, which are on, and in what order."""

import copy
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import distributions

from search_failover.config.model import ProviderSettings
from search_failover.models.errors import ConfigError
from search_failover.models.notes import Fix, Mistake, Note, did_you_mean, misspelt
from search_failover.plugin.discovery import Provider, Registry, first_engine
from search_failover.plugin.engine import Engine, Traits
from search_failover.plugin.validation import NAME

EVERY_OTHER = "*"
_KEYLESS_POSITION = 700


@dataclass(frozen=True, slots=True)
class ProviderEntry:
    """What a `providers` list says about one installed provider, by name or through its `*`."""

    settings: ProviderSettings
    index: int = 0
    """Where those settings stand in the list, for error messages."""
    named: bool = False
    opts_in: bool = False
    included: bool = True
    """False if the list neither names it nor has a `*`."""

    def why_off(self, engine: Engine) -> Note | None:
        if self.settings.enabled is False:
            return Fix.SWITCHED_OFF()
        if engine.opt_in and not self.opts_in:
            return Fix.OPT_IN(engine=engine.name)
        if not (self.included or self.settings.on_request or Traits.of(engine).leads):
            return Fix.NOT_LISTED(engine=engine.name)
        return None


def read_entries(listed: Sequence[ProviderSettings] | None, registry: Registry) -> dict[str, ProviderEntry]:
    """An entry for every provider, in the order that the list gives."""
    if listed is None:
        listed = [_plain_settings(EVERY_OTHER)]
    # In the TypeScript tool's files that give priorities, listing an opt-in engine did not switch it on.
    prioritised = any(settings.priority is not None for settings in listed)
    named: dict[str, ProviderEntry] = {}
    for index, settings in enumerate(listed):
        name = registry.names.get(settings.name, settings.name)
        if name in named:
            raise ConfigError.at({f"providers[{index}].name": Mistake.LISTED_TWICE(engine=name)})
        absent = not_installed(settings, registry)
        if absent and misspelt(absent, registry.names) and not is_extra(absent):
            place = f"providers[{index}].{'engine' if settings.engine else 'name'}"
            raise ConfigError.at({place: unknown_engine(absent, registry.providers)})
        is_named = name != EVERY_OTHER
        opts_in = is_named and (settings.enabled or not prioritised)
        named[name] = ProviderEntry(settings, index, named=is_named, opts_in=opts_in)

    star = named.get(EVERY_OTHER)
    others = {
        name: star or ProviderEntry(_plain_settings(name), included=False)
        for name in registry.providers
        if name not in named
    }
    entries: dict[str, ProviderEntry] = {}
    for name in _by_priority(named, registry) if prioritised else named:
        if name == EVERY_OTHER:
            entries |= {other: entry for other, entry in others.items() if not registry.is_last_resort(other)}
        elif name in registry.providers:
            entries[name] = named[name]
    return entries | others


def default_order(registry: Registry, keyed: Collection[str]) -> dict[str, Provider]:
    """The providers by declared position, with those that run without a key behind those in `keyed`."""

    def position(name: str) -> float:
        provider = registry.providers[name]
        if name in keyed:
            return first_engine(provider).position
        if (keyless_position := first_engine(provider).keyless_position) is not None:
            return keyless_position
        runs_keyless = any(it.key_variable and it.keyless == "default" for it in provider.values())
        return _KEYLESS_POSITION if runs_keyless else first_engine(provider).position

    return {name: registry.providers[name] for name in sorted(registry.providers, key=position)}


def is_ordinary(engine: Engine) -> bool:
    """Whether a last resort that is listed ahead of this engine counts as promoted."""
    traits = Traits.of(engine)
    return not (engine.last_resort or engine.on_request or traits.leads or traits.crawls)


def trailing(
    engines: Sequence[Engine], entries: Mapping[str, ProviderEntry], off: Collection[str]
) -> set[str]:
    """The last resorts that no ordinary engine follows, given one role's engines in the entries' order."""
    found = set()
    for engine in reversed(engines):
        if engine.last_resort:
            found.add(engine.name)
        elif is_ordinary(engine) and not (engine.name in off or entries[engine.name].settings.on_request):
            break
    return found


def in_order(
    engines: Sequence[Engine], entries: Mapping[str, ProviderEntry], last: Collection[str] = ()
) -> list[str]:
    """The names in the entries' order, except that unnamed leading engines come first, and `last` last."""
    places = {name: place for place, name in enumerate(entries)}
    traits = {engine.name: Traits.of(engine) for engine in engines}
    readers = [name for name, it in traits.items() if it.on_machine and not it.crawls and entries[name].named]
    last_reader = max((places[name] for name in readers), default=-1)
    floor_is_named = any(not traits[name].renders for name in readers)

    def place(engine: Engine) -> tuple[bool, float, float]:
        # Naming a site's own API, as for a setting, must not put it behind a floor that is not named.
        stays_ahead = traits[engine.name].first_party and not floor_is_named
        if (entries[engine.name].named and not stays_ahead) or not traits[engine.name].leads:
            return engine.name in last, places[engine.name], 0
        # Rendering is for what a plain reading could not get, wherever the config has put that.
        return engine.name in last, last_reader + 0.5 if traits[engine.name].renders else -1, engine.position

    return [engine.name for engine in sorted(engines, key=place)]


def with_instances(installed: Registry, listed: Sequence[ProviderSettings] | None) -> Registry:
    """The installed providers, and a second instance for each entry that names an installed `engine`."""
    registry = Registry()
    registry.providers, registry.names = dict(installed.providers), dict(installed.names)
    registry.problems = installed.problems
    for index, settings in enumerate(listed or ()):
        name, original = settings.name, installed.names.get(settings.engine or "")
        if not original or original == installed.names.get(name):
            continue
        if name in installed.names or not NAME.fullmatch(name):
            raise ConfigError.at({f"providers[{index}].name": Mistake.NAME_TAKEN()})
        registry.providers[name] = {
            role: _renamed(engine, name) for role, engine in installed.providers[original].items()
        }
        registry.names[name] = name
        registry.instances.add(name)
    return registry


def not_installed(settings: ProviderSettings, registry: Registry) -> str | None:
    """The engine that an entry names, if no plugin offers it. A broken plugin is reported elsewhere."""
    name = settings.engine or settings.name
    return None if name in (EVERY_OTHER, *registry.names, *registry.problems) else name


def is_extra(name: str) -> bool:
    """Whether the search-failover distribution is installed, and has an extra of this name."""
    found = distributions(name="search-failover")
    return any(name in (it.metadata.get_all("Provides-Extra") or ()) for it in found)


def unknown_engine(name: str, installed: Iterable[str]) -> Note:
    return Mistake.UNKNOWN_ENGINE(word=name[:40], hint=did_you_mean(name, installed))


def _plain_settings(name: str) -> ProviderSettings:
    # Validating would first build a schema, which a start with no config does not need.
    return ProviderSettings.model_construct(name=name)


def _renamed(engine: Engine, name: str) -> Engine:
    """A copy with keys and counts of its own, so that the original's keys never go to its address."""
    instance = copy.copy(engine)
    variable = engine.key_variable and f"SEARCH_FAILOVER_KEY_{name.upper().replace('-', '_')}"
    vars(instance).update(name=name, aliases=(), key_variable=variable, stored_keys_only=False)
    return instance


def _by_priority(named: dict[str, ProviderEntry], registry: Registry) -> list[str]:
    def priority(name: str) -> float:
        if (given := named[name].settings.priority) is not None:
            return given
        if name not in registry.providers:
            return float("inf")
        # On this scale the default order has the numbers that the TypeScript tool gave it.
        return first_engine(registry.providers[name]).position / 10 - 1

    return sorted(named, key=priority)
