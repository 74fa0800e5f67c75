"""The command that adds a package to the environment that this program runs in."""

import sys
from importlib.util import find_spec

from search_failover_hosts.accounts.catalogue import shell_command


def install_command(*requirements: str) -> str:
    if find_spec("pip"):
        return shell_command(sys.executable, "-m", "pip", "install", *requirements)
    # uv makes environments without pip.
    return shell_command("uv", "pip", "install", "--python", sys.executable, *requirements)
