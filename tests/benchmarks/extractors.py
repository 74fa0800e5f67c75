"""Runs one extractor, `python extractors.py NAME`: a line of JSON in for each page, and a line out.

It imports nothing from this repository but our own extractor, so a peer can run it in its own environment.
"""

import contextlib
import json
import os
import sys
import time
from pathlib import Path


def ours():
    from search_failover_local.documents import Download
    from search_failover_local.formats import convert

    return lambda page: convert(Download(page["bytes"], "text/html", None, page["url"])).markdown


def trafilatura():
    from trafilatura import extract

    options = {"output_format": "markdown", "include_links": True, "include_tables": True}
    return lambda page: extract(page["text"], url=page["url"], **options)


def mcp_server_fetch():
    from mcp_server_fetch.server import extract_content_from_html

    return lambda page: extract_content_from_html(page["text"])


def cpu_seconds():
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def main(name):
    extract = {"ours": ours, "trafilatura": trafilatura, "mcp-server-fetch": mcp_server_fetch}[name]()
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a peer's own child processes may print
    for line in sys.stdin:
        page = json.loads(line)
        page["bytes"] = Path(page["path"]).read_bytes()
        page["text"] = page["bytes"].decode(page["encoding"], "replace")
        markdown, cpu, wall = "", cpu_seconds(), time.perf_counter()
        with contextlib.suppress(Exception):  # a failure scores as an empty page
            markdown = extract(page) or ""
        answer = {"markdown": markdown, "cpu": cpu_seconds() - cpu, "wall": time.perf_counter() - wall}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
