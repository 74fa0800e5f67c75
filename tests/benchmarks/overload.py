"""One HTTP server against clients that stall, and small fetches beside large ones.

uv run python -m tests.benchmarks.overload [--only clients|mixed] [--command PATH]
"""

import argparse
import asyncio
import itertools
import resource
import socket
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import psutil

from tests.benchmarks.stdio_client import clean_environ
from tests.local.pages import pdf, sentence
from tests.simulator import Reply
from tests.support.installation import COMMAND, Installation
from tests.support.site import Site, text

WATCH_S = 45
SMALL_BUDGET_MS = 9500
_numbers = itertools.count()


@contextmanager
def serving(command):
    """Gives the server's process, its address and the file of its log."""
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("wb") as stderr:
        installation = Installation(Path(folder), None)
        installation.configure("local", network={"allow": ["127.0.0.1"]})
        arguments, environ = [command, "--http", "--port", "0"], clean_environ(installation.environ)
        with subprocess.Popen(arguments, env=environ, stderr=stderr) as process:
            try:
                while process.poll() is None and "For apps" not in log.read_text():
                    time.sleep(0.1)
                yield psutil.Process(process.pid), httpx.URL(log.read_text().split()[3]), log
            finally:
                process.kill()


def stalled(command, name, count, request):
    with serving(command) as (process, url, _), ExitStack() as stack:
        for _ in range(count):
            stack.enter_context(socket.create_connection((url.host, url.port))).sendall(request.encode())
        began, most = time.monotonic(), 0
        while time.monotonic() - began < WATCH_S:
            time.sleep(1)
            most = max(most, process.memory_info().rss)
            held = [it for it in process.net_connections() if it.raddr and it.laddr.port == url.port]
            if not held:
                break
        memory = f"{most >> 20} MB at most, then {process.memory_info().rss >> 20}"
        print(f"| {count} {name} | {len(held)} left after {time.monotonic() - began:.0f} s; {memory} |")


def out_of_files(command):
    with serving(command) as (process, url, log), ExitStack() as stack:
        process.rlimit(resource.RLIMIT_NOFILE, (64, 64))
        for _ in range(200):
            stack.enter_context(socket.create_connection((url.host, url.port)))
        cpu_s, logged = sum(process.cpu_times()[:2]), log.stat().st_size
        time.sleep(5)
        used = (
            f"{sum(process.cpu_times()[:2]) - cpu_s:.2f} s of CPU and {log.stat().st_size - logged:,} bytes"
        )
        print(f"| 200 connections, with room for 64 files | {used} of log in 5 s |")


async def beside(command, site, name, large, count, small):
    with serving(command) as (_, url, _):
        async with httpx.AsyncClient(base_url=url.join("/"), timeout=60, trust_env=False) as http:

            async def fetch(path, **options):
                began, page = time.monotonic(), f"{site.url}{path}?{next(_numbers)}"
                reply = await http.post("/v1/fetch", json={"url": page, **options})
                retry = " with Retry-After" if "retry-after" in reply.headers else ""
                return f"{reply.json().get('code', 'ok')}{retry}", time.monotonic() - began

            await fetch(small)
            others = asyncio.gather(*(fetch(large) for _ in range(count)))
            await asyncio.sleep(5)
            ours = [await fetch(small, budget_ms=SMALL_BUDGET_MS) for _ in range(2)]
            slowest = max(seconds for _, seconds in ours)
            print(f"| {name} | small: {_tally(ours)}, in {slowest:.1f} s; large: {_tally(await others)} |")


def _tally(results):
    return ", ".join(f"{count} {outcome}" for outcome, count in Counter(it for it, _ in results).items())


def _slow_download(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n" + b"tide " * 220_000)
    for _ in range(25):
        time.sleep(1)
        handler.wfile.write(b"tide " * 20_000)


def _document(pages):
    lines = [sentence(f"Tide {number}")[:90] for number in range(60)]
    return Reply(200, pdf(*[lines] * pages), {"content-type": "application/pdf"})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["clients", "mixed"])
    parser.add_argument("--command", default=COMMAND, help="another installation's search-failover")
    options = parser.parse_args()
    command = options.command
    print("| Load | Result |\n|---|---|")
    with Site() as site:
        site.pages |= {"/huge": text("tide\n\n" * 1_600_000), "/page": text("tide\n\n" * 200_000)}
        site.pages |= {"/slow": _slow_download, "/short.pdf": _document(1), "/long.pdf": _document(3000)}
        if options.only != "mixed":
            whole = f"GET /v1/fetch?url={site.url}/huge&whole=true HTTP/1.1\r\nHost: localhost\r\n\r\n"
            stalled(command, "silent connections", 200, "")
            stalled(command, "half-sent requests", 200, whole[:30])
            stalled(command, "clients that do not read a 10 MB reply", 30, whole)
            out_of_files(command)
        if options.only != "clients":
            for case in (
                ("Short PDFs beside 2 of 3,000 pages", "/long.pdf", 2, "/short.pdf"),
                ("1.2 MB pages beside 6 slow downloads", "/slow", 6, "/page"),
                ("Short PDFs beside 6 of 3,000 pages", "/long.pdf", 6, "/short.pdf"),
            ):
                asyncio.run(beside(command, site, *case))


if __name__ == "__main__":
    main()
