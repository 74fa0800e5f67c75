"""Applies `./search-failover.json` on top of the user's config.

The file may have come with a stranger's repository, so it can only restrict. It never brings a costly
engine forward: such an engine stays behind every engine that the user put ahead of it, and is switched off
if the file restricts one of those, or leaves no free engine. Nor does it send pages to a remote reader that
this machine would have read.
"""

from dataclasses import replace

from search_failover.config.engines import ConfiguredEngine, configured_quota, configured_rates
from search_failover.config.model import Config, ProviderSettings, Section, validate
from search_failover.config.providers import EVERY_OTHER, ProviderEntry, in_order, read_entries
from search_failover.models.errors import ConfigError
from search_failover.models.notes import Fix, Note, Remark
from search_failover.models.values import Role
from search_failover.plugin.discovery import Registry
from search_failover.plugin.engine import Traits
from search_failover.text.plain import plain

FILE = "./search-failover.json"
_SECTIONS = ("prefer", "defaults", "cache")
_ENTRY_SETTINGS = {"name", "enabled", "priority", "quota", "local_qps", "min_interval_ms", "timeout_ms"}
# The first would send every search to a paid last resort; the others would reach into other projects.
_USERS_ALONE = {"smart_search", "cooldown_default_s", "cooldown_max_s", "max_entries", "max_bytes"}


class ProjectOverlay:
    """Applies a project's settings, and keeps a list of those that it ignored."""

    def __init__(self, settings: object, users: Config, registry: Registry) -> None:
        self._users = users
        self._registry = registry
        self._ignored: dict[str, None] = {}
        if isinstance(settings, dict):
            allowed = {"$schema", "providers", "policy", *_SECTIONS}
            for name in sorted(settings.keys() - allowed):
                self._ignore(name)
            settings = {name: value for name, value in settings.items() if name in allowed}
        self._project = validate(Config, settings)
        listed = self._project.providers
        self.entries = None if listed is None else self._read_entries(listed)
        sections = {name: self._section(name) for name in _SECTIONS}
        self.config = users.model_copy(
            update={**sections, "policy": users.policy.tightened_by(self._project.policy)}
        )

    @property
    def notes(self) -> list[Note]:
        return [Remark.PROJECT_OVERREACH(file=FILE, ignored=list(self._ignored)[:8])] if self._ignored else []

    def apply(self, role: Role, engines: list[ConfiguredEngine]) -> list[ConfiguredEngine]:
        """Restricts and reorders one role's engines, which come in the user's order."""
        order = [engine.name for engine in engines]
        if self.entries:
            order = in_order([engine.plugin for engine in engines], self.entries)
        places = {name: place for place, name in enumerate(order)}
        users_first, projects_first = (self._preferred(role, config) for config in (self._users, self.config))
        restricted = {engine.name: self._restrict(engine) for engine in engines}
        free = [it.name for it in engines if it.is_automatic and not (it.costly or it.traits.crawls)]
        would_pay = bool(free) and all(restricted[name].disabled for name in free)

        as_asked, furthest = sorted(engines, key=lambda engine: engine.name != users_first), -1
        for engine in as_asked:
            name = engine.name
            if engine.costly and places[name] < furthest:
                places[name] = furthest
                if self.entries and self.entries[name].named:
                    self._ignore(f"promoting {name}")
            if not engine.is_automatic:
                continue
            if engine.costly and would_pay and not restricted[name].disabled:
                restricted[name] = replace(restricted[name], disabled=Fix.PROJECT_WOULD_PROMOTE(file=FILE))
            would_pay |= self._is_restricted(engine, restricted[name])
            # The preferred engine is asked first wherever it is listed.
            if name != projects_first:
                furthest = max(furthest, places[name])
        ordered = [restricted[it.name] for it in sorted(as_asked, key=lambda engine: places[engine.name])]
        return self._keep_reading_locally(as_asked, ordered) if role == "fetch" else ordered

    def _keep_reading_locally(
        self, users: list[ConfiguredEngine], projects: list[ConfiguredEngine]
    ) -> list[ConfiguredEngine]:
        """If the user has a plain local reader ahead of every remote one, keep it there as it was."""
        readers = [it for it in users if it.is_automatic and not (it.traits.first_party or it.traits.renders)]
        if not any(it.is_third_party for it in readers) or (local := readers[0]).is_third_party:
            return projects
        place = next(index for index, it in enumerate(projects) if it.name == local.name or it.is_third_party)
        if projects[place].name != local.name or projects[place].disabled:
            self._ignore(f"sending pages past {local.name}")
        others = [it for it in projects if it.name != local.name]
        return [*others[:place], local, *others[place:]]

    def _read_entries(self, listed: tuple[ProviderSettings, ...]) -> dict[str, ProviderEntry]:
        known = []
        for settings in listed:
            if settings.name in (*self._registry.names, EVERY_OTHER):
                known.append(settings.model_copy(update={"engine": None}) if settings.engine else settings)
            else:
                self._ignore(f"{settings.name[:40]} (not installed)")
        return read_entries(known, self._registry)

    def _section(self, name: str) -> Section:
        users: Section = getattr(self._users, name)
        changes = getattr(self._project, name).model_dump(exclude_unset=True)
        for setting, value in list(changes.items()):
            promotes = (
                name == "prefer" and value != getattr(users, setting) and self._needs_trust(setting, value)
            )
            # A user who switched the cache off wants no query or page on disk.
            starts_caching = (name, setting) == ("cache", "enabled") and value > self._users.cache.enabled
            if promotes or starts_caching or setting in _USERS_ALONE:
                self._ignore(f"{name}.{setting}")
                del changes[setting]
        if "exclude_domains" in changes:
            changes["exclude_domains"] += self._users.defaults.exclude_domains
        return users.model_copy(update=changes)

    def _needs_trust(self, role: str, word: str) -> bool:
        """Whether preferring this engine would spend money, or tell a third party every URL."""
        provider = self._registry.providers.get(self._registry.names.get(word, ""), {})
        if role == "fetch" and "fetch" in provider:
            traits = Traits.of(provider["fetch"])
            if not (traits.on_machine or traits.first_party):
                return True
        return any(engine.opt_in or engine.last_resort for engine in provider.values())

    def _preferred(self, role: Role, config: Config) -> str | None:
        return self._registry.names.get(getattr(config.prefer, role))

    def _is_restricted(self, before: ConfiguredEngine, after: ConfiguredEngine) -> bool:
        """Whether the file makes it likelier that a call has to go on to the next engine."""
        users, ours = self._users.defaults, self.config.defaults
        return bool(
            after.disabled
            or (after.quota, after.rates) != (before.quota, before.rates)
            or after.timeout_s < before.timeout_s
            # A shorter budget leaves less time to retry an engine before paying the next.
            or ours.total_budget_ms < users.total_budget_ms
            or (before.plugin.role == "social" and ours.social_budget_ms < users.social_budget_ms)
            or (len(before.accounts) > 1 and ours.try_sibling_accounts < users.try_sibling_accounts)
            or (before.plugin.role != "fetch" and self.config.policy.only != self._users.policy.only)
            or (before.plugin.role != "fetch" and set(ours.exclude_domains) > set(users.exclude_domains))
        )

    def _restrict(self, engine: ConfiguredEngine) -> ConfiguredEngine:
        if not self.entries:
            return self._lower_timeout(engine, None)
        entry = self.entries[engine.name]
        settings = entry.settings
        for setting in sorted(settings.model_fields_set - _ENTRY_SETTINGS):
            self._ignore(f"{setting} of {engine.name}")
        if settings.enabled is False or not (entry.included or engine.traits.leads or engine.on_request):
            return replace(engine, disabled=engine.disabled or Fix.PROJECT_LEAVES_OUT(file=FILE))
        if engine.disabled and entry.named:
            self._ignore(f"enabling {engine.name}")
        if settings.min_interval_ms == 0 and engine.rates:
            self._ignore(f"min_interval_ms of {engine.name}")
        engine = replace(engine, rates=engine.rates + (configured_rates(settings) or ()), placed=entry.named)
        return self._lower_quota(self._lower_timeout(engine, settings.timeout_ms), entry)

    def _lower_timeout(self, engine: ConfiguredEngine, timeout_ms: int | None) -> ConfiguredEngine:
        timeout_s = engine.timeout_s
        if timeout_s == self._users.defaults.timeout_ms / 1000:
            timeout_s = self.config.defaults.timeout_ms / 1000
        if timeout_ms and timeout_ms / 1000 > timeout_s:
            self._ignore(f"timeout_ms of {engine.name}")
        elif timeout_ms:
            timeout_s = timeout_ms / 1000
        # Failures under a shorter timeout are recorded apart, so that they affect no other project.
        server_id = f"{engine.server_id}/{timeout_s}" if timeout_s < engine.timeout_s else engine.server_id
        return replace(engine, timeout_s=timeout_s, server_id=server_id)

    def _lower_quota(self, engine: ConfiguredEngine, entry: ProviderEntry) -> ConfiguredEngine:
        current = engine.quota
        try:
            quota = configured_quota(current, entry)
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
