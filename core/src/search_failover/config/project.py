"""Lays `./search-failover.json` over the user's config. It may be a stranger's, so it can only restrict."""

from dataclasses import replace
from itertools import pairwise

from search_failover.config.chain import EVERY_OTHER, Link, read_chain
from search_failover.config.model import Config, Section
from search_failover.config.seats import Seat, configured_rates, lay_quota
from search_failover.errors import ConfigError
from search_failover.plugin.discovery import Plugins, facts

_SECTIONS = ("prefer", "defaults", "cache")
_ENTRY_SETTINGS = {"name", "enabled", "priority", "quota", "local_qps", "min_interval_ms", "timeout_ms"}


class ProjectOverlay:
    def __init__(self, project: Config, plugins: Plugins) -> None:
        self._project = project
        self._plugins = plugins
        self._ignored = dict.fromkeys(sorted(project.model_fields_set - {"providers", *_SECTIONS}))
        self.chain: dict[str, Link] | None = None
        if project.providers is not None:
            usable = {*plugins.names, EVERY_OTHER}
            for entry in project.providers:
                if entry.name not in usable:
                    self._ignore(f"{entry.name[:40]} (not installed)")
            self.chain = read_chain([entry for entry in project.providers if entry.name in usable], plugins)
            for name, following in pairwise(name for name, link in self.chain.items() if link.included):
                if self._is_last_resort(name) and not self._is_last_resort(following):
                    self._ignore(f"promoting {name}")

    @property
    def note(self) -> str | None:
        if not self._ignored:
            return None
        return (
            f"Ignored in ./search-failover.json: {', '.join(list(self._ignored)[:8])}. "
            "To trust that file, name it in SEARCH_FAILOVER_CONFIG."
        )

    def over(self, config: Config) -> Config:
        sections: dict[str, Section] = {}
        for section in _SECTIONS:
            changes = getattr(self._project, section).model_dump(exclude_unset=True)
            for setting, value in list(changes.items()):
                # Either of these would send every search to a paid last resort.
                if setting == "smart_search" or (section == "prefer" and self._is_last_resort(value)):
                    self._ignore(f"{section}.{setting}")
                    del changes[setting]
            sections[section] = getattr(config, section).model_copy(update=changes)
        return config.model_copy(update=sections)

    def restrict(self, seat: Seat) -> Seat:
        if self.chain is None:
            return seat
        link = self.chain[seat.name]
        entry = link.settings
        for setting in sorted(entry.model_fields_set - _ENTRY_SETTINGS):
            self._ignore(f"{setting} of {seat.name}")
        if entry.enabled is False or not (link.included or seat.floor):
            return replace(seat, disabled=seat.disabled or "./search-failover.json leaves it out")
        if seat.disabled and link.named:
            self._ignore(f"enabling {seat.name}")
        if entry.min_interval_ms == 0 and seat.rates:
            self._ignore(f"min_interval_ms of {seat.name}")
        timeout_s = entry.timeout_ms / 1000 if entry.timeout_ms else seat.timeout_s
        if timeout_s > seat.timeout_s:
            self._ignore(f"timeout_ms of {seat.name}")
        rates = seat.rates + (configured_rates(entry) or ())
        return self._lower_quota(replace(seat, rates=rates, timeout_s=min(timeout_s, seat.timeout_s)), link)

    def _lower_quota(self, seat: Seat, link: Link) -> Seat:
        current = seat.quota
        try:
            quota = lay_quota(current, link.settings.quota, link.index)
        except ConfigError:
            self._ignore(f"quota of {seat.name}, which needs a type")
            return seat
        same_window = replace(quota, limit=current.limit) == current
        if current.limit is None or (
            same_window and quota.limit is not None and quota.limit <= current.limit
        ):
            return replace(seat, quota=quota)
        self._ignore(f"quota of {seat.name}")
        return seat

    def _is_last_resort(self, name: str) -> bool:
        known = self._plugins.names.get(name)
        return known is not None and facts(self._plugins.providers[known]).last_resort

    def _ignore(self, what: str) -> None:
        self._ignored[what] = None
