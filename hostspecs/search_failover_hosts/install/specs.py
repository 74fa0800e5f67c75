"""What each agent host wants in its config, and where it keeps it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

SERVER_NAME = "search-failover"


@dataclass(frozen=True)
class Launch:
    """How a host should start the server."""

    command: str
    env: Mapping[str, str]
    timeout_s: int


@dataclass(frozen=True)
class Remote:
    """How a host should reach a shared server."""

    url: str
    token_variable: str | None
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

    remote_fixed: Mapping[str, str] = field(default_factory=dict)
    url_key: str | None = "url"
    """None if its file cannot name a remote server."""
    variable_in_header: str | None = None
    """How a header names an environment variable, with `%s` for the name."""
    token_variable_key: str | None = None
    """Or else its own setting for the name of a bearer token's variable."""

    newer_servers: tuple[str, ...] = ()
    """Where a later version of the host keeps its servers. It also reads the older place."""
    newer_timeouts_ms: tuple[str, ...] = ()

    @property
    def newer(self) -> "Host":
        return replace(self, servers=self.newer_servers, timeouts_ms=self.newer_timeouts_ms)

    def entry(self, server: Launch | Remote) -> dict[str, Any]:
        timeouts: dict[str, Any] = dict.fromkeys(self.timeouts_s, server.timeout_s)
        for place in self.timeouts_ms:
            table, _, key = place.rpartition(".")
            (timeouts.setdefault(table, {}) if table else timeouts)[key] = server.timeout_s * 1000
        if isinstance(server, Remote):
            assert self.url_key
            token = self.token_setting(server.token_variable) if server.token_variable else {}
            return {**self.remote_fixed, self.url_key: server.url, **timeouts, **token}
        command = (
            {"command": [server.command]} if self.command_is_list else {"command": server.command, "args": []}
        )
        return {
            **self.fixed,
            **command,
            **timeouts,
            **({self.env_key: dict(server.env)} if server.env else {}),
        }

    def token_setting(self, variable: str) -> dict[str, Any]:
        """Empty if the host cannot read a token from a variable."""
        if self.variable_in_header:
            return {"headers": {"Authorization": f"Bearer {self.variable_in_header % variable}"}}
        return {self.token_variable_key: variable} if self.token_variable_key else {}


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
        remote_fixed={"type": "http"},
        variable_in_header="${%s}",
    ),
    Host(
        name="claude-desktop",
        title="Claude Desktop",
        folders=("$LOCALAPPDATA/Packages/Claude_*/LocalCache/Roaming/Claude", "APP/Claude"),
        files=("claude_desktop_config.json",),
        servers=("mcpServers",),
        advice="Closing its window is not enough: quit it.",
        url_key=None,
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
        token_variable_key="bearer_token_env_var",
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
        variable_in_header="${env:%s}",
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
        url_key="httpUrl",
        variable_in_header="${%s}",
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
        remote_fixed={"type": "remote"},
        variable_in_header="{env:%s}",
        newer_servers=("mcp", "servers"),
        newer_timeouts_ms=("timeout.catalog", "timeout.execution"),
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
        remote_fixed={"type": "http"},
        variable_in_header="${env:%s}",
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
        remote_fixed={"type": "http"},
    ),
)
