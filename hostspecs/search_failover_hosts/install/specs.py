"""What each agent host wants in its config, and where it keeps it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

SERVER_NAME = "search-failover"


@dataclass(frozen=True)
class Launch:
    """How a host should start the server."""

    command: str
    env: Mapping[str, str]
    timeout_s: int


@dataclass(frozen=True)
class Host:
    name: str
    title: str
    servers: tuple[str, ...]
    """The keys that lead to the host's table of servers."""
    folders: tuple[str, ...]
    """The first that applies: `$NAME` must be set and `*` must match. `APP` holds desktop apps' data."""
    files: tuple[str, ...]
    """Names that the host reads in that folder; the first is created if none exists."""
    project_files: tuple[str, ...] = ()
    program: str | None = None
    aliases: tuple[str, ...] = ()

    fixed: Mapping[str, str] = field(default_factory=dict)
    command_is_list: bool = False
    env_key: str = "env"
    timeouts_s: tuple[str, ...] = ()
    timeouts_ms: tuple[str, ...] = ()
    top_level: Mapping[str, int] = field(default_factory=dict)
    """Settings outside our entry, written only if the user has not chosen them. TOML only."""
    advice: str = ""

    def entry(self, launch: Launch) -> dict[str, Any]:
        return {
            **self.fixed,
            **(
                {"command": [launch.command]}
                if self.command_is_list
                else {"command": launch.command, "args": []}
            ),
            **dict.fromkeys(self.timeouts_s, launch.timeout_s),
            **dict.fromkeys(self.timeouts_ms, launch.timeout_s * 1000),
            **({self.env_key: dict(launch.env)} if launch.env else {}),
        }


HOSTS = (
    Host(
        name="claude-code",
        title="Claude Code",
        program="claude",
        folders=("$CLAUDE_CONFIG_DIR", "~"),
        files=(".claude.json",),
        project_files=(".mcp.json",),
        servers=("mcpServers",),
        fixed={"type": "stdio"},
    ),
    Host(
        name="claude-desktop",
        title="Claude Desktop",
        folders=("$LOCALAPPDATA/Packages/Claude_*/LocalCache/Roaming/Claude", "APP/Claude"),
        files=("claude_desktop_config.json",),
        servers=("mcpServers",),
        advice="Closing its window is not enough: quit it.",
    ),
    Host(
        name="codex",
        title="Codex",
        program="codex",
        folders=("$CODEX_HOME", "~/.codex"),
        files=("config.toml",),
        project_files=(".codex/config.toml",),
        servers=("mcp_servers",),
        timeouts_s=("startup_timeout_sec", "tool_timeout_sec"),
        # Codex would begin its first turn after one second, with or without our tools.
        top_level={"mcp_optional_startup_grace_ms": 5000},
        advice="With --project, the project must be one that Codex trusts.",
    ),
    Host(
        name="cursor",
        title="Cursor",
        program="cursor",
        folders=("~/.cursor",),
        files=("mcp.json",),
        project_files=(".cursor/mcp.json",),
        servers=("mcpServers",),
        fixed={"type": "stdio"},
    ),
    Host(
        name="gemini",
        title="Gemini CLI",
        program="gemini",
        aliases=("gemini-cli",),
        folders=("$GEMINI_CLI_HOME/.gemini", "~/.gemini"),
        files=("settings.json",),
        project_files=(".gemini/settings.json",),
        servers=("mcpServers",),
        timeouts_ms=("timeout",),
        advice="It starts servers only in folders that you trust.",
    ),
    Host(
        name="opencode",
        title="OpenCode",
        program="opencode",
        folders=("$XDG_CONFIG_HOME/opencode", "~/.config/opencode"),
        files=("opencode.json", "opencode.jsonc"),
        project_files=(
            "opencode.json",
            "opencode.jsonc",
            ".opencode/opencode.json",
            ".opencode/opencode.jsonc",
        ),
        servers=("mcp",),
        fixed={"type": "local"},
        command_is_list=True,
        env_key="environment",
        timeouts_ms=("timeout",),
    ),
    Host(
        name="vscode",
        title="VS Code",
        program="code",
        aliases=("vs-code", "code"),
        folders=("APP/Code/User",),
        files=("mcp.json",),
        project_files=(".vscode/mcp.json",),
        servers=("servers",),
        fixed={"type": "stdio"},
    ),
    Host(
        name="zcode",
        title="ZCode",
        program="zcode",
        folders=("~/.zcode/cli",),
        files=("config.json",),
        project_files=(".zcode/config.json",),
        servers=("mcp", "servers"),
        fixed={"type": "stdio"},
        timeouts_ms=("timeoutMs",),
    ),
)
