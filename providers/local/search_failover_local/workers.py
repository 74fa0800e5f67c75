"""Runs a conversion where it cannot stall other calls: inline, in a thread, or in a child process.

The HTML library holds the GIL through each call, so a thread helps only while those calls are short.
`multiprocessing` is no use here: its children import the caller's script again.
"""

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor

from search_failover_local.documents import Converted, Download, Moved, Unreadable
from search_failover_local.formats import convert, kind_of

# Work is counted in tags; a hundred bytes cost about as much as one.
_INLINE_WORK = 10_000
_THREAD_WORK = 60_000
# Its size also bounds how many children run at once.
_POOL = ThreadPoolExecutor(max_workers=4, thread_name_prefix="search-failover-local")


async def convert_aside(download: Download, environ: Mapping[str, str]) -> Converted | Moved:
    content = download.content
    work = len(content) // 100
    if work <= _THREAD_WORK:
        work += content.count(b"<")
    # Even a small PDF may take any time, or crash its reader.
    if work > _THREAD_WORK or kind_of(download.media_type, download.charset, content) == "pdf":
        return await _convert_in_child(download, environ)
    return convert(download) if work <= _INLINE_WORK else await asyncio.to_thread(convert, download)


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
            raise Unreadable(f"the converter stopped with status {child.returncode}")
        return output

    try:
        outcome: Converted | Moved | Unreadable = pickle.loads(await asyncio.wrap_future(_POOL.submit(run)))
    finally:
        started.add_done_callback(lambda done: done.result().kill())
    if isinstance(outcome, Unreadable):
        raise outcome
    return outcome
