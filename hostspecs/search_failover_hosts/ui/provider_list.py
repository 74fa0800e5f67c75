"""Rewrites a `providers` list, so that the wanted engines are on and in the wanted order.

Naming an engine has side effects: it enables an opt-in one, and may promote a last resort. So each new list
is read back with core's own rules, and is used only if it changes neither.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise, takewhile
from typing import Any, Self, get_args

from search_failover import ConfigError, Engine
from search_failover.hosting import (
    EVERY_OTHER,
    ProviderEntry,
    ProviderSettings,
    Registry,
    Role,
    Traits,
    first_engine,
    in_order,
    read_entries,
    trailing,
)
from search_failover_hosts.notes import EditMistake

Entry = dict[str, Any]


@dataclass(frozen=True)
class ProviderList:
    """A valid `providers` list. An edit makes a new one, and keeps the entries that it is not about."""

    registry: Registry
    entries: Mapping[str, Entry]
    """The entries as they are written, by provider name."""

    @cached_property
    def _resolved(self) -> dict[str, ProviderEntry]:
        known = [it for name, it in self.entries.items() if name in (EVERY_OTHER, *self.registry.providers)]
        return read_entries(list(map(ProviderSettings.model_validate, known)), self.registry)

    @cached_property
    def on(self) -> set[str]:
        return {it.name for it in self.registry.engines if not self._resolved[it.name].why_off(it)}

    @cached_property
    def last(self) -> set[str]:
        """The last resorts that no role has promoted."""
        promoted = ({it.name for it in self._engines(role)} - self._trailing(role) for role in get_args(Role))
        return set(self._resolved).difference(*promoted)

    def order(self, names: Collection[str], role: Role | None = None) -> list[str]:
        """The order of `names`, in one role or in all. One that is off is where it would return to."""
        all_on = self
        for name in self._resolved:
            if name in names and name not in self.on:
                all_on = all_on.switched(name, on=True)
        last = self._trailing(role) if role else self.last
        then, now = (in_order(it._engines(role), it._resolved, last) for it in (all_on, self))
        order = [name for name in now if name in self.on]
        for place, name in reversed(list(enumerate(then))):
            if name not in self.on:
                # It goes just ahead of the engines that would follow it in one of its own roles.
                behind = (order.index(it) for it in then[place + 1 :] if self._share_a_role(name, it))
                order.insert(min(behind, default=len(order)), name)
        return [name for name in order if name in names]

    def precedences(self, order: Sequence[str]) -> set[tuple[str, str]]:
        """Each pair of providers that share a role, with the one that is ahead first."""
        return {(a, b) for a, b in combinations(order, 2) if self._share_a_role(a, b)}

    def switched(self, name: str, *, on: bool) -> Self:
        if on and name in self._parked and name in (unnamed := self._without(name)).on:
            return unnamed
        return self.tuned(name, enabled=on)

    def tuned(self, name: str, **settings: object) -> Self:
        """With these settings in the engine's entry, which is made if need be."""
        entries = {**self.entries, name: (self.entries.get(name) or self._new_entry(name)) | settings}
        parked = () if name in self.entries else self._parked
        return replace(self, entries=entries)._reordered(sorted(entries, key=parked.__contains__))

    def arranged(self, wanted: Sequence[str], *, last: set[str], promoted: set[str]) -> Self:
        """The list that names the engines down to the last one moved, and leaves the rest to its `*`.

        The last resorts in `last` must still trail, and those in `promoted` must not.
        """

        def is_safe(trial: "ProviderList") -> bool:
            return trial.on == self.on and last <= trial.last and not promoted & trial.last

        def fits(trial: "ProviderList") -> bool:
            expected = sorted(wanted, key=trial.last.__contains__)
            return is_safe(trial) and self.precedences(trial.order(wanted)) == self.precedences(expected)

        if fits(self):
            return self
        plain, providers = self._without_priorities(), self.registry.providers
        ahead_of_star = set(takewhile(EVERY_OTHER.__ne__, plain.entries))
        # A leading engine, such as `local`, comes first without being named.
        ordinary = [
            it for it in wanted if it in self.entries or not Traits.of(first_engine(providers[it])).leads
        ]
        for names in (ordinary, wanted):
            least = max((depth for depth, name in enumerate(names, 1) if name in ahead_of_star), default=0)
            for depth in range(least, len(names) + 1):
                rest = [name for name in names[depth:] if name in self.entries]
                if fits(trial := plain._naming([*names[:depth], EVERY_OTHER, *rest], last)):
                    return trial
        # Only the place of a leading engine that is off can be impossible to write.
        if is_safe(trial):
            return trial
        raise ConfigError.at({"order": EditMistake.NOT_EDITABLE()})

    @cached_property
    def _parked(self) -> set[str]:
        """Entries at the end that only switch engines off: without them, those return to where they were."""
        parked = set()
        for name, entry in reversed(list(self.entries.items())):
            if entry != {**self._inherited, "name": name, "enabled": False}:
                break
            parked.add(name)
        return parked

    @property
    def _inherited(self) -> Entry:
        """What the `*` gives an engine, which it keeps when it is named."""
        return without(self.entries.get(EVERY_OTHER, {}), "name", "enabled", "priority")

    def _new_entry(self, name: str) -> Entry:
        return {"name": name, **self._inherited, **({} if name in self.on else {"enabled": False})}

    def _naming(self, sequence: Sequence[str], last: Collection[str]) -> Self:
        """With an entry for each of these, in this order. It gets no `*`, which would switch engines on."""
        sequence = [name for name in sequence if name != EVERY_OTHER or name in self.entries]
        names = refill(list(self.entries), [name for name in sequence if name in self.entries])
        for previous, name in pairwise([None, *sequence]):
            if name and name not in names:
                names.insert(names.index(previous) + 1 if previous else 0, name)
        names.sort(key=last.__contains__)
        return replace(
            self, entries={name: self.entries.get(name) or self._new_entry(name) for name in names}
        )

    def _share_a_role(self, one: str, other: str) -> bool:
        return not self.registry.providers[one].keys().isdisjoint(self.registry.providers[other])

    def _engines(self, role: Role | None) -> list[Engine]:
        providers = (self.registry.providers[name] for name in self._resolved)
        return [it[role] if role else first_engine(it) for it in providers if not role or role in it]

    def _trailing(self, role: Role) -> set[str]:
        return trailing(self._engines(role), self._resolved, self._resolved.keys() - self.on)

    def _without(self, name: str) -> Self:
        return replace(self, entries=without(self.entries, name))

    def _reordered(self, names: Sequence[str]) -> Self:
        return replace(self, entries={name: self.entries[name] for name in names})

    def _without_priorities(self) -> Self:
        """They would override the list's order, and may be all that keeps a listed opt-in engine off."""
        if all(entry.get("priority") is None for entry in self.entries.values()):
            return self
        off = self._resolved.keys() - self.on
        entries = {
            name: without(entry, "priority") | ({"enabled": False} if name in off else {})
            for name, entry in self.entries.items()
        }
        by_priority = [name for name in self._resolved if name in entries]
        return replace(self, entries=entries)._reordered(refill(list(entries), by_priority))


def without(mapping: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in mapping.items() if name not in names}


def refill(names: Sequence[str], some: Sequence[str]) -> list[str]:
    """`names`, with the places of `some` of them taken in that order."""
    taken = iter(some)
    return [next(taken) if name in some else name for name in names]
