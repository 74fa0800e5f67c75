"""This project's own providers, so that one that is wanted but not installed can be recognised."""

import json
import os
import shlex
import subprocess
import sys
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

from search_failover import Engine

_DISTRIBUTION = "search-failover"


@dataclass(frozen=True, slots=True)
class Extra:
    name: str
    variable: str | None = None
    """Holds its key or its address."""
    aliases: tuple[str, ...] = ()


EXTRAS = (
    Extra("antigravity", aliases=("antigravity-cli", "agy")),
    Extra("bocha", "BOCHA_API_KEY"),
    Extra("brave", "BRAVE_API_KEY"),
    Extra("duckduckgo", aliases=("ddg",)),
    Extra("exa", "EXA_API_KEY"),
    Extra("firecrawl", "FIRECRAWL_API_KEY"),
    Extra("grok", aliases=("grok-cli",)),
    Extra("local", aliases=("http", "direct")),
    Extra("official", "DEEPSEEK_API_KEY", ("deepseek",)),
    Extra("qianfan", "QIANFAN_API_KEY"),
    Extra("searxng", "SEARXNG_URL"),
    Extra("serper", "SERPER_API_KEY"),
    Extra("tavily", "TAVILY_API_KEY"),
    Extra("tinyfish", "TINYFISH_API_KEY"),
    Extra("xai", "XAI_API_KEY"),
    Extra("zhipu", "ZHIPU_API_KEY"),
)


def not_installed(engines: Iterable[Engine]) -> list[Extra]:
    installed = {engine.name for engine in engines}
    return [extra for extra in EXTRAS if extra.name not in installed]


def how_to_install(name: str) -> str:
    """A sentence with the command that adds an extra to this copy, from wherever this copy came."""
    origin = json.loads(distribution(_DISTRIBUTION).read_text("direct_url.json") or "{}")
    source, tool_extras = _source(origin), _uv_tool_extras()
    extras = ",".join([*(tool_extras or ()), name])
    requirement = f"{_DISTRIBUTION}[{extras}] @ {source}" if source else f".[{extras}]"
    if Path(sys.prefix).parent.name.startswith("archive-v"):  # uvx's cache
        return f"Add it to the extras that you give uvx, as in: {shell_command('--from', requirement)}"
    command = installer() if tool_extras is None else ["uv", "tool", "install"]
    if origin.get("dir_info", {}).get("editable"):
        command.append("-e")
    return f"{'Run' if source else 'In the source folder, run'}: {shell_command(*command, requirement)}"


def installer() -> list[str]:
    """The start of a command that adds packages to the environment that this copy runs in."""
    if (distribution(_DISTRIBUTION).read_text("INSTALLER") or "").strip() == "uv":
        return ["uv", "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install"]


def shell_command(*words: str) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _source(origin: dict[str, dict[str, str]]) -> str | None:
    """The repository or folder in a `direct_url.json`. A lone wheel cannot supply its siblings."""
    if vcs := origin.get("vcs_info"):
        return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return str(origin["url"]) if "dir_info" in origin else None


def _uv_tool_extras() -> list[str] | None:
    """The extras of a uv tool, which installing it again must repeat. None if that would drop a `--with`."""
    receipt = Path(sys.prefix) / "uv-receipt.toml"
    requirements = (
        tomllib.loads(receipt.read_text("utf-8"))["tool"]["requirements"] if receipt.exists() else []
    )
    return list(requirements[0].get("extras", ())) if len(requirements) == 1 else None
