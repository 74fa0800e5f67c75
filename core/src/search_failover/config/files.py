"""Where the user's files are, and how they are read and written."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from search_failover.config import jsonc
from search_failover.models.errors import ConfigError
from search_failover.models.notes import Mistake
from search_failover.text.variables import variable

MAX_FILE_BYTES = 1_000_000
_REPLACE_RETRIES = 50 if sys.platform == "win32" else 0


class Unreadable(ConfigError):
    """This may pass with no change to the file: on Windows, one cannot be read while it is being replaced."""


@dataclass(frozen=True)
class Locations:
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
    """The working directory's file. None when the config was named, and so must exist."""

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


@contextmanager
def locked(path: Path, lock: Path) -> Iterator[None]:
    """Keeps our other processes from editing `path`, and reports a failure to write it."""
    from filelock import FileLock

    try:
        lock.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(lock, timeout=10):
            yield
    except OSError as error:
        raise ConfigError(Mistake.UNWRITABLE(file=str(path), why=error.strerror or str(error))) from None


def read_json(path: Path) -> Any:
    """The file's value, or None if it is missing. An unreadable file is never taken for a missing one."""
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
    return jsonc.parse(data)


def write_atomically(path: Path, data: bytes, mode: int | None = None) -> None:
    """Replace a file, or a link's target, whole or not at all. It keeps its mode unless one is given."""
    path = path.resolve()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(mode or (path.stat().st_mode if path.exists() else 0o600))
        _replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while a reader, such as a running server, has the file open."""
    for _ in range(_REPLACE_RETRIES):
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(0.01)
    draft.replace(path)
