"""What a `providers` list means: which engines are on, and in what order."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from search_failover.config.installing import is_extra
from search_failover.config.model import ProviderSettings
from search_failover.models.errors import ConfigError
from search_failover.models.notes import Fix, Mistake, Note
from search_failover.models.spelling import did_you_mean, misspelt
from search_failover.plugin.discovery import Provider, Roster, facts
from search_failover.plugin.engine import Engine, Traits

EVERY_OTHER = "*"
_WITHOUT_A_KEY = 700


@dataclass(frozen=True, slots=True)
class Link:
    """An installed provider's place in a `providers` list."""

    settings: ProviderSettings
    index: int = 0
    named: bool = False
    opts_in: bool = False
    included: bool = True
    """False if the list neither names it nor has a `*`."""


def read_chain(entries: Sequence[ProviderSettings] | None, roster: Roster) -> dict[str, Link]:
    """Every provider, in the order that `entries` gives."""
    if entries is None:
        entries = [_bare_entry(EVERY_OTHER)]
    # In the TypeScript tool's files that give priorities, listing an opt-in engine did not switch it on.
    prioritised = any(entry.priority is not None for entry in entries)
    named: dict[str, Link] = {}
    for index, entry in enumerate(entries):
        name = roster.names.get(entry.name, entry.name)
        if name in named:
            raise ConfigError.at({f"providers[{index}].name": Mistake.LISTED_TWICE(engine=name)})
        if (
            (absent := not_installed(entry, roster))
            and not is_extra(absent)
            and misspelt(absent, roster.names)
        ):
            place = f"providers[{index}].{'engine' if entry.engine else 'name'}"
            raise ConfigError.at({place: unknown_engine(absent, roster.providers)})
        listed = name != EVERY_OTHER
        named[name] = Link(entry, index, named=listed, opts_in=listed and (entry.enabled or not prioritised))

    star = named.get(EVERY_OTHER)
    others = {
        name: Link(star.settings, star.index) if star else Link(_bare_entry(name), included=False)
        for name in roster.providers
        if name not in named
    }
    chain: dict[str, Link] = {}
    for name in _by_priority(named, roster) if prioritised else named:
        if name == EVERY_OTHER:
            chain |= {other: link for other, link in others.items() if not roster.is_last_resort(other)}
        elif name in roster.providers:
            chain[name] = named[name]
    return chain | others


def default_order(roster: Roster, keyed: Collection[str]) -> dict[str, Provider]:
    """What the user has set up, as those in `keyed` have, comes before what anyone can use."""

    def position(name: str) -> float:
        engine = facts(roster.providers[name])
        if name not in keyed and engine.keyless_position is not None:
            return engine.keyless_position
        return (
            _WITHOUT_A_KEY if name not in keyed and _runs_keyless(roster.providers[name]) else engine.position
        )

    return {name: roster.providers[name] for name in sorted(roster.providers, key=position)}


def why_off(engine: Engine, link: Link) -> Note | None:
    if link.settings.enabled is False:
        return Fix.SWITCHED_OFF()
    if engine.opt_in and not link.opts_in:
        return Fix.OPT_IN(engine=engine.name)
    if not (link.included or link.settings.on_request or Traits.of(engine).leads):
        return Fix.NOT_LISTED(engine=engine.name)
    return None


def trailing(engines: Sequence[Engine], links: Mapping[str, Link], off: Collection[str]) -> set[str]:
    """Of one role's engines, in the links' order: the last resorts that are ahead of no ordinary engine."""
    found = set()
    for engine in reversed(engines):
        if engine.last_resort:
            found.add(engine.name)
        elif not (engine.name in off or Traits.of(engine).leads or links[engine.name].settings.on_request):
            break
    return found


def in_order(engines: Sequence[Engine], links: Mapping[str, Link], last: Collection[str]) -> list[str]:
    """The links' order, but for engines that lead without being named, and those that come `last`."""
    places = {name: place for place, name in enumerate(links)}
    traits = {engine.name: Traits.of(engine) for engine in engines}
    readers = [name for name in traits if traits[name].on_machine and links[name].named]
    last_reader = max((places[name] for name in readers), default=-1)
    floor_is_named = any(not traits[name].renders for name in readers)

    def place(engine: Engine) -> tuple[bool, float, float]:
        # Naming a site's own API, as for a setting, must not put it behind a floor that is not named.
        stays_ahead = traits[engine.name].first_party and not floor_is_named
        if (links[engine.name].named and not stays_ahead) or not traits[engine.name].leads:
            return engine.name in last, places[engine.name], 0
        # Rendering is for what a plain reading could not get, wherever the config has put that.
        return engine.name in last, last_reader + 0.5 if traits[engine.name].renders else -1, engine.position

    return [engine.name for engine in sorted(engines, key=place)]


def not_installed(entry: ProviderSettings, roster: Roster) -> str | None:
    """The engine that the entry names, if no plugin offers it. A broken plugin is reported elsewhere."""
    name = entry.engine or entry.name
    return None if name in (EVERY_OTHER, *roster.names, *roster.problems) else name


def unknown_engine(name: str, installed: Iterable[str]) -> Note:
    return Mistake.UNKNOWN_ENGINE(word=name[:40], hint=did_you_mean(name, installed))


def _bare_entry(name: str) -> ProviderSettings:
    """Not validated, which would first build a schema."""
    return ProviderSettings.model_construct(name=name)


def _runs_keyless(provider: Provider) -> bool:
    return any(engine.key_variable and engine.keyless == "default" for engine in provider.values())


def _by_priority(named: dict[str, Link], roster: Roster) -> list[str]:
    def priority(name: str) -> float:
        if (given := named[name].settings.priority) is not None:
            return given
        # On this scale the default order has the numbers that the TypeScript tool gave it.
        return facts(roster.providers[name]).position / 10 - 1 if name in roster.providers else float("inf")

    return sorted(named, key=priority)
