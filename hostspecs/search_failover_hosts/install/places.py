"""Finds a host's files on this machine."""

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from search_failover.hosting import variable
from search_failover_hosts.install.specs import Host


def first_folder(templates: Iterable[str]) -> Path:
    """The first template that applies here, written as in `Host.folders`."""
    return next(filter(None, map(_expand, templates)))


def config_files(host: Host, *, project: bool) -> list[Path]:
    if project:
        return [Path.cwd() / name for name in host.project_files]
    return [first_folder(host.folders) / name for name in host.files]


def is_present(host: Host) -> bool:
    folder = first_folder(host.folders)
    has_own_folder = folder != Path.home() and folder.is_dir()
    has_file = any(file.exists() for file in config_files(host, project=False))
    return has_own_folder or has_file or bool(host.program and shutil.which(host.program))


def _expand(template: str) -> Path | None:
    root, _, rest = template.partition("/")
    if root == "APP":
        usual = {"win32": ("$APPDATA", "~/AppData/Roaming"), "darwin": ("~/Library/Application Support",)}
        base = first_folder(usual.get(sys.platform, ("$XDG_CONFIG_HOME", "~/.config")))
    elif value := (variable(os.environ, root[1:]) if root.startswith("$") else root):
        base = Path(value).expanduser().absolute()
    else:
        return None
    return next(base.glob(rest), None) if "*" in rest else base / rest
