"""Answers an editor of the `providers` list: what it means, which moves are allowed, and what to write."""

import copy
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from search_failover.config.engines import ConfiguredEngine
from search_failover.config.provider_list import ProviderList, refill
from search_failover.config.providers import EVERY_OTHER
from search_failover.config.resolved import ResolvedConfig
from search_failover.models.notes import Fix
from search_failover.models.values import Role
from search_failover.plugin.discovery import facts
from search_failover.plugin.engine import Traits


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
            role: {engine.name for engine in engines if _is_listed(engine)}
            for role, engines in resolved.engines.items()
        }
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
        """The list, in which a bare name is still one if it can be."""
        entries = self._list.entries.values()
        return [it["name"] if len(it) == 1 and it["name"] in self._bare else it for it in entries]

    @property
    def on(self) -> dict[str, bool]:
        """For every provider."""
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
        others = [name for name in names if name not in pinned]
        promoted = self._promoted([*pinned, *others], self._list.on)
        return [
            *(Row(name, [], name in promoted, preferred=True) for name in pinned),
            *(Row(name, self._targets(name, others), name in promoted) for name in others),
        ]

    def moved(self, role: Role, name: str, target: str) -> list[str]:
        """`order` once `name` has taken the place of `target`, disturbing other roles as little as it can."""
        order = self.order
        own = [other for other in order if other in self._listed[role]]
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
        result._list = edited.arranged(
            wanted, last=(before.last | demoted) - promoted, promoted=promoted, keeping=before.placed
        )
        return result

    def _promoted(self, order: Sequence[str], on: Collection[str]) -> set[str]:
        def is_ordinary(name: str) -> bool:
            engine = facts(self._registry.providers[name])
            return name in on and not (engine.last_resort or Traits.of(engine).leads)

        pairs = self._list.precedences(order)
        return {
            ahead for ahead, behind in pairs if self._registry.is_last_resort(ahead) and is_ordinary(behind)
        }

    def _targets(self, name: str, names: Sequence[str]) -> list[str]:
        """Only moving a last resort itself may promote it, and one that is not promoted is always last."""
        last_resorts = set(filter(self._registry.is_last_resort, names))
        last = self._list.last.intersection(names)

        def allows(target: str) -> bool:
            order = _put(names, [name], beside=target, after=names.index(name) < names.index(target))
            if name not in last_resorts:
                return target not in last
            behind = order[order.index(name) :]
            return last_resorts.issuperset(behind) or name in self._promoted(behind, self._list.on)

        return [target for target in names if target != name and allows(target)]


def _is_listed(engine: ConfiguredEngine) -> bool:
    """It lacks nothing, and is in use or has been switched off."""
    if engine.unconfigured or engine.on_request:
        return False
    return not engine.disabled or engine.disabled.kind is Fix.SWITCHED_OFF


def _put(names: Sequence[str], moving: Sequence[str], *, beside: str, after: bool) -> list[str]:
    rest = [name for name in names if name not in moving]
    place = rest.index(beside) + after
    return [*rest[:place], *moving, *rest[place:]]
