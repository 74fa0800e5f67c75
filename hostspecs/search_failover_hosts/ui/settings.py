"""Reads and saves the settings that the page shows, in the user's own config file."""

import asyncio
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from pydantic import BaseModel, FiniteFloat

from search_failover import ConfigError, Gateway, GatewayError, Step
from search_failover.hosting import Config, Mistake, blaming, read_config
from search_failover_hosts import jsonc_edit
from search_failover_hosts.notes import EditMistake
from search_failover_hosts.ui.addresses import failure_of
from search_failover_hosts.ui.arrangement import Arrangement
from search_failover_hosts.writing import locked

ORDER = "order"
"""Its value is the names of the engines that have a row, whether they are on or off."""
SWITCH = "on."
"""With an engine's name after it, the place of that engine's switch."""
FIELDS = (
    "defaults.smart_search",
    "defaults.hedge",
    "defaults.try_sibling_accounts",
    "usage.preflight",
    "usage.refresh_minutes",
    "defaults.timeout_ms",
    "defaults.total_budget_ms",
    "defaults.read_budget_ms",
    "defaults.social_budget_ms",
)
_SETTINGS = (*FIELDS, "prefer.search", "prefer.fetch", "prefer.social")
_SAVE_ATTEMPTS = 5

Value = bool | int | FiniteFloat | str | list[str] | None


class Change(BaseModel):
    was: Value
    now: Value
    """None means the default."""


class Conflict(GatewayError):
    """Some settings were also changed in the file. `theirs` has what it now says."""

    def __init__(self, theirs: Mapping[str, Value]) -> None:
        super().__init__()
        self.theirs = theirs


@cache
def fields() -> dict[str, dict[str, Any]]:
    """Each field's type, default and range, as JSON Schema."""
    defaults = Config()
    return {
        place: getattr(defaults, section).model_json_schema()["properties"][name]
        for place in FIELDS
        for section, name in [place.split(".")]
    }


def values(arrangement: Arrangement) -> dict[str, Value]:
    return {
        ORDER: arrangement.order,
        **{SWITCH + name: on for name, on in arrangement.on.items()},
        **{place: _value_in(arrangement.config, place) for place in _SETTINGS},
    }


def rearranged(saved: Arrangement, changes: Mapping[str, Change]) -> Arrangement:
    """With those of the changes that are about engines. Each touches only the engines that it names."""
    switches = {name: changes[SWITCH + name].now is True for name in saved.on if SWITCH + name in changes}
    order = changes[ORDER].now if ORDER in changes else None
    if not (switches or order):
        return saved
    return saved.changed(switches, order if isinstance(order, list) else [], {})


class SettingsFile:
    """The user's config, as the page edits it."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._path = gateway.locations.config

    def read(self) -> Arrangement:
        return self._arrangement(self._text())

    async def save(self, changes: Mapping[str, Change]) -> None:
        """Apply the changes to the file as it is now: all of them, or none."""
        await self._rewrite(lambda text: self._changed(text, changes))

    async def set_address(self, engine: str, address: str | None) -> None:
        """None removes the address."""
        await self._rewrite(lambda text: self._with_address(text, engine, address))

    async def try_address(self, engine: str, address: str) -> Step | None:
        """How a search fails with this address, if it does. Nothing is saved."""
        settings = jsonc_edit.loads(text := self._with_address(self._text(), engine, address))
        name_in = self._arrangement(text).name_in
        entry = next(it for it in settings["providers"] if name_in(it) == engine)
        return await failure_of(entry, settings.get("network"))

    def _with_address(self, text: str, engine: str, address: str | None) -> str:
        saved = self._arrangement(text)
        if not any(it.name == engine and it.base_url_variable for it in self._gateway.engines):
            raise ConfigError.at({engine: EditMistake.NOT_EDITABLE()})
        if address is not None:
            self._gateway.check_config({"providers": [{"name": "*", "base_url": address}]})
            return _with_engines(text, saved, saved.changed({}, [], {engine: address}))
        for index, entry in enumerate(jsonc_edit.loads(text).get("providers") or ()):
            if isinstance(entry, dict) and saved.name_in(entry) == engine:
                text = jsonc_edit.remove_value(text, ["providers", index, "base_url"])
        return text

    async def _rewrite(self, edit: Callable[[str], str]) -> None:
        for _ in range(_SAVE_ATTEMPTS):
            before = self._text()
            after = edit(before)
            self._arrangement(after)
            if after == before or await asyncio.to_thread(self._replace, before, after):
                return
        raise ConfigError(EditMistake.KEEPS_CHANGING(file=str(self._path)))

    def _changed(self, text: str, changes: Mapping[str, Change]) -> str:
        saved = self._arrangement(text)
        current = values(saved)
        if unknown := [
            place for place, change in changes.items() if not _is_editable(place, change, current)
        ]:
            raise ConfigError.at(dict.fromkeys(unknown, EditMistake.NOT_EDITABLE()))
        settings = {place: changes[place].now for place in _SETTINGS if place in changes}
        # The config would read the text "10.000" as the number 10.
        if typed := [place for place in FIELDS if isinstance(settings.get(place), str)]:
            raise ConfigError.at(dict.fromkeys(typed, EditMistake.NOT_EDITABLE()))
        checked = self._gateway.check_config(_nested(settings))
        if theirs := {place: current[place] for place in changes if _clashes(changes[place], current[place])}:
            raise Conflict(theirs)
        for place in settings:
            text = _with_setting(text, place, _value_in(checked, place))
        return _with_engines(text, saved, rearranged(saved, changes))

    def _arrangement(self, text: str) -> Arrangement:
        settings = jsonc_edit.loads(text)
        return Arrangement(self._gateway.resolve(settings), settings.get("providers"))

    def _text(self) -> str:
        stored = read_config(self._path)
        with blaming(self._path):
            if not isinstance(stored, dict | None):
                raise ConfigError(Mistake.NOT_AN_OBJECT())
            try:
                text = jsonc_edit.read_text(self._path)
                is_object = isinstance(jsonc_edit.loads(text), dict)
            except (OSError, ValueError) as error:
                raise ConfigError(Mistake.UNREADABLE(why=str(error))) from None
            if not is_object:
                raise ConfigError(Mistake.NOT_AN_OBJECT())
        return text

    def _replace(self, before: str, after: str) -> bool:
        """False if the file changed meanwhile. The lock keeps out other copies of this page."""
        with locked(self._path, self._gateway.locations.keys.with_name("config.lock")):
            if unchanged := self._text() == before:
                jsonc_edit.write_text(self._path, after)
        return unchanged


def _is_editable(place: str, change: Change, current: Mapping[str, Value]) -> bool:
    return place in _SETTINGS or (place in current and type(change.now) is type(current[place]))


def _clashes(change: Change, current: Value) -> bool:
    """Whether the file now has a third value. Engines that came or went are no part of an order's."""
    if isinstance(current, list) and isinstance(change.was, list) and isinstance(change.now, list):
        common = set(current).intersection(change.was, change.now)
        theirs, *ours = ([name for name in it if name in common] for it in (current, change.was, change.now))
        return theirs not in ours
    return current not in (change.was, change.now)


def _value_in(config: Config, place: str) -> Value:
    section, name = place.split(".")
    value: Value = getattr(getattr(config, section), name)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _nested(settings: Mapping[str, Value]) -> dict[str, dict[str, Value]]:
    sections: dict[str, dict[str, Value]] = {}
    for place, value in settings.items():
        section, name = place.split(".")
        sections.setdefault(section, {})[name] = value
    return sections


def _with_setting(text: str, place: str, value: Value) -> str:
    """Only overrides are written, so that a later version's better defaults still apply."""
    section, name = place.split(".")
    if jsonc_edit.loads(text).get(section) is None:
        text = jsonc_edit.remove_value(text, [section])
    if value == _value_in(Config(), place):
        return jsonc_edit.remove_value(text, [section, name])
    return jsonc_edit.set_value(text, [section, name], value)


def _with_engines(text: str, saved: Arrangement, wanted: Arrangement) -> str:
    if wanted.written == saved.written:
        return text
    return jsonc_edit.set_list(text, "providers", wanted.written, saved.name_in)
