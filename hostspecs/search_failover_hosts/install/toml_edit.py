"""The edits of `jsonc_edit`, for TOML."""

import difflib
import re
import tomllib
from collections import Counter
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

    return _keeping_the_rest(text, edit)


def remove_value(text: str, path: Sequence[str]) -> str:
    def edit(plain: str) -> str:
        document = tomlkit.parse(plain)
        _parent(document, path).pop(path[-1], None)
        edited = document.as_string()
        left_a_gap = edited.endswith("\n\n") and not plain.endswith("\n\n")
        return edited[:-1] if left_a_gap else edited

    return _keeping_the_rest(text, edit)


def add_signed(text: str, key: str, value: int) -> str:
    """Add a top-level setting, with a comment by which `remove_signed` knows it from the user's own."""
    line = f"{key} = {value} {_SIGNATURE}\n"
    # A #:schema directive has to stay first.
    return _keeping_the_rest(text, lambda plain: re.sub(r"\A(#:.*\n)*", lambda top: top[0] + line, plain))


def remove_signed(text: str) -> str:
    return re.sub(rf"(?m)^.* {_SIGNATURE}(\r?\n|\Z)", "", text)


def _keeping_the_rest(text: str, edit: Callable[[str], str]) -> str:
    """Make up for tomlkit, which writes only LF and takes the comments below a table away with it."""
    newline = newline_of(text)
    unended = bool(text) and not text.endswith("\n")
    old = (text + newline if unended else text).splitlines(keepends=True)
    plain = [line.replace("\r\n", "\n") for line in old]
    new = edit("".join(plain)).splitlines(keepends=True)
    lost = {line.strip() for line in Counter(plain) - Counter(new) if line.lstrip().startswith("#")}
    lines = []
    for change, start, end, new_start, new_end in difflib.SequenceMatcher(None, plain, new).get_opcodes():
        if change == "equal":
            lines += old[start:end]
        else:
            lines += [line.replace("\n", newline) for line in new[new_start:new_end]]
            lines += [line for line in old[start:end] if line.strip() in lost]
    return "".join(lines).removesuffix(newline if unended else "")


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
