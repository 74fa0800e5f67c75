"""The command that adds an engine to this copy of search-failover, however this copy was installed."""

import json
import os
import shlex
import sys
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path
from typing import Any

from search_failover.hosting import Note, is_extra
from search_failover_hosts.notes import Advice

_DISTRIBUTION = "search-failover"


def how_to_install(name: str) -> Note:
    if not _whole():
        return Advice.INSTALL_FROM_SOURCE(command=shell_command(*installer(), f"./providers/{name}"))
    if not is_extra(name):
        return Advice.INSTALL_PLUGIN(command=plugin_command(f"./{_DISTRIBUTION}-{name}"))
    if Path(sys.prefix).parent.name.startswith("archive-v"):  # uvx's cache
        return Advice.INSTALL_WITH_UVX(command=shell_command("--from", *_this_copy([name])))
    command = shell_command(*(_tool_command(name) or [*installer(), *_this_copy([name])]))
    return (Advice.INSTALL if _source() else Advice.INSTALL_FROM_SOURCE)(command=command)


def plugin_command(folder: str, *packages: str) -> str:
    """Installs the plugin in `folder`, editable. A uv tool records it, and so keeps it when reinstalled."""
    if _source() and (tool := _tool_command()):
        also = [word for package in packages for word in ("--with", package)]
        return shell_command(*tool, "--with-editable", folder, *also)
    return shell_command(*installer(), "-e", folder, *packages)


def installer() -> list[str]:
    """The start of a command that adds packages to the environment that this copy runs in."""
    if (distribution(f"{_DISTRIBUTION}-core").read_text("INSTALLER") or "").strip() == "uv":
        return ["uv", "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install"]


def shell_command(*words: str) -> str:
    if os.name != "nt":
        return shlex.join(words)
    import subprocess

    return subprocess.list2cmdline(words)


def _whole() -> Distribution | None:
    """None where only core and engines are installed."""
    try:
        return distribution(_DISTRIBUTION)
    except PackageNotFoundError:
        return None


def _origin() -> dict[str, Any]:
    whole = _whole()
    return dict(json.loads((whole and whole.read_text("direct_url.json")) or "{}"))


def _source() -> str | None:
    """The repository or folder that this copy came from. A lone wheel cannot supply its siblings."""
    origin = _origin()
    if vcs := origin.get("vcs_info"):
        return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return str(origin["url"]) if "dir_info" in origin else None


def _this_copy(extras: list[str]) -> list[str]:
    listed = f"[{','.join(dict.fromkeys(extras))}]" if extras else ""
    requirement = f"{_DISTRIBUTION}{listed} @ {source}" if (source := _source()) else f".{listed}"
    return ["-e", requirement] if _origin().get("dir_info", {}).get("editable") else [requirement]


def _tool_command(*extras: str) -> list[str] | None:
    """Installs a uv tool again with all that it has. None if this is no tool, or that cannot be done."""
    import tomllib

    receipt = Path(sys.prefix) / "uv-receipt.toml"
    if not receipt.exists():
        return None
    own, *others = tomllib.loads(receipt.read_text("utf-8"))["tool"]["requirements"]
    command = ["uv", "tool", "install", *_this_copy([*own.get("extras", ()), *extras])]
    for other in others:
        if "editable" in other:
            command += ["--with-editable", other["editable"]]
        elif place := other.get("directory") or other.get("path") or other.get("url"):
            command += ["--with", place]
        elif other.keys() <= {"name", "specifier"}:
            command += ["--with", other["name"] + other.get("specifier", "")]
        else:
            return None
    return command
