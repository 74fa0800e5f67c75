"""The edits of `jsonc_edit`, for TOML."""

import difflib
import re
import tomllib
from collections.abc import Callable, Sequence
from typing import Any

import tomlkit

from search_failover_hosts.jsonc_edit import newline_of

_SIGNATURE = "# added for search-failover"


def loads(text: str) -> dict[str, Any]:
    return tomllib.loads(text)


def set_value(text: str, path: Sequence[str], value: Any) -> str:
    def edit(plain: str) -> str:
        if isinstance(value, dict):
            # tomlkit would put a new table between the next table and the comments above it.
            appended = plain + ("\n" if plain else "") + tomlkit.dumps(_nested(path, value))
            if _is_valid(appended):
                return appended
        document = tomlkit.parse(plain)
        _parent(document, path)[path[-1]] = value
        return document.as_string()

    return _keeping_line_endings(text, edit)


def remove_value(text: str, path: Sequence[str]) -> str:
    def edit(plain: str) -> str:
        document = tomlkit.parse(plain)
        _parent(document, path).pop(path[-1], None)
        edited = _with_comments_of(plain, document.as_string())
        left_a_gap = edited.endswith("\n\n") and not plain.endswith("\n\n")
        return edited[:-1] if left_a_gap else edited

    return _keeping_line_endings(text, edit)


def add_signed(text: str, key: str, value: int) -> str:
    """Add a top-level setting, with a comment by which `remove_signed` knows it from the user's own."""
    line = f"{key} = {value} {_SIGNATURE}\n"
    # A #:schema directive has to stay first.
    return _keeping_line_endings(text, lambda plain: re.sub(r"\A(#:.*\n)*", lambda top: top[0] + line, plain))


def remove_signed(text: str) -> str:
    return re.sub(rf"(?m)^.* {_SIGNATURE}(\r?\n|\Z)", "", text)


def _keeping_line_endings(text: str, edit: Callable[[str], str]) -> str:
    """tomlkit writes only LF, and needs the last line ended."""
    newline = newline_of(text)
    plain = text.replace("\r\n", "\n") if newline == "\r\n" else text
    if plain and not plain.endswith("\n"):
        return edit(plain + "\n").removesuffix("\n").replace("\n", newline)
    return edit(plain).replace("\n", newline)


def _with_comments_of(before: str, after: str) -> str:
    """tomlkit counts the comments below a table as part of it, though they usually introduce the next."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    lines = []
    for change, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        lines += new[new_start:new_end]
        if change != "equal":
            lines += [line for line in old[start:end] if line.lstrip().startswith("#")]
    return "".join(lines)


def _parent(document: Any, path: Sequence[str]) -> Any:
    for key in path[:-1]:
        document = document[key]
    return document


def _nested(path: Sequence[str], value: Any) -> Any:
    return {path[0]: _nested(path[1:], value)} if path else value


def _is_valid(text: str) -> bool:
    try:
        loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True
