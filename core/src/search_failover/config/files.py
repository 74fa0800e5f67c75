"""Finds the user's files, and reads JSON as people write it, with comments and trailing commas."""

import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from search_failover.models.errors import ConfigError
from search_failover.models.notes import Mistake, Phrase
from search_failover.text.variables import variable

MAX_FILE_BYTES = 1_000_000
# An unclosed string or comment matches to its end, so that scanning stays linear.
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT_OR_ODD_SPACE = re.compile(_STRING + r"|//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)|[^\S \t\r\n]|\ufeff")
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*+[\]}])")


class Unreadable(ConfigError):
    """A failure to read that may pass by itself, as on Windows while the file is being replaced."""


@dataclass(frozen=True)
class Locations:
    """The paths of the user's files."""

    VARIABLES: ClassVar = (
        "SEARCH_FAILOVER_CONFIG",
        "SEARCH_FAILOVER_HOME",
        "XDG_CONFIG_HOME",
        "XDG_STATE_HOME",
        "APPDATA",
        "LOCALAPPDATA",
    )

    config: Path
    keys: Path
    ledger: Path
    project_config: Path | None
    """The working directory's file. None if the user named a config, which then must exist."""

    @classmethod
    def of(cls, environ: Mapping[str, str]) -> "Locations":
        def path(name: str) -> Path | None:
            value = variable(environ, name)
            return Path(value).expanduser().absolute() if value else None

        def folder(xdg: str, windows: str, under_home: str) -> Path:
            base = path(xdg) or (path(windows) if sys.platform == "win32" else None)
            return path("SEARCH_FAILOVER_HOME") or (base or Path.home() / under_home) / "search-failover"

        settings = folder("XDG_CONFIG_HOME", "APPDATA", ".config")
        named = path("SEARCH_FAILOVER_CONFIG")
        return cls(
            config=named or settings / "config.json",
            keys=settings / "keys.json",
            ledger=folder("XDG_STATE_HOME", "LOCALAPPDATA", ".local/state") / "ledger.sqlite3",
            project_config=None if named else Path("search-failover.json"),
        )


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Says which file a `ConfigError` raised inside is about."""
    try:
        yield
    except ConfigError as error:
        raise type(error)(Mistake.IN_FILE(file=str(source), mistake=error.note), error.places) from None


def read_json(path: Path, *, may_be_blank: bool = True) -> Any:
    """The file's value, or None if it is missing. A file of comments means `{}`."""
    try:
        if os.path.lexists(path) and not path.is_file():
            raise ConfigError(Mistake.NOT_A_FILE())
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Unreadable(Mistake.UNREADABLE(why=error.strerror)) from None
    if len(data) > MAX_FILE_BYTES:
        raise ConfigError(Mistake.TOO_LARGE(most=MAX_FILE_BYTES))
    text = data.decode(json.detect_encoding(data), errors="replace")
    if not (may_be_blank or text.strip()):
        raise ConfigError(Mistake.BLANK_FILE())
    return _parse(blank_comments(text).rstrip() or "{}")


def read_config(path: Path) -> Any:
    """The user's config, or None if there is none.

    A failed write leaves a blank file. Read as `{}`, that would switch the default engines back on.
    """
    with blaming(path):
        return read_json(path, may_be_blank=False)


def blank_comments(text: str) -> str:
    """`text` with spaces for its comments and trailing commas, so that every offset still holds."""

    def blank(match: re.Match[str]) -> str:
        unclosed_comment = match[0].startswith("/*") and not match[0].endswith("*/")
        return match[0] if match[1] or unclosed_comment else re.sub(r"[^\r\n]", " ", match[0])

    return _TRAILING_COMMA.sub(blank, _COMMENT_OR_ODD_SPACE.sub(blank, text))


def _parse(text: str) -> Any:
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise ConfigError(Mistake.SYNTAX(line=error.lineno, column=error.colno, why=error.msg)) from None
    except (RecursionError, ValueError):
        raise ConfigError(Mistake.TOO_DEEP()) from None
    if value is None:
        raise ConfigError(Mistake.AT(place=Phrase.TOP_LEVEL(), mistake=Mistake.NOT_AN_OBJECT()))
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged = dict(pairs)
    if len(merged) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ConfigError(Mistake.GIVEN_TWICE(name=repeated))
    return merged
