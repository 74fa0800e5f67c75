"""A user's installation whose engines all point at the simulator, reached through any interface."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from mcp import Client, StdioServerParameters

from search_failover import Gateway, installed_engines

REPOSITORY = Path(__file__).parents[2]
COMMAND = shutil.which("search-failover", path=sysconfig.get_path("scripts"))
_KEY_VARIABLES = {engine.name: engine.key_variable for engine in installed_engines()}


class Installation:
    def __init__(self, home, simulator):
        self.home = home
        self.simulator = simulator
        self.environ = {"SEARCH_FAILOVER_HOME": str(home)}
        self.configure()

    def configure(self, *providers, keys=True, **settings):
        """Write the config. Providers are names or entries; each gets one key, unless `keys` is false."""
        entries = [{"name": entry} if isinstance(entry, str) else dict(entry) for entry in providers]
        for entry in entries:
            if entry["name"] in ("local", "browser", "site", "grok", "antigravity"):
                continue
            simulated = self.simulator[entry["name"]]
            entry.setdefault("base_url", simulated.base_url)
            if keys and (variable := _KEY_VARIABLES[entry["name"]]):
                self.environ.setdefault(variable, simulated.key("a"))
        self.home.mkdir(parents=True, exist_ok=True)
        settings.setdefault("usage", {"refresh_minutes": 0})
        (self.home / "config.json").write_text(json.dumps({"providers": entries, **settings}, indent=2))

    def gateway(self, **options):
        return Gateway(environ=self.environ, **options)

    def run(self, *arguments, environ=None, **options):
        """The installed command, to its end."""
        return subprocess.run(
            [COMMAND, *arguments],
            env={**os.environ, **self.environ, **(environ or {})},
            **{"capture_output": True, "encoding": "utf-8", "timeout": 60, **options},
        )

    def spawn(self, *arguments, environ=None, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        variables = {**os.environ, **self.environ, **(environ or {})}
        return subprocess.Popen([COMMAND, *arguments], env=variables, **{**pipes, **options})

    def mcp(self, *arguments, **options):
        """A real MCP client, to the installed command as a subprocess."""
        return Client(
            StdioServerParameters(command=COMMAND, args=list(arguments), env=self.environ), **options
        )
