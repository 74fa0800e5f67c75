"""Finds and runs the programs that some engines are, and leaves nothing of them running afterwards.

Output goes to unnamed files and the process is polled. With no pipe, a grandchild has nothing to hold open.
With no await between starting and guarding, a cancellation cannot lose the process. And it works in any event
loop, which asyncio's own subprocesses do not on Windows.
"""

import asyncio
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from search_failover.models.errors import ServerError

if sys.platform == "win32":
    from search_failover.processes.windows import PROGRAM_SUFFIXES, ProcessTree
else:
    from search_failover.processes.posix import PROGRAM_SUFFIXES, ProcessTree

MAX_OUTPUT_BYTES = 4_000_000
_POLL_S = 0.01
# Long enough for a program to stop its own helpers; short enough for a server to exit within a second.
_GRACE_S = 0.25
_DYING_S = 0.1


def find_program(name: str, environ: Mapping[str, str]) -> Path | None:
    """Find a program by its absolute path, or by its bare name on the PATH of `environ`.

    Unlike `shutil.which`, this never looks in the working directory, which may be a stranger's project.
    """
    given = Path(os.path.expanduser(name))  # noqa: PTH111 - Path.expanduser raises for an unknown user
    if str(given) == name == given.name:
        places = [Path(folder.strip('"'), name) for folder in environ.get("PATH", "").split(os.pathsep)]
    else:
        places = [given]
    suffixes = ("",) if given.suffix.lower() in PROGRAM_SUFFIXES else PROGRAM_SUFFIXES
    candidates = (Path(f"{place}{suffix}") for suffix in suffixes for place in places if place.is_absolute())
    return next((path for path in candidates if os.access(path, os.X_OK) and path.is_file()), None)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty working directory, whose parent is private and may hold files for the program."""
    with TemporaryDirectory(prefix="search-failover-", ignore_cleanup_errors=True) as name:
        private = Path(name).resolve()
        # Agents obey the instructions of the nearest repository above them, so let that be an empty one.
        if any((folder / ".git").exists() for folder in private.parents):
            for part in ("objects", "refs"):
                (private / ".git" / part).mkdir(parents=True)
            (private / ".git" / "HEAD").write_bytes(b"ref: refs/heads/main\n")
        (private / "work").mkdir()
        yield private / "work"


async def run(command: Sequence[str], folder: Path, environ: Mapping[str, str]) -> tuple[int, str, str]:
    """Run a program, and return its exit code, stdout and stderr. All that it started is ended too."""
    environ = {name: value for name, value in environ.items() if name != "OLDPWD"} | {"PWD": str(folder)}
    with TemporaryFile() as stdout, TemporaryFile() as stderr:
        try:
            tree = ProcessTree(
                command, cwd=folder, env=environ, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )
        except OSError as error:
            raise ServerError(f"{Path(command[0]).name} could not be started: {error.strerror}") from None
        try:
            await _until(lambda: tree.process.poll() is not None or _too_long(stdout, stderr))
        finally:
            await _end(tree)
        if _too_long(stdout, stderr):
            raise ServerError(f"the program printed more than {MAX_OUTPUT_BYTES} bytes")
        return tree.process.returncode, _text(stdout), _text(stderr)


async def _end(tree: ProcessTree) -> None:
    try:
        tree.terminate()
        with suppress(TimeoutError):
            async with asyncio.timeout(_GRACE_S):
                await _until(lambda: not tree.is_alive())
    finally:
        # This part must not await: a second cancellation only cuts the grace short.
        tree.close()
        with suppress(subprocess.TimeoutExpired):
            tree.process.wait(_DYING_S)


async def _until(condition: Callable[[], bool]) -> None:
    while not condition():  # noqa: ASYNC110 - nothing announces that a file has grown or a group is empty
        await asyncio.sleep(_POLL_S)


def _too_long(*files: IO[bytes]) -> bool:
    return sum(os.fstat(file.fileno()).st_size for file in files) > MAX_OUTPUT_BYTES


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MAX_OUTPUT_BYTES).decode(errors="replace")
