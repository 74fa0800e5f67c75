"""The engines' order and switches as the settings page shows them, and the moves that it allows."""

import copy
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from search_failover.hosting import EVERY_OTHER, Fix, ResolvedConfig, Role, first_engine, is_ordinary
from search_failover_hosts.ui.provider_list import ProviderList, refill


@dataclass(frozen=True, slots=True)
class Row:
    """An engine's place in one role."""

    name: str
    targets: list[str]
    """The engines whose place it may take."""
    promoted: bool
    """It is a last resort, yet ahead of an ordinary engine."""
    preferred: bool = False


class Arrangement:
    """A config's engines as its editor sees them. `written` is the `providers` list behind `resolved`."""

    def __init__(self, resolved: ResolvedConfig, written: Sequence[Any] | None) -> None:
        self.config = resolved.config
        self._registry = resolved.registry
        self._listed = {
            role: {
                it.name
                for it in engines
                if not (it.unconfigured or it.on_request)
                and (not it.disabled or it.disabled.kind is Fix.SWITCHED_OFF)
            }
            for role, engines in resolved.engines.items()
        }
        self._crawlers = {it.name for it in resolved.engines["search"] if it.traits.crawls}
        self._costly = {it.name for it in resolved.engines["search"] if it.costly}
        self._bare = {entry for entry in written or () if isinstance(entry, str)}
        entries = [{"name": EVERY_OTHER}] if written is None else written
        self._list = ProviderList(
            resolved.registry,
            {self.name_in(it): {"name": it} if isinstance(it, str) else it for it in entries},
        )

    def name_in(self, entry: Any) -> str:
        """The engine that an entry is about, however it is spelled."""
        word: str = (entry if isinstance(entry, str) else entry["name"]).strip().lower()
        return self._registry.names.get(word, word)

    @property
    def written(self) -> list[Any]:
        """The list to save. An entry that was a bare name stays one, unless it has gained settings."""
        entries = self._list.entries.values()
        return [it["name"] if len(it) == 1 and it["name"] in self._bare else it for it in entries]

    @property
    def on(self) -> dict[str, bool]:
        """Whether each provider is on."""
        return {name: name in self._list.on for name in self._registry.providers}

    @property
    def order(self) -> list[str]:
        """The engines that have a row in any role."""
        return self._list.order(set().union(*self._listed.values()))

    def rows(self, role: Role, preferred: str | None) -> list[Row]:
        """The role's engines as they would be asked, with `preferred` as its `prefer` setting."""
        names = self._list.order(self._listed[role], role)
        first = self._registry.names.get(preferred or "")
        pinned = [name for name in names if name == first and name in self._list.on]
        crawlers = [name for name in names if name in self._crawlers and name not in pinned]
        others = [name for name in names if name not in (*pinned, *crawlers)]
        promoted = self._promoted([*pinned, *others], self._list.on)
        rows = [
            *(Row(name, [], name in promoted, preferred=True) for name in pinned),
            *(Row(name, self._targets(name, others), name in promoted) for name in others),
        ]
        # Wherever it is listed, an engine that crawls is asked after the last free engine.
        free = self._list.on - self._costly
        after = max((place for place, row in enumerate(rows, 1) if row.name in free), default=0)
        return [*rows[:after], *(Row(name, [], promoted=False) for name in crawlers), *rows[after:]]

    def moved(self, role: Role, name: str, target: str) -> list[str]:
        """`order` once `name` has taken the place of `target`, disturbing other roles as little as it can."""
        order = self.order
        own = [other for other in order if other in self._listed[role] - self._crawlers]
        if name not in own or target not in self._targets(name, own):
            return order
        start, end = sorted((own.index(name), own.index(target)))
        passed = [other for other in own[start : end + 1] if other != name]
        upwards = own[end] == name
        choices = (
            _put(order, [name], beside=target, after=not upwards),
            _put(order, passed, beside=name, after=upwards),
        )
        before = self._list.precedences(order)
        return min(choices, key=lambda choice: len(self._list.precedences(choice) - before))

    def changed(
        self, switches: Mapping[str, bool], order: Sequence[str], addresses: Mapping[str, str]
    ) -> Self:
        """With these engines on or off, these in this order, and these at a new `base_url`.

        The others stay as they are, and so does which engines have rows.
        """
        before = edited = self._list
        for name, on in switches.items():
            if on != (name in before.on):
                edited = edited.switched(name, on=on)
        for name, address in addresses.items():
            edited = edited.tuned(name, base_url=address)
        standing = before.order({*self.order, *switches, *addresses})
        wanted = refill(standing, [name for name in dict.fromkeys(order) if name in standing])
        promoted = self._promoted(wanted, edited.on)
        demoted = self._promoted(standing, before.on) - self._promoted(wanted, before.on | edited.on)
        result = copy.copy(self)
        result._list = edited.arranged(wanted, last=(before.last | demoted) - promoted, promoted=promoted)
        return result

    def _promoted(self, order: Sequence[str], on: Collection[str]) -> set[str]:
        ordinary = {name for name in on if is_ordinary(first_engine(self._registry.providers[name]))}
        pairs = self._list.precedences(order)
        return {
            ahead for ahead, behind in pairs if self._registry.is_last_resort(ahead) and behind in ordinary
        }

    def _targets(self, name: str, names: Sequence[str]) -> list[str]:
        """The engines whose place `name` may take. No move promotes a last resort but its own."""
        last_resorts = set(filter(self._registry.is_last_resort, names))
        last = self._list.last.intersection(names)

        def allows(target: str) -> bool:
            order = _put(names, [name], beside=target, after=names.index(name) < names.index(target))
            if name not in last_resorts:
                return target not in last
            behind = order[order.index(name) :]
            return last_resorts.issuperset(behind) or name in self._promoted(behind, self._list.on)

        return [target for target in names if target != name and allows(target)]


def _put(names: Sequence[str], moving: Sequence[str], *, beside: str, after: bool) -> list[str]:
    rest = [name for name in names if name not in moving]
    place = rest.index(beside) + after
    return [*rest[:place], *moving, *rest[place:]]
