"""Runs a conversion where it cannot stall other calls: inline, in a thread, or in a child process.

The HTML library holds the GIL through each call, so a thread helps only while those calls are short.
`multiprocessing` is no use here: its children import the caller's script again.
"""

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext, suppress
from functools import cache
from typing import Literal
from weakref import WeakKeyDictionary

from search_failover_local.documents import Converted, Download, Moved, Unreadable
from search_failover_local.formats import convert, needs_own_process

Stage = Literal["download", "thread", "child"]
Queued = Callable[[], AbstractContextManager[None]]
LARGE_BYTES = 1_000_000
# Work is counted in tags; a hundred bytes cost about as much as one.
_INLINE_WORK = 10_000
_THREAD_WORK = 60_000
# Each busy thread takes turns with the event loop for the GIL, and each child may take hundreds of megabytes.
_AT_ONCE: dict[Stage, int] = {"download": 6, "thread": 1, "child": max(2, min(4, (os.cpu_count() or 1) - 1))}
_turns: WeakKeyDictionary[asyncio.AbstractEventLoop, dict[Stage, asyncio.Semaphore]] = WeakKeyDictionary()


@cache
def _threads_of(pid: int) -> ThreadPoolExecutor:
    """This process's worker threads. A forked child inherits none, so it needs a pool of its own."""
    return ThreadPoolExecutor(max_workers=8, thread_name_prefix="search-failover-local")


@asynccontextmanager
async def turn_for(stage: Stage, queued: Queued) -> AsyncIterator[None]:
    """Hold one of the stage's few slots. The wait for it does not count against the site's timeout."""
    stages = _turns.setdefault(asyncio.get_running_loop(), {})
    turns = stages.setdefault(stage, asyncio.Semaphore(_AT_ONCE[stage]))
    with queued():
        await turns.acquire()
    try:
        yield
    finally:
        turns.release()


async def convert_aside(
    download: Download, environ: Mapping[str, str], queued: Queued = nullcontext
) -> Converted | Moved:
    content = download.content
    work = len(content) // 100
    if work <= _THREAD_WORK:
        work += content.count(b"<")
    if work > _THREAD_WORK or needs_own_process(download):
        async with turn_for("child", queued):
            return await _convert_in_child(download, environ)
    if work <= _INLINE_WORK:
        return convert(download)
    async with turn_for("thread", queued):
        return await asyncio.wrap_future(_threads_of(os.getpid()).submit(convert, download))


async def _convert_in_child(download: Download, environ: Mapping[str, str]) -> Converted | Moved:
    started: Future[subprocess.Popen[bytes]] = Future()

    # In a thread, because not every event loop on Windows can start a process.
    def run() -> bytes:
        with subprocess.Popen(
            # -P: never import from the working directory, which may be a stranger's project.
            [sys.executable, "-P", "-m", "search_failover_local.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as child:
            started.set_result(child)
            if sys.platform != "win32":
                with suppress(OSError):
                    os.setpriority(os.PRIO_PROCESS, child.pid, 10)  # Searches come first.
            output, _ = child.communicate(pickle.dumps(download))
        if child.returncode:
            raise Unreadable(f"the converter stopped with status {child.returncode}")
        return output

    try:
        outcome: Converted | Moved | Unreadable = pickle.loads(
            await asyncio.wrap_future(_threads_of(os.getpid()).submit(run))
        )
    finally:
        started.add_done_callback(lambda done: done.result().kill())
    if isinstance(outcome, Unreadable):
        raise outcome
    return outcome
