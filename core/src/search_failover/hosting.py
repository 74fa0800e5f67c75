"""What this project's own servers, commands and settings page need from core besides its public names.

Programs and plugins should not rely on these. Each loads when it is first used.
"""

from typing import TYPE_CHECKING

from search_failover.lazy import loader

if TYPE_CHECKING:
    from search_failover.calls.arguments import FETCH, MAX_RESULTS, SEARCH, Argument, Tool
    from search_failover.calls.tool_text import ToolText, call_tool, tool_error
    from search_failover.config.arranging import Arrangement
    from search_failover.config.files import (
        Locations,
        blaming,
        blank_comments,
        locked,
        read_config,
        read_json,
        write_atomically,
    )
    from search_failover.config.installing import how_to_install, installer, plugin_command, shell_command
    from search_failover.config.keys import KeyFile, StoredAccount
    from search_failover.config.model import Config
    from search_failover.models.notes import Fix, Mistake, Note, Remark, duration, in_words
    from search_failover.models.outcomes import Condition, Outcome
    from search_failover.plugin.engine import Traits
    from search_failover.routing.runtime import current_caller
    from search_failover.status.key_check import KeyCheck
    from search_failover.status.models import Verdict
    from search_failover.text.plain import without_controls
    from search_failover.text.variables import variable
else:
    __getattr__ = loader(
        globals(),
        "models.notes models.outcomes models.errors text.plain text.variables calls.arguments "
        "calls.tool_text config.files config.installing plugin.engine config.model config.keys "
        "config.arranging routing.runtime status.key_check status.models",
    )

__all__ = [
    "FETCH",
    "MAX_RESULTS",
    "SEARCH",
    "Argument",
    "Arrangement",
    "Condition",
    "Config",
    "Fix",
    "KeyCheck",
    "KeyFile",
    "Locations",
    "Mistake",
    "Note",
    "Outcome",
    "Remark",
    "StoredAccount",
    "Tool",
    "ToolText",
    "Traits",
    "Verdict",
    "blaming",
    "blank_comments",
    "call_tool",
    "current_caller",
    "duration",
    "how_to_install",
    "in_words",
    "installer",
    "locked",
    "plugin_command",
    "read_config",
    "read_json",
    "shell_command",
    "tool_error",
    "variable",
    "without_controls",
    "write_atomically",
]
