"""A whole fetch from loopback through each interface, beside trafilatura's extraction alone.

uv run python -m tests.benchmarks.fetching [FOLDER]
"""

import argparse
import asyncio
import json
import tempfile
import time
from pathlib import Path
from statistics import median

import turbohtml

from search_failover import CallFailed
from tests.benchmarks import extraction
from tests.benchmarks.overhead import command_s, serve
from tests.simulator import Reply
from tests.support.installation import REPOSITORY, Installation
from tests.support.site import Site


def trafilatura_s(process, folder, page):
    path = folder / "page.html"
    path.write_bytes(page["html"])
    encoding = turbohtml.parse(page["html"], detect_encoding=True).encoding
    print(
        json.dumps({"url": page["url"], "path": str(path), "encoding": encoding}),
        file=process.stdin,
        flush=True,
    )
    return json.loads(process.stdout.readline())["wall"]


async def library_s(gateway, url):
    began = time.perf_counter()
    await gateway.fetch(url)
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=REPOSITORY.parent / "shared" / "pages")
    pages = list(extraction.load(parser.parse_args().folder).values())
    large = {"url": "https://example.com/manual", "html": extraction.large_page()}
    with (
        tempfile.TemporaryDirectory() as scratch,
        Site() as site,
        extraction.start("trafilatura", scratch) as peer,
        asyncio.Runner() as runner,
    ):
        installation = Installation(Path(scratch), None)
        installation.configure(network={"allow": ["127.0.0.1/32"]})
        gateway = installation.gateway()
        with serve(installation) as client:

            def timings(number, page, with_cli):
                site.pages[f"/{number}"] = Reply(200, page["html"], {"content-type": "text/html"})
                url = f"{site.url}/{number}?via="
                return {
                    "Library": runner.run(library_s(gateway, url + "library")),
                    "MCP": client.call("fetch", {"url": url + "mcp"})[0],
                    "MCP, with `query`, from the cache": client.call(
                        "fetch", {"url": url + "mcp", "query": "first part"}
                    )[0],
                    **(
                        {"CLI, whole process": command_s(installation, "fetch", url + "cli")}
                        if with_cli
                        else {}
                    ),
                    "trafilatura's extraction alone": trafilatura_s(peer, Path(scratch), page),
                }

            usual, refused = [], 0
            for number, page in enumerate(pages):
                try:
                    usual.append(timings(number, page, with_cli=number % 10 == 0))
                except CallFailed:
                    refused += 1
            big = [timings(f"large-{round_}", large, with_cli=True) for round_ in range(3)]
        runner.run(gateway.aclose())
    print(f"| | Median of {len(usual)} pages ({refused} refused) | 10 MB page |\n|---|---|---|")
    for row in big[0]:
        small_s, large_s = (median(each[row] for each in runs if row in each) for runs in (usual, big))
        print(f"| {row} | {small_s * 1000:.1f} ms | {large_s:.2f} s |")


if __name__ == "__main__":
    main()
