"""What this project's own servers, commands and settings page need from core besides its public names.

Programs and plugins should not rely on these. Each loads when it is first used.
"""

from typing import TYPE_CHECKING

from search_failover.lazy import loader

if TYPE_CHECKING:
    from search_failover.calls.arguments import FETCH, MAX_RESULTS, SEARCH, Argument, Tool
    from search_failover.calls.tool_text import ToolText, call_tool, tool_error
    from search_failover.config.accounts import KeyFileContents, StoredAccount, as_key, read_key_file
    from search_failover.config.engines import ConfiguredEngine
    from search_failover.config.files import Locations, blaming, blank_comments, read_config, read_json
    from search_failover.config.model import Config, ProviderSettings, validate
    from search_failover.config.providers import (
        EVERY_OTHER,
        ProviderEntry,
        in_order,
        is_extra,
        is_ordinary,
        read_entries,
        trailing,
    )
    from search_failover.config.resolved import ResolvedConfig
    from search_failover.ledger.counts import Meter, renews_in
    from search_failover.ledger.denials import Denial
    from search_failover.ledger.ledger import Ledger
    from search_failover.models.notes import (
        Fix,
        Kind,
        Mistake,
        Note,
        Remark,
        did_you_mean,
        duration,
        in_words,
    )
    from search_failover.models.outcomes import ACCOUNT_FAULTS, Outcome
    from search_failover.models.values import Role
    from search_failover.plugin.discovery import Registry, first_engine
    from search_failover.plugin.engine import Traits
    from search_failover.routing.runtime import CallContext, current_caller
    from search_failover.status.key_check import KeyCheck
    from search_failover.status.models import Condition
    from search_failover.text.plain import without_controls
    from search_failover.text.variables import variable
else:
    __getattr__ = loader(
        globals(),
        "models.notes models.outcomes models.errors text.plain text.variables calls.arguments "
        "calls.tool_text config.files plugin.engine config.model config.accounts "
        "config.providers config.resolved ledger.counts ledger.denials ledger.ledger "
        "routing.runtime status.key_check status.models",
    )

__all__ = [
    "ACCOUNT_FAULTS",
    "EVERY_OTHER",
    "FETCH",
    "MAX_RESULTS",
    "SEARCH",
    "Argument",
    "CallContext",
    "Condition",
    "Config",
    "ConfiguredEngine",
    "Denial",
    "Fix",
    "KeyCheck",
    "KeyFileContents",
    "Kind",
    "Ledger",
    "Locations",
    "Meter",
    "Mistake",
    "Note",
    "Outcome",
    "ProviderEntry",
    "ProviderSettings",
    "Registry",
    "Remark",
    "ResolvedConfig",
    "Role",
    "StoredAccount",
    "Tool",
    "ToolText",
    "Traits",
    "as_key",
    "blaming",
    "blank_comments",
    "call_tool",
    "current_caller",
    "did_you_mean",
    "duration",
    "first_engine",
    "in_order",
    "in_words",
    "is_extra",
    "is_ordinary",
    "read_config",
    "read_entries",
    "read_json",
    "read_key_file",
    "renews_in",
    "tool_error",
    "trailing",
    "validate",
    "variable",
    "without_controls",
]
