"""Reads and saves the settings that the page shows, in the user's own config file."""

import asyncio
import os
from collections.abc import Mapping
from functools import cache
from typing import Any

from filelock import FileLock
from pydantic import BaseModel, FiniteFloat

from search_failover import ConfigError, Gateway, ProviderStatus
from search_failover.hosting import Config
from search_failover_hosts import jsonc_edit
from search_failover_hosts.ui.provider_list import ProviderList, is_floor

ENGINES = "providers"
"""Its value is the names of the engines that are on, in order."""
PLACES = (
    "defaults.timeout_ms",
    "defaults.total_budget_ms",
    "defaults.social_budget_ms",
    "usage.refresh_minutes",
    "defaults.hedge",
    "defaults.try_sibling_accounts",
    "usage.preflight",
)
PROVIDERS_VARIABLE = "SEARCH_FAILOVER_PROVIDERS"
_SAVE_ATTEMPTS = 5

Value = bool | int | FiniteFloat | str | list[str] | None


class Change(BaseModel):
    was: Value
    now: Value
    """None means the default."""


@cache
def fields() -> dict[str, dict[str, Any]]:
    """Each setting's type, default and range, as JSON Schema."""
    defaults = Config()
    return {
        place: getattr(defaults, section).model_json_schema()["properties"][name]
        for place in PLACES
        for section, name in [place.split(".")]
    }


class SettingsFile:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._path = gateway.locations.config
        self._last_read: tuple[str, dict[str, Value]] | None = None

    async def read(self) -> dict[str, Value]:
        return await self._values(self._text())

    async def save(self, changes: Mapping[str, Change]) -> None:
        """Apply the changes to the file as it is now: all of them, or none."""
        if unknown := changes.keys() - {ENGINES, *PLACES}:
            raise ConfigError.at(dict.fromkeys(unknown, "this page cannot change it."))
        for _ in range(_SAVE_ATTEMPTS):
            before = self._text()
            after = await self._changed(before, changes)
            if after == before or await asyncio.to_thread(self._replace, before, after):
                return
        raise ConfigError(f"{self._path} keeps changing, so nothing was saved. Try again.")

    async def _changed(self, text: str, changes: Mapping[str, Change]) -> str:
        current = await self._values(text)
        changes = {place: change for place, change in changes.items() if change.now != current[place]}
        if stale := [place for place, change in changes.items() if change.was != current[place]]:
            advice = "it was changed elsewhere meanwhile. Save again to replace that, or discard."
            raise ConfigError.at(dict.fromkeys(stale, advice))
        for place in changes.keys() - {ENGINES}:
            text = _with_setting(text, place, changes[place].now)
        self._gateway.check_config(jsonc_edit.loads(text))
        if ENGINES in changes:
            text = await self._with_engines(text, changes[ENGINES].now)
            self._gateway.check_config(jsonc_edit.loads(text))
        return text

    async def _with_engines(self, text: str, wanted: Value) -> str:
        installed = {engine.name for engine in self._gateway.engines}
        if not isinstance(wanted, list) or len(installed.intersection(wanted)) != len(wanted):
            raise ConfigError.at({ENGINES: "give installed engines, each once."})
        on = [provider.name for provider in await self._enabled(text)]
        providers = ProviderList(text, self._gateway.engines)
        for name in on:
            if name not in wanted:
                providers.switch_off(name)
        for name in wanted:
            if name not in on:
                providers.switch_on(name)
        if _last_resorts_last(await self._enabled(providers.text)) != wanted:
            providers.arrange(wanted)
            # Core has the last word on what a list means.
            if [provider.name for provider in await self._enabled(providers.text)] != wanted:
                raise ConfigError.at({ENGINES: f"this order cannot be saved from here; edit {self._path}."})
        return providers.text

    async def _values(self, text: str) -> dict[str, Value]:
        if self._last_read and self._last_read[0] == text:
            return self._last_read[1]
        config = self._gateway.check_config(jsonc_edit.loads(text))
        values: dict[str, Value] = {ENGINES: _last_resorts_last(await self._enabled(text))}
        for place in PLACES:
            section, name = place.split(".")
            values[place] = getattr(getattr(config, section), name)
        self._last_read = text, values
        return values

    async def _enabled(self, text: str) -> list[ProviderStatus]:
        """The engines that this text alone switches on, in its order, whatever else overrides it."""
        environ = {name: value for name, value in os.environ.items() if name != PROVIDERS_VARIABLE}
        settings = {ENGINES: jsonc_edit.loads(text).get(ENGINES)}
        async with Gateway(settings, environ=environ, refresh_usage=False) as preview:
            status = await preview.status()
        engines = self._gateway.engines
        listed = ProviderList(text, engines)
        first = {engine.name for engine in engines if is_floor(engine) and not listed.names(engine.name)}
        enabled = [
            provider
            for provider in status.providers
            if any(role.state != "disabled" for role in provider.roles.values())
        ]
        return sorted(enabled, key=lambda provider: provider.name not in first)

    def _text(self) -> str:
        try:
            text = jsonc_edit.read_text(self._path)
            if isinstance(jsonc_edit.loads(text), dict):
                return text
        except (OSError, ValueError) as error:
            raise ConfigError(f"{self._path} cannot be edited: {error}.") from None
        raise ConfigError(f"{self._path} cannot be edited: it must hold an object, {{...}}.")

    def _replace(self, before: str, after: str) -> bool:
        """False if the file changed meanwhile. The lock keeps out other copies of this page."""
        lock = self._gateway.locations.keys.with_name("config.lock")
        try:
            lock.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(lock, timeout=10):
                if unchanged := self._text() == before:
                    jsonc_edit.write_text(self._path, after)
        except OSError as error:
            raise ConfigError(f"Could not write {self._path}: {error.strerror or error}.") from None
        return unchanged


def _last_resorts_last(enabled: list[ProviderStatus]) -> list[str]:
    def trails(provider: ProviderStatus) -> bool:
        return all(role.last_resort for role in provider.roles.values())

    return [provider.name for provider in sorted(enabled, key=trails)]


def _with_setting(text: str, place: str, value: Value) -> str:
    """Only overrides are written, so that a later version's better defaults still apply."""
    section, name = place.split(".")
    if jsonc_edit.loads(text).get(section) is None:
        text = jsonc_edit.remove_value(text, [section])
    if value is None or value == fields()[place]["default"]:
        return jsonc_edit.remove_value(text, [section, name])
    return jsonc_edit.set_value(text, [section, name], value)
