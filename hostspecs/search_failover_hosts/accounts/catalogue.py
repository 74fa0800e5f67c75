"""This project's own providers, so that one that is wanted but not installed can be recognised."""

import json
import os
import shlex
import subprocess
import sys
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


def how_to_install(name: str, engines: Iterable[Engine]) -> str:
    """A sentence with the command that adds an extra to this copy, from wherever this copy came."""
    this_copy = distribution(_DISTRIBUTION)
    origin = json.loads(this_copy.read_text("direct_url.json") or "{}")
    by_uv = (this_copy.read_text("INSTALLER") or "").strip() == "uv"
    prefix = Path(sys.prefix)
    # uv makes these environments anew from the requirement, so it must name the present extras too.
    is_tool, is_uvx = (prefix / "uv-receipt.toml").exists(), prefix.parent.name.startswith("archive-v")
    absent = not_installed(engines)
    extras = ",".join(
        extra.name for extra in EXTRAS if extra.name == name or ((is_tool or is_uvx) and extra not in absent)
    )
    source = _source(origin)
    requirement = f"{_DISTRIBUTION}[{extras}] @ {source}" if source else f".[{extras}]"
    target = ["-e", requirement] if origin.get("dir_info", {}).get("editable") else [requirement]
    if is_uvx:
        return f"Start it with: {shell_command('uvx', '--from', requirement, _DISTRIBUTION)}"
    if is_tool:
        command = ["uv", "tool", "install"]
    elif by_uv:
        command = ["uv", "pip", "install", "--python", sys.executable]
    else:
        command = [sys.executable, "-m", "pip", "install"]
    return f"{'Run' if source else 'In the source folder, run'}: {shell_command(*command, *target)}"


def shell_command(*words: str) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _source(origin: dict[str, dict[str, str]]) -> str | None:
    """The repository or folder in a `direct_url.json`. A lone wheel cannot supply its siblings."""
    if vcs := origin.get("vcs_info"):
        return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return str(origin["url"]) if "dir_info" in origin else None
