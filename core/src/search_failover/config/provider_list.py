"""Rewrites a `providers` list, so that the wanted engines are on and in the wanted order.

Naming an engine has side effects: it enables an opt-in one, may promote a last resort, and fixes a place that
would have followed its keys. So this names every engine, then leaves to the `*` each one whose name makes no
difference. What a list means is always asked of `chain.py`.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any, Self, get_args

from search_failover.config.model import ProviderSettings
from search_failover.config.providers import EVERY_OTHER, ProviderEntry, in_order, read_entries, trailing
from search_failover.models.values import Role
from search_failover.plugin.discovery import Registry, facts
from search_failover.plugin.engine import Engine

Entry = dict[str, Any]


@dataclass(frozen=True)
class ProviderList:
    """A valid `providers` list. An edit makes a new one, and keeps the entries that it is not about."""

    registry: Registry
    entries: Mapping[str, Entry]
    """As they are written, by each engine's own name."""

    @cached_property
    def links(self) -> dict[str, ProviderEntry]:
        known = [it for name, it in self.entries.items() if name in (EVERY_OTHER, *self.registry.providers)]
        return read_entries(list(map(ProviderSettings.model_validate, known)), self.registry)

    @cached_property
    def on(self) -> set[str]:
        return {it.name for it in self.registry.engines if not self.links[it.name].why_off(it)}

    @cached_property
    def last(self) -> set[str]:
        """The last resorts that no role has promoted."""
        promoted = ({it.name for it in self._engines(role)} - self._trailing(role) for role in get_args(Role))
        return set(self.links).difference(*promoted)

    def order(self, names: Collection[str], role: Role | None = None) -> list[str]:
        """The order of `names`, in one role or in all. One that is off is where it would return to."""
        all_on = self
        for name in self.links:
            if name in names and name not in self.on:
                all_on = all_on.switched(name, on=True)
        last = self._trailing(role) if role else self.last
        then, now = (in_order(it._engines(role), it.links, last) for it in (all_on, self))
        return [name for name in refill(then, [name for name in now if name in self.on]) if name in names]

    def precedences(self, order: Sequence[str]) -> set[tuple[str, str]]:
        """Who is ahead of whom, among those that share a role."""
        providers = self.registry.providers
        return {(a, b) for a, b in combinations(order, 2) if providers[a].keys() & providers[b].keys()}

    def switched(self, name: str, *, on: bool) -> Self:
        if on and name in self._parked and name in (unnamed := self._without(name)).on:
            return unnamed
        return self.tuned(name, enabled=on)

    def tuned(self, name: str, **settings: object) -> Self:
        """With these settings in the engine's entry, which is made if need be."""
        entries = {**self.entries, name: (self.entries.get(name) or self._new_entry(name)) | settings}
        parked = () if name in self.entries else self._parked
        return replace(self, entries=entries)._reordered(sorted(entries, key=parked.__contains__))

    def arranged(
        self, wanted: Sequence[str], *, last: set[str], promoted: set[str], keeping: Collection[str]
    ) -> Self:
        """The shortest list with this order, in which the last resorts of `last` trail and `promoted` do not.

        The engines in `keeping` stay named.
        """

        def fits(trial: "ProviderList") -> bool:
            if trial.on != self.on or not last <= trial.last or promoted & trial.last:
                return False
            expected = sorted(wanted, key=trial.last.__contains__)
            return self.precedences(trial.order(wanted)) == self.precedences(expected)

        if fits(self):
            return self
        optional = [name for name in wanted if name not in keeping and self._is_untuned(name)]
        lists = []
        # Of equally short lists, the one with the latest `*` leaves the user's choices first.
        for star in range(len(wanted), -1, -1) if EVERY_OTHER in self.entries else [0]:
            trial = self._without_priorities()._naming([*wanted[:star], EVERY_OTHER, *wanted[star:]], last)
            for name in sorted(optional, key=lambda name: (wanted.index(name) - star) % len(wanted)):
                unnamed = trial._without(name)
                if name not in self.on:
                    unnamed = unnamed.switched(name, on=False)
                trial = unnamed if fits(unnamed) else trial
            lists.append(trial)
        return min(lists, key=lambda trial: (not fits(trial), len(trial.entries)))

    @property
    def placed(self) -> set[str]:
        """The engines whose entries give them a place."""
        return self.entries.keys() - self._parked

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

    def _is_untuned(self, name: str) -> bool:
        plain = without(self._new_entry(name), "enabled")
        return without(self.entries.get(name, plain), "enabled") == plain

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

    def _engines(self, role: Role | None) -> list[Engine]:
        providers = (self.registry.providers[name] for name in self.links)
        return [it[role] if role else facts(it) for it in providers if not role or role in it]

    def _trailing(self, role: Role) -> set[str]:
        return trailing(self._engines(role), self.links, self.links.keys() - self.on)

    def _without(self, name: str) -> Self:
        return replace(self, entries=without(self.entries, name))

    def _reordered(self, names: Sequence[str]) -> Self:
        return replace(self, entries={name: self.entries[name] for name in names})

    def _without_priorities(self) -> Self:
        """They would override the list's order, and may be all that keeps a listed opt-in engine off."""
        if all(entry.get("priority") is None for entry in self.entries.values()):
            return self
        off = self.links.keys() - self.on
        entries = {
            name: without(entry, "priority") | ({"enabled": False} if name in off else {})
            for name, entry in self.entries.items()
        }
        by_priority = [name for name in self.links if name in entries]
        return replace(self, entries=entries)._reordered(refill(list(entries), by_priority))


def without(mapping: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in mapping.items() if name not in names}


def refill(names: Sequence[str], some: Sequence[str]) -> list[str]:
    """`names`, with the places of `some` of them taken in that order."""
    taken = iter(some)
    return [next(taken) if name in some else name for name in names]
