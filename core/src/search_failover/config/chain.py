"""Turns the `providers` list into an order over the installed engines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from search_failover.config.model import ProviderSettings
from search_failover.errors import ConfigError
from search_failover.plugin.discovery import Plugins, facts
from search_failover.spelling import did_you_mean

EVERY_OTHER = "*"


@dataclass(frozen=True, slots=True)
class Link:
    """An installed provider's place in a `providers` list."""

    settings: ProviderSettings
    index: int = 0
    named: bool = False
    opts_in: bool = False
    included: bool = True
    """False if the list neither names it nor has a `*`."""


def read_chain(entries: Sequence[ProviderSettings] | None, plugins: Plugins) -> dict[str, Link]:
    """Every installed provider, in the order that `entries` gives."""
    if entries is None:
        entries = [ProviderSettings(name=EVERY_OTHER)]
    # In the TypeScript tool's files that give priorities, listing an opt-in engine did not switch it on.
    prioritised = any(entry.priority is not None for entry in entries)
    named: dict[str, Link] = {}
    for index, entry in enumerate(entries):
        name = plugins.names.get(entry.name, entry.name)
        if name in named:
            raise ConfigError.at({f"providers[{index}].name": f"{name!r} is listed twice; keep one."})
        if name not in plugins.providers and name != EVERY_OTHER and name not in plugins.problems:
            raise ConfigError.at({f"providers[{index}].name": unknown_engine(name, plugins.providers)})
        listed = name != EVERY_OTHER
        named[name] = Link(entry, index, named=listed, opts_in=listed and (entry.enabled or not prioritised))

    star = named.get(EVERY_OTHER)
    others = {
        name: Link(star.settings, star.index) if star else Link(ProviderSettings(name=name), included=False)
        for name in plugins.providers
        if name not in named
    }
    chain: dict[str, Link] = {}
    for name in _by_priority(named, plugins) if prioritised else named:
        if name == EVERY_OTHER:
            chain |= {other: link for other, link in others.items() if not plugins.is_last_resort(other)}
        elif name in plugins.providers:
            chain[name] = named[name]
    return chain | others


def unknown_engine(name: str, installed: Iterable[str]) -> str:
    hint = did_you_mean(name, installed)
    return f"no engine called {name[:40]!r} is installed. {hint} Other engines come as extras or plugins."


def _by_priority(named: dict[str, Link], plugins: Plugins) -> list[str]:
    def priority(name: str) -> float:
        if (given := named[name].settings.priority) is not None:
            return given
        # On this scale the default order has the numbers that the TypeScript tool gave it.
        return facts(plugins.providers[name]).position / 10 - 1 if name in plugins.providers else float("inf")

    return sorted(named, key=priority)
