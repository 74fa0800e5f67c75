"""Runs a conversion where it cannot stall other calls: inline, in a thread, or in a child process.

The HTML library holds the GIL through each call, so a thread helps only while those calls are short.
`multiprocessing` is no use here: its children import the caller's script again.
"""

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Coroutine, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AsyncExitStack, nullcontext, suppress
from functools import cache
from typing import Any, TypeVar

from search_failover_local.documents import Converted, Download, Moved, Unreadable
from search_failover_local.formats import SNIFF_BYTES, convert, needs_own_process
from search_failover_local.slots import LARGE_BYTES, Queued, has_free_slot, slot

T = TypeVar("T")
QUICK_S = 3.0
# Work is counted in tags; a hundred bytes cost about as much as one.
_INLINE_WORK = 10_000
_THREAD_WORK = 60_000


class _Crashed(Unreadable):
    """The child process ended without an outcome."""


@cache
def _threads_of(pid: int) -> ThreadPoolExecutor:
    """This process's worker threads. A forked child inherits none, so it needs a pool of its own."""
    return ThreadPoolExecutor(max_workers=12, thread_name_prefix="search-failover-local")


async def convert_aside(
    download: Download, environ: Mapping[str, str], queued: Queued = nullcontext
) -> Converted | Moved:
    content = download.content
    work = len(content) // 100
    if work <= _THREAD_WORK:
        work += content.count(b"<")
    if work > _THREAD_WORK or needs_own_process(download):
        return await _in_a_child_slot(lambda: _convert_in_child(download, environ), len(content), queued)
    if work <= _INLINE_WORK:
        return convert(download)
    async with slot("thread", queued):
        return await asyncio.wrap_future(_threads_of(os.getpid()).submit(convert, download))


async def _in_a_child_slot(start: Callable[[], Coroutine[Any, Any, T]], size: int, queued: Queued) -> T:
    """Runs a child in a quick slot for `QUICK_S`, and in a long one after that.

    A file's size says little about how long it takes. If no long slot is free in time, the child is
    stopped, and starts again when one is.
    """
    if size < LARGE_BYTES:
        async with AsyncExitStack() as held, AsyncExitStack() as quick:
            await quick.enter_async_context(slot("quick child", queued))
            child = asyncio.create_task(start())
            held.callback(child.cancel)
            await asyncio.wait([child], timeout=QUICK_S)
            if child.done():
                return child.result()
            if has_free_slot("long child"):
                await held.enter_async_context(slot("long child", queued))
                await quick.aclose()
                return await child
    async with slot("long child", queued):
        return await start()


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
            output, _ = child.communicate(pickle.dumps(download))
        if child.returncode:
            raise _Crashed(f"the converter stopped with status {child.returncode}")
        return output

    def give_way() -> None:
        """Searches come before a long conversion. A short one must not starve on a busy server."""
        if sys.platform != "win32" and started.done():
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, started.result().pid, 5)

    timer = asyncio.get_running_loop().call_later(QUICK_S, give_way)
    try:
        outcome: Converted | Moved | Unreadable = pickle.loads(
            await asyncio.wrap_future(_threads_of(os.getpid()).submit(run))
        )
    except _Crashed:
        if download.without_layout or download.as_image or b"%PDF-" not in download.content[:SNIFF_BYTES]:
            raise
        timer.cancel()
        # The layout library may crash on a PDF whose text is sound.
        return await _convert_in_child(download._replace(without_layout=True), environ)
    finally:
        timer.cancel()
        started.add_done_callback(lambda done: done.result().kill())
    if isinstance(outcome, Unreadable):
        raise outcome
    return outcome
