"""Rewrites the config's `providers` list so that the wanted engines are on, in the wanted order.

Naming an engine there has side effects: it enables an opt-in one, may promote a last resort, and takes the
floor out of first place. So as few are named as the order allows, and the rest are left to the `*`.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from search_failover import Engine
from search_failover.hosting import Traits
from search_failover_hosts import jsonc_edit

_STAR = "*"
_PROVIDERS = "providers"


def is_floor(engine: Engine) -> bool:
    return Traits.of(engine).leads


class ProviderList:
    """Edits `text`, a valid config, in place."""

    def __init__(self, text: str, engines: Iterable[Engine]) -> None:
        self.text = text
        self._engines = {engine.name: engine for engine in engines}
        self._names = {alias: name for name, engine in self._engines.items() for alias in engine.aliases}
        if jsonc_edit.loads(text).get(_PROVIDERS) is None:
            self._set([], [{"name": _STAR}])

    def names(self, name: str) -> bool:
        return name in self._entries()

    def switch_off(self, name: str) -> None:
        self._set_enabled(name, False)

    def switch_on(self, name: str) -> None:
        if self._on_without_entry(name) and self._entries().get(name) == self._new_entry(name, False):
            self._remove([self._index(name)])
        else:
            self._set_enabled(name, True)

    def arrange(self, wanted: Sequence[str]) -> None:
        """Order the engines that are on. Entries for any other keep their places."""
        self._drop_priorities(wanted)
        sequence = self._with_star(wanted)
        for name in sequence:
            if not self.names(name):
                self._set([len(self._entries())], self._new_entry(name, None))
        listed = list(self._entries())
        moved = map(listed.index, sequence)
        order = [next(moved) if name in sequence else index for index, name in enumerate(listed)]
        self.text = jsonc_edit.reorder(self.text, [_PROVIDERS], order)

    def _with_star(self, wanted: Sequence[str]) -> list[str]:
        """`wanted` with only those that must be named, and the `*` as late as it can stand."""
        ordinary = list(wanted)
        while ordinary and is_floor(self._engines[ordinary[0]]) and not self.names(ordinary[0]):
            del ordinary[0]
        if not self.names(_STAR):
            return ordinary
        last_resorts: list[str] = []
        while ordinary and self._engines[ordinary[-1]].last_resort:
            last_resorts.insert(0, ordinary.pop())
        # Unnamed last resorts come after everything else.
        start, end = self._last_default_run(last_resorts, last_resort=True)
        if end == len(last_resorts):
            del last_resorts[start:]
        start, end = self._last_default_run(ordinary, last_resort=False)
        return [*ordinary[:start], _STAR, *ordinary[end:], *last_resorts]

    def _last_default_run(self, names: Sequence[str], *, last_resort: bool) -> tuple[int, int]:
        """The bounds of the last run of unnamed engines in default order, or of an empty last one."""
        rank = {
            name: rank
            for rank, (name, engine) in enumerate(self._engines.items())
            if not self.names(name) and engine.last_resort == last_resort and not is_floor(engine)
        }
        end = next((end for end in range(len(names), 0, -1) if names[end - 1] in rank), None)
        if end is None:
            return len(names), len(names)
        start = end - 1
        while start and names[start - 1] in rank and rank[names[start - 1]] < rank[names[start]]:
            start -= 1
        return start, end

    def _drop_priorities(self, wanted: Sequence[str]) -> None:
        """They would override the list's order."""
        entries = self._entries()
        ranked = [index for index, entry in enumerate(entries.values()) if entry.get("priority") is not None]
        if ranked:
            # Any entry's priority is all that keeps a listed opt-in engine off.
            for name in entries:
                if name in self._engines and name not in wanted:
                    self.switch_off(name)
        for index in ranked:
            self._remove([index, "priority"])

    def _on_without_entry(self, name: str) -> bool:
        engine, star = self._engines[name], self._entries().get(_STAR)
        if star is None:
            return is_floor(engine)
        return not engine.opt_in and star.get("enabled") is not False

    def _set_enabled(self, name: str, enabled: bool) -> None:
        entries = self._entries()
        if name not in entries:
            self._set([len(entries)], self._new_entry(name, enabled))
        elif len(entries[name]) == 1 and isinstance(self._raw()[self._index(name)], str):
            self._set([self._index(name)], {**entries[name], "enabled": enabled})
        else:
            self._set([self._index(name), "enabled"], enabled)

    def _new_entry(self, name: str, enabled: bool | None) -> dict[str, Any]:
        """It keeps the settings that the `*` gave it."""
        star = self._entries().get(_STAR, {})
        inherited = {key: value for key, value in star.items() if key not in ("name", "enabled", "priority")}
        return {"name": name, **inherited, **({} if enabled is None else {"enabled": enabled})}

    def _raw(self) -> list[Any]:
        return list(jsonc_edit.loads(self.text)[_PROVIDERS])

    def _entries(self) -> dict[str, dict[str, Any]]:
        """By each engine's own name, in the list's order."""
        entries = [{"name": entry} if isinstance(entry, str) else entry for entry in self._raw()]
        words = [entry["name"].strip().lower() for entry in entries]
        return {self._names.get(word, word): entry for word, entry in zip(words, entries, strict=True)}

    def _index(self, name: str) -> int:
        return list(self._entries()).index(name)

    def _set(self, path: list[str | int], value: object) -> None:
        self.text = jsonc_edit.set_value(self.text, [_PROVIDERS, *path], value)

    def _remove(self, path: list[str | int]) -> None:
        self.text = jsonc_edit.remove_value(self.text, [_PROVIDERS, *path])
