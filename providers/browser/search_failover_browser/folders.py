"""The browser's temporary folder, and the removal of those that killed processes left behind."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir, mkdtemp

from filelock import FileLock, Timeout

_PREFIX = "search-failover-browser-"
_LOCK = "lock"
_OTHERS = "others"
"""The file that names the folders which Playwright and the browser made for themselves, beside ours."""


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """A new folder, locked while it is in use. The system lifts the lock of a process that dies."""
    for folder in Path(gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError, Timeout):
            # A folder without the list is not locked yet.
            if _is_ours(folder) and (folder / _OTHERS).exists():
                with FileLock(folder / _LOCK, timeout=0):
                    pass
                _remove(folder)
    folder = Path(mkdtemp(prefix=_PREFIX))
    try:
        with FileLock(folder / _LOCK):
            (folder / _OTHERS).touch()
            yield folder
    finally:
        with suppress(OSError):
            _remove(folder)


def note_profile(folder: Path, profile: Path) -> None:
    """Have the browser's profile, and the folder of its socket, removed along with `folder`."""
    names = [profile.name]
    with suppress(OSError):
        names.append((profile / "SingletonSocket").readlink().parent.name)
    (folder / _OTHERS).write_text("\n".join(names), encoding="utf-8")


def _is_ours(folder: Path) -> bool:
    return not folder.is_symlink() and (sys.platform == "win32" or folder.stat().st_uid == os.geteuid())


def _remove(folder: Path) -> None:
    names = set((folder / _OTHERS).read_text(encoding="utf-8").splitlines())
    for other in folder.parent.iterdir():
        if other.name in names:
            shutil.rmtree(other, ignore_errors=True)
    shutil.rmtree(folder, ignore_errors=True)
