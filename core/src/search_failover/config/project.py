"""Lays `./search-failover.json` over the user's config. It may be a stranger's, so it can only restrict."""

from dataclasses import replace
from itertools import pairwise

from search_failover.config.chain import EVERY_OTHER, Link, read_chain
from search_failover.config.engines import ConfiguredEngine, configured_rates, lay_quota
from search_failover.config.model import Config, ProviderSettings, Section, validate
from search_failover.models.errors import ConfigError
from search_failover.models.notes import Fix, Note, Remark
from search_failover.plugin.discovery import Roster
from search_failover.text.plain import plain

FILE = "./search-failover.json"
_SECTIONS = ("prefer", "defaults", "cache")
_ENTRY_SETTINGS = {"name", "enabled", "priority", "quota", "local_qps", "min_interval_ms", "timeout_ms"}
# The first would send every search to a paid last resort; the others would reach into other projects.
_USERS_ALONE = {"smart_search", "cooldown_default_s", "cooldown_max_s", "max_entries", "max_bytes"}


class ProjectOverlay:
    """A project's settings, and what of them was ignored."""

    def __init__(self, settings: object, roster: Roster) -> None:
        self._roster = roster
        self._ignored: dict[str, None] = {}
        if isinstance(settings, dict):
            allowed = {"$schema", "providers", *_SECTIONS}
            for name in sorted(settings.keys() - allowed):
                self._ignore(name)
            settings = {name: value for name, value in settings.items() if name in allowed}
        self._project = validate(Config, settings)
        entries = self._project.providers
        self.chain = None if entries is None else self._read_chain(entries)

    @property
    def note(self) -> Note | None:
        if not self._ignored:
            return None
        return Remark.PROJECT_OVERREACH(file=FILE, ignored=list(self._ignored)[:8])

    def over(self, config: Config) -> Config:
        sections: dict[str, Section] = {}
        for section in _SECTIONS:
            changes = getattr(self._project, section).model_dump(exclude_unset=True)
            for setting, value in list(changes.items()):
                if setting in _USERS_ALONE or (section == "prefer" and self._roster.is_last_resort(value)):
                    self._ignore(f"{section}.{setting}")
                    del changes[setting]
            if "exclude_domains" in changes:
                changes["exclude_domains"] += config.defaults.exclude_domains
            sections[section] = getattr(config, section).model_copy(update=changes)
        return config.model_copy(update=sections)

    def restrict(self, engines: list[ConfiguredEngine], users: Config) -> list[ConfiguredEngine]:
        """One role's engines as the user has them, with this file's restrictions."""
        restricted = [self._restrict(engine, users) for engine in engines]
        ordinary = [
            pair
            for pair in zip(engines, restricted, strict=True)
            if not (pair[0].absence or pair[0].trailing or pair[0].on_request)
        ]
        if ordinary and all(_is_held_back(before, after) for before, after in ordinary):
            why = Fix.PROJECT_WOULD_PROMOTE(file=FILE)
            return [
                replace(engine, disabled=engine.disabled or why) if engine.trailing else engine
                for engine in restricted
            ]
        return restricted

    def _read_chain(self, entries: tuple[ProviderSettings, ...]) -> dict[str, Link]:
        usable = {*self._roster.names, EVERY_OTHER}
        for entry in entries:
            if entry.name not in usable:
                self._ignore(f"{entry.name[:40]} (not installed)")
        known = [
            entry.model_copy(update={"engine": None}) if entry.engine else entry
            for entry in entries
            if entry.name in usable
        ]
        chain = read_chain(known, self._roster)
        for name, following in pairwise(name for name, link in chain.items() if link.included):
            if self._roster.is_last_resort(name) and not self._roster.is_last_resort(following):
                self._ignore(f"promoting {name}")
        return chain

    def _restrict(self, engine: ConfiguredEngine, users: Config) -> ConfiguredEngine:
        link = self.chain[engine.name] if self.chain else Link(ProviderSettings(name=engine.name))
        entry = link.settings
        for setting in sorted(entry.model_fields_set - _ENTRY_SETTINGS):
            self._ignore(f"{setting} of {engine.name}")
        if entry.enabled is False or not (link.included or engine.traits.leads or engine.on_request):
            return replace(engine, disabled=engine.disabled or Fix.PROJECT_LEAVES_OUT(file=FILE))
        if engine.disabled and link.named:
            self._ignore(f"enabling {engine.name}")
        if entry.min_interval_ms == 0 and engine.rates:
            self._ignore(f"min_interval_ms of {engine.name}")
        engine = replace(engine, rates=engine.rates + (configured_rates(entry) or ()))
        return self._lower_quota(self._retime(engine, entry, users), link)

    def _retime(self, engine: ConfiguredEngine, entry: ProviderSettings, users: Config) -> ConfiguredEngine:
        timeout_s, defaults = engine.timeout_s, self._project.defaults
        if "timeout_ms" in defaults.model_fields_set and timeout_s == users.defaults.timeout_ms / 1000:
            timeout_s = defaults.timeout_ms / 1000
        if entry.timeout_ms and entry.timeout_ms / 1000 > timeout_s:
            self._ignore(f"timeout_ms of {engine.name}")
        elif entry.timeout_ms:
            timeout_s = entry.timeout_ms / 1000
        # Timing out on this project's shorter leash must not cool the engine for other projects.
        site = f"{engine.site}/{timeout_s}" if timeout_s < engine.timeout_s else engine.site
        return replace(engine, timeout_s=timeout_s, site=site)

    def _lower_quota(self, engine: ConfiguredEngine, link: Link) -> ConfiguredEngine:
        current = engine.quota
        try:
            quota = lay_quota(current, link.settings.quota, link.index)
        except ConfigError:
            self._ignore(f"quota of {engine.name}, which needs a type")
            return engine
        same_window = replace(quota, limit=current.limit) == current
        if current.limit is None or (
            same_window and quota.limit is not None and quota.limit <= current.limit
        ):
            return replace(engine, quota=quota, quota_is_default=engine.quota_is_default and quota == current)
        self._ignore(f"quota of {engine.name}")
        return engine

    def _ignore(self, what: str) -> None:
        self._ignored[plain(what[:60])] = None


def _is_held_back(before: ConfiguredEngine, after: ConfiguredEngine) -> bool:
    limited = (after.quota, after.rates) != (before.quota, before.rates) or after.timeout_s < before.timeout_s
    return bool(after.disabled) or limited
