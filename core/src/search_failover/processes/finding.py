"""Finds a program. Unlike `shutil.which`, it never looks in the working directory: that may be anyone's."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

BATCH_SUFFIXES = (".cmd", ".bat")
# A real executable anywhere on PATH beats a batch file, which cannot be given every argument.
_SUFFIXES = (".exe", *BATCH_SUFFIXES) if sys.platform == "win32" else ("",)


def find_program(name: str, environ: Mapping[str, str]) -> Path | None:
    """`name` is an absolute path, or a bare name to look for on the PATH of `environ`."""
    given = Path(os.path.expanduser(name))  # noqa: PTH111 - Path.expanduser raises for an unknown user
    if str(given) == name == given.name:
        places = [Path(folder.strip('"'), name) for folder in environ.get("PATH", "").split(os.pathsep)]
    else:
        places = [given]
    suffixes = ("",) if given.suffix.lower() in _SUFFIXES else _SUFFIXES
    candidates = (Path(f"{place}{suffix}") for suffix in suffixes for place in places if place.is_absolute())
    return next((path for path in candidates if os.access(path, os.X_OK) and path.is_file()), None)
