"""Reads environment variables, allowing for the quotes and templates that hosts and shells leave in."""

import re
from collections.abc import Mapping

_UNEXPANDED = re.compile(r"\$\{.*\}|\$\w+|\{env:\w+\}|%\w+%")


def bare(value: str) -> str:
    """The value without surrounding space, or the quotes that cmd.exe and env files leave on."""
    return value.strip().strip("\"'\ufeff").strip()


def is_unexpanded(value: str) -> bool:
    return bool(_UNEXPANDED.fullmatch(bare(value)))


def variable(environ: Mapping[str, str], name: str | None) -> str:
    """The variable's value; empty if it is unset, blank or a template that the host did not expand."""
    value = environ.get(name, "") if name else ""
    return "" if is_unexpanded(value) else bare(value)
