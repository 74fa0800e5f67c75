"""Writes the user's files atomically, and safely beside our other processes."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from search_failover import ConfigError
from search_failover_hosts.notes import EditMistake

_REPLACE_RETRIES = 50 if sys.platform == "win32" else 0


@contextmanager
def locked(path: Path, lock: Path) -> Iterator[None]:
    """Keeps our other processes from editing `path`, and reports a failure to write it."""
    from filelock import FileLock

    try:
        lock.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(lock, timeout=10):
            yield
    except OSError as error:
        raise ConfigError(EditMistake.UNWRITABLE(file=str(path), why=error.strerror or str(error))) from None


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
