"""Second instances of engines, which the config makes under names of their own."""

import copy
from collections.abc import Sequence

from search_failover.config.model import ProviderSettings
from search_failover.models.errors import ConfigError
from search_failover.models.notes import Mistake
from search_failover.plugin.discovery import Roster
from search_failover.plugin.engine import Engine
from search_failover.plugin.validation import NAME


def with_instances(installed: Roster, entries: Sequence[ProviderSettings] | None) -> Roster:
    """The installed providers, and one more for each entry that names an installed `engine`."""
    roster = Roster()
    roster.providers, roster.names = dict(installed.providers), dict(installed.names)
    roster.problems = installed.problems
    for index, entry in enumerate(entries or ()):
        original = installed.names.get(entry.engine or "")
        if not original or original == installed.names.get(entry.name):
            continue
        if entry.name in installed.names or not NAME.fullmatch(entry.name):
            raise ConfigError.at({f"providers[{index}].name": Mistake.NAME_TAKEN()})
        engines = installed.providers[original]
        roster.providers[entry.name] = {role: _renamed(it, entry.name) for role, it in engines.items()}
        roster.names[entry.name] = entry.name
        roster.instances.add(entry.name)
    return roster


def _renamed(engine: Engine, name: str) -> Engine:
    """Under another name it has keys and counts of its own: the original's keys never go to its address."""
    instance = copy.copy(engine)
    variable = engine.key_variable and f"SEARCH_FAILOVER_KEY_{name.upper().replace('-', '_')}"
    vars(instance).update(name=name, aliases=(), key_variable=variable, stored_keys_only=False)
    return instance
